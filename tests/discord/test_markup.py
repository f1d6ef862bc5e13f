import re

from hypothesis import given
from hypothesis import strategies as st

from adapters.discord.markup import messages

FRAGMENTS = ["\n", "\n```\n", "\n````md\n", "\n~~~\n", "word ", "x" * 700, "| a | b |\n", "|-|-|\n"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_every_message_fits_and_pairs_its_backticks_as_discord_does(text):
    contents = messages(text)
    assert all(content.strip() and len(content) <= 2000 for content in contents)
    assert all(content.count("```") % 2 == 0 for content in contents)


def test_a_narrow_table_becomes_a_grid_whatever_the_script():
    table = "Prices:\n\n| Tea | Yen |\n|---|--:|\n| **煎茶** | 300 |\n| `chai` | 45 |\n\nEnjoy."
    assert messages(table) == [
        "Prices:\n\n```\nTea   Yen\n----  ---\n煎茶  300\nchai  45\n```\n\nEnjoy."
    ]


def test_a_table_that_is_wide_or_holds_links_becomes_a_list():
    assert messages("| Tea | Shop |\n|-|-|\n| chai | [here](https://example.com) |") == [
        "- **Tea:** chai\n  **Shop:** [here](https://example.com)"
    ]
    assert messages(f"| Tea | Taste |\n|-|-|\n| chai | {'warm ' * 20} |")[0].startswith("- **Tea")


def test_a_row_with_more_cells_than_headings_loses_nothing():
    assert "extra" in messages("| a | b |\n|-|-|\n| 1 | 2 | extra |")[0]


def test_code_is_left_alone_but_for_its_fences():
    text = "~~~md\n#### a\n| a |\n|-|\n```\n~~~\n#### b"
    assert re.sub("\u200b", "!", messages(text)[0]) == "```md\n#### a\n| a |\n|-|\n``!`\n```\n### b"
