"""Forgetting, export and erasure, each confined to one API space."""

from bot.errors import NotFoundError
from bot.memory.forgetting import Forgotten
from bot.memory.personal_data import everything_about
from bot.operations.api_space import ApiSpace, own_channel
from bot.records import Kind, Ref
from bot.store import lists, messages, people


async def forget_memory(tenant: ApiSpace, memory_id: str) -> Forgotten:
    """Forget a fact or a note with the messages that stated it, or a summary by itself."""
    core, ref = tenant.core, Ref.parse(memory_id)
    async with core.database.read() as session:
        memory = ref and await lists.memory_in(session, tenant.space.id, ref)
    if not memory:
        raise NotFoundError("No fact, summary or note has that id.")
    if memory.kind is Kind.SUMMARY or memory.person_id is None:
        return await core.forgetting.discard(memory)
    return await core.forgetting.forget(memory.person_id, [memory])


async def forget_message(tenant: ApiSpace, channel: str, post_id: str) -> Forgotten:
    """Forget a message and all that came of it. Its id is never stored again."""
    channel_id = (await tenant.require_channel(channel)).channel.id
    async with tenant.core.forgetting.deletion() as deletion:
        found = await messages.posted_as(deletion.session, channel_id, {post_id})
        deletion.cascade.withdraw(found.values())
    if not found:
        raise NotFoundError("No message in that channel has that id.")
    return deletion.forgotten


async def forget_channel(tenant: ApiSpace, channel: str) -> Forgotten:
    channel_id = (await tenant.require_channel(channel)).channel.id
    async with tenant.core.forgetting.deletion() as deletion:
        await deletion.delete_channels({channel_id})
    return deletion.forgotten


async def export_person(tenant: ApiSpace, person: str) -> dict[str, object]:
    return await everything_about(tenant.core.database, (await tenant.require_person(person)).id)


async def erase_person(tenant: ApiSpace, person: str) -> Forgotten:
    """Erase somebody, with all that the chatmemory routes hold under the same id."""
    person_id = (await tenant.require_person(person)).id
    async with tenant.lock_person(person):
        channel_id = (await tenant.find_channel(own_channel(person))).channel.id
        erased = await tenant.core.forgetting.erase(person_id)
        async with tenant.core.forgetting.deletion() as deletion:
            await deletion.delete_channels({channel_id})
            # Here an identity is often the person's very name.
            await people.drop_identity(deletion.session, tenant.identity(person))
    await tenant.core.database.scrub()
    return Forgotten([*erased.items, *deletion.forgotten.items])
