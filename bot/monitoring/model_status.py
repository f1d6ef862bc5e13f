"""Whether each model works, from its last request and from a check that uses no tokens."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from bot.llm.model import ModelError, Traits
from bot.services import Services

FRESH_FOR = timedelta(seconds=30)
PATIENCE_SECONDS = 2


class ModelStatus(NamedTuple):
    """One model's state. `error` is "" if it works, and None if that is not known yet."""

    role: str
    traits: Traits
    error: str | None


class ModelMonitor:
    """Reports on the models. Only the one for replies is checked: another may need a download."""

    def __init__(self, core: Services) -> None:
        self._models, self._clock = core.monitored_models, core.clock
        self._check: asyncio.Task[None] | None = None
        self._checked_at = core.clock()

    async def statuses(self) -> list[ModelStatus]:
        """Return each model's state. A slow check goes on, and shows the next time."""
        now, models = self._clock(), self._models
        if not self._check or (self._check.done() and now - self._checked_at >= FRESH_FOR):
            self._check, self._checked_at = asyncio.create_task(self._check_reply_model()), now
            await asyncio.wait([self._check], timeout=PATIENCE_SECONDS)
        roles = {models.reply: "Model"}
        roles.setdefault(models.background, "Background model")
        for name, model in models.choices.items():
            roles.setdefault(model, f"Model: {name}")
        return [ModelStatus(role, model.traits, model.error) for model, role in roles.items()]

    async def _check_reply_model(self) -> None:
        with suppress(ModelError):  # The model notes it.
            await self._models.reply.check()
