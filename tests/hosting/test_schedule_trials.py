"""A quick share of the trials in benchmarks/schedules, on real processes. Nothing here is timed."""

import asyncio

from benchmarks.schedules import kills, processes


async def test_no_reminder_is_lost_or_sent_twice(cluster):
    with cluster.database() as url:
        *killed, shared = await asyncio.gather(
            kills.trial("slack", None, 3), kills.trial("discord", None, 3), processes.trial(url, 24)
        )
    for figures in (*killed, shared):
        assert (figures["lost"], figures["sent twice"]) == (0, 0)
    assert all(figures["sendings left in doubt by a kill"] for figures in killed)
