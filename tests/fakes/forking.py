"""Starts `wellkept` by forking a server that has already imported it, which saves seconds."""

import asyncio
import multiprocessing
import os
import signal
import sys
from multiprocessing.connection import Connection

PRELOADED = [
    __name__,
    "adapters.cli.importing",
    "adapters.cli.main",
    "adapters.cli.running",
    "adapters.cli.wiring",
    "adapters.discord.serving",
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
    "tests.fakes.preloading",
]


class Forked:
    """One process, with the methods of asyncio's. `program` runs in place of `wellkept`."""

    def __init__(self, arguments, streams, *, cwd, env, program=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        # A connection is the one kind of file that can be sent to the server.
        streams = [Connection(os.dup(descriptor)) for descriptor in streams]
        self._process = context.Process(
            target=_run, args=(program, arguments, streams, cwd, env), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid
        for stream in streams:
            stream.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self._process.kill()

    async def wait(self):
        while self.returncode is None:
            await asyncio.sleep(0.01)


def _run(program, arguments, streams, cwd, env):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    if os.isatty(0):
        os.login_tty(0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
    sys.argv = ["wellkept", *arguments]
    from adapters.cli.main import main

    (program or main)()
