"""Lets admins see and remove what members share with everyone, and never anything personal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.access import is_admin
from bot.audience import Audience
from bot.memory.deletion import Forgotten
from bot.operations.actor import Actor
from bot.operations.document_names import documents_named
from bot.records import Memory, Ref
from bot.services import Services
from bot.store import decisions, documents, memories, people

SHARED_LIMIT = 10_000


@dataclass(frozen=True, slots=True)
class Moderation:
    """Operations on other members' shared notes and documents, and on decisions."""

    core: Services

    async def shared(self, actor: Actor, *, with_decisions: bool = True) -> list[Memory]:
        """Return the shared notes, documents and decisions used here. Empty for a non-admin."""
        if not (audience := self._audience(actor)):
            return []
        async with self.core.database.read() as session:
            found = await memories.notes(session, audience, SHARED_LIMIT)
            if with_decisions:
                found += (d.memory for d in await decisions.latest(session, audience, SHARED_LIMIT))
            found += (document.first for document in await documents.visible(session, audience))
        return sorted(found, key=lambda memory: memory.id, reverse=True)

    async def named(self, actor: Actor, what: str) -> list[Memory]:
        """Return those of `shared` that have these ids, or the document with this name."""
        if not (audience := self._audience(actor)):
            return []
        async with self.core.database.read() as session:
            visible = await documents.visible(session, audience)
            files = await documents_named(session, actor, visible, what)
        refs = Ref.parse_all(what) | {document.ref for document in files}
        return [note for note in await self.shared(actor) if note.ref in refs] if refs else []

    async def remove(self, actor: Actor, notes: Sequence[Memory]) -> Forgotten:
        """Delete what `shared` lists. A note shared from a private place is only unshared."""
        audience = replace(actor.visit.audience, confidant_id=None, denied=frozenset())
        async with self.core.forgetting.deletion() as deletion:
            await decisions.dismiss(deletion.session, notes)
            await memories.unshare(
                deletion.session, [n.id for n in notes], actor.visit.scene.space.id
            )
            deletion.cascade.delete(
                await memories.get(deletion.session, audience, [n.id for n in notes])
            )
        return deletion.forgotten

    async def authors(self, items: Sequence[object]) -> Mapping[int, str]:
        """Return the names of those who shared any of these notes, by person id."""
        async with self.core.database.read() as session:
            return await people.authors_of(session, items)

    def _audience(self, actor: Actor) -> Audience | None:
        if not is_admin(self.core.settings.access, actor.visit.speaker):
            return None
        # Denied members' notes are unused, but still there to be removed.
        return replace(actor.visit.audience, confidant_id=None, speaker_id=None, denied=frozenset())
