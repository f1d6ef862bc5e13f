"""Cuts Markdown along its headings. Web pages and Word files are turned into Markdown first."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bot.parsing.contents import Section
from bot.parsing.splitting import clean, line_sections, pieces
from bot.text.cleaning import one_line, shortened

HEADING_LIMIT = 80

_LIKE_A_HEADING = re.compile(r"^([ \t]*)#(?=#*\s)", re.MULTILINE)


class _Heading(NamedTuple):
    level: int
    text: str
    first_line: int
    body_line: int


def word_sections(data: bytes) -> Iterator[Section]:
    import mammoth

    converted = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        convert_image=lambda _image: [],
    )
    return html_sections(converted.value)


def html_sections(html: str) -> Iterator[Section]:
    from bs4 import BeautifulSoup
    from bs4.element import NavigableString
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for hidden in page(["script", "style", "template", "svg", "nav", "img"]):
        hidden.extract()
    for text in page.find_all(string=_LIKE_A_HEADING):
        if type(text) is NavigableString and not text.find_parent(["pre", "code"]):
            text.replace_with(_LIKE_A_HEADING.sub(r"\1\\#", text))
    converter = MarkdownConverter(
        heading_style="atx",
        strip=["b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    # Its lines are not the file's, so they make no label.
    return _by_heading(clean(converter.convert_soup(page)))


def markdown_sections(markdown: str) -> Iterator[Section]:
    sections = list(_by_heading(clean(markdown)))
    yield from sections if any(label for label, _ in sections) else line_sections(markdown)


def _by_heading(markdown: str) -> Iterator[Section]:
    """Start each piece with the headings above it, by which it may be searched for."""
    lines = markdown.replace("\r", "\n").split("\n")
    above: list[_Heading] = []
    edges = [_Heading(0, "", 0, 0), *_headings(lines), _Heading(0, "", len(lines), 0)]
    for heading, following in pairwise(edges):
        above = [*(outer for outer in above if outer.level < heading.level), heading]
        path = " > ".join(shortened(outer.text, HEADING_LIMIT) for outer in above if outer.text)
        label = shortened(heading.text, HEADING_LIMIT)
        # Some people style whole paragraphs as headings.
        start = heading.body_line if label == heading.text else heading.first_line
        body = list(pieces("\n".join(lines[start : following.first_line])))
        yield from (Section(label, f"{path}\n{piece}".strip()) for piece in body)
        if label and not body and following.level <= heading.level:
            yield Section(label, path)


def _headings(lines: list[str]) -> Iterator[_Heading]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable("inline").parse("\n".join(_without_front_matter(lines)))
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open" and opening.map and not opening.level:
            parts = MarkdownIt().parseInline(content.content)[0].children or ()
            text = "".join(part.content for part in parts if part.type != "html_inline")
            yield _Heading(int(opening.tag[1]), one_line(text), *opening.map)


def _without_front_matter(lines: list[str]) -> list[str]:
    """Blank the settings at the top of a file, whose closing line would make them a heading."""
    end = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
    return [""] * end + lines[end:]
