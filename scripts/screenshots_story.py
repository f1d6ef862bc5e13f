"""What the screenshots show: a month of made-up use, played through the real core."""

import random
from dataclasses import replace
from datetime import UTC, datetime

from bot.config.models import REPLY_CLAUDE
from bot.events import Platform, SpaceKey, Visibility
from bot.llm.model import Usage
from bot.projects import local_speaker, project_place
from bot.records import Chip
from bot.spending import Bill
from bot.status import Finding
from scripts.screenshots_team import play_team
from tests.fakes.world import ANA, World, channel

OWNER = local_speaker()
GUILD = SpaceKey(Platform.DISCORD, "The Lantern Guild")

HYDRATION = (
    "Start at 72% hydration for a white loaf. Rye and wholemeal drink more, "
    "so add 5% for each fifth of the flour that you swap."
)
BAKING = (
    "Bake at 250 °C with the lid on for 20 minutes, then at 220 °C without it for 25. "
    "Let the loaf cool for an hour before cutting."
)
FEEDING = "Feed the starter at 1:5:5 the night before. It is ready when it has doubled and domed."
PLAN = """\
With a fifth of rye, go from your usual 72% to **77% hydration**. Bubbles is lively, \
so one feed on Friday night is enough.

| When | What |
|---|---|
| Saturday 9:00 | Mix, then fold four times |
| Saturday 15:00 | Shape, and into the fridge |
| Sunday 8:00 | Bake straight from cold |

To scale it for the market:

```python
def water(flour, rye=0.2):
    return round(flour * (0.72 + rye / 4))  # grams
```"""

CHIPS = {
    "Bubbles": ("Bubbles, starter", "My rye starter, born in 2021. Peaks in five hours at 24 °C."),
    "The oven": ("oven, Rofco", "A Rofco B20 with three stones. Takes 90 minutes to heat."),
    "Sunday market": ("market, stall", "Stall 14 at Campo de Ourique. Twenty loaves, by 10:00."),
    "The mill": ("Paulino, mill", "Stone-ground T80 and rye, delivered on Thursdays."),
}
LORE = {
    "Captain Ilse": ("Ilse, the Captain", "Commands the Heron. Owes the Guild a favour."),
    "Saltmarket": ("Saltmarket", "The harbour quarter, where every door has two locks."),
    "The Lantern Oath": ("Oath, oathbound", "No member leaves another in the dark."),
}


async def play(world: World) -> None:
    world.clock.now = datetime(2026, 3, 2, 9, 12, tzinfo=UTC)
    world.model.traits = replace(world.model.traits, name=REPLY_CLAUDE, provider="Anthropic")
    await _bake(world)
    await _host(world)
    await play_team(world)


async def _bake(world: World) -> None:
    model = world.model
    model.labels("72%", "Hydration for each flour", hydration=10, rye=8, water=7, flour=5, loaf=3)
    model.labels("250", "Baking times", bake=10, oven=8, lid=5, crust=4)
    model.labels("1:5:5", "Feeding the starter", starter=10, feed=9, levain=6)
    model.learns("in Porto", "city", "Porto")
    model.learns("to Lisbon", "city", "Lisbon")
    model.learns("no walnuts", "allergy", "Walnuts")
    days = (
        ("Starter care", "I bake in Porto. When do I feed it?", FEEDING, "Set a feeding routine."),
        ("First loaves", "How wet? And no walnuts.", HYDRATION, "Settled on 72% for white loaves."),
        ("First loaves", "We moved to Lisbon. How hot?", BAKING, "Tried a new oven after moving."),
    )
    for chat, question, reply, summary in days:
        place = project_place("Sourdough", chat)
        model.script(reply)
        await world.say(OWNER, question, place)
        await world.run(OWNER, "/remember", place)
        model.before_fill = lambda shape, summary=summary: (
            {"summary": summary} if "summary" in shape.model_fields else None
        )
        await world.idle()
        world.clock.advance(days=3, hours=2)
    place = project_place("Sourdough", "Weekend rye")
    await _add_chips(world, (await world.core.directory.scene(place)).space.id, CHIPS)
    model.script(PLAN)
    await world.say(OWNER, "Can Bubbles manage a rye loaf for the market? How much water?", place)
    for project in ("Novel", "Tax year"):
        await world.core.directory.scene(project_place(project))


async def _host(world: World) -> None:
    core, dice = world.core, random.Random(4)
    for name in ("general", "tavern", "lore-questions"):
        await world.chatter(ANA, "Evening, all.", channel(name, space=GUILD))
    guild = (await core.directory.scene(channel("officers", Visibility.PRIVATE, GUILD))).space
    await _add_chips(world, guild.id, LORE)
    core.connections.report(Finding("Discord", True, "Connected to 1 server."))
    core.connections.report(Finding("Slack", True, "Connected by Socket Mode."))
    await core.tokens.create("support", "helpdesk", read_only=False)
    world.clock.advance(days=-30)
    for day in range(30):
        world.clock.advance(days=1)
        usage = Usage(REPLY_CLAUDE, 900, 320, cache_read_tokens=4200)
        await core.spending.record(
            Bill(guild.id, [], [usage] * dice.randint(20 + day, 60 + 3 * day))
        )


async def _add_chips(world: World, space_id: int, chips: dict[str, tuple[str, str]]) -> None:
    for name, (keywords, content) in chips.items():
        await world.core.chips.save(Chip(space_id, name, content, tuple(keywords.split(", "))))
