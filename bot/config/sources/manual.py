"""Generates the settings reference and `config.example.yaml`."""

import inspect
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import yaml
from pydantic_core import to_jsonable_python

from bot.config.sources.keys import Key, KeyPath, deepest

WIDTH = 100
WORTH_REPEATING = 4
"""A section with more keys than this is explained only where it first appears."""
OPENING = """\
# Wellkept's settings, each with its default. No file is needed: set only what you want to change.
# To use a line such as `#idle_seconds: 1800`, remove its `#`.
# Keep tokens and keys in .env or the environment, where any key is WELLKEPT_SECTION__KEY.
"""


@dataclass(frozen=True, slots=True)
class Explained:
    """A key, with its explanation and its default as YAML, which is empty if it has none."""

    key: Key
    text: str
    default: str
    always_there: bool
    """False inside a table, and in an optional section."""


def explained_keys() -> Iterator[Explained]:
    """Yield every key, each group before its members."""
    return _explain(deepest(()), {}, always_there=True)


def _explain(parent: Key, seen: dict[type, Key], *, always_there: bool) -> Iterator[Explained]:
    for key in parent.children():
        if parent.is_table and not key.is_group:  # The table's own text explains its values.
            continue
        section_doc = inspect.getdoc(key.type) if key.is_section else None
        text = (key.field and key.field.description) or section_doc or ""
        present = always_there and not (parent.is_table or (key.is_section and key.takes_null))
        large = key.is_section and len(key.children()) > WORTH_REPEATING
        if large and (first := seen.setdefault(key.type, key)) != key:
            text += f" It takes the same keys as `{first}`."
            yield Explained(key, " ".join(text.split()), "", present)
        else:
            yield Explained(key, " ".join(text.split()), _default(key), present)
            yield from _explain(key, seen, always_there=present)


def _default(key: Key) -> str:
    field = key.field
    if key.is_group or not field or field.is_required() or field.default_factory:
        return ""
    return "" if field.default in (None, "") else _as_yaml(to_jsonable_python(field.default))


def _as_yaml(value: object) -> str:
    text = yaml.safe_dump(value, default_flow_style=True, allow_unicode=True, width=10_000)
    return text.removesuffix("...\n").strip()


def example_config(chosen: Mapping[KeyPath, str] | None = None) -> str:
    """Return a file that explains every key, and sets none but those `chosen`."""
    lines = [OPENING.rstrip()]
    for entry in explained_keys():
        path = entry.key.path
        indent = "  " * (len(path) - 1)
        value = _as_yaml(chosen[path]) if chosen and path in chosen else None
        active = value or (entry.key.is_group and entry.always_there)
        lines += [""] if len(path) == 1 else []
        lines += _comment(entry.text, indent)
        lines.append(
            f"{indent}{'' if active else '#'}{path[-1]}: {value or entry.default}".rstrip()
        )
    return "\n".join(lines) + "\n"


def _comment(text: str, indent: str) -> list[str]:
    start = f"{indent}# "
    return textwrap.wrap(
        text, WIDTH, initial_indent=start, subsequent_indent=start, break_on_hyphens=False
    )
