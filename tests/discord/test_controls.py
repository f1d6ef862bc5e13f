"""Any answer that the core may give must be one that Discord takes."""

from hypothesis import given
from hypothesis import strategies as st

from adapters.discord.controls import FILE_LIMIT, pages, read_press
from adapters.discord.forms import fits, modal_of
from bot.answers import COMMAND_LINE_LIMIT, Action, Answer, Field, File, Form, Item
from tests.fakes.discord_rules import callback_faults, layout_faults

LONGEST = "/memory forget ".ljust(COMMAND_LINE_LIMIT, "x")
labels = st.sampled_from(["", " ", "tea", "long " * 40])
verbs = st.lists(st.sampled_from(["Edit", "Share", "Forget"]), unique=True)


def item(label, verbs):
    return Item(label, "An item.", tuple(Action(verb, LONGEST) for verb in verbs))


def offered(answer):
    """Return what each button and each menu option runs, once Discord has taken the layout."""
    view = pages(answer)[-1].get("view")
    rows = view.to_components() if view else []
    assert not list(layout_faults(rows))
    controls = [control for row in rows for control in row["components"]]
    options = [one for control in controls for one in control.get("options", [control])]
    return [read_press(one.get("value") or one["custom_id"]).command for one in options]


@given(st.lists(st.builds(item, labels, verbs), max_size=12), st.lists(labels, max_size=10))
async def test_every_action_of_a_list_is_offered(items, own):
    answer = Answer("A list.", tuple(items), tuple(Action(label, LONGEST) for label in own))
    assert offered(answer) == [LONGEST] * (len(own) + sum(len(one.actions) for one in items))


async def test_a_choice_of_twenty_is_offered_whole():
    commands = [f"/wellkept model m{number}" for number in range(20)]
    assert offered(Answer("Pick.", actions=tuple(Action(c, c) for c in commands))) == commands


async def test_a_file_that_discord_would_refuse_is_explained():
    [page] = pages(Answer("Here.", file=File("me.json", bytes(FILE_LIMIT + 1))))
    assert "file" not in page
    assert "10 MB" in page["content"]


async def test_a_form_with_every_kind_of_field():
    fields = (
        Field("text", "long " * 20, "x" * 4000, multiline=True),
        Field("choice", "Choice", choices=(("", "Default"), ("b", "long " * 40))),
        Field("file", "Lorebook", file=True),
    )
    form = Form("long " * 20, LONGEST, fields)
    assert fits(form)
    assert not list(callback_faults(9, modal_of(form).to_dict()))
    assert not fits(Form("Too long", LONGEST, (Field("text", "Text", "x" * 4001),)))
