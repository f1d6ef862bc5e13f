"""A quick share of the trials in benchmarks/hosting, on real processes. Nothing here is timed."""

import asyncio

import pytest

from benchmarks.hosting import kills, load, outages, processes
from benchmarks.hosting.stage import Stage
from bot.clock import system_clock
from bot.store import conversations

HARM = ("answered but lost", "answered twice", "notes lost", "not archived")


def assert_unharmed(figures):
    assert figures["answered"]
    assert {name: figures[name] for name in HARM} == dict.fromkeys(HARM, 0)


def assert_told_and_recovered(figures):
    assert_unharmed(figures)
    assert figures["of those, told of the fault"] == figures["messages during it"]
    assert figures["next message answered, by the same process"]


@pytest.fixture
def url(cluster):
    with cluster.database() as url:
        yield url


async def test_killed_processes_lose_nothing(cluster, url):
    # Together, since most of the time goes in waiting for the leases of the dead to end.
    with cluster.database() as shared:
        *alone, together = await asyncio.gather(
            kills.trial(None, 4), kills.trial(url, 4), processes.trial(shared, people=4, seconds=2)
        )
    for figures in (*alone, together):
        assert_unharmed(figures)
    for figures in alone:
        assert figures["summaries written"]
        faults = ("damaged databases", "archived twice", "replies posted but not recorded")
        assert {name: figures[name] for name in faults} == dict.fromkeys(faults, 0)
    assert together["turns that overlapped in a conversation"] == 0
    assert (
        together["of those, finished by the others"] == together["jobs held by the killed process"]
    )
    assert together["jobs held by the killed process"]


async def test_the_audit_notices_a_conversation_that_is_archived_twice():
    async with Stage(None, 1, {"memory.idle_seconds": 1}) as stage:
        await stage.log_writes()
        await stage.start()
        await stage.slack.converse("U1")
        await stage.archived(seconds=60)
        assert (await stage.audit_writes())["archived twice"] == 0
        async with stage.database() as database, database.write() as session:
            await conversations.archive_anew(session, [1], system_clock())
        await stage.archived(seconds=60)
        assert (await stage.audit_writes())["archived twice"] == 1


async def test_people_are_told_of_an_outage_and_it_ends_by_itself(cluster, url):
    impatient = {"models.reply.deadline_seconds": 5, "models.background.deadline_seconds": 5}
    for figures in await asyncio.gather(
        outages.trial("disk full", 0),
        outages.trial("database crashed", 0, cluster, url),
        outages.trial("model answers 529", 0),
        outages.trial("model answers nothing", 0, settings=impatient),
    ):
        assert_told_and_recovered(figures)


async def test_many_conversations_at_once_do_not_cross(database_section):
    figures = await load.trial(database_section.get("url"), people=20, seconds=0.5, rounds=1)
    assert figures["replies"] >= 20
    assert (figures["errors"], figures["crossed"], figures["lost"]) == (0, 0, 0)
