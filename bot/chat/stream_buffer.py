"""Buffers a reply, so that the model can start while delivery is still delayed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Self


class StreamBuffer:
    """Reads a model's stream in its own task, so that a slow platform never stalls it."""

    def __init__(self, stream: AsyncGenerator[str]) -> None:
        self._stream = stream
        self._unread: list[str] = []
        self._progress = asyncio.Event()
        self._ended = False
        self.error: Exception | None = None

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._read())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def pieces(self) -> AsyncIterator[str]:
        """Yield new text until the stream ends or fails."""
        while self._unread or not self._ended:
            await self._progress.wait()
            self._progress.clear()
            piece, self._unread = "".join(self._unread), []
            if piece:
                yield piece

    async def _read(self) -> None:
        try:
            async with aclosing(self._stream):
                async for piece in self._stream:
                    self._unread.append(piece)
                    self._progress.set()
        except Exception as error:
            self.error = error
        finally:
            self._ended = True
            self._progress.set()
