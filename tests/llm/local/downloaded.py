"""A real local model, for the tests that need one."""

import os
from contextlib import asynccontextmanager

import pytest

from bot.llm.model import ModelError
from tests.llm.asked import opened


@asynccontextmanager
async def downloaded(reply):
    """Open the models. Where they cannot be had the test is skipped, but in CI it fails."""
    async with opened(reply=reply) as models:
        try:
            await models.reply.check()
        except ModelError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield models
