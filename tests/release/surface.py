"""Reads what users rely on from the running code, and compares it with the release's record.

Each line is a path of words, such as a command, then its flag, then one of the flag's values.
"""

import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel
from typer.main import get_command

from adapters.api.app import api_app
from adapters.cli.invocation import FOR_LIBRARIES
from adapters.cli.main import build_app
from adapters.web.app import web_app
from bot.commands.registry import COMMANDS
from bot.config.settings import Settings
from bot.config.sources.variables import PLAIN_NAMES, Variables
from bot.llm.model import ModelUnavailableError
from tests.fakes.world import ANA, World
from tests.release.clients import OWNER_TOKEN, api_client

RECORD = Path(__file__).with_name("surface")
REQUIRED = " (required)"
LIBRARY_VARIABLES = (
    *("HF_ENDPOINT", "HF_HOME", "HF_TOKEN", "SSL_CERT_DIR", "SSL_CERT_FILE"),
    *("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)


def released(kind):
    """Return the recorded lines of one kind."""
    return (RECORD / f"{kind}.txt").read_text(encoding="utf-8").splitlines()


async def current(home):
    """Return the lines of each kind but Python names. `home` is an empty folder."""
    async with World(home) as world:
        kinds = {
            "api": api(api_app(None)),
            "chat_commands": chat_commands(COMMANDS),
            "cli": cli(get_command(build_app())),
            "metrics": metrics(await _scrape(world)),
            "settings": settings(Settings),
            "variables": variables(Settings),
            "web": web(web_app(world.bot, OWNER_TOKEN)),
        }
        return {kind: sorted(set(lines)) for kind, lines in kinds.items()}


def broken(before, after):
    """Return a line for each thing that is gone, and each input that callers must newly give."""
    old, new = ({line.removesuffix(REQUIRED) for line in lines} for lines in (before, after))
    required = {
        line.removesuffix(REQUIRED) for line in set(after) - set(before) if REQUIRED in line
    }
    return [
        *(f"{name}: is gone" for name in sorted(old - new)),
        *(f"{name}: is now required" for name in sorted(required) if _parent(name) in old),
    ]


def cli(command, path="wellkept"):
    yield path
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in arguments:
            spellings = [f"#{arguments.index(parameter) + 1}"]
        else:
            spellings = [*parameter.opts, *parameter.secondary_opts]
        for name in (f"{path} {spelling}" for spelling in spellings):
            yield _input(name, parameter.required)
            if get_origin(annotation := parameter.type_descriptor.annotation) is Literal:
                yield from _values(name, get_args(annotation))
            if parameter.multiple or parameter.nargs == -1:
                yield f"{name} repeats"
            if getattr(parameter, "is_flag", False):
                yield f"{name} switch"
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from cli(subcommand, f"{path} {name}")


def chat_commands(commands):
    for command in commands:
        yield command.path
        if command.default:
            yield f"{command.path} default"
        positional = [parameter for parameter in command.parameters if parameter.positional]
        for parameter in command.parameters:
            name = f"{command.path} {parameter.name}"
            yield _input(name, parameter.required)
            yield from _values(name, parameter.choices)
            if parameter.positional:
                yield f"{name} #{positional.index(parameter) + 1}"


def settings(annotation, path=()):
    """Yield each key below a type. NAME stands for a name that the host chooses."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        yield from _values(" ".join(path), arguments)
    elif origin is dict:
        yield " ".join((*path, "NAME"))
        yield from settings(arguments[1], (*path, "NAME"))
    elif origin:
        for argument in arguments:
            yield from settings(argument, path)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield _input(" ".join((*path, name)), field.is_required())
            yield from settings(field.annotation, (*path, name))


def variables(model):
    """Yield each environment variable, with the key that the loader sets from it."""
    keys = (line.removesuffix(REQUIRED) for line in settings(model) if "=" not in line)
    for name in (*PLAIN_NAMES, *("WELLKEPT_" + key.replace(" ", "__").upper() for key in keys)):
        for entry in Variables({name: "1"}, Path()).entries():
            yield f"{name} {'.'.join(entry.path)}"
    yield from filter(FOR_LIBRARIES.fullmatch, LIBRARY_VARIABLES)


def api(app):
    document = app.openapi()
    schemas = document.get("components", {}).get("schemas", {})
    yield from (f"GET {path}" for path in (app.docs_url, app.openapi_url) if path)
    for route, operation in _operations(document):
        yield route
        for parameter in operation.get("parameters", ()):
            if parameter["in"] != "path":
                name = f"{route} {parameter['in']}:{parameter['name']}"
                yield _input(name, parameter.get("required"))
                yield from _fields(name, parameter["schema"], schemas, is_input=True)
        if body := operation.get("requestBody"):
            yield _input(f"{route} body", body.get("required"))
            for content in body["content"].values():
                yield from _fields(f"{route} body", content["schema"], schemas, is_input=True)
        for status, response in operation["responses"].items():
            # The routes share one shape of error, so it is recorded once.
            name = f"{route} {status}" if status.startswith("2") else f"error {status}"
            yield name
            for content in response.get("content", {}).values():
                yield from _fields(name, content.get("schema", {}), schemas, is_input=False)


def web(app):
    """Yield the pages' routes. A browser never sees the names of their parameters."""
    return (re.sub(r"\{\w+\}", "{}", route) for route, _ in _operations(app.openapi()))


def metrics(text):
    for family in text_string_to_metric_families(text):
        for sample in family.samples if family.name.startswith("wellkept_") else ():
            yield sample.name
            for label, value in sample.labels.items():
                yield f"{sample.name} {label}"
                yield from _values(f"{sample.name} {label}", {value} - {"scripted"})


async def _scrape(world):
    """A label shows only once it has a value, so cause a reply and a fault first."""
    world.model.script("Hello.", ModelUnavailableError("The model is down."))
    await world.say(ANA, "hello")
    await world.say(ANA, "hello again")
    async with api_client(world) as client:
        return (await client.get("/metrics")).raise_for_status().text


def _operations(document):
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield f"{method.upper()} {path}", operation


def _fields(path, schema, schemas, *, is_input):
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    yield from _values(path, [schema["const"]] if "const" in schema else schema.get("enum", ()))
    inner = [schema["items"]] if "items" in schema else []
    for part in (*inner, *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _fields(path, part, schemas, is_input=is_input)
    for name, field in schema.get("properties", {}).items():
        yield _input(f"{path} {name}", is_input and name in schema.get("required", ()))
        yield from _fields(f"{path} {name}", field, schemas, is_input=is_input)


def _input(name, is_required):
    return name + REQUIRED if is_required else name


def _values(name, values):
    return (f"{name} ={value}" for value in values)


def _parent(name):
    return name.rpartition(" ")[0]
