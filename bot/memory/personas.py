"""Personas: instructions and examples, from the config, from an admin, or from a function."""

import asyncio
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module

from pydantic import ValidationError

from bot.config.personas import PersonaSettings, checked_examples
from bot.errors import InputError
from bot.store import personas
from bot.store.database import Database
from bot.text.cleaning import listed, one_line, storable

NAME_LIMIT = 40
FUNCTION_SECONDS = 20

_SPEAKER = re.compile(r"^[ \t]*(user|bot|assistant)[ \t]*[:：]", re.IGNORECASE | re.MULTILINE)


class Personas:
    """Loads and saves personas. A space's saved persona overrides the configured one."""

    def __init__(self, database: Database, configured: Mapping[str, PersonaSettings]) -> None:
        self._database = database
        self._configured = {"default": PersonaSettings(), **configured}
        self._functions = {
            persona.examples_from: _imported(name, persona.examples_from)
            for name, persona in configured.items()
            if persona.examples_from
        }

    async def get(self, space_id: int, name: str) -> PersonaSettings:
        async with self._database.read(brief=True) as session:
            saved = await personas.get(session, space_id, name)
        configured = self._configured.get(name, PersonaSettings())
        if saved and configured.examples_from and not saved.examples:
            return saved.model_copy(update={"examples_from": configured.examples_from})
        return saved or configured

    async def names(self, space_id: int) -> list[str]:
        async with self._database.read() as session:
            return sorted({*self._configured, *await personas.names(session, space_id)})

    def is_configured(self, name: str) -> bool:
        """Return whether a persona is in the config, so that resetting it does not delete it."""
        return name in self._configured

    async def require(self, space_id: int, name: str, error: InputError | None = None) -> str:
        """Return the name if that persona exists. Otherwise raise `error`, or list the others."""
        if name not in (names := await self.names(space_id)):
            message = f'There is no persona named "{name}". Choose from: {listed(names)}.'
            raise error or InputError(message)
        return name

    async def save(self, space_id: int, name: str, instructions: str, examples: object) -> None:
        if not 0 < len(name) <= NAME_LIMIT or name != one_line(name):
            raise InputError(f"A persona needs a name of 1 to {NAME_LIMIT} characters.")
        try:
            persona = PersonaSettings.model_validate(
                {"instructions": storable(instructions), "examples": examples}
            )
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ")
            raise InputError(f"The {problem['loc'][0]} were not saved: {reason}.") from None
        async with self._database.write() as session:
            await personas.save(session, space_id, name, persona)

    async def reset(self, space_id: int, name: str) -> None:
        """Delete the saved persona. A configured one of that name applies again."""
        async with self._database.write() as session:
            await personas.delete(session, space_id, name)
            if not self.is_configured(name):
                await personas.stop_using(session, space_id, name)

    async def examples(self, name: str, persona: PersonaSettings) -> tuple[str, ...]:
        """Return the examples for a new conversation, calling the persona's function if any."""
        if not persona.examples_from:
            return persona.examples
        function = self._functions[persona.examples_from]
        call = partial(function, name) if inspect.signature(function).parameters else function
        try:
            async with asyncio.timeout(FUNCTION_SECONDS):
                result = await asyncio.to_thread(call)
                result = await result if inspect.isawaitable(result) else result
        except Exception as error:
            raise InputError(
                f"The function {persona.examples_from} failed with {type(error).__name__}, "
                "so this conversation has no examples."
            ) from error
        try:
            return checked_examples(result)
        except ValueError as error:
            raise InputError(f"{persona.examples_from} returned bad examples: {error}.") from None


def examples_from_text(text: str) -> list[dict[str, str]]:
    """Parse examples from a form, where each starts a line with "User:" or "Bot:"."""
    before, *parts = _SPEAKER.split(storable(text))
    if before.strip():
        raise InputError('Start each example on a new line with "User:" or "Bot:".')
    return [
        {"role": "user" if speaker.lower() == "user" else "assistant", "content": content}
        for speaker, content in zip(parts[::2], parts[1::2], strict=True)
    ]


def examples_as_text(examples: Sequence[str]) -> str:
    return "\n".join(f"{'Bot' if at % 2 else 'User'}: {text}" for at, text in enumerate(examples))


def _imported(persona: str, path: str) -> Callable[..., object]:
    module, _, name = path.partition(":")
    try:
        function: object = getattr(import_module(module), name)
    except Exception as error:
        raise InputError(
            f"personas.{persona}.examples_from names {path}, which cannot be loaded ({error}): "
            f"put {module}.py beside the config file, with a function {name}."
        ) from error
    if not callable(function):
        raise InputError(f"personas.{persona}.examples_from must name a function; {path} is not.")
    return function
