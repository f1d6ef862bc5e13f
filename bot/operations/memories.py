"""Saving, correcting, sharing, finding and exporting a person's facts and notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from bot.errors import InputError, NotFoundError
from bot.events import Reader
from bot.memory.cascade import Item
from bot.memory.facts import Fact, current_facts
from bot.memory.note_editing import note_text, rewrite
from bot.memory.note_keywords import Label
from bot.memory.note_sources import NoteSourceReader, last_reply_to
from bot.memory.notes import LABEL_WAIT, Note, NoteDraft, store_label
from bot.memory.personal_data import PersonalItems, everything_about
from bot.memory.reply_sources import UsedMemory, memories_used_by
from bot.memory.write_rules import refuse_if_may_not_share
from bot.operations.actor import Actor
from bot.recall.dates import with_today_as_date
from bot.recall.query import Query
from bot.records import Change, Channel, Kind, Memory, Message, Source, Space
from bot.services import Services
from bot.store import memories, places

PASSAGE_RESULTS = 3
NOTHING_MATCHED = "Nothing matched. `/memory show` lists your memories and their ids."


@dataclass(frozen=True, slots=True)
class Memories:
    """Operations on the actor's own facts and notes, and search of what they may see."""

    core: Services

    async def save_fact(
        self, actor: Actor, key: str, value: str, change: Change, sources: Sequence[Source] = ()
    ) -> Memory:
        return await self.core.facts.state(actor.visit, key, value, change, sources)

    async def correct_fact(self, actor: Actor, fact: Memory, value: str) -> Memory:
        return await self.core.facts.correct(fact, value, actor.visit.zone)

    def note_sources(self, actor: Actor, reader: Reader | None) -> NoteSourceReader:
        return NoteSourceReader(self.core.database, self.core.directory, actor.visit, reader)

    async def save_note(
        self,
        actor: Actor,
        draft: NoteDraft,
        *,
        for_everyone: bool = False,
        wait: timedelta = LABEL_WAIT,
    ) -> Note:
        return await self.core.notes.keep(actor.visit, draft, for_everyone=for_everyone, wait=wait)

    async def with_keywords(self, note: Memory) -> Note:
        return await self.core.notes.get(note.id)

    async def edit_note(self, note: Memory, label: Label, text: str | None = None) -> None:
        """Change a note's title and keywords, and its text if one is given."""
        text = note.text if text is None else note_text(text)
        if not label.title:
            raise InputError("A note needs a title.")
        await self.core.notes.relabel(note.id, label)
        if text != note.text:
            async with self.core.forgetting.deletion() as deletion:
                new = await rewrite(deletion, note, text, self.core.clock())
                await store_label(deletion.session, new.id, label)

    async def share(self, actor: Actor, own: Sequence[Memory], space: Space | None) -> None:
        """Let a whole space use these memories. With no space, limit them to their owner's DMs."""
        if space and any(memory.kind is Kind.NOTE and memory.for_everyone for memory in own):
            refuse_if_may_not_share(actor.visit, space)
        sharing = self.core.sharing
        await (sharing.share(own, space) if space else sharing.keep_to_dms(own))

    async def spaces_to_share_with(self, actor: Actor, target: str) -> list[Space]:
        """Return the spaces that "here", an id or a name could mean."""
        if target == "here" and not actor.visit.scene.place.is_spaceless:
            return [actor.visit.scene.space]
        known = await self.core.sharing.spaces_of(actor.id)
        if found := [row for row in known if target in ("here", str(row.id), row.name.casefold())]:
            return found
        raise InputError("Use `/memory share` in the server where I may use it. Only you see it.")

    async def facts(self, actor: Actor) -> list[Fact]:
        return await self.core.facts.about(actor.audience, actor.id)

    async def notes(self, actor: Actor, limit: int) -> list[Note]:
        """Return the newest notes that the actor can use here."""
        return await self.core.notes.usable(actor.audience, limit)

    async def owned(self, actor: Actor) -> PersonalItems:
        return await self.core.personal_data.of(actor.id, actor.scope)

    async def named(self, actor: Actor, what: str) -> list[Memory]:
        """Return the actor's notes and facts with these ids, or a key's current values."""
        found = (await self.core.personal_data.without_messages(actor.id, actor.scope)).named(what)
        own = [item for item in found if isinstance(item, Memory) and item.person_id == actor.id]
        if not all(str(memory.ref) in what.lower() for memory in own):
            own = [statement for fact in current_facts(own) for statement in fact.current]
        if not own:
            raise NotFoundError(NOTHING_MATCHED)
        return own

    async def search(self, actor: Actor, words: str, limit: int, facts: int = 0) -> list[Item]:
        """Return up to `facts` matching facts, then passages, then the best of the rest."""
        query = Query(with_today_as_date(words), self.core.clock(), actor.visit.zone, actor.id)
        hits = await self.core.recall.matching(actor.audience, query, limit)
        stated = await self.matching_facts(actor, words) if facts else []
        passages = await self.core.recall.matching_passages(actor.audience, query, PASSAGE_RESULTS)
        return [*stated[:facts], *(hit.item for hit in (*passages, *hits))]

    async def matching_facts(self, actor: Actor, words: str) -> list[Memory]:
        return await self.core.facts.matching(actor.audience, actor.id, words)

    async def explain_last_reply(self, actor: Actor) -> tuple[Message, list[UsedMemory]] | None:
        reply = await last_reply_to(self.core.database, actor.visit)
        return reply and (reply, await memories_used_by(self.core.database, actor.visit, reply))

    async def origins(
        self, items: Sequence[Item]
    ) -> tuple[Mapping[int, Channel], Mapping[int, list[str]]]:
        """Return the items' channels, and the spaces that each memory is shared with, by id."""
        async with self.core.database.read() as session:
            channels = await places.channels(session, {item.channel_id for item in items})
            ids = [item.id for item in items if isinstance(item, Memory)]
            return channels, await memories.shared_with(session, ids)

    async def export(self, actor: Actor) -> dict[str, object]:
        return await everything_about(self.core.database, actor.id)
