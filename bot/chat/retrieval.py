"""Retrieves the six kinds of memory for a reply. Every read is filtered by its audience."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from bot.chat.named_channels import in_named_channels
from bot.chat.note_selection import attach_notes, attach_recalled, follow_ups_to, notes_behind
from bot.chat.prompt_inputs import Attached, PromptInputs, tail, trimmed
from bot.chips.activation import Activation, chips_budget
from bot.clock import Clock
from bot.context import SpeakerContext
from bot.events import SpeakerKind
from bot.memory.ephemeral import EphemeralKind, EphemeralPost, EphemeralStore
from bot.memory.facts import current_facts, within_budget
from bot.memory.notes import Scored, best_for
from bot.memory.summaries import by_day
from bot.memory.transcript import distinct_names
from bot.recall.search import Hit, Query, Recall
from bot.records import Conversation, Ending, Memory, Message, Ref
from bot.store import conversations, members, memories, messages, people, removal, tombstones
from bot.store.database import Database, Session
from bot.text.passages import passage, size

PEOPLE_LIMIT = 8
EARLIER_CHARACTERS = 6000
CARRY_OVER_TURNS = 6
FILE_TURNS = 4
QUERY_CHARACTERS = 8000
FOLLOW_UP_CHARACTERS = 400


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
            admins = await members.admins_of(session, visit.scene.space.id)
            whole = await _history(session, request)
            history = trimmed(whole, min(settings.chat.history_characters, room // 3))
            authors = [(message.person_id, message.author) for message in whole]
            names = distinct_names([*authors, (visit.person.id, visit.speaker.name)])
            statements = await memories.facts_about(session, visit.audience, _present(visit, whole))
            days = await _days(session, visit, request.hidden)
            stored, nearby = await _thread_context(session, visit, held_posts, whole)
            ended = {*stored, *await _unfinished(session, request)}
            scored = await _notes(session, visit, text, held_posts)
        facts, facts_left_out = within_budget(
            current_facts(statements), text, min(settings.memory.fact_characters, room // 8)
        )
        earlier = tail(
            sorted(ended, key=lambda message: message.id), min(EARLIER_CHARACTERS, room // 10)
        )
        skip = {*request.hidden, *(message.ref for message in (*history, *earlier))}
        skip |= {summary.ref for day in days.values() for summary in day}
        hits = await self._recalled(request, text, whole, skip)
        notes, recalled = await self._attached(request, text, scored, hits, skip)
        async with self.database.read(brief=True) as session:
            authors_of_notes = await people.authors_of(session, [note.item for note in notes])
        files = _recent_files(held_posts, whole)
        return PromptInputs(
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
            nearby=_within(nearby, min(EARLIER_CHARACTERS * 2, room // 10)),
            notes=notes,
            recalled=recalled,
            documents=[document for held in files for document in held.documents],
            media=[medium for held in files for medium in held.media],
            admins=admins,
            authors=authors_of_notes,
            log_position=log_position,
        )

    async def _recalled(
        self,
        request: RetrievalRequest,
        text: str,
        history: Sequence[Message],
        skip: Collection[Ref],
    ) -> list[Hit]:
        visit = request.visit
        recent = [message.text for message in history[-4:] if message.person_id]
        before = [line for line in recent if line not in request.text]
        previous = before[-1][:QUERY_CHARACTERS] if before else ""
        query = Query(text, self.clock(), visit.zone, visit.person.id, previous)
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
    """Return the messages of unarchived conversations, and of one that this continues."""
    audience, conversation = request.visit.audience, request.conversation
    ids = set(await conversations.unarchived(session, audience))
    if conversation and conversation.turns < CARRY_OVER_TURNS:
        last = await conversations.before(session, conversation)
        resumed = last and last.story and conversation.story and last.ending is Ending.IDLE
        if last and (resumed or last.ending is Ending.FULL):
            ids.add(last.id)
    ids.discard(conversation.id if conversation else 0)
    histories = [await messages.history(session, audience, ended_id) for ended_id in ids]
    return [message for history in histories for message in history]


async def _thread_context(
    session: Session,
    visit: SpeakerContext,
    held_posts: Sequence[EphemeralPost],
    history: Sequence[Message],
) -> tuple[list[Message], list[EphemeralPost]]:
    """Split cached posts into stored messages and other posts that may be shown."""
    limit = visit.scene.settings.chat.bystander_messages
    nearby = [held for held in held_posts if held.kind is EphemeralKind.NEARBY]
    bystanders = nearby[-limit:] if limit else []
    referenced = [held for held in held_posts if held.kind is EphemeralKind.LEANED_ON]
    seen = {held.post.id: held for held in (*referenced, *bystanders)}
    if not seen:
        return [], []
    channel_id = visit.scene.channel.id
    stored = await messages.posted_as(session, channel_id, set(seen))
    deleted = await tombstones.among(session, channel_id, set(seen))
    paused = await people.paused_among(session, {held.identity for held in seen.values()})
    others = [
        held
        for post_id, held in seen.items()
        if post_id not in stored and post_id not in deleted and held.identity not in paused
        # The bot's own posts may repeat what has since been forgotten.
        if held.post.author.kind is not SpeakerKind.SELF and held.post.text
    ]
    ids = {message.id for message in stored.values()} - {message.id for message in history}
    others.sort(key=lambda held: held.post.sent_at)
    return await messages.get(session, visit.audience, ids), others


def _within(nearby: Sequence[EphemeralPost], budget: int) -> list[EphemeralPost]:
    kept: list[EphemeralPost] = []
    for held_post in reversed(nearby):
        if (length := len(held_post.post.text) + 30) <= budget:
            budget -= length
            kept.insert(0, held_post)
    return kept


def _recent_files(
    held_posts: Sequence[EphemeralPost], history: Sequence[Message]
) -> list[EphemeralPost]:
    """Return the latest attachments, for follow-up questions."""
    asked = {message.post_id for message in history[-2 * FILE_TURNS :] if message.person_id}
    files = [held for held in held_posts if held.kind is EphemeralKind.FILES]
    return [held for held in files if held.post.id in asked][-2:]
