"""Forgetting and erasing a person's own data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.context import ChannelContext
from bot.errors import NotFoundError
from bot.memory.cascade import Item
from bot.memory.deletion import Forgotten
from bot.operations.actor import Actor
from bot.operations.document_names import documents_named
from bot.records import Kind, Memory, Message, Ref
from bot.schedules.schedule import Schedule, ScheduleKind, split_ids
from bot.services import Services
from bot.store import documents, memories, messages, people, schedules, set_aside
from bot.text.terms import contains_terms

FORGET_LIMIT = 20
"""More matches than this are forgotten only after a confirmation."""


@dataclass(frozen=True, slots=True)
class Forget:
    """Operations that delete the actor's own data."""

    core: Services

    async def find(self, actor: Actor, what: str) -> tuple[list[Item], bool]:
        """Return what a key, ids or words refer to, and whether they name it exactly."""
        ids, rest = split_ids(what)
        is_ids = ids and (not rest or Ref.parse_all(rest))
        if is_ids and await self.reminders(actor, what, named=True):
            return (await self.find(actor, rest))[0] if rest else [], True
        data, files = self.core.personal_data, await self.own_documents(actor, what)
        if not Ref.parse_all(what):
            facts = (await data.without_messages(actor.id, actor.scope)).named(what)
            if facts or files:
                return [*facts, *files], True
        owned = await data.of(actor.id, actor.scope)
        named = [*owned.named(what), *files]
        return named or await owned.matching(what), bool(named)

    async def reminders(self, actor: Actor, what: str, *, named: bool) -> list[Schedule]:
        """Return the schedules that go with what `find` returned: by their ids, or by words."""
        async with self.core.database.read() as session:
            owned = await schedules.owned_by(session, actor.id, actor.scope)
        if named:
            return [schedule for schedule in owned if schedule.id in split_ids(what)[0]]
        reminders = (schedule for schedule in owned if schedule.kind is ScheduleKind.REMINDER)
        return [reminder for reminder in reminders if contains_terms(reminder.text, what)]

    async def own_documents(self, actor: Actor, what: str = "") -> list[Memory]:
        """Return the first passage of each document that the actor kept or posted.

        `what` picks some by ids or by a whole file name. Words in a document never name it.
        """
        async with self.core.database.read() as session:
            identities = await people.identities(session, actor.id)
            own = await documents.belonging_to(session, actor.id, identities)
            if actor.scope and own:
                shown = await memories.shown(session, actor.scope, [d.ref.id for d in own])
                own = [document for document in own if document.first in shown]
            if what and own:
                own = await documents_named(session, actor, own, what)
        return [document.first for document in own]

    async def items(
        self,
        actor: Actor,
        items: Sequence[Item],
        *,
        matched: bool = False,
        spare: Collection[Ref] = (),
        reminders: Collection[Schedule] = (),
    ) -> Forgotten:
        """Forget these. `matched` means that a search found them; `spare` is not set aside."""
        return await self.core.forgetting.forget(
            actor.id, items, actor.scope, matched=matched, spare=spare, reminders=reminders
        )

    async def preview(self, actor: Actor, items: Sequence[Item]) -> Forgotten:
        return await self.core.forgetting.preview(actor.id, items, actor.scope)

    async def undoably(
        self,
        actor: Actor,
        items: Sequence[Item],
        *,
        matched: bool,
        spare: Collection[Ref],
        add: bool,
        reminders: Collection[Schedule] = (),
    ) -> tuple[Forgotten, bool]:
        """Forget these, and return whether `undo` can restore any. `add` extends the last undo."""
        buffer = self.core.undo_buffer
        own = [item for item in items if isinstance(item, Memory) and item.person_id == actor.id]
        own = [memory for memory in own if memory.kind is not Kind.PASSAGE]
        copies = [*(buffer.take(actor.id) if add else ()), *await buffer.copy(own)]
        forgotten = await self.items(
            actor, items, matched=matched, spare=spare, reminders=reminders
        )
        buffer.hold(actor.id, copies)
        return forgotten, bool(own)

    async def request(self, asked: Sequence[Message]) -> None:
        """Delete the messages that asked for something to be forgotten."""
        await self.core.forgetting.drop_request(asked)

    async def set_aside(self, actor: Actor, what: str = "all") -> list[Message]:
        """Return the actor's set-aside messages: "all", some ids, or a group such as "g12"."""
        async with self.core.database.read() as session:
            refs, what = Ref.parse_all(what), what.lower()
            roots = await set_aside.roots_of(session, actor.id)
            found = {m.id: m for m, group in roots if m.ref in refs or what in ("all", f"g{group}")}
            if actor.scope:
                return await messages.shown(session, actor.scope, set(found))
        return list(found.values())

    async def set_aside_refused(
        self, scene: ChannelContext, said: Sequence[Message], unstored: Collection[str]
    ) -> list[Message]:
        """Set aside messages that a model refuses, and evict these unstored posts."""
        return await self.core.forgetting.set_aside_refused(scene.channel.id, said, unstored)

    async def release(self, actor: Actor, what: str) -> list[Message]:
        """Let set-aside messages be used again."""
        roots = await self._require_set_aside(actor, what)
        await self.core.forgetting.release(roots)
        return roots

    async def delete_set_aside(self, actor: Actor, what: str) -> Forgotten:
        return await self.items(actor, await self._require_set_aside(actor, what))

    async def undo(self, actor: Actor) -> list[Memory]:
        return await self.core.undo_buffer.restore(actor.id)

    async def discard(self, memory: Memory) -> Forgotten:
        """Undo a save. Unlike `items`, it leaves a fact's earlier values and a note's source."""
        return await self.core.forgetting.discard(memory)

    async def everything(self, actor: Actor) -> Forgotten:
        return await self.core.forgetting.erase(actor.id)

    async def identity(self, identity: str) -> Forgotten:
        """Erase a person by an identity such as "discord:123". For the host only."""
        return await self.core.forgetting.erase_identity(identity)

    async def _require_set_aside(self, actor: Actor, what: str) -> list[Message]:
        if roots := await self.set_aside(actor, what):
            return roots
        raise NotFoundError("None of your set-aside messages has that id. See `/memory aside`.")


def confirmation_count(found: Sequence[Item], reminders: Collection[Schedule] = ()) -> int:
    """Count matches for a confirmation. Summaries come and go, so they are left out."""
    return sum(item.ref.kind is not Kind.SUMMARY for item in found) + len(reminders) or 1
