"""Runs the real `wellkept` command, in a folder and an environment of its own.

    async with Host(tmp_path, claude.env) as host:
        done = await host.run("chat", input="Hello\\n")     # .status, .out, .err
        bot = await host.start("run")                       # or terminal=True, for a pty
        await bot.expect("connected")
        assert await bot.stop(signal.SIGTERM) == 0

Whatever still runs when the block ends is killed. Commands are forked with their imports done,
unless they are given a variable that Python reads at its start. WELLKEPT_UNDER_TEST names an
installed `wellkept` to run in place of the checkout.
"""

import asyncio
import codecs
import os
import re
import socket
import sys
from contextlib import suppress
from pathlib import Path

from tests.fakes.forking import Forked

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 90
INHERITED = re.compile(r"PATH|LANG|LC_\w+|TMPDIR|SYSTEMROOT|LD_LIBRARY_PATH")
READ_AT_START = re.compile(r"PYTHON\w+|LANG|LC_\w+")
STYLING = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


async def until(condition, explain=lambda: ""):
    """Wait for a condition to hold, and return its value."""
    deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
    while not (value := condition()):
        assert asyncio.get_running_loop().time() < deadline, f"Waited in vain.\n{explain()}"
        await asyncio.sleep(0.02)
    return value


class Host:
    """A machine with Wellkept on it. Its data folder is `home`, and commands run in `folder`."""

    def __init__(self, root, env=None):
        self.home, self.folder = root / "data", root / "work"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.env = {name: os.environ[name] for name in filter(INHERITED.fullmatch, os.environ)}
        self.env |= {"HOME": str(root), "WELLKEPT_HOME": str(self.home), "TERM": "xterm"}
        self.env |= {"PROMPT_TOOLKIT_NO_CPR": "1", "HF_HUB_OFFLINE": "1", "WELLKEPT_WEB__PORT": "0"}
        # A port that we hold but do not listen on: where every SDK points until it is told better.
        self._closed_port = socket.socket()
        self._closed_port.bind(("127.0.0.1", 0))
        self.nowhere = f"http://127.0.0.1:{self._closed_port.getsockname()[1]}"
        self.env |= {"ANTHROPIC_BASE_URL": self.nowhere}
        self.env |= {f"WELLKEPT_{name}__API_URL": self.nowhere for name in ("DISCORD", "SLACK")}
        self.env |= env or {}
        self._started = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for process in self._started:
            await process.kill()
        self._closed_port.close()

    async def run(self, *arguments, input="", env=None):  # noqa: A002
        """Run a command to its end."""
        process = await self.start(*arguments, env=env)
        await process.type(input)
        process.close_input()
        await process.wait()
        return process

    async def start(self, *arguments, env=None, terminal=False):
        """Start a command, on pipes or in a terminal of 24 lines by 100."""
        installed = os.environ.get("WELLKEPT_UNDER_TEST")
        program = [installed] if installed else [sys.executable, "-P", "-m", "adapters.cli"]
        needs_new_python = installed or any(map(READ_AT_START.fullmatch, env or ()))
        env = self.env | ({} if installed else {"PYTHONPATH": str(ROOT)}) | (env or {})
        process = Terminal() if terminal else Process()
        line, options = list(map(str, arguments)), {"cwd": self.folder, "env": env}
        if terminal:
            await process.launch(line, **options)
        elif needs_new_python:
            await process.launch([*program, *line], **options)
        else:
            await process.launch(line, forked=True, **options)
        self._started.append(process)
        return process


class Process:
    """A running command, and what it has written so far."""

    def __init__(self):
        self.out = self.err = ""
        self._seen = {"out": 0, "err": 0}

    async def launch(self, command, *, forked=False, **options):
        """Start a program or, if `forked`, `wellkept` with these arguments."""
        (stdin, keys), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        if forked:
            self._process = Forked(command, (stdin, stdout, stderr), **options)
        else:
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=stdin, stdout=stdout, stderr=stderr, **options
            )
        for descriptor in (stdin, stdout, stderr):
            os.close(descriptor)
        self._input, _ = await asyncio.get_running_loop().connect_write_pipe(
            asyncio.Protocol, os.fdopen(keys, "wb", 0)
        )
        errors = await self._reader(err)
        self._reading = asyncio.gather(
            self._collect("out", await self._reader(out)), self._collect("err", errors)
        )

    @property
    def pid(self):
        return self._process.pid

    @property
    def status(self):
        return self._process.returncode

    async def type(self, text):
        self._input.write(text if isinstance(text, bytes) else text.encode())

    def close_input(self):
        self._input.close()

    def close_output(self):
        """Stop reading, as `head` does, or a window that is closed."""
        self._output.close()

    async def expect(self, text):
        """Wait for some text, on either stream, after that which was last expected there."""

        def found():
            for name, start in self._seen.items():
                if (at := STYLING.sub("", getattr(self, name)).find(text, start)) >= 0:
                    self._seen[name] = at + len(text)
                    return True
            assert not self._reading.done(), f"It ended without {text!r}.\n{self}"
            return False

        await until(found, self.__repr__)

    def signal(self, number):
        self._process.send_signal(number)

    async def stop(self, number):
        """Send a signal, and return the exit status."""
        self.signal(number)
        return await self.wait()

    async def wait(self):
        """Return the exit status, having checked that no traceback was shown."""
        await until(lambda: self.status is not None and self._reading.done(), self.__repr__)
        assert "Traceback" not in self.out + self.err, str(self)
        return self.status

    async def kill(self):
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()
        await self._reading

    def __repr__(self):
        return f"status: {self.status}\n--- out\n{self.out}\n--- err\n{self.err}"

    async def _reader(self, descriptor):
        reader = asyncio.StreamReader()
        self._output, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(descriptor, "rb", 0)
        )
        return reader

    async def _collect(self, name, stream):
        decoder = codecs.getincrementaldecoder("utf-8")()
        with suppress(OSError):  # A pty reports its end as an error.
            while data := await stream.read(2**16):
                setattr(self, name, getattr(self, name) + decoder.decode(data))


class Terminal(Process):
    """A command in a pty. All that it writes is in `out`, escape sequences included."""

    async def launch(self, command, **options):
        import termios

        self._keys, screen = os.openpty()
        termios.tcsetwinsize(screen, (24, 100))
        self._process = Forked(command, [screen] * 3, **options)
        os.close(screen)
        self._reading = asyncio.ensure_future(self._collect("out", await self._reader(self._keys)))

    async def type(self, text):
        os.write(self._keys, text.encode())
