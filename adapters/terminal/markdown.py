"""Renders Markdown for a terminal. Control characters are removed, since it would obey them."""

import re
from collections.abc import Iterable, Sequence
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.padding import Padding
from rich.syntax import Syntax

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Includes bidirectional overrides and lone surrogates, but not tabs or newlines."""
SEQUENCES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")


def printable(text: str) -> str:
    """Return the text without anything that a terminal would act on."""
    return CONTROLS.sub("", SEQUENCES.sub("", text))


def parse(text: str) -> list[Token]:
    """Parse chat-style Markdown: `<b>` and `[1]: ...` are text, and line breaks are kept."""
    parser = MarkdownIt(options_update={"html": False}).disable("reference")
    tokens = parser.enable(["strikethrough", "table"]).parse(printable(text))
    _make_printable(tokens)
    return tokens


def _make_printable(tokens: Iterable[Token]) -> None:
    """Parsing can bring a control character back, as from the %1B of a link."""
    for token in tokens:
        token.content = printable(token.content)
        token.type = "hardbreak" if token.type == "softbreak" else token.type
        _make_printable(token.children or ())


def finished_blocks(text: str) -> tuple[str, str]:
    """Split a partial reply into the blocks that can no longer change, and the rest."""
    whole_lines = text.split("\n")[:-1]
    tokens = parse("\n".join(whole_lines))
    starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
    cut = sum(len(line) + 1 for line in whole_lines[: starts[-1]]) if starts else 0
    return text[:cut], text[cut:]


class LeftHeading(Heading):
    """A left-aligned heading."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class BareCode(CodeBlock):
    """A code block in the terminal's own colours, with no frame to get in the way of copying."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        syntax = Syntax(code, self.lexer_name, theme="ansi_dark", word_wrap=True)
        yield Padding(syntax, (0, 0, 0, 2), expand=False)


class ChatMarkdown(Markdown):
    """A Rich renderable. A link shows its address, so that its text cannot disguise it."""

    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": LeftHeading,
        "fence": BareCode,
        "code_block": BareCode,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = parse(text)
        for token in self.parsed:
            token.children = token.children and _without_bare_links(token.children)


def _without_bare_links(tokens: Sequence[Token]) -> list[Token]:
    """A link whose text is its address would show it twice."""
    return [token for token in tokens if token.markup != "autolink"]
