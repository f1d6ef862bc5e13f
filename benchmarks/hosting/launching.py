"""Starts real Wellkept processes that write to a log."""

import os
import signal
from pathlib import Path

import psutil

from tests.fakes.forking import Forked
from tests.fakes.process import until


class Bot:
    """One process. `program` is given the arguments of `wellkept`, and by default is `wellkept`."""

    def __init__(self, env: dict[str, str], folder: Path, *arguments: str, program=None):
        self.log = folder / "log"
        with Path(os.devnull).open() as nothing, self.log.open("a") as log:
            streams = nothing.fileno(), log.fileno(), log.fileno()
            self._process = Forked(arguments, streams, cwd=folder, env=env, program=program)
        self.system = psutil.Process(self._process.pid)

    @property
    def running(self):
        return self._process.returncode is None

    @property
    def processor_seconds(self):
        return sum(self.system.cpu_times()[:2])

    async def kill(self):
        self._process.kill()
        await until(lambda: not self.running)

    async def stop(self):
        self._process.send_signal(signal.SIGTERM)
        await until(lambda: not self.running)


def without_rate_limit() -> None:
    """Run the bot without its share of Slack's rate limit, which the stand-in does not have."""
    from adapters.cli.main import main
    from adapters.slack import history_source

    history_source.BACKGROUND_CALLS_A_MINUTE = 10**6
    main()
