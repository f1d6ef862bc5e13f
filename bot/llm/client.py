"""The logic that all models share: deadlines, retries, the tool loop, metering and fallbacks."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import replace

from bot.llm.backend import Backend, ModelAnswer, ModelRequest, RejectedError
from bot.llm.errors import explain, feature_to_drop, is_too_long, loss_notices, require_finished
from bot.llm.model import Line, Meter, ModelMalformedError, Prompt, Shape, Tool, Traits
from bot.llm.output_parsing import read_json
from bot.llm.selection import Choice
from bot.llm.tools import MOST_ROUNDS, run_calls
from bot.llm.web import WebAccess

_RETRY_DELAYS = (0.5, 1)
_MAX_CHECK_SECONDS = 20
_FOR_ONE_REQUEST = frozenset({"media", "outside_tools"})
"""One rejected file or tool does not rule out the next."""


class ServedModel:
    """Implements `Model` on any `Backend`, and connects on first use."""

    def __init__(
        self,
        choice: Choice,
        connect: Callable[[], Awaitable[Backend]],
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._choice = choice
        self._connect = connect
        self._tell = tell
        self._told: frozenset[str] = frozenset()
        self._connecting = asyncio.Lock()
        self._backend: Backend | None = None
        self._unsupported: frozenset[str] = frozenset()

    @property
    def traits(self) -> Traits:
        """The model's capabilities, as known so far."""
        traits = self._choice.traits
        if "tools" in self._unsupported:
            return replace(traits, tools=False, web=False)
        return replace(traits, web=False) if "web" in self._unsupported else traits

    async def stream(
        self, prompt: Prompt, meter: Meter, tools: Sequence[Tool] = (), web: WebAccess | None = None
    ) -> AsyncGenerator[str]:
        request = ModelRequest(
            _sanitize(prompt, self.traits),
            tools=tools if self.traits.tools else (),
            web=web if self.traits.web else None,
        )
        has_text = False
        async with aclosing(self._with_deadline(request, meter)) as pieces:
            async for piece in pieces:
                has_text = True
                yield piece
        if not has_text:
            raise ModelMalformedError(f"{self.traits.name} gave an empty answer: try again.")

    async def fill(self, prompt: Prompt, shape: type[Shape], meter: Meter) -> Shape:
        request = ModelRequest(_sanitize(prompt, self.traits), shape)
        return read_json(
            "".join([piece async for piece in self._with_deadline(request, meter)]), shape
        )

    async def check(self) -> None:
        backend = await self._connected()
        with self._translate_errors():
            async with asyncio.timeout(min(self._choice.deadline_seconds, _MAX_CHECK_SECONDS)):
                await backend.check()

    async def close(self) -> None:
        backend, self._backend = self._backend, None
        if backend:
            await backend.close()

    async def _connected(self) -> Backend:
        async with self._connecting:
            self._backend = self._backend or await self._connect()
            self._choice = self._backend.choice
            return self._backend

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (RejectedError, ConnectionError, TimeoutError) as error:
            raise explain(error, self._choice) from None

    async def _with_deadline(self, request: ModelRequest, meter: Meter) -> AsyncGenerator[str]:
        backend = await self._connected()  # The deadline does not cover a first download.
        deadline = asyncio.get_running_loop().time() + self._choice.deadline_seconds
        async with aclosing(self._tool_loop(backend, request, meter)) as pieces:
            while True:
                # A timeout left open across `yield` would cancel the caller's own work.
                with self._translate_errors():
                    async with asyncio.timeout_at(deadline):
                        piece = await anext(pieces, None)
                if piece is None:
                    return
                yield piece

    async def _tool_loop(
        self, backend: Backend, request: ModelRequest, meter: Meter
    ) -> AsyncGenerator[str]:
        gap, delays = "", list(_RETRY_DELAYS)
        while True:
            answer = ModelAnswer()
            try:
                async with aclosing(self._ask(backend, request, answer, meter)) as pieces:
                    async for piece in pieces:
                        shown = piece if answer.text.strip() else piece.lstrip()
                        answer.text += piece
                        if shown:
                            yield gap + shown
                            gap = ""
            except RejectedError as error:
                if not error.worth_retrying or answer.text.strip() or not delays:
                    raise
                await asyncio.sleep(delays.pop(0))
                continue
            if answer.stop_reason != "paused" or request.must_answer:
                require_finished(answer.stop_reason, self._choice)
                if not (answer.calls and request.tools) or request.must_answer:
                    return
            await run_calls(list(answer.calls.values()), request.tools)
            gap = "\n\n" if answer.text.strip() else gap
            rounds = (*request.rounds, answer)
            is_last = len(rounds) == MOST_ROUNDS or bool(request.web and request.web.is_used_up)
            request = replace(request, rounds=rounds, must_answer=is_last)

    async def _ask(
        self, backend: Backend, request: ModelRequest, answer: ModelAnswer, meter: Meter
    ) -> AsyncGenerator[str]:
        request = replace(request, without=self._unsupported)
        try:
            while True:
                try:
                    async with aclosing(backend.ask(request, answer)) as pieces:
                        async for piece in pieces:
                            yield piece
                    break
                except RejectedError as error:
                    if answer.usage or not (simpler := _fallback(request, error, self._choice)):
                        raise
                    request = simpler
        finally:
            if answer.usage:
                meter(answer.usage)
        # Remember these only after success.
        self._unsupported |= request.without - _FOR_ONE_REQUEST
        for notice in loss_notices(request.without - self._told, self._choice):
            self._tell(notice)
        self._told |= request.without


def _fallback(request: ModelRequest, error: RejectedError, choice: Choice) -> ModelRequest | None:
    """Return a simpler request that the server may accept, or None."""
    prompt = request.prompt
    # A reply can lose its oldest lines, but a summary of half a conversation would be wrong.
    if is_too_long(error) and len(prompt.lines) > 1 and not request.shape:
        newer_half = prompt.lines[len(prompt.lines) // 2 :]
        return replace(request, prompt=replace(prompt, lines=newer_half))
    if (feature := feature_to_drop(error, request, choice)) is None:
        return None
    if feature == "media":
        note = "(A file was attached, but you cannot see it.)"
        prompt = replace(prompt, media=(), context=f"{prompt.context}\n\n{note}".strip())
    return replace(request, prompt=prompt, without=request.without | {feature})


def _sanitize(prompt: Prompt, traits: Traits) -> Prompt:
    """Remove what a server would reject: blank text, lone surrogates, unsupported files."""
    return Prompt(
        tuple(_valid(part) for part in prompt.system if part.strip()),
        tuple(Line(line.role, _valid(line.text)) for line in prompt.lines if line.text.strip()),
        _valid(prompt.context) if prompt.context.strip() else "",
        tuple(
            replace(file, name=_valid(file.name))
            for file in prompt.media
            if (traits.pdfs if file.media_type == "application/pdf" else traits.images)
        ),
        prompt.copying,
    )


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()
