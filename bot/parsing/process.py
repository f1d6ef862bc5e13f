"""Parses a file in a child process, so that no file can stall the bot or use up its memory."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from dataclasses import asdict
from weakref import WeakKeyDictionary

from bot.errors import InputError
from bot.parsing.contents import BYTES_LIMIT, Contents, ParseOptions, Section

AT_ONCE = 2

_SLOTS: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()
# The child reads strangers' files, so it gets none of the bot's keys.
_INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")
_STOPPED = "It is damaged, or needs more memory than I may use. Split it, or save it again."


async def parse(name: str, data: bytes, options: ParseOptions | None = None) -> Contents:
    """Return a file's text, with secrets masked. Raise `InputError` if it cannot be read."""
    options = options or ParseOptions()
    check_size(len(data))
    request = json.dumps({"name": name, "options": asdict(options)}).encode()
    async with _SLOTS.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(AT_ONCE)):
        output = await _run_child(b"\n".join([request, data]), options.seconds)
    return await asyncio.to_thread(_contents, output)


def check_size(size: int) -> None:
    """Raise `InputError` if a file of this many bytes is too large to parse."""
    if size > BYTES_LIMIT:
        raise InputError(f"It is larger than {BYTES_LIMIT // 2**20} MB. Split it into parts.")


async def _run_child(request: bytes, seconds: float) -> bytes:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = sys.executable, "-P", "-m", "bot.parsing.child"
    child = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment
    )
    try:
        async with asyncio.timeout(seconds):
            output, _ = await child.communicate(request)
    except TimeoutError:
        raise InputError(
            f"Reading it took more than {seconds:g} seconds. Split it into parts."
        ) from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()
    if child.returncode:
        raise InputError(_STOPPED)
    return output


def _contents(output: bytes) -> Contents:
    result = json.loads(output)
    if isinstance(result, str):
        raise InputError(result)
    sections, *details = result
    return Contents([Section(*section) for section in sections], *details)
