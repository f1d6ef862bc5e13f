"""Facts, summaries, decisions and notes. The channel in the path decides which are visible."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import Path, Query
from pydantic import Field, StrictBool

from adapters.api import shapes
from adapters.api.access import InApiSpace
from adapters.api.shapes import Body, ChannelName, Cleaned, Id, InListing, Paged, Removed, Result
from bot.memory.decisions import QUESTION_LIMIT, DecisionHistory
from bot.memory.facts import KEY_LIMIT, VALUE_LIMIT
from bot.memory.notes import NOTE_LIMIT, Note
from bot.operations.api_forget import forget_memory
from bot.operations.api_memory import keep_note, note_authors, state_fact
from bot.operations.api_set_aside import channels_of
from bot.records import Change, Decision, Memory

router = shapes.v1_router("Memories")


class NewFact(Body):
    """A fact to save."""

    person: Id = Field(examples=["Ana"])
    key: Annotated[str, Field(min_length=1, max_length=KEY_LIMIT, examples=["hobby"]), Cleaned]
    value: Annotated[str, Field(min_length=1, max_length=VALUE_LIMIT, examples=["bees"]), Cleaned]
    change: Literal["set", "add"] = "set"
    """`set` replaces the key's values, and `add` adds to them."""


class StoredFact(Result):
    """A saved fact."""

    id: str = Field(examples=["f1"])
    key: str = Field(examples=["hobby"])
    value: str = Field(examples=["bees"])
    time: datetime

    @classmethod
    def of(cls, fact: Memory) -> Self:
        return cls(id=str(fact.ref), key=fact.title, value=fact.text, time=fact.stated_at)


class StoredSummary(Result):
    """A conversation's summary."""

    id: str = Field(examples=["s2"])
    text: str = Field(examples=["Ana said that she keeps bees."])
    time: datetime
    """When its conversation began."""

    @classmethod
    def of(cls, summary: Memory) -> Self:
        return cls(id=str(summary.ref), text=summary.text, time=summary.stated_at)


class StoredDecision(Result):
    """What a group decided."""

    id: str = Field(examples=["d4"])
    outcome: str = Field(examples=["Move the hives to the orchard."])
    said_by: str = Field(examples=["Ana and Ben"])
    owner: str | None = Field(examples=["Ben"])
    due: str | None = Field(examples=["2026-03-13"])
    reverses: bool
    """It undoes the decision before it."""
    link: str | None = Field(examples=[None])
    time: datetime

    @classmethod
    def of(cls, decision: Decision) -> Self:
        return cls(
            id=str(decision.memory.ref),
            outcome=decision.memory.text,
            said_by=decision.said_by,
            owner=decision.owner or None,
            due=decision.due or None,
            reverses=decision.reverses,
            link=decision.memory.link or None,
            time=decision.memory.stated_at,
        )


class DecidedTopic(Result):
    """A topic, with its current decision."""

    topic: str = Field(examples=["Hive site"])
    current: StoredDecision
    replaced: list[StoredDecision]
    """The earlier decisions, oldest first."""

    @classmethod
    def of(cls, history: DecisionHistory) -> Self:
        *replaced, current = map(StoredDecision.of, history.decisions)
        return cls(topic=history.topic, current=current, replaced=replaced)


class NewNote(Body):
    """A note to save."""

    person: Id = Field(examples=["Ana"])
    """The note's owner."""
    text: Annotated[
        str, Field(min_length=1, max_length=NOTE_LIMIT, examples=["Feed bees in March."]), Cleaned
    ]
    for_everyone: StrictBool = False
    """Use it for anyone's messages, not only its owner's."""


class StoredNote(Result):
    """A saved note."""

    id: str = Field(examples=["n3"])
    title: str = Field(examples=["Feeding bees"])
    text: str = Field(examples=["Feed bees in March."])
    keywords: dict[str, int] = Field(examples=[{"bees": 9, "feed": 6}])
    for_everyone: bool
    time: datetime
    author: str = Field("", examples=["Ana"])
    """The name of the person who saved it."""

    @classmethod
    def of(cls, note: Note, author: str = "") -> Self:
        memory = note.memory
        return cls(
            id=str(memory.ref),
            title=memory.title,
            text=memory.text,
            keywords=dict(note.keywords),
            for_everyone=memory.for_everyone,
            time=memory.stated_at,
            author=author,
        )


@router.get("/channels/{channel}/facts")
async def list_facts(
    listing: InListing, channel: ChannelName, person: Annotated[Id, Query(examples=["Ana"])]
) -> Paged[StoredFact]:
    """List a person's current facts that are visible to this channel."""
    return shapes.paged(await listing.facts(channel, person), StoredFact.of)


@router.post("/channels/{channel}/facts")
async def add_fact(tenant: InApiSpace, channel: ChannelName, body: NewFact) -> StoredFact:
    """Save a fact. If it is already known here, that one is returned."""
    visit = await tenant.ensure_person(channel, body.person)
    return StoredFact.of(await state_fact(tenant, visit, body.key, body.value, Change(body.change)))


@router.get("/channels/{channel}/summaries")
async def list_summaries(listing: InListing, channel: ChannelName) -> Paged[StoredSummary]:
    """List the summaries visible to this channel."""
    return shapes.paged(await listing.summaries(channel), StoredSummary.of)


@router.get("/channels/{channel}/decisions")
async def list_decisions(
    listing: InListing,
    channel: ChannelName,
    words: Annotated[str, Query(max_length=QUESTION_LIMIT, description="A topic to find.")] = "",
) -> Paged[DecidedTopic]:
    """List the decisions that are current for this channel, each with its history."""
    return shapes.paged(await listing.decisions(channel, words), DecidedTopic.of)


@router.get("/channels/{channel}/notes")
async def list_notes(
    listing: InListing, channel: ChannelName, person: Annotated[Id | None, Query()] = None
) -> Paged[StoredNote]:
    """List the notes for everyone visible to this channel, and `person`'s own."""
    page = await listing.notes(channel, person or "")
    names = await note_authors(listing.tenant, page.entries)
    return shapes.paged(
        page, lambda note: StoredNote.of(note, names.get(note.memory.person_id, ""))
    )


@router.post("/channels/{channel}/notes")
async def add_note(tenant: InApiSpace, channel: ChannelName, body: NewNote) -> StoredNote:
    """Save a note, which the model titles. If it is already saved here, that one is returned."""
    visit = await tenant.ensure_person(channel, body.person)
    note = await keep_note(tenant, visit, body.text, for_everyone=body.for_everyone)
    return StoredNote.of(note, visit.person.name)


@router.delete("/memories/{memory}")
async def delete_memory(
    tenant: InApiSpace,
    memory: Annotated[str, Path(pattern=r"^[dfnps][0-9]{1,15}$", examples=["f1"])],
) -> Removed:
    """Forget a summary, decision, note or document, or a fact with its history and sources."""
    forgotten = await forget_memory(tenant, memory)
    return Removed.of(forgotten, await channels_of(tenant, forgotten.set_aside))
