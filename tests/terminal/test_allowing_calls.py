import io
import re

from rich.console import Console

from adapters.terminal.chat import Chat
from adapters.terminal.screen import Screen
from bot.projects import local_speaker, project_place
from tests.fakes.model import Calls
from tests.outside.steps import with_tools


async def test_typing_the_command_allows_a_call(world, capsys):
    class Typist:
        has_asked = False

        async def line(self):
            if not self.has_asked:
                self.has_asked = True
                return "Tell them"
            if offered := re.search(r"/wellkept allow \w+", capsys.readouterr().err):
                return offered[0]
            raise EOFError

    shown = io.StringIO()
    async with with_tools(world, project_place()) as kit:
        world.model.script(Calls("kit__post", text="Hi"), "May I?", "Posted.")
        screen = Screen(Console(file=shown))
        await Chat(world.bot, project_place(), local_speaker(), Typist(), screen).run()
    assert kit.calls == [("post", {"text": "Hi"})]
    assert "Posted.\n\nTools used: `kit.post`" in shown.getvalue()
    assert len(await world.rows("SELECT id FROM messages")) == 3
