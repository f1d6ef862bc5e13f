"""Many conversations at once with a model that answers instantly, beside a bot that stores nothing.

They take turns, so that whatever else the machine does weighs on all. Each person writes again
as soon as they are answered. `--index` is the budget of recall's index, in megabytes.
"""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from benchmarks import bare
from benchmarks.hosting.launching import Bot
from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage

BARE_SHARE = 0.1


@dataclass
class Runner:
    stage: Stage
    bot: Bot
    replies: int = 0
    seconds: float = 0
    processor_seconds: float = 0
    megabytes: list[int] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return self.replies / self.seconds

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
    async with AsyncExitStack() as stack:
        stage = await stack.enter_async_context(Stage(url, people, settings))
        runners = {"Wellkept": (ours := Runner(stage, await stage.start()))}
        for program in (bare.plain, bare.tuned):
            other = await stack.enter_async_context(Stage(None, people))
            runners[program.__name__] = Runner(other, await other.start(program=program))
        for runner in runners.values():
            await runner.stage.slack.converse("U1")
        for _ in range(rounds):
            for runner in runners.values():
                await runner.run(seconds / rounds * (1 if runner is ours else BARE_SHARE))
        await ours.bot.stop()
        audit = await stage.audit()
        return {
            "replies": ours.replies,
            "errors": stage.slack.notices.total() + len(stage.complaints()),
            "crossed": stage.slack.crossed + stage.model.mixed_prompts,
            "lost": audit["answered but lost"] + audit["replies posted but not recorded"],
            "replies a second": {name: round(one.rate, 1) for name, one in runners.items()},
            "ratio to the plain bot": ours.rate / runners["plain"].rate,
            "ratio to the tuned bot": ours.rate / runners["tuned"].rate,
            "processor ms a reply": {
                name: round(1000 * one.processor_seconds / one.replies, 1)
                for name, one in runners.items()
            },
            "megabytes after each round": ours.megabytes,
            "at the end, over at half time": ours.megabytes[-1] / ours.megabytes[(rounds - 1) // 2],
        }


if __name__ == "__main__":
    chosen = options(__doc__, people=200, seconds=300, rounds=5, index=256)
    for engine in chosen.engines:
        with server_for(engine) as (_, url):
            sizes = chosen.people, chosen.seconds, chosen.rounds, chosen.index
            show(engine, asyncio.run(trial(url, *sizes)))
