"""Kills the bot at random moments while it learns a Slack channel, then audits the database."""

import asyncio
from collections import Counter
from random import Random

from benchmarks.hosting.launching import without_rate_limit
from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage
from benchmarks.hosting.talk import sentence
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL

PAGE_SIZE = 20
UNFINISHED = "SELECT id FROM history_reads WHERE purpose = 'learn' AND state = 'running'"


async def trial(url: str | None, kills: int, seed: int = 1) -> dict:
    random = Random(seed)
    async with Stage(url, people=0) as stage:
        slack, while_learning = stage.slack, 0
        slack.messages = []  # The stand-in would keep only the latest.
        written = _write_history(slack, random, threads=kills * 2, others=kills * 2 * PAGE_SIZE)
        slack.page_size, slack.calls = PAGE_SIZE, []
        for number in range(kills):
            bot = await stage.start()
            if number == 0:
                await slack.command(ANA, GENERAL, "/wellkept learn confirm")
            await _some_pages(stage, random.randint(3, 6))
            await asyncio.sleep(random.uniform(0, 0.03))
            await bot.kill()
            await slack.until(lambda: not slack.sockets)
            if not await stage.values(UNFINISHED):
                break
            while_learning += 1
        await stage.start(program=without_rate_limit)
        while await stage.values(UNFINISHED):
            await asyncio.sleep(1)
        stored = Counter(await stage.values("SELECT text FROM messages"))
        (counted,) = await stage.values("SELECT added FROM history_reads WHERE purpose = 'learn'")
        return {
            "kills while learning": while_learning,
            "messages": len(written),
            "lost": len(written - set(stored)),
            "doubled or invented": stored.total() - len(written & set(stored)),
            "count shown to the admin": counted,
            "announcements": len(slack.said()),
            "requests to the model": len(stage.model.requests),
            "errors": len(stage.complaints()),
        }


def _write_history(slack, random: Random, threads: int, others: int) -> set[str]:
    def write(thread=None, *, days_ago: float):
        text = f"{sentence(random)} {len(slack.messages)}"
        return slack.add_message(random.choice([ANA, BEN, CLEO]), GENERAL, text, thread, days_ago)

    for _ in range(others):
        write(days_ago=random.uniform(20, 80))
    for _ in range(threads):
        first = write(days_ago=(age := random.uniform(20, 80)))
        for _ in range(random.randint(1, PAGE_SIZE * 3 // 2)):
            write(first, days_ago=age - random.random())
    return {message.text for message in slack.messages}


async def _some_pages(stage: Stage, count: int) -> None:
    """Wait until that many more pages were asked for, or there are none left."""
    slack = stage.slack

    def pages() -> int:
        return sum(len(slack.calls_to(f"conversations.{name}")) for name in ("history", "replies"))

    wanted = pages() + count
    try:
        await slack.until(lambda: pages() >= wanted, seconds=30)
    except TimeoutError:
        return


if __name__ == "__main__":
    chosen = options(__doc__, kills=100)
    for engine in chosen.engines:
        with server_for(engine) as (_, url):
            show(engine, asyncio.run(trial(url, chosen.kills)))
