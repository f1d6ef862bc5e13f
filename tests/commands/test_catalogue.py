"""Rules for every command, checked by walking the catalogue."""

import re

import pytest

from bot.answers import COMMAND_LINE_LIMIT
from bot.commands.declaration import Permission, ValueType
from bot.commands.registry import COMMANDS, ROOTS
from bot.commands.request import Call
from bot.projects import local_speaker, project_place
from tests.fakes.world import ADMIN, ANA, GENERAL


def test_declarations_fit_the_platforms():
    assert len({command.path for command in COMMANDS}) == len(COMMANDS)
    for command in COMMANDS:
        assert command.root in ROOTS
        assert len(command.description) <= 100
        required = [parameter.required for parameter in command.parameters]
        assert required == sorted(required, reverse=True)
        for parameter in command.parameters:
            assert re.fullmatch(r"[a-z_]{1,32}", parameter.name)
            assert 0 < len(parameter.description) <= 100


async def test_help_leads_with_three_questions_and_five_commands(world):
    first = await world.run(ADMIN, "/wellkept")
    lines = re.findall(r"(?m)^- (.*)", first.text)
    assert [line.endswith("?") for line in lines] == [True] * 3 + [False] * 5
    for line in lines[3:]:
        assert "Only admins" not in await world.command(ANA, line.split("`")[1])

    rest = await world.run(ADMIN, first.actions[0].command)
    assert all(f"`{command.path}`" in rest.text for command in COMMANDS)


async def test_members_are_refused_every_admins_command_and_not_told_of_it(world):
    help_text = await world.command(ANA, "/wellkept help all")
    for command in COMMANDS:
        restricted = command.permission in (Permission.ADMIN, Permission.CHIP_EDITOR)
        assert ("Only admins" in await world.command(ANA, command.path)) is restricted
        assert (f"`{command.path}`" in help_text) is not restricted
    assert re.findall(r"\*\*\n- `/(\w+)", help_text) == ["remember", "memory", "wellkept"]


@pytest.mark.parametrize("junk", ["f1", "n2", "c1", "John", "\x00*@everyone'%", "9" * 30])
async def test_no_argument_breaks_any_command(world, junk):
    for line in ("/memory set key value", "/remember text", "/chips add John John A smith."):
        await world.run(ADMIN, line)
    for command in COMMANDS:
        texts = [one for one in command.parameters if one.type is ValueType.TEXT]
        needed = {one.name: junk for one in texts if one.required}
        for extra in ({}, *({one.name: junk} for one in texts)):
            answer = await world.run(ADMIN, command.path, **needed | extra)
            assert "went wrong" not in answer.text, (command.path, extra)
            actions = [*answer.actions, *(one for item in answer.items for one in item.actions)]
            assert all(len(action.command) <= COMMAND_LINE_LIMIT for action in actions)


async def test_a_slip_suggests_the_nearest_command(world):
    assert "Did you mean `/memory forget`?" in await world.command(ANA, "/memory froget x")


async def test_roots_can_be_renamed(world):
    await world.restart(commands={"memory": "brain"})
    answer = await world.run(ANA, "/brain erase")
    assert "`/brain erase confirm`" in answer.text
    assert answer.actions[0].command == "/brain erase confirm"
    assert "`/brain share`" in await world.seen_by_model(ANA, "hello")


async def test_a_note_that_is_titled_by_its_first_words_says_them_once(world):
    await world.run(ANA, "/remember The gate code changes. Ask Ben.")
    assert (await world.command(ANA, "/memory")).count("The gate code changes") == 1


async def test_lists_page(world):
    for number in range(10):
        await world.run(ANA, f"/memory set key{number} value")
    first = await world.run(ANA, "/memory")
    second = await world.run(ANA, first.actions[0].command)
    assert (len(first.items), len(second.items)) == (8, 2)


async def test_suggestions_are_the_askers_own(world):
    await world.run(ANA, "/memory set home_city Ghent")
    await world.run(ADMIN, "/chips add John John A smith.")

    def suggest(speaker, line, parameter):
        return world.bot.commands.suggest(Call(GENERAL, speaker, line), parameter, "o")

    assert await suggest(ANA, "/memory forget", "what") == ["home_city"]
    assert await suggest(ADMIN, "/memory forget", "what") == []
    assert await suggest(ADMIN, "/chips show", "name") == ["John"]
    assert await suggest(ANA, "/chips show", "name") == []


async def test_a_typed_command_is_answered_in_private_and_never_stored(world):
    exchange = await world.say(ANA, "/memory set diet vegan")
    assert "Remembered" in exchange.whispered[0].text
    assert await world.rows("SELECT * FROM messages") == []


async def test_a_projects_chat_cannot_be_left_without_answers(world):
    owner, chat = local_speaker(), project_place()
    offered = (await world.run(owner, "/wellkept channel", chat)).actions
    assert [action.label for action in offered] == ["Story"]
    assert (await world.run(owner, "/wellkept channel off", chat)).failed
    assert (await world.say(owner, "hello", chat)).reply
