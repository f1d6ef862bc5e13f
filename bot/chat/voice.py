"""The bot's own sentences to one person. Failing to deliver one never stops anything else."""

from collections.abc import Awaitable
from dataclasses import dataclass

from bot.answers import Answer
from bot.config.behaviour import CommandSettings
from bot.events import DeliveryError, Responder
from bot.faults import explained
from bot.naming import renamed


@dataclass(frozen=True, slots=True)
class Voice:
    responder: Responder
    roots: CommandSettings

    async def say(self, thread: str, answer: Answer) -> bool:
        """Return whether it was posted."""
        return await _attempt(self.responder.say(thread, renamed(answer, self.roots)))

    async def whisper(self, answer: Answer) -> None:
        await _attempt(self.responder.whisper(renamed(answer, self.roots)))


async def _attempt(sending: Awaitable[None]) -> bool:
    try:
        await sending
    except DeliveryError as error:
        explained(error, "sending a notice")
        return False
    return True
