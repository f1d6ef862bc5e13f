"""Formats outgoing text. Slack cannot disable mentions, so anything like one is escaped."""

import html
import re
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from adapters.delivery.splitting import INVISIBLE

_MENTION_START = re.compile(
    r"<(?=\\?(?:@|!(?!--|\[|doctype)))"  # <@U123> and <!here>, but not HTML's own <!
    r"|@(?=here|channel|everyone)"
    r"|\]\((?=[@!])",
    re.IGNORECASE,
)
_PARTIAL_MENTION = re.compile(r"(?:<\\?(?:!\S{0,6})?|@\w{0,7}|\]\()\Z")
_MARKS = {"strong": "*", "em": "_", "s": "~"}
_LINKS = ("https://", "http://", "mailto:")
# mrkdwn has no backslash escape. A mark works only at a word boundary, so this hides that.
_LITERAL_MARK = re.compile(r"(?<![^\W_])[*_~]|[*_~](?![^\W_])|`")
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def escape_mentions(markdown: str) -> str:
    """Return Markdown that looks the same and notifies nobody."""
    return _MENTION_START.sub(rf"\g<0>{INVISIBLE}", markdown)


def trim_partial_mention(markdown: str) -> str:
    """Trim an ending that the next streamed piece could turn into a mention."""
    return _PARTIAL_MENTION.sub("", markdown)


def escaped(text: str) -> str:
    """Return plain text with no character that Slack takes for a link or a mention."""
    return escape_mentions(html.escape(text, quote=False))


def to_mrkdwn(markdown: str) -> str:
    """Convert Markdown to Slack's own dialect, the only one that views and private answers take."""
    return escape_mentions(_blocks(SyntaxTreeNode(_PARSER.parse(markdown)).children, "\n\n"))


def to_plain(markdown: str) -> str:
    """Return the words of some Markdown, for the places that take no markup."""
    return "\n".join(map(_words, SyntaxTreeNode(_PARSER.parse(markdown)).children))


def _blocks(nodes: Iterable[SyntaxTreeNode], between: str) -> str:
    return between.join(map(_block, nodes))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "heading":
            return f"*{_literal(_words(node))}*"
        case "fence" | "code_block":
            return _code(node.content)
        case "table":
            return _code(_aligned([row for part in node.children for row in part.children]))
        case "blockquote":
            return "> " + _blocks(node.children, "\n").replace("\n", "\n> ")
        case "bullet_list" | "ordered_list":
            return "\n".join(map(_list_item, node.children))
        case "hr":
            return "———"
        case _:
            return _inline(node)


def _list_item(item: SyntaxTreeNode) -> str:
    bullet = f"{item.info}." if item.info else "•"
    return f"{bullet} " + _blocks(item.children, "\n").replace("\n", "\n    ")


def _code(text: str) -> str:
    body = escaped(text.rstrip("\n")).replace("``", f"`{INVISIBLE}`{INVISIBLE}")
    return f"```\n{body}\n```"


def _aligned(rows: list[SyntaxTreeNode]) -> str:
    cells = [[_words(cell) for cell in row.children] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return _literal(node.content)
        case "code_inline":
            code = node.content
            return _literal(code) if "`" in code else f"`{escaped(code)}`"
        case "softbreak" | "hardbreak":
            return "\n"
        case "link" | "image":
            return _link(str(node.attrs.get("href") or node.attrs.get("src")), _words(node))
        case kind:
            mark = _MARKS.get(kind, "")
            return mark + "".join(map(_inline, node.children)) + mark


def _link(url: str, label: str) -> str:
    if not url.startswith(_LINKS):
        return _literal(label)
    return f"<{escaped(url)}|{escaped(label or url)}>"


def _literal(text: str) -> str:
    return _LITERAL_MARK.sub(rf"{INVISIBLE}\g<0>{INVISIBLE}", escaped(text))


def _words(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.children or not node.token:
        separator = "" if node.type in (*_MARKS, "inline", "link") else " "
        return separator.join(map(_words, node.children))
    return node.content
