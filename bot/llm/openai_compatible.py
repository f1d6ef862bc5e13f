"""Any OpenAI-compatible server, through the openai SDK."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, suppress

import httpx2
import openai

from bot.llm import backend
from bot.llm.backend import Json, ModelAnswer, ModelRequest, RejectedError
from bot.llm.chat_answer import read_chunks, rejection_in
from bot.llm.chat_request import chat_request
from bot.llm.model import ModelSetupError
from bot.llm.selection import OPENAI_URL, Choice
from bot.llm.thoughts import ThoughtHider

_MODELS_TO_SUGGEST = 5
_END_OF_STREAM_SECONDS = 0.5
_FINISHED = {"choices": [{"finish_reason": "stop"}]}
"""Stands for the end of a whole answer, since some servers give no reason of their own."""


class CompatibleServer:
    """The `Backend` for Ollama, llama.cpp, OpenRouter and similar servers."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self._thoughts = ThoughtHider(choice.name)
        self._client = openai.AsyncOpenAI(
            api_key=choice.server.secret,
            base_url=choice.server.url,
            timeout=backend.TIMEOUT,
            http_client=openai.DefaultAioHttpClient(limits=backend.LIMITS),
        )
        if choice.server.url != OPENAI_URL:
            # The SDK took these from the environment, where they are meant for OpenAI alone.
            self._client.organization = self._client.project = self._client.admin_api_key = None
        # The SDK imports each of these on first use, which would stall the event loop.
        self._completions, self._models = self._client.chat.completions, self._client.models

    def ask(self, request: ModelRequest, answer: ModelAnswer) -> AsyncGenerator[str]:
        body = chat_request(request, self.choice)
        return self._thoughts.filtered(read_chunks(self._chunks(body), body, answer), answer)

    async def check(self) -> None:
        """Check that the server accepts the key and lists the model."""
        with _translate_errors():
            listed = (await self._models.list()).data or []
            names = sorted(model.id.removeprefix("models/") for model in listed)
        wanted = self.choice.name
        # llama.cpp serves its one model by any name. Ollama and OpenRouter add tags after a colon.
        by_any_name = len(listed) == 1 and listed[0].owned_by == "llamacpp"
        spellings = {wanted, f"{wanted}:latest", wanted.partition(":")[0]}
        if not by_any_name and spellings.isdisjoint(names):
            raise ModelSetupError(
                f"The model server {self.choice.server.host} has no model {wanted}: set "
                f"{self.choice.section}.name to one that it has "
                f"({', '.join(names[:_MODELS_TO_SUGGEST]) or 'it lists none'})."
            )

    async def close(self) -> None:
        await self._client.close()

    async def _chunks(self, body: Json) -> AsyncGenerator[Json]:
        with _translate_errors():
            async with await self._completions.create(stream=True, **body) as chunks:
                if "application/json" in chunks.response.headers.get("content-type", ""):
                    await chunks.response.aread()
                    yield _as_one_chunk(chunks.response.json())
                    yield _FINISHED
                    return
                async with aclosing(_streamed(chunks.response)) as streamed:
                    async for chunk in streamed:
                        yield chunk


async def _streamed(response: httpx2.Response) -> AsyncGenerator[Json]:
    """Read a stream's chunks. The SDK's own reader hides whether it ended with [DONE]."""
    response.headers["content-type"] = "text/event-stream"  # Some servers say text/plain.
    events = aiter(httpx2.EventSource(response))
    async for event in events:
        if event.data.startswith("[DONE]"):
            yield _FINISHED
            # A connection can be used again only once it has been read to the end.
            with suppress(TimeoutError, httpx2.HTTPError):
                await asyncio.wait_for(anext(events, None), _END_OF_STREAM_SECONDS)
            return
        if event.data:
            yield json.loads(event.data)


def _as_one_chunk(whole: Json) -> Json:
    """Read an answer, or an error, from a server that did not stream it."""
    choices = [{**choice, "delta": choice["message"]} for choice in whole.get("choices") or []]
    return {**whole, "choices": choices}


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        with backend.well_formed():
            yield
    except openai.APIStatusError as error:
        raise RejectedError(error.status_code, str(error.body)) from None
    except (openai.APIConnectionError, httpx2.HTTPError):
        raise ConnectionError from None
    except openai.APIError as error:
        raise rejection_in(error.body) from None
