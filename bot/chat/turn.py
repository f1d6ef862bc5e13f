"""Runs a turn: retrieves memory, calls the model, delivers the reply and stores it.

Each place runs one turn at a time. A turn answers all of its speaker's waiting messages. One that
arrives meanwhile is answered by the next turn, never dropped.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from bot.answers import Answer
from bot.chat.forget_intent import asks_to_forget, claims_to_forget
from bot.chat.keepable_files import keepable_files, not_kept
from bot.chat.notices import Notifier, failure_notice, not_forgotten
from bot.chat.outside_prompt import OutsideInputs
from bot.chat.outside_turn import OutsideTurn
from bot.chat.pending_replies import saving_origins
from bot.chat.prompt import build_prompt
from bot.chat.prompt_inputs import PromptInputs
from bot.chat.refusals import Refusal
from bot.chat.replies import Replies, Reply
from bot.chat.retrieval import QUERY_CHARACTERS, RetrievalRequest, Retriever
from bot.chat.small_model.prompt import build_small_prompt, shown_to_small, with_best_recalled
from bot.chat.small_model.sources import source_list
from bot.chat.stream_buffer import StreamBuffer
from bot.chat.tools import Toolbox
from bot.clock import Clock
from bot.context import ChannelContext, SpeakerContext
from bot.errors import InputError
from bot.events import SpeakerKind
from bot.jobs.periodic import PeriodicTask, running_periodically
from bot.llm.model import (
    Model,
    ModelMalformedError,
    ModelRefusedError,
    Models,
    Prompt,
    stream_reply,
)
from bot.memory.personas import Personas
from bot.operations.rate_limits import RateLimiter
from bot.operations.registry import Operations
from bot.records import Conversation, Memory, Message, Ref
from bot.spending import Bill, Spending
from bot.status import Traffic
from bot.store import conversations, messages
from bot.store.database import Database
from bot.text.citations import CitationWriter

PROXY_SECONDS = 2
"""How long a proxy bot may take to replace a message with its own."""


@dataclass(slots=True)
class Turn:
    """The state of one turn."""

    visit: SpeakerContext
    notifier: Notifier
    conversation: Conversation | None
    asked: Sequence[Message]
    unkept: Sequence[Message] = ()
    """The off-the-record exchange so far, ending with the new message."""
    wants_forgetting: bool = False
    held_until: float = 0
    """Event loop time until which a new message supersedes this turn."""
    spoken: list[str] = field(default_factory=list)
    replaces: frozenset[Ref] = frozenset()
    """A retried reply and its summary, which the model must not see."""
    finished: bool = False
    outside: OutsideInputs = field(default_factory=OutsideInputs)
    remembered: Sequence[Message | Memory] = ()
    """After a press, the memory that the allowed call's arguments may have come from."""

    @property
    def text(self) -> str:
        return "\n".join(message.text for message in self.asked)

    def asks_to_forget(self) -> bool:
        """Guess from the wording. In a story, "Forget the dragon, run!" is a line of dialogue."""
        return not self.visit.scene.story and asks_to_forget(self.text[:QUERY_CHARACTERS])


