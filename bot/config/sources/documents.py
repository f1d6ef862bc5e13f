"""Reads YAML into entries.

Every scalar except null stays a string, for the setting's type to parse. YAML's own typing would
turn the name `No` into false and the id `0123` into 83. PyYAML's errors quote the document, which
may contain secrets, so only their positions are used.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from bot.config.sources.entries import Entry, read_text
from bot.config.sources.keys import KeyPath
from bot.errors import InputError

MOST_VALUES = 20_000
PASTED_SPACES = re.compile(r"(?m)^[ \xa0-]*(?:[\w.-]+:\xa0+)?")
"""Where text copied from a web page has no-break spaces, and YAML needs plain ones."""
COMMENT = re.compile(r"[ \t]*#(.{0,200})")
NULL = "tag:yaml.org,2002:null"
MERGE = "tag:yaml.org,2002:merge"


def read_document(path: Path) -> list[Entry]:
    text = PASTED_SPACES.sub(lambda found: found[0].replace("\xa0", " "), read_text(path))
    return Document(lambda line: f"{path}, line {line}", path.parent).entries(text)


class Document:
    """Parses one YAML document. `origin` describes a line number for error messages."""

    def __init__(self, origin: Callable[[int], str], folder: Path) -> None:
        self._origin = origin
        self._folder = folder
        self._values = 0
        self._text = ""

    def entries(self, text: str, under: KeyPath = ()) -> list[Entry]:
        """Return an entry for each value, with its path below `under`."""
        self._text = text
        try:
            root = yaml.compose(text, yaml.SafeLoader)
            return list(self._flatten(root, under, root)) if root else []
        except yaml.YAMLError as error:
            raise self._syntax_error(error, text) from None
        except RecursionError:
            raise InputError(f"{self._origin(1)}: the values nest too deeply.") from None

    def _flatten(self, node: yaml.Node, path: KeyPath, label: yaml.Node) -> Iterator[Entry]:
        if isinstance(node, yaml.MappingNode) and node.value:
            for name, value in self._pairs(node):
                yield from self._flatten(value, (*path, name.value), name)
        elif path:
            converted, comments = self._to_python(node), tuple(self._comments(node))
            yield Entry(path, converted, self._where(label), self._folder, comments=comments)
        elif self._to_python(node):
            raise InputError(f"{self._where(node)}: write each setting as `key: value`.")

    def _to_python(self, node: yaml.Node) -> object:
        self._count(node)
        if isinstance(node, yaml.MappingNode):
            return {name.value: self._to_python(value) for name, value in self._pairs(node)}
        if isinstance(node, yaml.SequenceNode):
            return [item for item in map(self._to_python, node.value) if item != ""]
        if node.tag.startswith("!"):
            raise InputError(f"{self._where(node)}: put a value that starts with ! in quotes.")
        return None if node.tag == NULL and node.value else node.value

    def _comments(self, node: yaml.Node) -> Iterator[tuple[str, str]]:
        if isinstance(node, yaml.ScalarNode):
            if not node.style and (comment := COMMENT.match(self._text, node.end_mark.index)):
                yield node.value, comment[1].rstrip()
            return
        for child in node.value:
            yield from self._comments(child[1] if isinstance(child, tuple) else child)

    def _pairs(self, node: yaml.MappingNode) -> Iterator[tuple[yaml.Node, yaml.Node]]:
        """Yield names and values: first those merged in by `<<`, so that the rest win."""
        self._count(node)
        lines: dict[str, int] = {}
        for name, value in sorted(node.value, key=lambda pair: pair[0].tag != MERGE):
            if name.tag == MERGE and isinstance(value, yaml.MappingNode):
                yield from self._pairs(value)
            elif not isinstance(name, yaml.ScalarNode):
                raise InputError(f"{self._where(name)}: put a value with braces in quotes.")
            elif name.value in lines:
                raise InputError(
                    f"{self._where(name)}: this key is already on line {lines[name.value]}, "
                    "so merge the two or remove one."
                )
            else:
                lines[name.value] = name.start_mark.line + 1
                yield name, value

    def _count(self, node: yaml.Node) -> None:
        """Limit the number of values, since aliases can expand a small file enormously."""
        self._values += 1
        if self._values > MOST_VALUES:
            raise InputError(f"{self._where(node)}: use {MOST_VALUES:,} values at most.")

    def _where(self, node: yaml.Node) -> str:
        return self._origin(node.start_mark.line + 1)

    def _syntax_error(self, error: yaml.YAMLError, text: str) -> InputError:
        line = text.count("\n", 0, getattr(error, "position", 0))
        if isinstance(error, yaml.MarkedYAMLError):
            scanning = (error.context or "").startswith(("while scanning", "while parsing a flow"))
            mark = (scanning and error.context_mark) or error.problem_mark
            line = mark.line if mark else line
        fix = (
            "use spaces in place of tabs"
            if "\t" in "".join(text.split("\n")[line : line + 1])
            else "check the indentation, and put a value with any of :#@*[{ in quotes"
        )
        return InputError(f"{self._origin(line + 1)}: this is not valid YAML, so {fix}.")
