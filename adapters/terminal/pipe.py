"""Reads lines from a pipe or a file, detecting the encoding."""

import asyncio
import codecs
import os
import threading
from collections import deque
from concurrent.futures import Future

from adapters.terminal.markdown import printable
from bot.errors import InputError
from bot.text.decoding import decode, wide_or_marked

LINE_BYTES = 2**20
CHUNK_BYTES = 2**16


class Pipe:
    """A `Keyboard` on a file descriptor. It returns a line without waiting for the next."""

    def __init__(self, descriptor: int = 0) -> None:
        self._descriptor = descriptor
        self._lines: deque[bytes] = deque()
        self._unfinished = b""
        self._wide: codecs.IncrementalDecoder | None = None
        self._started = self._ended = False

    async def line(self) -> str:
        while not self._lines:
            if self._ended:
                raise EOFError
            self._take(await self._read())
        data = self._lines.popleft()
        if len(data) > LINE_BYTES:
            raise InputError("That line is over the limit of 1 MB, so it was skipped.")
        if (text := decode(data)) is None:
            raise InputError("That line is not text, so it was skipped.")
        return text

    async def ask(self, question: str, default: str = "", *, secret: bool = False) -> str:
        print(printable(question), flush=True)  # noqa: T201
        return (await self.line()).strip() or default

    def _take(self, chunk: bytes) -> None:
        self._ended = not chunk
        if not self._started and (encoding := wide_or_marked(chunk)) not in (None, "utf-8-sig"):
            self._wide = codecs.getincrementaldecoder(str(encoding))("replace")
        self._started = True
        if self._wide:
            chunk = self._wide.decode(chunk, final=self._ended).encode()
        lines = (self._unfinished + chunk).splitlines(keepends=True)
        whole = self._ended or not lines or lines[-1].endswith((b"\n", b"\r"))
        self._unfinished = b"" if whole else lines.pop()[: LINE_BYTES + 1]
        self._lines.extend(line.rstrip(b"\r\n") for line in lines)

    async def _read(self) -> bytes:
        """Use a daemon thread: asyncio cannot watch a file, and joins its own threads at exit."""
        chunk: Future[bytes] = Future()
        chunk.set_running_or_notify_cancel()

        def read() -> None:
            try:
                chunk.set_result(os.read(self._descriptor, CHUNK_BYTES))
            except OSError:
                chunk.set_result(b"")

        threading.Thread(target=read, daemon=True).start()
        return await asyncio.wrap_future(chunk)