@dataclass(frozen=True, slots=True)
class Turns:
    """Runs turns."""

    database: Database
    models: Models
    personas: Personas
    retriever: Retriever
    operations: Operations
    replies: Replies
    spending: Spending
    rate_limiter: RateLimiter
    traffic: Traffic
    clock: Clock

    def model_for(self, scene: ChannelContext) -> Model:
        return self.models.replying(scene.space.model)

    async def answer(
        self, visit: SpeakerContext, conversation: Conversation, notifier: Notifier
    ) -> None:
        """Answer the speaker's stored messages, unless an earlier turn already has."""
        scene = visit.scene
        hold = _hold_seconds(visit)
        held_until = hold and asyncio.get_running_loop().time() + hold

        async def keep_open() -> None:
            idle_at = self.clock() + timedelta(seconds=scene.idle_seconds)
            async with self.database.write() as session:
                await conversations.keep_open(session, conversation.id, idle_at)

        task = PeriodicTask("keeping a conversation open", scene.idle_seconds / 3, keep_open)
        async with running_periodically(task), self.database.exclusive(turn_lock(scene)):
            async with self.database.write(brief=True, space_id=scene.space.id) as session:
                taken = await messages.take_turn(session, conversation.id, visit.person.id)
            if taken:
                turn = Turn(visit, notifier, *taken, held_until=held_until)
                turn.wants_forgetting = turn.asks_to_forget()
                await self.run(turn)

    async def requeue(self, scene: ChannelContext, post_id: str) -> bool:
        """Make a stored message wait for a turn again. Return False if a turn has answered it."""
        async with self.database.exclusive(turn_lock(scene)), self.database.write() as session:
            return await messages.put_back_unanswered(session, scene.channel.id, post_id)

    async def answer_unkept(
        self,
        visit: SpeakerContext,
        exchange: Sequence[Message],
        notifier: Notifier,
        wants_forgetting: bool,
    ) -> None:
        """Answer the last message of an unstored exchange."""
        scene = visit.scene
        async with self.database.exclusive(turn_lock(scene)):
            async with self.database.read() as session:
                current = await conversations.open_in(session, scene.channel.id, scene.thread)
            turn = Turn(visit, notifier, current, exchange[-1:], exchange, wants_forgetting)
            await self.run(turn)

    async def run(self, turn: Turn) -> None:
        """Run a turn. The caller holds its `turn_lock`."""
        visit, scene = turn.visit, turn.visit.scene
        model = self.model_for(scene)
        usable = await self.operations.outside_tools.usable(visit)
        gathered = await self._gather(turn, model)
        gathered = replace(gathered, outside=replace(turn.outside, offered=bool(usable)))
        prompt, inputs = prompt_for(scene, gathered, model)
        bill = Bill(scene.space.id, [visit.person.id])
        toolbox = Toolbox(self.operations, visit, turn.asked, turn.wants_forgetting)
        toolbox.hidden, toolbox.history = turn.replaces, inputs.history
        cached, reader = self.retriever.ephemeral.at(scene), turn.notifier.responder.reader
        toolbox.uploads = await keepable_files(visit, turn.asked, inputs.history, cached, reader)
        toolbox.shown += turn.remembered
        outside = await OutsideTurn.start(self.database, toolbox, inputs, usable)
        tools = outside.tools() if model.traits.tools else ()
        stream = stream_reply(model, prompt, bill.meter, tools, toolbox.web)
        try:
            async with StreamBuffer(stream) as draft:
                pieces = self._pieces(turn, draft, outside)
                if turn.conversation and not turn.unkept:
                    pieces = saving_origins(pieces, inputs, toolbox, self.database, self.clock)
                delivered = await turn.notifier.responder.deliver(scene.thread, pieces)
        except BaseException:
            await self.spending.record(bill)
            raise
        text = "".join(turn.spoken)
        reply = Reply(
            visit, turn.asked, inputs, toolbox.shown, text, delivered, toolbox.reading.chips
        )
        public_only = await outside.is_public_only()
        reply = replace(reply, public_only=public_only, has_read_outside=toolbox.has_read_outside)
        reply = replace(reply, schedules=toolbox.scheduling.reminders_shown)
        await self._record(turn, reply, toolbox, bill)
        # A receipt is answer enough, so the model may have nothing to add.
        has_answered = toolbox.receipts and isinstance(draft.error, ModelMalformedError)
        if error := None if has_answered else draft.error:
            self.traffic.failed(error)
        if toolbox.committed.is_set():
            failure = await self._failure(turn, reply, error, toolbox) if error else None
            for remark in _remarks(turn, toolbox, failure, can_forget=bool(tools)):
                await turn.notifier.say(scene.thread, remark)
            if request := await outside.ask_to_allow(turn.notifier.responder, turn.unkept):
                await turn.notifier.whisper(request)

    async def _failure(
        self, turn: Turn, reply: Reply, error: Exception, toolbox: Toolbox
    ) -> Answer:
        scene = turn.visit.scene
        notice = failure_notice(error, scene, kept=not turn.unkept and not toolbox.forgot)
        # A retried question has had an answer, which must not be set aside with it.
        if not isinstance(error, ModelRefusedError) or turn.replaces:
            return notice
        bill = Bill(scene.space.id, [turn.visit.person.id])
        refusal = Refusal(reply, self.model_for(scene), bill)
        return await refusal.settle(self.operations.forget, self.spending)

    async def _gather(self, turn: Turn, model: Model) -> PromptInputs:
        scene, conversation = turn.visit.scene, turn.conversation
        persona = await self.personas.get(scene.space.id, scene.persona)
        examples = conversation.examples if conversation else None
        if examples is None:
            try:
                examples = await self.personas.examples(scene.persona, persona)
            except InputError as error:
                examples = ()
                await turn.notifier.say(scene.thread, Answer(str(error), failed=True))
            if conversation:
                async with self.database.write(brief=True, space_id=scene.space.id) as session:
                    await conversations.seed(session, conversation.id, examples)
        room = model.traits.prompt_characters
        request = RetrievalRequest(
            turn.visit, conversation, turn.text, turn.unkept, persona.instructions, examples, room
        )
        return await self.retriever.gather(replace(request, hidden=turn.replaces))

    async def _pieces(
        self, turn: Turn, draft: StreamBuffer, outside: OutsideTurn
    ) -> AsyncGenerator[str, None]:
        toolbox, inputs = outside.toolbox, outside.inputs
        if await self._is_superseded(turn):
            return
        toolbox.committed.set()
        self.rate_limiter.note_answer(turn.visit, turn.text)
        writer = CitationWriter(
            lambda key: toolbox.reading.citations.get(key) or inputs.citation(key),
            source_path=turn.notifier.source_path,
        )
        async for piece in draft.pieces():
            if shown := writer.feed(piece):
                turn.spoken.append(shown)
                yield shown
        ending = writer.finish()
        if self.model_for(turn.visit.scene).traits.small and not (writer.cited or draft.error):
            ending += source_list(writer, inputs, "".join(turn.spoken))
        ending += outside.last_line("".join(turn.spoken) + ending)
        if ending:
            turn.spoken.append(ending)
            yield ending
        turn.finished = not draft.error
        turn.notifier.cited(writer.cited)

    async def _is_superseded(self, turn: Turn) -> bool:
        """Wait for the delay, then return whether the speaker wrote more or deleted the message."""
        if not turn.held_until or not turn.conversation:
            return False
        await asyncio.sleep(turn.held_until - asyncio.get_running_loop().time())
        conversation, posts = turn.conversation, {message.post_id for message in turn.asked}
        async with self.database.read(brief=True) as session:
            more = await messages.waiting_from(session, conversation.id, turn.visit.person.id)
            remaining = await messages.posted_as(session, conversation.channel_id, posts)
        if more:
            async with self.database.write() as session:
                await messages.put_back(session, [message.id for message in turn.asked])
        return more or not remaining

    async def _record(self, turn: Turn, reply: Reply, toolbox: Toolbox, bill: Bill) -> None:
        if toolbox.forgot and not turn.unkept:
            requests = [message for message in turn.asked if asks_to_forget(message.text)]
            await self.operations.forget.request(requests or turn.asked[-1:])
        if not reply.text.strip() or (turn.replaces and not turn.finished):
            await self.spending.record(bill)
        elif turn.conversation and not turn.unkept and not toolbox.forgot:
            await self.replies.keep(replace(reply, finished=turn.finished), turn.conversation, bill)
        else:
            await self.replies.record_unstored(reply, bill, hold=not toolbox.forgot)


