"""One model loaded into llama.cpp, shared by every role that uses it.

All llama.cpp calls run on one dedicated thread. They cannot be interrupted, but a running call
reports after every short batch, and stops there if its reader is gone.
"""

import asyncio
import os
import secrets
import threading
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from bot.llm.backend import Json, RejectedError
from bot.llm.model import ModelSetupError, ModelUnavailableError

_BATCH_TOKENS = 64
_PROMPT_CACHE_MIB = 512
_MAX_THREADS = 8


class Engine:
    """Downloads and loads its model on first use."""

    def __init__(
        self,
        name: str | None,
        context_tokens: int,
        threads: int | None,
        tell: Callable[[str], None],
    ) -> None:
        self._name, self._context_tokens, self._threads = name, context_tokens, threads
        self._tell = tell
        self._thread = ThreadPoolExecutor(1, "llama.cpp")
        self._fetching: Future[Path] | None = None
        self._server: Any = None
        self._closed = False

    async def load(self) -> Path:
        """Make the model ready, and return its file."""
        if self._fetching is None or (self._fetching.done() and self._fetching.exception()):
            self._fetching = self._start_fetching()
        path = await asyncio.wrap_future(self._fetching)
        await self._run(self._load, path)
        return path

    async def chunks(self, body: Json) -> AsyncGenerator[Json]:
        """Yield the chunks of a chat completion."""
        loop, queue = asyncio.get_running_loop(), asyncio.Queue[Json | None]()
        abandoned = threading.Event()

        def deliver(chunk: Json) -> bool:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(queue.put_nowait, chunk)
            return abandoned.is_set() or self._closed or loop.is_closed()

        work = self._run(self._complete, body, deliver)
        work.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            while chunk := await queue.get():
                yield chunk
            await work
        finally:
            abandoned.set()
            work.cancel()

    async def close(self) -> None:
        """Stop what is running, and free the model's memory."""
        unloading = self._run(self._unload)
        self._closed = True
        self._thread.shutdown(wait=False)
        await asyncio.shield(unloading)

    def _run(self, work: Callable[..., None], *arguments: object) -> asyncio.Future[None]:
        if self._closed:
            raise ModelUnavailableError("The local model has been shut down.")
        return asyncio.wrap_future(self._thread.submit(work, *arguments))

    def _start_fetching(self) -> Future[Path]:
        loop, fetching = asyncio.get_running_loop(), Future[Path]()
        fetching.set_running_or_notify_cancel()  # So that no single caller can cancel it.

        def tell(sentence: str) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._tell, sentence)

        def fetch() -> None:
            try:
                fetching.set_result(_fetch(self._name, tell))
            except Exception as error:
                fetching.set_exception(error)

        # A daemon, so that a download does not keep the program from ending.
        threading.Thread(target=fetch, name="model download", daemon=True).start()
        return fetching

    def _load(self, path: Path) -> None:
        if self._server is None:
            self._server = _start_server(path, self._context_tokens, self._threads)

    def _complete(self, body: Json, deliver: Callable[[Json], bool]) -> None:
        if self._closed:
            return
        try:
            body = {**body, "stream": True, "return_progress": True}
            self._server.handle_chat_completions(body, deliver)
        except (ValueError, RuntimeError) as error:
            raise RejectedError(400, str(error)) from None

    def _unload(self) -> None:
        self._server = None


def _fetch(name: str | None, tell: Callable[[str], None]) -> Path:
    try:
        import xllamacpp  # noqa: F401 - nothing is downloaded that cannot then be run

        from bot.llm.local.files import ModelFiles

        return ModelFiles(tell).fetch(name)
    except ModuleNotFoundError:
        raise ModelSetupError(
            "No model is set up: set ANTHROPIC_API_KEY, or install Wellkept again with its "
            "local extra, as in: pip install '.[local]'"
        ) from None
    except ImportError as error:
        raise ModelSetupError(
            f"The local model cannot start ({error}): on Debian or Ubuntu, install libgomp1."
        ) from None
    except KeyboardInterrupt:  # The hub's native downloader raises it on this thread too.
        raise ModelUnavailableError("The download of the local model was interrupted.") from None


def _start_server(path: Path, context_tokens: int, threads: int | None) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.n_ctx = context_tokens
    params.n_batch = params.n_ubatch = _BATCH_TOKENS
    params.cache_ram_mib = _PROMPT_CACHE_MIB
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads or _default_threads()
    params.enable_reasoning = 0
    params.warmup = False
    params.verbosity = -1
    # llama.cpp always opens a loopback port. It is unused, so lock it with a random key.
    params.api_keys = [secrets.token_urlsafe()]
    params.ui = params.endpoint_slots = False
    params.n_threads_http = 1
    try:
        return xllamacpp.Server(params)
    except RuntimeError:
        raise ModelSetupError(
            f"llama.cpp could not load {path}: check that it is a complete GGUF chat model and "
            "that there is enough memory."
        ) from None


def _default_threads() -> int:
    """Use half of the cores. The threads wait on each other, so a delayed one stalls them all."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min((cores or 1) // 2, _MAX_THREADS))
