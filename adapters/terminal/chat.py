"""The terminal chat loop: reads a line and shows the answer."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from rich.console import Console

from adapters.terminal.completion import first_words
from adapters.terminal.editor import Editor
from adapters.terminal.files import attachment_at, save
from adapters.terminal.keyboard import Keyboard
from adapters.terminal.screen import Screen
from bot.answers import Answer, Form
from bot.commands.request import Call
from bot.errors import InputError
from bot.events import Attachment, Delivered, Incoming, Place, Post, Speaker
from bot.jobs.periodic import PeriodicTask, running_periodically
from bot.projects import local_post
from bot.wellkept import Wellkept

WATCH_SECONDS = 0.5


class Chat:
    """Passes lines to the core, and is the `Responder` through which it answers."""

    reader = None

    def __init__(
        self, wellkept: Wellkept, place: Place, speaker: Speaker, keyboard: Keyboard, screen: Screen
    ) -> None:
        self._wellkept, self._place, self._speaker = wellkept, place, speaker
        self._keyboard, self._screen = keyboard, screen
        self._attached: list[Attachment] = []

    async def run(self) -> None:
        """Answer each line, until the input ends."""
        watching = PeriodicTask("showing reminders", WATCH_SECONDS, self._show_scheduled)
        with suppress(EOFError):
            while True:
                await self._show_scheduled()
                try:
                    # Only between turns, so that a reminder never breaks into a reply.
                    async with running_periodically(watching):
                        line = await self._keyboard.line()
                    await self._answer(line.strip())
                except InputError as error:
                    self._screen.note(str(error))

    async def earlier(self, limit: int) -> Sequence[Post]:
        return ()

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        await self._screen.stream(pieces)
        return Delivered()

    async def say(self, thread: str, answer: Answer) -> None:
        self._screen.show(answer)

    async def whisper(self, answer: Answer) -> None:
        """Write to standard error, so that notices stay out of piped output."""
        Screen(Console(stderr=True)).show(answer, style="dim")

    async def _show_scheduled(self) -> None:
        # Once they are marked as shown they must be, even if a line is entered just then.
        await asyncio.shield(self._take_scheduled())

    async def _take_scheduled(self) -> None:
        for entry in await self._wellkept.operations.transcripts.take_scheduled(self._place):
            self._screen.show(Answer(entry.message.text, actions=tuple(entry.actions)))

    async def _answer(self, line: str) -> None:
        match line.split(maxsplit=1):
            case []:
                return
            case ["/quit" | "/exit"]:
                raise EOFError
            case ["/help", *rest]:
                root = self._wellkept.commands.root_name("wellkept")
                await self._command(" ".join([f"/{root} help", *rest]))
                self._screen.note("In the terminal there are also /attach PATH and /quit.")
            case ["/attach"]:
                self._screen.note("Name the file: /attach PATH")
            case ["/attach", path]:
                self._attached.append(attachment_at(path))
                self._screen.note(
                    f"{self._attached[-1].name} will go with your next message, or /remember."
                )
            case _ if self._wellkept.commands.is_command(line):
                await self._command(line)
            case [first, *_] if first.startswith("/") and (meant := self._nearest_command(first)):
                self._screen.note(f"There is no {first}. Did you mean {meant}?")
            case _:
                await self._message(line)

    def _nearest_command(self, word: str) -> str | None:
        """Catch a mistyped command, which the model would otherwise see and remember."""
        names = first_words(self._wellkept.commands)
        return next(iter(get_close_matches(word[:100].lower(), names, n=1, cutoff=0.8)), None)

    async def _message(self, text: str) -> None:
        post = local_post(self._speaker, text, self._wellkept.operations.clock())
        attached, self._attached = tuple(self._attached), []
        incoming = Incoming(self._place, post, addressed=True, attachments=attached)
        await self._wellkept.receive(incoming, self)

    async def _command(self, line: str) -> None:
        commands = self._wellkept.commands
        path = commands.file_named(line)
        call = Call(self._place, self._speaker, line, file=attachment_at(path) if path else None)
        if not path and line.split()[0].lower() == f"/{commands.root_name('remember')}":
            call, self._attached = replace(call, files=tuple(self._attached)), []
        answer = await commands.run(call)
        while answer.form and isinstance(self._keyboard, Editor):
            answer = await self._submit(answer.form, self._keyboard)
        self._screen.show(answer)
        if answer.file:
            self._screen.note(f"Saved as {save(answer.file, Path.cwd())}")

    async def _submit(self, form: Form, editor: Editor) -> Answer:
        """Prompt for a form and run it. If it fails, reopen it with the typed values."""
        self._screen.heading(form.title, "Enter continues, Alt+Enter starts a line, Esc cancels")
        if (values := await editor.fill(form)) is None:
            return Answer("Cancelled.")
        typed = tuple(replace(field, value=values[field.name]) for field in form.fields)
        paths = [values.pop(field.name) for field in form.fields if field.file]
        file = next((attachment_at(path) for path in paths if path), None)
        call = Call(self._place, self._speaker, form.command, values, file)
        answer = await self._wellkept.commands.run(call)
        if not answer.failed:
            return answer
        self._screen.show(answer)
        return replace(answer, form=replace(form, fields=typed))
