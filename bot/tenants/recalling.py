"""Recall for a caller: the ranking that replies use, for one channel's audience."""

from dataclasses import dataclass

from bot.recall.query import Query
from bot.records import Memory, Message
from bot.store import places
from bot.tenants.tenant import Tenant


@dataclass(frozen=True, slots=True)
class Found:
    item: Message | Memory
    score: float
    elsewhere: str | None
    """The public channel that it comes from, if that is not the one that was searched."""


async def recall_in(tenant: Tenant, channel: str, text: str, limit: int, asker: str) -> list[Found]:
    """Return the best matches, with no cut-off. The `asker`, if any, is who "I" means."""
    core, visit = tenant.core, await tenant.glance(channel, asker)
    query = Query(text, core.clock(), visit.zone, visit.person.id or None)
    hits = await core.recall.search(visit.audience, query, limit)
    keys: dict[int, str] = {}
    if others := {hit.item.channel_id for hit in hits} - {visit.scene.channel.id}:
        async with core.database.read() as session:
            keys = {one.id: one.key for one in (await places.channels(session, others)).values()}
    return [Found(hit.item, hit.score, keys.get(hit.item.channel_id)) for hit in hits]