def prompt_for(
    scene: ChannelContext, gathered: PromptInputs, model: Model
) -> tuple[Prompt, PromptInputs]:
    """Return the prompt and the inputs that it uses."""
    if model.traits.small:
        gathered = with_best_recalled(gathered)
        return build_small_prompt(scene, gathered), shown_to_small(scene, gathered)
    return build_prompt(scene, gathered, model.traits), gathered


def _remarks(
    turn: Turn, toolbox: Toolbox, failure: Answer | None, *, can_forget: bool
) -> list[Answer]:
    """Return the notices to send after the reply."""
    remarks = [*toolbox.receipts, *([failure] if failure else [])]
    # Wording is only a guess, so all that it can do is add this line.
    acted = toolbox.forgot or toolbox.awaits_confirmation or toolbox.scheduling.cancelled
    if (
        turn.wants_forgetting
        and not acted
        and (toolbox.asked_to_forget or not can_forget or claims_to_forget("".join(turn.spoken)))
    ):
        remarks.append(not_forgotten(turn.visit.scene))
    if not (toolbox.receipts or turn.unkept) and (line := not_kept(toolbox.uploads, turn.text)):
        remarks.append(line)
    return remarks


def _hold_seconds(visit: SpeakerContext) -> float:
    settings = visit.scene.settings
    if not visit.scene.space.platform.has_dms:
        return 0
    proxied = settings.access.webhooks and visit.speaker.kind is SpeakerKind.HUMAN
    return max(settings.chat.burst_seconds, PROXY_SECONDS if proxied else 0)


def turn_lock(scene: ChannelContext) -> str:
    return f"turn:{scene.channel.id}:{scene.thread}"
