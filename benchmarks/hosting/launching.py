"""Starts real Wellkept processes cheaply, by forking a server that has already imported them."""

import multiprocessing
import os
import sys
from pathlib import Path

import psutil

from tests.fakes.process import until

PRELOADED = [
    __name__,
    "adapters.cli.importing",
    "adapters.cli.main",
    "adapters.cli.running",
    "adapters.cli.wiring",
    "adapters.exports.detecting",
    "adapters.slack.doctor",
    "adapters.slack.serving",
    "adapters.cli.services",
    "anthropic.resources",
    "bot.config.loading",
    "bot.llm.claude",
    "bot.store.postgres.storage",
    "httpcore2",
    "numpy.ma",
    "benchmarks.hosting.preloading",
]


class Bot:
    """One process. `program` is given the arguments of `wellkept`, and by default is `wellkept`."""

    def __init__(self, env: dict[str, str], folder: Path, *arguments: str, program=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        self.log = folder / "log"
        self._process = context.Process(
            target=_run, args=(program, arguments, env, folder, self.log), daemon=True
        )
        self._process.start()
        self.system = psutil.Process(self._process.pid)

    @property
    def running(self):
        return self._process.is_alive()

    @property
    def processor_seconds(self):
        return sum(self.system.cpu_times()[:2])

    async def kill(self):
        self._process.kill()
        await until(lambda: not self.running)

    async def stop(self):
        self._process.terminate()
        await until(lambda: not self.running)


def without_rate_limit() -> None:
    """Run the bot without its share of Slack's rate limit, which the stand-in does not have."""
    from adapters.cli.main import main
    from adapters.slack import history_source

    history_source.BACKGROUND_CALLS_A_MINUTE = 10**6
    main()


def _run(program, arguments, env, folder, log):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(descriptor, stream)
    sys.argv = ["wellkept", *arguments]
    from adapters.cli.main import main

    (program or main)()
