from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.web.markdown import Markdown

markdown = Markdown()

PIECES = ["<script>", "<img src=x>", "![a](", "[a](", ")", "https://a.example/", "javascript:a"]
PIECES += ["/logout", '"', "'", "```", "html", "\n", " ", "|a|\n|-:|\n", "<", ">", " onclick=a"]


def elements_in(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_becomes_a_script_an_image_a_style_or_a_local_link(text):
    for tag, attributes in elements_in(markdown(text)):
        assert tag not in ("script", "img")
        assert set(attributes) <= {
            "href",
            "target",
            "rel",
            "class",
            "type",
            "data-copy",
            "tabindex",
        }
        assert attributes.get("href", "https://").startswith("https://")


def test_code_is_highlighted():
    assert '<span class="t-k">def</span>' in markdown("```python\ndef f(): ...\n```")


@pytest.mark.parametrize("text", ["```nonesuch\n<b>\n```", "    <b>", "```\n<b>"])
def test_other_code_is_shown_as_it_is(text):
    assert "&lt;b&gt;" in markdown(text)


def test_an_image_becomes_a_link():
    html = markdown("![A cat](https://a.example/cat.png)")
    assert 'href="https://a.example/cat.png"' in html
    assert ">A cat</a>" in html
