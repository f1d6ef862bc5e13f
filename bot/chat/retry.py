"""Answers a chat's last question again. The old reply goes only once the new one is stored."""

from bot.answers import Answer
from bot.chat.notices import Notifier
from bot.chat.turn import Turn, Turns, turn_lock
from bot.context import SpeakerContext
from bot.operations.transcripts import LastExchange
from bot.records import Kind, Ref
from bot.store import conversations, messages, outside_tools, removal

OLD_REPLY_KEPT = Answer("The new reply was not finished, so I kept the earlier one.")


async def retry(turns: Turns, visit: SpeakerContext, post_id: str, notifier: Notifier) -> None:
    """Answer again, if `post_id` is still the chat's last message."""
    transcripts = turns.operations.transcripts
    async with turns.database.exclusive(turn_lock(visit.scene)):
        last = await transcripts.to_retry(visit, post_id)
        await turns.run(await _prepare(turns, visit, last, notifier))
        kept = await transcripts.finish_retry(last)
    if kept:
        await notifier.say(visit.scene.thread, OLD_REPLY_KEPT)


async def _prepare(
    turns: Turns, visit: SpeakerContext, last: LastExchange, notifier: Notifier
) -> Turn:
    scene, question, activation = visit.scene, last.question, turns.retriever.activation
    matches = await activation.match(scene, question.text)
    async with turns.database.write() as session:
        await activation.fire(session, scene, matches, turns.clock())
        # A restart may have come before the question's first turn.
        await messages.take_turn(session, question.conversation_id, visit.person.id)
        conversation = await conversations.get(session, question.conversation_id)
        old = [last.reply] if last.reply else []
        summaries = [item for _, item in await removal.built_on(session, {m.id for m in old})]
        earlier = await outside_tools.earlier_replies(session, [question.id])
    replaces = frozenset(item.ref for item in (*old, *summaries))
    replaces |= {Ref(Kind.MESSAGE, reply_id) for reply_id in earlier}
    turn = Turn(visit, notifier, conversation, last.asked, replaces=replaces)
    turn.wants_forgetting = turn.asks_to_forget()
    return turn
