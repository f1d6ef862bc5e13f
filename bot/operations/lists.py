"""An API space's lists, paginated by id."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter, itemgetter

from bot.memory.decisions import DecisionHistory
from bot.memory.notes import Note, with_keywords
from bot.operations.actor import Actor
from bot.operations.api_space import ApiSpace
from bot.operations.decisions import Decisions
from bot.operations.documents import Documents
from bot.operations.paging import Entry, Page, cut_page
from bot.records import Channel, Chip, Document, Kind, Memory, Message, Ref
from bot.store import chips, lists, places, set_aside
from bot.store.lists import Member

_ID = attrgetter("id")


@dataclass(frozen=True, slots=True)
class Listing:
    """One page request: up to `limit` entries with ids above `after`."""

    tenant: ApiSpace
    after: int
    limit: int

    async def channels(self) -> Page[Channel]:
        async with self.tenant.core.database.read() as session:
            found = await places.channels_after(session, self.tenant.space.id, *self._window)
        return self._page(found)

    async def people(self) -> Page[Member]:
        async with self.tenant.core.database.read() as session:
            found = await lists.members_after(session, self.tenant.identity(""), *self._window)
        return self._page(found)

    async def messages(self, channel: str) -> Page[Message]:
        audience = (await self.tenant.peek_person(channel, "")).audience
        async with self.tenant.core.database.read() as session:
            return self._page(await lists.messages_after(session, audience, *self._window))

    async def set_aside(self) -> Page[Message]:
        async with self.tenant.core.database.read() as session:
            found = await set_aside.roots_after(session, self.tenant.space.id, *self._window)
        return self._page(found)

    async def set_aside_among(self, found: Iterable[Message]) -> set[Ref]:
        async with self.tenant.core.database.read() as session:
            return set(await set_aside.holds_on(session, [message.ref for message in found]))

    async def facts(self, channel: str, person: str) -> Page[Memory]:
        """List a person's current facts that are visible in the channel."""
        visit = await self.tenant.peek_person(channel, person)
        facts = await self.tenant.core.facts.about(visit.audience, visit.person.id)
        return self._page(row for fact in facts for row in fact.current)

    async def summaries(self, channel: str) -> Page[Memory]:
        return await self._memories(Kind.SUMMARY, channel, "")

    async def decisions(self, channel: str, words: str) -> Page[DecisionHistory]:
        """List the current decisions that are visible in the channel, or those with some words."""
        actor = Actor(await self.tenant.peek_person(channel, ""), private=False)
        found = await Decisions(self.tenant.core).current(actor, words)
        return self._page(found, lambda history: history.current.memory.id)

    async def notes(self, channel: str, person: str) -> Page[Note]:
        """List the notes for everyone, and a person's own if one is named."""
        page = await self._memories(Kind.NOTE, channel, person)
        async with self.tenant.core.database.read() as session:
            return Page(await with_keywords(session, page.entries), page.next)

    async def documents(self, channel: str) -> Page[Document]:
        scene = await self.tenant.find_channel(channel)
        found = await Documents(self.tenant.core).usable_in(scene)
        return self._page(found, lambda document: document.ref.id)

    async def chips(self) -> Page[Chip]:
        async with self.tenant.core.database.read() as session:
            return self._page(await chips.after(session, self.tenant.space.id, *self._window))

    async def personas(self) -> Page[str]:
        """Personas have no ids, so the cursor is their alphabetical position."""
        names = await self.tenant.core.personas.names(self.tenant.space.id)
        page = self._page(enumerate(names, 1), itemgetter(0))
        return Page([name for _, name in page.entries], page.next)

    async def _memories(self, kind: Kind, channel: str, person: str) -> Page[Memory]:
        audience = (await self.tenant.peek_person(channel, person)).audience
        async with self.tenant.core.database.read() as session:
            return self._page(await lists.memories_after(session, audience, kind, *self._window))

    @property
    def _window(self) -> tuple[int, int]:
        """Read one extra entry, to learn whether another page follows."""
        return self.after, self.limit + 1

    def _page(self, items: Iterable[Entry], id_of: Callable[[Entry], int] = _ID) -> Page[Entry]:
        later = sorted((item for item in items if id_of(item) > self.after), key=id_of)
        return cut_page(later, self.limit, id_of)
