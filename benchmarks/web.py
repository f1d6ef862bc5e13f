"""Opening a chat and its chip list, large against small: `python -m benchmarks.web`."""

import asyncio
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.async_api import Page

from bot.memory.conversations import join
from bot.projects import local_post, local_speaker, project_place
from bot.records import Chip
from bot.store import chips, messages
from tests.fakes.world import World
from tests.web.browsing import logged_in, served

SIZES = {"small": (20, 20), "large": (2000, 10_000)}
ROUNDS = 15
REPLY = "Start at **72%** and work up.\n\n- Rye drinks more\n- So does wholemeal\n\n" * 3

CHAT_TIMES = """() => {
    const [load] = performance.getEntriesByType("navigation");
    return [load.responseStart - load.requestStart, load.loadEventStart];
}"""
CHIPS_TIMES = """async () => {
    const start = performance.now();
    document.querySelector("[aria-label='Chat Settings']").click();
    await new Promise((done) => document.addEventListener("htmx:afterSettle", done));
    document.getElementById("chips-tab").click();
    await new Promise(requestAnimationFrame);
    const loads = performance.getEntriesByType("resource");
    const load = loads.findLast((one) => one.name.endsWith("settings"));
    return [load.responseStart - load.requestStart, performance.now() - start];
}"""


async def fill(world: World, name: str, said: int, lore: int) -> str:
    """Make a project with one chat, and return the chat's address."""
    scene = await world.core.directory.scene(project_place(name))
    visit = await world.core.directory.visit(scene, local_speaker())
    async with world.database.write() as session:
        for number in range(said):
            text, person = (REPLY, None) if number % 2 else ("How wet?", visit.person.id)
            post = local_post(visit.speaker, text, world.clock())
            await messages.add(session, await join(session, scene, world.clock()), post, person)
        for number in range(lore):
            chip = Chip(scene.space.id, f"Isle {number}", REPLY, (f"Isle{number}",))
            await chips.save(session, chip)
    return f"/chats/{scene.channel.id}"


async def measure(page: Page, chat: str) -> dict[str, float]:
    await page.goto(chat)
    times = [*await page.evaluate(CHAT_TIMES), *await page.evaluate(CHIPS_TIMES)]
    names = ("chat, server", "chat, loaded", "chips, server", "chips, shown")
    return dict(zip(names, times, strict=True))


async def main() -> None:
    taken: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with TemporaryDirectory() as home:
        async with World(Path(home)) as world:
            chats = {size: await fill(world, size, *counts) for size, counts in SIZES.items()}
            async with served(world.bot) as address, logged_in(address) as page:
                for size in [*SIZES] * ROUNDS:
                    for name, time in (await measure(page, chats[size])).items():
                        taken[name][size].append(time)
    for name, times in taken.items():
        small, large = median(times["small"]), median(times["large"])
        print(f"{name:14} small {small:6.1f} ms   large {large:6.1f} ms   {large / small:.2f}x")


if __name__ == "__main__":
    asyncio.run(main())
