"""Remembers whether each model's last request worked, for the control room."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager

from bot.llm.model import (
    Meter,
    Model,
    Models,
    ModelSetupError,
    ModelUnavailableError,
    Prompt,
    Shape,
    Tool,
    Traits,
    stream_reply,
)
from bot.llm.web import WebAccess


class MonitoredModel:
    """A model that notes its own outages. One bad answer is not an outage."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._errors: dict[str, str] = {}

    @property
    def traits(self) -> Traits:
        return self._model.traits

    @property
    def error(self) -> str | None:
        """Why it is failing, "" if it works, or None if it has not been used."""
        # A check passes on an account that is out of credit, so it cannot clear a request's error.
        return self._errors.get("check") or self._errors.get("request", self._errors.get("check"))

    async def stream(
        self, prompt: Prompt, meter: Meter, tools: Sequence[Tool] = (), web: WebAccess | None = None
    ) -> AsyncGenerator[str]:
        with self._noting("request"):
            async with aclosing(stream_reply(self._model, prompt, meter, tools, web)) as pieces:
                async for piece in pieces:
                    yield piece

    async def fill(self, prompt: Prompt, shape: type[Shape], meter: Meter) -> Shape:
        with self._noting("request"):
            return await self._model.fill(prompt, shape, meter)

    async def check(self) -> None:
        with self._noting("check"):
            await self._model.check()

    async def close(self) -> None:
        await self._model.close()

    @contextmanager
    def _noting(self, call: str) -> Iterator[None]:
        try:
            yield
        except (ModelSetupError, ModelUnavailableError) as error:
            self._errors[call] = str(error)
            raise
        self._errors |= {call: "", "check": ""}


class MonitoredModels:
    """Wraps each configured model once, however many roles it has."""

    def __init__(self, models: Models) -> None:
        every = (models.reply, models.background, *models.choices.values())
        wrapped = {id(model): MonitoredModel(model) for model in every}
        self.reply = wrapped[id(models.reply)]
        self.background = wrapped[id(models.background)]
        self.choices = {name: wrapped[id(model)] for name, model in models.choices.items()}

    def by_role(self) -> Models:
        return Models(self.reply, self.background, self.choices)
