"""Runs a terminal chat: archives earlier conversations, chats, then archives this one.

Archiving is a durable job, so cancelling it loses nothing: the next start finishes it.
"""

import asyncio
from contextlib import AsyncExitStack, suppress

from rich.console import Console

from adapters.cli.logs import tell
from adapters.cli.output import with_progress
from adapters.cli.signals import in_background, interruptions, second_interrupt, unless
from adapters.cli.wiring import runs_locally, warm_up
from adapters.terminal.chat import Chat
from adapters.terminal.completion import CommandCompleter
from adapters.terminal.editor import Editor
from adapters.terminal.keyboard import is_interactive, without_echo
from adapters.terminal.pipe import Pipe
from adapters.terminal.screen import Screen
from bot.events import Place, Speaker
from bot.wellkept import Wellkept

ARCHIVE_SECONDS = 20
"""How long an interactive user waits for a remote model to archive."""
LATER = "Your conversation is saved, and will be archived the next time that Wellkept runs."


async def hold_chat(wellkept: Wellkept, place: Place, speaker: Speaker) -> None:
    """Chat until the input ends or a signal comes, then archive. A second signal skips that."""
    with interruptions() as interrupted, without_echo():
        if await unless(interrupted.wait(), _prepare(wellkept)):
            async with in_background(wellkept.worker.run()):
                await unless(interrupted.wait(), _converse(wellkept, place, speaker))
            if not await unless(second_interrupt(interrupted), _archive(wellkept, place)):
                tell(LATER)


async def _prepare(wellkept: Wellkept) -> None:
    """Finish pending archiving for the first reply. On timeout it continues in the background."""
    interactive = is_interactive()
    if interactive and runs_locally(wellkept.settings):
        await warm_up(wellkept)
    with suppress(TimeoutError):
        async with asyncio.timeout(ARCHIVE_SECONDS if interactive else None):
            if errors := await with_progress("Archiving earlier conversations…", _drain(wellkept)):
                tell(f"An earlier conversation is still waiting to be archived. {errors[0]}")


async def _converse(wellkept: Wellkept, place: Place, speaker: Speaker) -> None:
    screen = Screen(Console())
    if not is_interactive():
        await Chat(wellkept, place, speaker, Pipe(), screen).run()
        return
    model = wellkept.operations.host.models.reply.traits.name
    about = f"{place.space_name} / {place.channel_name} · {model}"
    screen.heading(wellkept.settings.chat.name, about)
    screen.note("Type / for commands. Alt+Enter starts a new line. Ctrl+C archives and leaves.")
    editor = Editor(CommandCompleter(wellkept.commands, place, speaker))
    async with AsyncExitStack() as background:
        if not runs_locally(wellkept.settings):
            await background.enter_async_context(in_background(warm_up(wellkept)))
        await Chat(wellkept, place, speaker, editor, screen).run()


async def _archive(wellkept: Wellkept, place: Place) -> None:
    ended = await wellkept.end_conversation(place)
    label = "Archiving…" + (" Ctrl+C leaves it for next time." if is_interactive() else "")
    try:
        errors = await with_progress(label, _drain(wellkept), after=0 if ended else 0.5)
    except TimeoutError:
        errors = ["The model is slow to answer."]
    if errors:
        tell(f"{errors[0]} {LATER}")
    elif ended:
        tell("Archived.")


async def _drain(wellkept: Wellkept) -> list[str]:
    async with asyncio.timeout(None if runs_locally(wellkept.settings) else ARCHIVE_SECONDS):
        return await wellkept.worker.drain()
