"""Archiving on request, for a caller that wants the summary and the facts now."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from bot.llm.model import ModelError
from bot.store import jobs, tenants
from bot.tenants.tenant import Tenant

POLL_SECONDS = 0.1


class Progress(NamedTuple):
    archived: int
    pending: int


async def archive_now(tenant: Tenant, channel: str, wait_seconds: float) -> Progress:
    """End the conversation, and wait for the worker. What is left over is still archived later."""
    core, scene = tenant.core, await tenant.look(channel)
    await core.conversations.end(scene)
    async with core.database.write() as session:
        waiting = await tenants.archiving_in(session, scene.channel.id)
        failed = [one.conversation_id for one in waiting if one.error]
        await jobs.enqueue(session, jobs.ARCHIVE, failed, core.clock())
    wanted = pending = {one.conversation_id for one in waiting}
    with suppress(TimeoutError):
        async with asyncio.timeout(wait_seconds):
            while pending:
                await tenant.check_spending()
                await asyncio.sleep(POLL_SECONDS)
                pending = wanted & await _pending(tenant, scene.channel.id)
    return Progress(len(wanted - pending), len(pending))


async def _pending(tenant: Tenant, channel_id: int) -> set[int]:
    async with tenant.core.database.read() as session:
        waiting = await tenants.archiving_in(session, channel_id)
    if errors := [one.error for one in waiting if one.error]:
        raise ModelError(f"{errors[0]} The conversation is kept, and will be tried again.")
    return {one.conversation_id for one in waiting}
