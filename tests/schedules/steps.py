"""The world's clock starts on Tuesday 2026-03-10, at 12:00 UTC."""

from bot.events import Visibility
from bot.projects import local_speaker, project_place
from tests.fakes.world import ANA, BEN, GENERAL, channel, dm

ENG, STAFF = channel("eng"), channel("staff", Visibility.PRIVATE)
PLACES = (GENERAL, ENG, STAFF, dm(ANA), dm(BEN))
OWNER, CHAT = local_speaker(), project_place()


async def later(world, **span):
    """Let time pass, and run what is then due."""
    world.clock.advance(**span)
    assert await world.bot.worker.drain() == []


async def listing(world, speaker=ANA, place=GENERAL):
    return await world.command(speaker, "/wellkept schedules", place)
