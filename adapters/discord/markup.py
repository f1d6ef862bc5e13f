"""Adapts Markdown to Discord, which has no tables, three heading levels and one fence style."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len

from adapters.delivery.blocks import Code, blocks
from adapters.delivery.splitting import INVISIBLE, split
from bot.text.cleaning import one_line, shortened

MESSAGE_LIMIT = 2000
GRID_WIDTH = 56
"""A wider code block wraps in a narrow window, which ruins its columns."""
_SMALL_HEADING = re.compile(r"^#{4,6} +(\S.*)$", re.MULTILINE)

Row = list[SyntaxTreeNode]


def messages(markdown: str) -> list[str]:
    """Split `markdown` into message contents."""
    shown = (_code(part) if isinstance(part, Code) else _prose(part) for part in blocks(markdown))
    return split("\n".join(shown), MESSAGE_LIMIT)


def clip(text: str, limit: int) -> str:
    """Return a label that is neither empty nor longer than `limit`."""
    return shortened(one_line(text), limit) or "…"


def _code(code: Code) -> str:
    # Discord ends a block at any three backticks, even mid-line.
    lines = tuple(re.sub("``(?=`)", f"``{INVISIBLE}", line) for line in code.lines)
    return str(replace(code, marker="```", info=code.info.replace("`", "'"), lines=lines))


def _prose(text: str) -> str:
    lines = _SMALL_HEADING.sub(r"### \1", text).replace("\r", "\n").split("\n")
    if "|" in text:
        tree = SyntaxTreeNode(MarkdownIt().enable("table").parse("\n".join(lines)))
        for table in reversed([node for node in tree.walk() if node.type == "table"]):
            start, end = table.map or (0, 0)
            if not _has_surplus_cells(lines[start:end]):
                lines[start:end] = [_table(table)]
    return "\n".join(lines)


def _has_surplus_cells(rows: list[str]) -> bool:
    """The parser drops the cells past the last heading, and their text with them."""
    bars = [row.replace("\\|", "").strip().strip("|").count("|") for row in rows]
    return max(bars) > bars[0]


def _table(table: SyntaxTreeNode) -> str:
    rows = [[cell[0] for cell in row.children] for row in table.walk() if row.type == "tr"]
    cells = [[_plain(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    has_links = any(node.type in ("link", "image") for node in table.walk())
    if len(rows) > 1 and (has_links or sum(widths) + 2 * len(widths) > GRID_WIDTH):
        return "\n".join(_record(rows[0], row) for row in rows[1:])
    cells.insert(1, ["-" * width for width in widths])
    return _code(Code("", "```", "", tuple(_aligned(row, widths) for row in cells)))


def _plain(cell: SyntaxTreeNode) -> str:
    return "".join(node.content for node in cell.walk() if node.type in ("text", "code_inline"))


def _aligned(row: list[str], widths: list[int]) -> str:
    pairs = zip(row, widths, strict=True)
    return "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in pairs).rstrip()


def _record(headings: Row, row: Row) -> str:
    lines = [
        f"**{_plain(heading)}:** {cell.content}" if heading.content else cell.content
        for heading, cell in zip(headings, row, strict=True)
        if cell.content
    ]
    return "- " + "\n  ".join(lines)
