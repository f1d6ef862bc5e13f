import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.text.citations import Citation, CitationWriter, without_citations

KNOWN = {
    "m1": Citation("m1", "https://chat.example/1", "#eng, 2026-03-09"),
    "m2": Citation("m2", "https://chat.example/2", "#eng, 2026-03-10"),
    "n3": Citation("n3", "", "#eng, 2026-03-11"),
    "m4": Citation("m4", "javascript:alert(1)", "#eng, 2026-03-12"),
}
ONE, TWO = "[[1]](<https://chat.example/2>)", "[[2]](<https://chat.example/1>)"


def written(*pieces):
    writer = CitationWriter(KNOWN.get)
    return "".join(map(writer.feed, pieces)) + writer.finish()


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("SQS [m2]. Then not [m1], see [m2].", f"SQS {ONE}. Then not {TWO}, see {ONE}."),
        ("SQS[m2][m1]", f"SQS {ONE} {TWO}"),
        ("SQS [m2] [m2][m1]", f"SQS {ONE} {TWO}"),
        ("SQS [m2, m9, m1]", f"SQS {ONE} {TWO}"),
        ("Made up [m9].", "Made up."),
        ("A note [n3] and [m4]", "A note (#eng, 2026-03-11) and (#eng, 2026-03-12)"),
    ],
)
def test_ids_become_numbered_links(reply, shown):
    assert written(reply) == shown


@pytest.mark.parametrize(
    "reply",
    [
        "use `a [m1]` or grid[x1]",
        "```\nrows [m1]\n[n9]\n```",
        "[a link](https://x.example) [1] [",
        "a ",
    ],
)
def test_code_and_other_brackets_are_left_alone(reply):
    assert written(reply) == reply


@given(
    st.lists(
        st.sampled_from(["[", "]", "m1", "m", "2", "9", " ", ",", "`", "\n", "a"]), max_size=30
    )
)
def test_how_a_reply_is_split_into_pieces_changes_nothing(pieces):
    assert written(*pieces) == written("".join(pieces))


def test_a_stored_reply_goes_back_to_the_model_without_its_links():
    assert without_citations(written("SQS [m2]. Yes [1].")) == "SQS. Yes [1]."
