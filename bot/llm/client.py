"""What every model does alike: deadlines, the tool loop, metering and giving way to a server."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import replace

from bot.llm.backend import Backend, ModelAnswer, ModelRequest, RejectedError
from bot.llm.errors import explain, features_blamed, is_too_long, require_finished
from bot.llm.model import Line, Meter, ModelMalformedError, Prompt, Shape, Tool, Traits
from bot.llm.output_parsing import read_json
from bot.llm.selection import Choice
from bot.llm.tools import MOST_ROUNDS, run_calls

_RETRY_PAUSES = (0.5, 1)
_LONGEST_CHECK_SECONDS = 20


class ServedModel:
    """A `Model` on any `Backend`, which is not connected until it is first needed."""

    def __init__(self, choice: Choice, connect: Callable[[], Awaitable[Backend]]) -> None:
        self._choice = choice
        self._connect = connect
        self._connecting = asyncio.Lock()
        self._backend: Backend | None = None
        self._unsupported: frozenset[str] = frozenset()

    @property
    def traits(self) -> Traits:
        """What the model can do, as far as is known by now."""
        traits = self._choice.traits
        return replace(traits, tools=False) if "tools" in self._unsupported else traits

    async def stream(
        self, prompt: Prompt, meter: Meter, tools: Sequence[Tool] = ()
    ) -> AsyncGenerator[str]:
        """Yield the reply in pieces, running tools as the model asks for them."""
        request = ModelRequest(_fit(prompt, self.traits), tools=tools if self.traits.tools else ())
        spoken = False
        async with aclosing(self._in_time(request, meter)) as pieces:
            async for piece in pieces:
                spoken = True
                yield piece
        if not spoken:
            raise ModelMalformedError(f"{self.traits.name} gave an empty answer: try again.")

    async def fill(self, prompt: Prompt, shape: type[Shape], meter: Meter) -> Shape:
        """Return the answer as a validated `shape`."""
        request = ModelRequest(_fit(prompt, self.traits), shape)
        return read_json("".join([piece async for piece in self._in_time(request, meter)]), shape)

    async def check(self) -> None:
        """Prove that the server, key and model name are good, at no cost in tokens."""
        backend = await self._connected()
        with self._explained():
            async with asyncio.timeout(min(self._choice.deadline_seconds, _LONGEST_CHECK_SECONDS)):
                await backend.check()

    async def close(self) -> None:
        """Release connections and memory."""
        backend, self._backend = self._backend, None
        if backend:
            await backend.close()

    async def _connected(self) -> Backend:
        async with self._connecting:
            self._backend = self._backend or await self._connect()
            self._choice = self._backend.choice
            return self._backend

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (RejectedError, ConnectionError, TimeoutError) as error:
            raise explain(error, self._choice) from None

    async def _in_time(self, request: ModelRequest, meter: Meter) -> AsyncGenerator[str]:
        backend = await self._connected()  # A first download is not held to the deadline.
        deadline = asyncio.get_running_loop().time() + self._choice.deadline_seconds
        async with aclosing(self._converse(backend, request, meter)) as pieces:
            while True:
                # A timeout left open across `yield` would cancel the caller's own work.
                with self._explained():
                    async with asyncio.timeout_at(deadline):
                        piece = await anext(pieces, None)
                if piece is None:
                    return
                yield piece

    async def _converse(
        self, backend: Backend, request: ModelRequest, meter: Meter
    ) -> AsyncGenerator[str]:
        gap, pauses = "", list(_RETRY_PAUSES)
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
                if not error.worth_retrying or answer.text.strip() or not pauses:
                    raise
                await asyncio.sleep(pauses.pop(0))
                continue
            require_finished(answer.stop_reason, self._choice)
            if not (answer.calls and request.tools) or request.must_answer:
                return
            await run_calls(list(answer.calls.values()), request.tools)
            gap = "\n\n" if answer.text.strip() else gap
            rounds = (*request.rounds, answer)
            request = replace(request, rounds=rounds, must_answer=len(rounds) == MOST_ROUNDS)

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
                    if answer.usage or not (plainer := _give_way(request, error)):
                        raise
                    request = plainer
        finally:
            if answer.usage:
                meter(answer.usage)
        # Learnt only now that leaving them out has helped. One bad file says nothing of the next.
        self._unsupported |= request.without - {"media"}


def _give_way(request: ModelRequest, error: RejectedError) -> ModelRequest | None:
    """Return a request that the server may accept, if there is one."""
    prompt = request.prompt
    # A reply can spare its oldest lines, but a summary of half a conversation would be wrong.
    if is_too_long(error) and len(prompt.lines) > 1 and not request.shape:
        return replace(
            request, prompt=replace(prompt, lines=prompt.lines[len(prompt.lines) // 2 :])
        )
    blamed = features_blamed(error) - request.without
    if "media" in blamed and prompt.media:
        note = "(A file was attached, but you cannot see it.)"
        prompt = replace(prompt, media=(), context=f"{prompt.context}\n\n{note}".strip())
    return replace(request, prompt=prompt, without=request.without | blamed) if blamed else None


def _fit(prompt: Prompt, traits: Traits) -> Prompt:
    """Leave out what a server would reject: blank text, half characters, unreadable files."""
    return Prompt(
        tuple(_whole(part) for part in prompt.system if part.strip()),
        tuple(Line(line.role, _whole(line.text)) for line in prompt.lines if line.text.strip()),
        _whole(prompt.context) if prompt.context.strip() else "",
        tuple(
            replace(file, name=_whole(file.name))
            for file in prompt.media
            if (traits.pdfs if file.media_type == "application/pdf" else traits.images)
        ),
        prompt.copying,
    )


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode()
