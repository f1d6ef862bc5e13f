"""Forgets, exports and erases an API space's data."""

from functools import partial

from bot.errors import NotFoundError
from bot.memory.deletion import Forgotten
from bot.memory.personal_data import everything_about
from bot.memory.planners import plan_posts
from bot.operations.api_space import ApiSpace, own_channel
from bot.records import Kind, Ref
from bot.store import lists, people


async def forget_memory(tenant: ApiSpace, memory_id: str) -> Forgotten:
    """Forget a fact with the messages that stated it, or any other memory by itself."""
    core, ref = tenant.core, Ref.parse(memory_id)
    async with core.database.read() as session:
        memory = ref and await lists.memory_in(session, tenant.space.id, ref)
    if not memory:
        raise NotFoundError("No fact, summary, note, decision or document has that id.")
    if memory.kind in (Kind.SUMMARY, Kind.PASSAGE) or memory.person_id is None:
        return await core.forgetting.discard(memory)
    return await core.forgetting.forget(memory.person_id, [memory])


async def forget_message(tenant: ApiSpace, channel: str, post_id: str) -> Forgotten:
    """Forget a message and everything derived from it. Its id is never stored again."""
    channel_id = (await tenant.require_channel(channel)).channel.id
    plan = partial(plan_posts, channel_id=channel_id, post_ids={post_id})
    if not (forgotten := await tenant.core.forgetting.delete(plan)):
        raise NotFoundError("No message in that channel has that id.")
    return forgotten


async def forget_channel(tenant: ApiSpace, channel: str) -> Forgotten:
    channel_id = (await tenant.require_channel(channel)).channel.id
    return await tenant.core.forgetting.delete_channels({channel_id})


async def export_person(tenant: ApiSpace, person: str) -> dict[str, object]:
    return await everything_about(tenant.core.database, (await tenant.require_person(person)).id)


async def erase_person(tenant: ApiSpace, person: str) -> Forgotten:
    """Erase a person, including their chatmemory data."""
    person_id = (await tenant.require_person(person)).id
    async with tenant.lock_person(person):
        channel_id = (await tenant.find_channel(own_channel(person))).channel.id
        erased = await tenant.core.forgetting.erase(person_id)
        async with tenant.core.forgetting.deletion() as deletion:
            await deletion.delete_channels({channel_id})
            # An API identity is often the person's real name.
            await people.drop_identity(deletion.session, tenant.identity(person))
    await tenant.core.database.scrub()
    return Forgotten([*erased.items, *deletion.forgotten.items], erased.cut)
