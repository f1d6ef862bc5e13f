"""Kills the process just before, at and just after the moment at which a post arrives."""

import asyncio
from collections import Counter
from random import Random

from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.schedules.senders import Stage
from tests.fakes.process import until

AT_ONCE = 3
"""The others that are due at the same time are cut at whatever step they have reached."""
ROUND_SECONDS = 600
"""Each process finds the clock this much further on, so the leases of the last have ended."""
MOMENTS = ("before the post arrived", "before the answer came", "soon after the answer")


class Killer:
    def __init__(self, seed):
        self.random, self.moments = Random(seed), Counter()
        self._process, self._posts_left = None, 0

    def aim(self, process):
        self._process, self._posts_left = process, self.random.randint(1, AT_ONCE)

    def on_post(self) -> bool:
        self._posts_left -= 1
        if self._posts_left:
            return True
        self.moments[moment := self.random.choice(MOMENTS)] += 1
        if moment == MOMENTS[2]:
            asyncio.get_running_loop().call_later(self.random.uniform(0, 0.01), self._process.kill)
        else:
            self._process.kill()
        return moment != MOMENTS[0]


async def trial(platform: str, url: str | None, kills: int, seed: int = 1) -> dict:
    killer, in_doubt = Killer(seed), set()
    async with Stage(platform, url, killer.on_post) as stage:
        for number in range(1, kills + 1):
            for _ in range(AT_ONCE):
                await stage.remind(number * ROUND_SECONDS)
            killer.aim(process := stage.launch(number * ROUND_SECONDS))
            await until(lambda process=process: not process.is_alive())
            in_doubt |= set(await stage.world.rows("SELECT id FROM schedules WHERE attempt <> ''"))
        stage.launch((kills + 1) * ROUND_SECONDS)
        return {
            **{f"kills {moment}": killer.moments[moment] for moment in MOMENTS},
            "sendings left in doubt by a kill": len(in_doubt),
            **await stage.finish(),
        }


if __name__ == "__main__":
    chosen = options(__doc__, kills=200)
    for engine in chosen.engines:
        for platform in ("slack", "discord"):
            with server_for(engine) as (_, url):
                show(f"{platform}, {engine}", asyncio.run(trial(platform, url, chosen.kills // 2)))
