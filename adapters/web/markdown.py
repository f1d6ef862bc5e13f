"""The model's Markdown as HTML. Raw HTML stays text, and an image becomes a link to itself."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

HIGHLIGHT_LIMIT = 20_000

_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SOURCE = re.compile(r"/chats/\d+/sources/[a-z]\d+")
_CITATION = Markup('<a href="{}" class="citation" title="Show the source" data-source>')
_LINK = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">')
_CODE = Markup(
    '<figure class="code"><figcaption><span>{}</span>'
    '<button type="button" class="quiet small" data-copy=".code pre">Copy</button></figcaption>'
    '<pre tabindex="0"><code>{}</code></pre></figure>\n'
)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(_LINKABLE.match(url) or _SOURCE.fullmatch(url))


class _Renderer(RendererHTML):
    """Each method overrides the rule for the token of the same name."""

    def fence(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        language = next(iter(tokens[at].info.split()), "")[:30]
        return str(_CODE.format(language or "text", _highlighted(tokens[at].content, language)))

    code_block = fence  # type: ignore[assignment]

    def image(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        return f"{_link(tokens[at].attrs['src'])}{escape(tokens[at].content or 'Image')}</a>"

    def link_open(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        return _link(tokens[at].attrs["href"])

    def table_open(self, *_: object) -> str:
        return '<table tabindex="0">'

    def td_open(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        # The content security policy allows no style attribute.
        alignment = str(tokens[at].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[at].tag} class="{alignment or "left"}">'

    th_open = td_open


class Markdown:
    """A template filter that renders Markdown safely."""

    def __init__(self) -> None:
        options = {"html": False, "breaks": True}
        self._parser = _Parser("commonmark", options, renderer_cls=_Renderer)
        self._parser.enable(["table", "strikethrough"])

    def __call__(self, text: str) -> Markup:
        return Markup(self._parser.render(text))


def _link(url: object) -> str:
    if _SOURCE.fullmatch(str(url)):
        return str(_CITATION.format(url))
    return str(_LINK.format(url)) if url else "<a>"


def _highlighted(code: str, language: str) -> str:
    if len(code) > HIGHLIGHT_LIMIT:
        return code
    try:
        lexer = get_lexer_by_name(language or "text")
    except ClassNotFound:
        return code
    return Markup(highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="t-")))
