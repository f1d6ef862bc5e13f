"""Many conversations at once with a model that answers instantly, beside a bot that stores nothing.

The two take turns, so that whatever else the machine does weighs on both. Each person writes again
as soon as they are answered. `--index` is the budget of recall's index, in megabytes.
"""

import asyncio
import time
from dataclasses import dataclass, field

from benchmarks import bare
from benchmarks.hosting.launching import Bot
from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage

BARE_SHARE = 0.2


@dataclass
class Runner:
    stage: Stage
    bot: Bot
    replies: int = 0
    seconds: float = 0
    processor_seconds: float = 0
    megabytes: list[int] = field(default_factory=list)

    async def run(self, seconds: float) -> None:
        slack, started, used = self.stage.slack, time.monotonic(), self.bot.processor_seconds

        async def talk(person):
            while time.monotonic() < started + seconds:
                answered = await asyncio.wait_for(slack.converse(person), 120)
                self.replies += answered

        await asyncio.gather(*map(talk, slack.people))
        self.seconds += time.monotonic() - started
        self.processor_seconds += self.bot.processor_seconds - used
        self.megabytes.append(self.bot.system.memory_info().rss // 2**20)


async def trial(
    url: str | None, people: int, seconds: float, rounds: int, index: int = 256
) -> dict:
    settings = {"recall.index_megabytes": index}
    async with Stage(url, people, settings) as stage, Stage(None, people) as bare_stage:
        ours = Runner(stage, await stage.start())
        theirs = Runner(bare_stage, await bare_stage.start(program=bare.main))
        for runner in (ours, theirs):
            await runner.stage.slack.converse("U1")
        for _ in range(rounds):
            await ours.run(seconds / rounds)
            await theirs.run(seconds / rounds * BARE_SHARE)
        await ours.bot.stop()
        audit = await stage.audit()
        rate, bare_rate = (one.replies / one.seconds for one in (ours, theirs))
        cost, bare_cost = (1000 * one.processor_seconds / one.replies for one in (ours, theirs))
        return {
            "replies": ours.replies,
            "errors": stage.slack.notices.total() + len(stage.complaints()),
            "crossed": stage.slack.crossed + stage.model.mixed_prompts,
            "lost": audit["answered but lost"] + audit["replies posted but not recorded"],
            "replies a second": rate,
            "the bare bot's": bare_rate,
            "ratio": rate / bare_rate,
            "processor ms a reply": cost,
            "the bare bot's processor ms": bare_cost,
            "megabytes after each round": ours.megabytes,
        }


if __name__ == "__main__":
    chosen = options(__doc__, people=200, seconds=300, rounds=5, index=256)
    for engine in chosen.engines:
        with server_for(engine) as (_, url):
            sizes = chosen.people, chosen.seconds, chosen.rounds, chosen.index
            show(engine, asyncio.run(trial(url, *sizes)))
