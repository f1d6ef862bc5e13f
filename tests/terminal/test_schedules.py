import asyncio

from adapters.terminal.chat import Chat
from tests.fakes.process import until
from tests.schedules.steps import CHAT, OWNER, later
from tests.terminal.test_screen import screen_on


class Keyboard(asyncio.Queue):
    async def line(self):
        return await self.get()


async def test_a_reminder_shows_once_at_the_start_or_while_waiting_for_a_line(world):
    await world.run(OWNER, "/wellkept remind stretch at=1m", CHAT)
    await world.run(OWNER, "/wellkept remind buy milk at=1h", CHAT)
    await later(world, minutes=1)
    (screen, output), keyboard = screen_on(terminal=False), Keyboard()
    chat = Chat(world.bot, CHAT, OWNER, keyboard, screen)
    chatting = asyncio.create_task(chat.run())
    await until(lambda: "Reminder: stretch" in output.getvalue())
    await later(world, hours=1)
    await until(lambda: "/wellkept snooze r2" in output.getvalue())
    for _ in range(2):
        keyboard.put_nowait("/quit")
    await chatting
    await chat.run()
    assert output.getvalue().count("Reminder:") == 2
