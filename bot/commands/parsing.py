"""Reads a typed command's arguments: positional or name="value", in straight or curly quotes.

The last positional text takes the rest of the line as it was typed, so nobody has to quote a
sentence. Named arguments may stand before it or after it.
"""

import re
from collections.abc import Mapping, Sequence

from bot.commands.declaration import Parameter, ValueType
from bot.commands.request import Value
from bot.errors import InputError
from bot.text.cleaning import listed, shortened, storable

_QUOTED = r"""["“„«「](?:\\"|.)*?["”“»」]|['‘].*?['’]"""
_TOKEN = re.compile(
    rf"(?:(?P<name>[a-z_]+)=)?(?P<value>(?:{_QUOTED})(?=\s|\Z)|\S*)", re.DOTALL | re.IGNORECASE
)
_IS_QUOTED = re.compile(_QUOTED, re.DOTALL)
_SWITCH = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}


def read_arguments(text: str, parameters: Sequence[Parameter]) -> dict[str, str]:
    names = {parameter.name for parameter in parameters}
    text = _with_phrases_quoted(text, parameters)
    tokens = [token for token in _TOKEN.finditer(text) if token[0]]
    found: dict[str, str] = {}

    def take_named(end: int) -> None:
        while tokens and (name := (tokens[end]["name"] or "").lower()) in names - found.keys():
            found[name] = _unquoted(tokens.pop(end)["value"])

    take_named(-1)
    take_named(0)
    unfilled = [param for param in parameters if param.positional]
    while tokens and (unfilled := [param for param in unfilled if param.name not in found]):
        if len(unfilled) == 1 and len(tokens) > 1:
            found[unfilled[0].name] = text[tokens[0].start() : tokens[-1].end()]
            return found
        found[unfilled[0].name] = _unquoted(tokens.pop(0)[0])
        take_named(0)
    if tokens:
        extra = shortened(tokens[0][0], 40)
        raise InputError(f'I did not expect "{extra}". Put quotes around a value that has spaces.')
    return found


def typed_values(given: Mapping[str, str], parameters: Sequence[Parameter]) -> dict[str, Value]:
    """Check arguments against their declarations. A blank text is kept, as it may clear a value."""
    values: dict[str, Value] = {}
    for parameter in parameters:
        text = storable(given.get(parameter.name, ""))
        if text:
            values[parameter.name] = _typed(text, parameter)
        elif parameter.required and parameter.type is not ValueType.FILE:
            raise InputError(f'I need a value for "{parameter.name}".')
        elif parameter.name in given and parameter.type is ValueType.TEXT and not parameter.choices:
            values[parameter.name] = ""
    return values


def _with_phrases_quoted(text: str, parameters: Sequence[Parameter]) -> str:
    """Quote values such as `at=friday 9:00`, unless they are inside quotes already."""
    patterns = {param.name: param.continues for param in parameters if param.continues}
    quoted, position = "", 0
    for token in _TOKEN.finditer(text) if patterns else ():
        pattern, start = patterns.get((token["name"] or "").lower()), token.start("value")
        if pattern and start >= position and not _IS_QUOTED.fullmatch(token["value"]):
            more = re.compile(rf"(?: +(?:{pattern})(?!\S)){{1,4}}", re.IGNORECASE)
            if words := more.match(text, token.end()):
                quoted += f'{text[position:start]}"{text[start : words.end()]}"'
                position = words.end()
    return quoted + text[position:]


def _typed(text: str, parameter: Parameter) -> Value:
    name, choices = parameter.name, parameter.choices
    if parameter.type is ValueType.SWITCH:
        if text.lower() not in _SWITCH:
            raise InputError(f"The {name} must be on or off.")
        return _SWITCH[text.lower()]
    if parameter.type is ValueType.INTEGER:
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= parameter.limit):
            raise InputError(f"The {name} must be a number from 1 to {parameter.limit:,}.")
        return int(text)
    if choices and text.lower() not in choices:
        raise InputError(f"The {name} must be one of {listed(list(choices))}.")
    if len(text) > parameter.limit:
        raise InputError(
            f"The {name} has {len(text):,} characters. The limit is {parameter.limit:,}."
        )
    return text.lower() if choices else text


def _unquoted(token: str) -> str:
    return token[1:-1].replace('\\"', '"') if _IS_QUOTED.fullmatch(token) else token
