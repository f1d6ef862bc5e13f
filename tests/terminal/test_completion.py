import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from adapters.cli.wiring import open_wellkept
from adapters.terminal.completion import CommandCompleter
from bot.commands.request import Call
from bot.config.settings import Settings
from bot.projects import local_speaker, project_place


@pytest.fixture
async def offered(tmp_path):
    here = project_place(), local_speaker()
    async with open_wellkept(Settings(home=tmp_path, commands={"chips": "lore"})) as wellkept:
        await wellkept.commands.run(
            Call(*here, '/lore add name="Old Mill" keywords=mill content=x')
        )
        completer = CommandCompleter(wellkept.commands, *here)

        async def offered(typed):
            completions = completer.get_completions_async(Document(typed), CompleteEvent())
            return [typed[: len(typed) + c.start_position] + c.text async for c in completions]

        yield offered


async def test_commands_and_their_arguments_complete(offered, tmp_path):
    assert await offered("/l") == ["/lore"]
    assert await offered("/memory assi") == ["/memory assist"]
    assert await offered("/memory assist o") == ["/memory assist on", "/memory assist off"]
    assert await offered("/lore add name=a key") == ["/lore add name=a keywords="]
    assert await offered("/lore show Ol") == ['/lore show "Old Mill"']
    (tmp_path / "plan.md").touch()
    assert await offered(f"/attach {tmp_path}/pl") == [f"/attach {tmp_path}/plan.md"]


async def test_nothing_is_offered_to_somebody_writing_a_sentence(offered):
    for typed in ("", "hello /l", "/remember buy milk ", '/lore add content="the key'):
        assert await offered(typed) == []
