"""Whatever the release offered still works. Additions pass."""

import asyncio
import sys
from dataclasses import replace
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

import pytest
from fastapi import FastAPI
from pydantic import create_model
from typer.main import get_command

from adapters.cli.main import build_app
from bot.commands.registry import COMMANDS
from tests.release import python_names, surface

EXAMPLES = {
    "api": "POST /v1/channels/{channel}/facts 200 value",
    "chat_commands": "/memory set add",
    "cli": "wellkept token create --read-only",
    "metrics": "wellkept_faults_total kind",
    "settings": "recall embedder timeout_seconds",
    "variables": "ANTHROPIC_APIKEY anthropic.api_key",
    "web": "POST /chats/{}/retry",
}


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    return asyncio.run(surface.current(tmp_path_factory.mktemp("home")))


@pytest.mark.parametrize("kind", EXAMPLES)
def test_nothing_released_is_gone(current, kind):
    problems = surface.broken(surface.released(kind), current[kind])
    assert not problems, "\n".join(problems)


def test_every_released_python_name_works():
    lines = surface.released("python")
    assert "bot.wellkept" in lines
    problems = python_names.missing(lines)
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize(("kind", "line"), EXAMPLES.items())
def test_a_removal_is_named_and_an_addition_passes(kind, line):
    released = surface.released(kind)
    without = [other for other in released if other != line]
    assert surface.broken(released, without) == [f"{line}: is gone"]
    assert surface.broken(without, released) == []


def test_a_flag_that_leaves_the_command_line_is_found():
    wellkept = get_command(build_app())
    erase = wellkept.commands["erase"]
    erase.params = [parameter for parameter in erase.params if "--yes" not in parameter.opts]
    problems = surface.broken(surface.released("cli"), list(surface.cli(wellkept)))
    assert "wellkept erase --yes: is gone" in problems


def test_chat_arguments_that_change_places_are_found():
    commands = [replace(command, parameters=command.parameters[::-1]) for command in COMMANDS]
    lines = list(surface.chat_commands(commands))
    assert "/memory set key #1: is gone" in surface.broken(surface.released("chat_commands"), lines)


def api_with(**fields):
    app, note = FastAPI(), create_model("Note", **fields)

    @app.post("/notes")
    def add(body: note) -> note:
        return body

    return list(surface.api(app))


def test_an_api_field_may_be_added_but_not_removed_or_required():
    before = api_with(text=(str, ...), title=(str, ""))
    assert surface.broken(before, api_with(text=(str, ""), title=(str, ""), tag=(str, ""))) == []
    assert surface.broken(before, api_with(text=(str, ...), tag=(str, ...))) == [
        "POST /notes 200 title: is gone",
        "POST /notes body title: is gone",
        "POST /notes body tag: is now required",
    ]


SOURCE = """
from dataclasses import dataclass
from enum import Enum
from os import sep
from pydantic import BaseModel

LIMIT = 3
Names = list[str]

def find(text, limit=1, *, exact=False, **more): ...

class Colour(Enum):
    RED = 1
    BLUE = 2

@dataclass
class Point:
    across: int

class Section(BaseModel):
    port: int = 0

class Store:
    def __init__(self, path): ...
    def close(self, wait): ...
    @property
    def size(self): ...
"""


def module_from(source):
    module = ModuleType("sample")
    exec(source, vars(module))
    return module


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """The record of a small package, which each test then replaces."""
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/__init__.py").write_text(SOURCE)
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        lines = python_names.record(tmp_path, ["sample"])
    del sys.modules["sample"]
    yield lines
    sys.modules.pop("sample", None)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("LIMIT", "MOST", "LIMIT: is gone"),
        ("Names", "Words", "Names: is gone"),
        ("def find", "def search", "find: is gone"),
        ("class Store", "class Shop", "Store: is gone"),
        ("BLUE", "GREEN", "Colour.BLUE: is gone"),
        ("across", "x", "Point.across: is gone"),
        ("port:", "number:", "Section.port: is gone"),
        ("def close", "def shut", "Store.close: is gone"),
        ("def size", "def length", "Store.size: is gone"),
        ("def close", "@property\n    def close", "Store.close: can no longer be called"),
        ("self, path", "self, file", "Store: parameter path is gone"),
        ("self, wait", "self", "Store.close: parameter wait is gone"),
        ("self, wait", "self, wait, force", "Store.close: parameter force needs a default"),
        ("exact=False, ", "whole=False, ", "find: parameter exact is gone"),
        (", **more", "", "find: parameter **more is gone"),
        ("limit=1", "limit", "find: parameter limit needs a default"),
        ("limit=1", "start=0, limit=1", "find: parameter limit is no longer at position 2"),
        ("limit=1, *", "*, limit=1", "find: parameter limit is no longer at position 2"),
        ("text,", "text, /,", "find: parameter text can no longer be given by name"),
    ],
)
def test_a_python_change_that_breaks_callers_is_named(sample, old, new, problem):
    sys.modules["sample"] = module_from(SOURCE.replace(old, new))
    assert f"sample:{problem}" in python_names.missing(sample)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from os import sep", "EXTRA = 1"),
        ("self, wait", "self, wait=True, force=False"),
        ("*, exact=False", "exact=False"),
        ("across: int", "across: int\n    down: int = 0"),
    ],
)
def test_a_python_change_that_keeps_callers_working_passes(sample, old, new):
    assert old in SOURCE
    sys.modules["sample"] = module_from(SOURCE.replace(old, new))
    assert python_names.missing(sample) == []


def test_a_module_that_is_gone_is_named_and_an_alias_of_it_passes(sample, monkeypatch):
    assert python_names.missing(sample) == ["sample: cannot be imported (No module named 'sample')"]
    moved = module_from(SOURCE)

    class Alias(MetaPathFinder, Loader):
        def find_spec(self, name, path, target=None):
            return ModuleSpec(name, self) if name == "sample" else None

        def exec_module(self, module):
            module.__getattr__ = lambda name: getattr(moved, name)

    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, Alias()])
    assert python_names.missing(sample) == []
