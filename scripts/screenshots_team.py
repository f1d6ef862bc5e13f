"""What the screenshots show of a workspace: a year of made-up history, and what came of it."""

import random
import re
from datetime import timedelta

from bot.events import Place, Platform, Post, SpaceKey, Speaker
from bot.llm.model import Prompt
from bot.operations.history import HistoryPost, store_history
from tests.fakes.files import attached, handbook
from tests.fakes.world import ADMIN, ANA, BEN, CLEO, World, channel

STUDIO = SpaceKey(Platform.SLACK, "Studio")
QUESTION = "Are we still using Stripe for billing?"
CHANNELS = {
    "engineering": (9, 350),
    "general": (6, 350),
    "design": (4, 290),
    "support": (3, 200),
    "billing": (2, 240),
    "launch": (2, 80),
}
"""Messages on a usual day, and how many days back they go."""
STRIPE = "Let's use Stripe for billing. We already know its API."
PADDLE = "We're moving billing to Paddle: it files VAT for us in every EU country."
DECISIONS = (
    (BEN, "billing", STRIPE, {"topic": "Billing", "outcome": "Use Stripe for billing."}),
    (
        CLEO,
        "engineering",
        "No more releases on Fridays. We ship on Tuesdays and Thursdays.",
        {"topic": "Release days", "outcome": "Release on Tuesdays and Thursdays only."},
    ),
    (
        ANA,
        "billing",
        PADDLE,
        {
            "topic": "Billing",
            "outcome": "Move billing to Paddle, which files VAT in the EU.",
            "replaces": "Stripe",
            "reverses": True,
            "owner": "Ana",
        },
    ),
    (
        CLEO,
        "launch",
        "The beta opens to the waiting list on 2 April. Ben owns it.",
        {
            "topic": "Public beta",
            "outcome": "Open the beta to the waiting list.",
            "owner": "Ben",
            "date": "2026-04-02",
        },
    ),
)


def _place(name: str) -> Place:
    return channel(name, space=STUDIO)


async def play_team(world: World) -> None:
    today, world.model.before_fill = world.clock.now, lambda shape: None
    await _history(world)
    world.clock.advance(days=-12 * len(DECISIONS))
    for name in CHANNELS:
        await world.run(ADMIN, "/wellkept channel listen", _place(name))
    for speaker, name, text, decision in DECISIONS:
        world.model.decides(text[-25:], **decision)
        await world.chatter(speaker, text, _place(name))
        await world.chatter(Speaker("4", "Dev"), "Agreed.", _place(name))
        await world.idle()
        world.clock.advance(days=11)
    world.clock.now = today
    await world.run(CLEO, "/remember", _place("general"), attached("Handbook.pdf", handbook()))
    world.model.labels("Staging", "Staging resets", staging=10)
    await world.run(
        BEN, "/remember Staging is wiped on Sundays. for=everyone", _place("engineering")
    )
    await world.run(ADMIN, "/wellkept digest every=monday channel=all", _place("general"))
    await world.run(ADMIN, "/wellkept digest every=weekday at=17:00", _place("support"))
    world.model.answer = _answer


async def _history(world: World) -> None:
    dice, now = random.Random(7), world.clock()
    for name, (usual, days) in CHANNELS.items():
        times = [
            now - timedelta(days=age, minutes=minute)
            for age in range(days)
            for minute in range(round(usual * dice.uniform(0, 2.4) * (1.3 - age / 500)))
        ]
        posts = [HistoryPost(Post(str(at), CLEO, "Morning!", at)) for at in times]
        scene = await world.core.directory.scene(_place(name))
        async with world.database.write() as session:
            await store_history(session, scene, posts, now)


def _answer(prompt: Prompt) -> str:
    paddle, stripe = (
        re.findall(rf"(\[[md]\d+\]).*{word}", prompt.context)[0] for word in ("Paddle", "Stripe")
    )
    return (
        f"No. Ana moved billing to **Paddle**, because it files VAT in every EU country {paddle}. "
        f"That replaced Ben's earlier choice of Stripe {stripe}."
    )
