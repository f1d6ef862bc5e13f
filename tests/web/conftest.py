from unittest.mock import patch

import pytest
from jinja2 import Environment

from tests.web.steps import client_of, log_in

COMPILED = {}


@pytest.fixture(autouse=True, scope="module")
def templates_compiled_once():
    """Each test has a new site, which would compile the same templates again."""
    compile_template = Environment.compile

    def compile_once(templates, *arguments):
        if arguments not in COMPILED:
            COMPILED[arguments] = compile_template(templates, *arguments)
        return COMPILED[arguments]

    with patch.object(Environment, "compile", compile_once):
        yield


@pytest.fixture
async def stranger(world):
    """A client that has not logged in."""
    async with client_of(world) as client:
        yield client


@pytest.fixture
async def owner(stranger):
    """A client that has logged in, and sends what a page would."""
    await log_in(stranger)
    return stranger
