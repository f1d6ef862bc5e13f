"""Sends a call that its asker has allowed, and answers their question with the result."""

from bot.answers import Answer
from bot.chat.notices import Notifier
from bot.chat.outside_prompt import OutsideInputs
from bot.chat.turn import Turn, Turns, turn_lock
from bot.errors import report_error
from bot.events import Responder
from bot.memory.waiting_calls import WaitingCall
from bot.store import conversations


async def answer_allowed(turns: Turns, waiting: WaitingCall, responder: Responder) -> None:
    """Reply where the question was asked. An error is reported there too."""
    scene = waiting.visit.scene
    notifier = Notifier(responder, scene.settings.commands)
    try:
        await _answer(turns, waiting, notifier)
    except Exception as error:
        turns.traffic.failed(error)
        notice = f"You allowed the call, but I have no answer. {report_error(error, 'replying')}"
        await notifier.whisper(Answer(notice, failed=True))


async def _answer(turns: Turns, waiting: WaitingCall, notifier: Notifier) -> None:
    visit, scene, tools = waiting.visit, waiting.visit.scene, turns.operations.outside_tools
    result = await tools.send(visit, waiting.call)
    async with turns.database.exclusive(turn_lock(scene)):
        await tools.require_current(waiting)
        async with turns.database.read() as session:
            if waiting.unkept:
                conversation = await conversations.open_in(session, scene.channel.id, scene.thread)
            else:
                conversation = await conversations.get(session, waiting.asked[-1].conversation_id)
        turn = Turn(visit, notifier, conversation, waiting.asked, waiting.unkept)
        turn.remembered = waiting.remembered
        turn.outside = OutsideInputs(
            question=turn.text,
            results=(*waiting.results, result),
            follows_private=not waiting.public_only,
        )
        await turns.run(turn)
