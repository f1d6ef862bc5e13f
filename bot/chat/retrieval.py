"""Retrieves each kind of memory for a reply. Every read is filtered by its audience."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from bot.chat.decision_lines import DECISION_CHARACTERS, fitting
from bot.chat.document_lines import DOCUMENT_CHARACTERS, MOST_PASSAGES, fitting_passages
from bot.chat.named_channels import in_named_channels
from bot.chat.note_selection import attach_notes, attach_recalled, follow_ups_to, notes_behind
from bot.chat.period import PeriodSample, asks_to_catch_up, sample_period
from bot.chat.prompt_inputs import Attached, PromptInputs, cut_message, tail, trimmed
from bot.chat.thread_context import POSTS_WITH_FILES
from bot.chat.thread_selection import Surrounding, surrounding_posts
from bot.chips.activation import Activation, chips_budget
from bot.clock import Clock
from bot.context import SpeakerContext
from bot.events import Platform
from bot.memory.attribution import Attribution
from bot.memory.decisions import DecisionHistory, relevant_to
from bot.memory.ephemeral import EphemeralKind, EphemeralPost, EphemeralStore
from bot.memory.facts import select_facts
from bot.memory.named import facts_of_named
from bot.memory.notes import Scored, best_for
from bot.memory.summaries import by_day
from bot.memory.transcript import distinct_names
from bot.recall.search import Hit, Query, Recall
from bot.records import Conversation, Ending, Memory, Message, Ref, oldest_first
from bot.store import (
    conversations,
    decisions,
    memories,
    messages,
    reading,
    removal,
)
from bot.store.database import Database, Session
from bot.text.passages import passage, size

PEOPLE_LIMIT = 8
EARLIER_CHARACTERS = 6000
THREAD_CHARACTERS = 24_000
PERIOD_CHARACTERS = 12_000
OTHERS_CHARACTERS = 1000
CHANNELS_LISTED = 30
CARRY_OVER_TURNS = 6
FILE_TURNS = 4
QUERY_CHARACTERS = 8000
FOLLOW_UP_CHARACTERS = 400

_ASKS = re.compile(r"[?？]|['’]s\b|\b(?:who|what|when|where|about)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class RetrievalRequest:
    """The message and limits to retrieve memory for."""

    visit: SpeakerContext
    conversation: Conversation | None
    text: str
    """What the speaker has just said."""
    unkept: Sequence[Message]
    """Unstored messages to append to the history."""
    instructions: str
    examples: Sequence[str]
    room: int
    """How many characters the model can take."""
    hidden: frozenset[Ref] = frozenset()
    """Messages and summaries to leave out."""


@dataclass(frozen=True, slots=True)
class Retriever:
    """Loads the inputs of a prompt."""

    database: Database
    activation: Activation
    recall: Recall
    ephemeral: EphemeralStore
    clock: Clock

    async def gather(self, request: RetrievalRequest) -> PromptInputs:
        visit, room, now = request.visit, request.room, self.clock()
        settings, text = visit.scene.settings, request.text[:QUERY_CHARACTERS]
        held_posts = self.ephemeral.at(visit.scene)
        async with self.database.read(brief=True) as session:
            log_position = await removal.log_position(session)
            whole = await _history(session, request)
            history = trimmed(whole, min(settings.chat.history_characters, room // 3))
            authors = [(message.person_id, message.author) for message in whole]
            names = distinct_names([*authors, (visit.person.id, visit.speaker.name)])
            statements = await memories.facts_about(session, visit.audience, _present(visit, whole))
            days = await _days(session, visit, request.hidden)
            budget = THREAD_CHARACTERS if visit.scene.thread else EARLIER_CHARACTERS * 2
            around = await surrounding_posts(
                session, visit, held_posts, whole, min(budget, room // 5)
            )
            ended = await _unfinished(session, request)
            scored = await _notes(session, visit, text, held_posts)
            any_decided = await decisions.any_stored(session)
        facts, facts_left_out = await select_facts(
            statements, text, min(settings.memory.fact_characters, room // 8)
        )
        carried = tail(
            sorted(ended, key=lambda message: message.id), min(EARLIER_CHARACTERS * 2, room // 10)
        )
        by_id = {message.id: message for message in (*around.stored, *carried)}
        earlier = oldest_first(by_id.values())
        skip = {*request.hidden, *(message.ref for message in (*history, *earlier))}
        skip |= {summary.ref for day in days.values() for summary in day}
        period = await self._period(request, text, now, skip)
        query = self._query(request, text, whole)
        hits = [] if period else await self._recalled(visit, query, skip)
        passages = await self.recall.relevant_passages(visit.audience, query, MOST_PASSAGES)
        notes, recalled = await self._attached(request, text, scored, hits, skip)
        files = _recent_files(held_posts, whole, around)
        inputs = PromptInputs(
            now=now.astimezone(visit.zone),
            names=names,
            instructions=request.instructions,
            examples=request.examples,
            facts=facts,
            facts_left_out=facts_left_out,
            chips=await self.activation.active(
                visit.scene, now, chips_budget(settings.chips, room), names.values()
            ),
            days=days if _summaries_due(request) else {},
            history=history,
            earlier=earlier,
            nearby=around.unstored,
            notes=notes,
            recalled=recalled,
            documents=[document for held in files for document in held.documents],
            media=[medium for held in files for medium in held.media],
            file_posts=[post_id for held in files for post_id in held.file_posts],
            decisions=await self._decisions(request, text, recalled) if any_decided else [],
            passages=fitting_passages(passages, text, min(DOCUMENT_CHARACTERS, room // 8)),
            period=period,
            thread_is_cut=around.is_cut,
            log_position=log_position,
        )
        return await self._attributed(request, await self._with_others(request, text, inputs))

    async def _period(
        self, request: RetrievalRequest, text: str, now: datetime, skip: Collection[Ref]
    ) -> PeriodSample | None:
        if not (request.visit.scene.settings.recall.enabled and asks_to_catch_up(text)):
            return None
        visit, budget = request.visit, min(PERIOD_CHARACTERS, request.room // 6)
        async with self.database.read() as session:
            return await sample_period(
                session, visit, text, now.astimezone(visit.zone), budget, skip
            )

    async def _decisions(
        self, request: RetrievalRequest, text: str, recalled: Sequence[Attached]
    ) -> list[DecisionHistory]:
        visit = request.visit
        if visit.scene.story or not visit.scene.settings.recall.enabled:
            return []
        ids = [hit.item.id for hit in recalled if hit.text and isinstance(hit.item, Message)]
        async with self.database.read() as session:
            found = await relevant_to(session, visit.audience, text, ids)
        return fitting(found, min(DECISION_CHARACTERS, request.room // 10))

    async def _with_others(
        self, request: RetrievalRequest, text: str, inputs: PromptInputs
    ) -> PromptInputs:
        """Add what people said of themselves, when a question names them."""
        if not _ASKS.search(text) or request.visit.scene.story:
            return inputs
        async with self.database.read() as session:
            others, facts = await facts_of_named(
                session, request.visit.audience, text, inputs.names, OTHERS_CHARACTERS
            )
        return replace(inputs, others=others, facts_of_others=facts)

    async def _attributed(self, request: RetrievalRequest, inputs: PromptInputs) -> PromptInputs:
        """Add what the message replies to, and where everything in the prompt comes from."""
        visit, audience = request.visit, request.visit.audience
        async with self.database.read(brief=True) as session:
            inputs = replace(inputs, replying_to=await _reply_target(session, visit, inputs))
            coverage = await reading.coverage(session, audience, CHANNELS_LISTED)
            attribution = await Attribution.of(
                session, audience, visit.zone, inputs.shown(), coverage
            )
        return replace(inputs, attribution=attribution, coverage=coverage)

    def _query(self, request: RetrievalRequest, text: str, history: Sequence[Message]) -> Query:
        visit = request.visit
        recent = [message.text for message in history[-4:] if message.person_id]
        before = [line for line in recent if line not in request.text]
        previous = before[-1][:QUERY_CHARACTERS] if before else ""
        return Query(text, self.clock(), visit.zone, visit.person.id, previous)

    async def _recalled(
        self, visit: SpeakerContext, query: Query, skip: Collection[Ref]
    ) -> list[Hit]:
        named = await in_named_channels(self.database, visit.scene.space.id, query)
        there = await self.recall.relevant_to(visit.audience, named, skip) if named else []
        return there or await self.recall.relevant_to(visit.audience, query, skip)

    async def _attached(
        self,
        request: RetrievalRequest,
        text: str,
        scored: Sequence[Scored],
        hits: Sequence[Hit],
        skip: Collection[Ref],
    ) -> tuple[list[Attached], list[Attached]]:
        """Return the notes and the recalled items: follow-ups to the notes, then search hits."""
        visit, settings = request.visit, request.visit.scene.settings
        room = min(settings.memory.attached_characters, request.room // 6)
        places = settings.memory.notes_attached if visit.person.assist else 0
        notes = attach_notes(scored, hits, text, places, room)
        follow_ups: list[Hit] = []
        for note in notes:
            if note.text:
                async with self.database.read(brief=True) as session:
                    said = await follow_ups_to(session, visit.audience, note.item.id, skip)
                follow_ups += [Hit(_brief(message, note.text), 0) for message in said]
        room = min(room - sum(size(note.text) for note in notes), settings.recall.max_characters)
        return notes, attach_recalled([*follow_ups, *hits], notes, text, room)


def _brief(message: Message, subject: str) -> Message:
    return message._replace(text=passage(message.text, subject, FOLLOW_UP_CHARACTERS))


async def _notes(
    session: Session, visit: SpeakerContext, text: str, held_posts: Sequence[EphemeralPost]
) -> list[Scored]:
    if not visit.person.assist:
        return []
    scored = await best_for(session, visit.audience, text)
    return [*scored, *await notes_behind(session, visit.audience, held_posts)]


async def _history(session: Session, request: RetrievalRequest) -> list[Message]:
    conversation, audience = request.conversation, request.visit.audience
    stored = await messages.history(session, audience, conversation.id) if conversation else []
    if request.hidden:
        stored = [message for message in stored if message.ref not in request.hidden]
    return [*stored, *request.unkept]


def _present(visit: SpeakerContext, history: Sequence[Message]) -> set[int]:
    """Return the people whose facts matter: the speaker, and the last few others."""
    latest = dict.fromkeys([visit.person.id, *(message.person_id for message in reversed(history))])
    return set([person_id for person_id in latest if person_id][:PEOPLE_LIMIT])


def _summaries_due(request: RetrievalRequest) -> bool:
    scene = request.visit.scene
    stored_turns = request.conversation.turns if request.conversation else 0
    turn = 1 + stored_turns + sum(line.person_id is None for line in request.unkept)
    return scene.story or turn >= scene.settings.memory.summaries_from_turn


async def _days(
    session: Session, visit: SpeakerContext, hidden: Collection[Ref]
) -> dict[date, list[Memory]]:
    """Return recent summaries by day: the speaker's or, in a story, the channel's."""
    days = visit.scene.settings.memory.summary_days
    read = memories.channel_summaries if visit.scene.story else memories.speaker_summaries
    summaries = await read(session, visit.audience, days * 40)
    return by_day([summary for summary in summaries if summary.ref not in hidden], visit.zone, days)


async def _unfinished(session: Session, request: RetrievalRequest) -> list[Message]:
    """Return the messages of unarchived conversations, and the end of one that this continues."""
    audience, conversation = request.visit.audience, request.conversation
    ids = set(await conversations.unarchived(session, audience))
    last_exchange: list[Message] = []
    is_new = conversation and conversation.turns < CARRY_OVER_TURNS
    if conversation and is_new and (last := await conversations.before(session, conversation)):
        paused = last.ending is Ending.IDLE
        if last.ending is Ending.FULL or (paused and last.story and conversation.story):
            ids.add(last.id)
        elif paused and last.id not in ids and not last.story and _is_one_to_one(request.visit):
            last_exchange = (await messages.history(session, audience, last.id))[-2:]
    ids.discard(conversation.id if conversation else 0)
    histories = [await messages.history(session, audience, ended_id) for ended_id in ids]
    return [*last_exchange, *(message for history in histories for message in history)]


def _is_one_to_one(visit: SpeakerContext) -> bool:
    scene = visit.scene
    return scene.is_dm or scene.space.platform is Platform.LOCAL


async def _reply_target(
    session: Session, visit: SpeakerContext, inputs: PromptInputs
) -> Message | EphemeralPost | None:
    """Return what the speaker's latest message replies to, if the audience may see it."""
    own = (message for message in reversed(inputs.history) if message.person_id == visit.person.id)
    if not (post_id := next((message.replies_to for message in own), "")):
        return None
    stored = await messages.posted_as(session, visit.scene.channel.id, {post_id})
    if found := await messages.get(session, visit.audience, [m.id for m in stored.values()]):
        return cut_message(found[0], EARLIER_CHARACTERS // 3)
    return next((held for held in inputs.nearby if held.post.id == post_id), None)


def _recent_files(
    held_posts: Sequence[EphemeralPost], history: Sequence[Message], around: Surrounding
) -> list[EphemeralPost]:
    """Return the latest attachments of the posts that the prompt shows."""
    asked = {message.post_id for message in history[-2 * FILE_TURNS :] if message.person_id}
    asked |= {message.post_id for message in around.stored}
    asked |= {held.post.id for held in around.unstored}
    files = [h for h in held_posts if h.kind is EphemeralKind.FILES and h.post.id in asked]
    return sorted(files, key=lambda held: held.post.sent_at)[-POSTS_WITH_FILES:]
