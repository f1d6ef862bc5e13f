"""What the bot tells people about itself, and about its troubles."""

from collections.abc import Awaitable
from dataclasses import dataclass

from bot.answers import Action, Answer
from bot.command_names import renamed
from bot.config.behaviour import CommandSettings
from bot.context import ChannelContext
from bot.errors import report_error
from bot.events import DeliveryError, Platform, Responder
from bot.llm.model import (
    ModelCutOffError,
    ModelError,
    ModelRefusedError,
    ModelSetupError,
)
from bot.sanitize import MESSAGE_LIMIT

TOO_LONG = Answer(f"I read messages of up to {MESSAGE_LIMIT:,} characters.", failed=True)
MASKED = Answer("That message held something shaped like a credential, which I did not keep.")
TOO_FAST = Answer("That is more than I may answer in a minute. Try again shortly.", failed=True)


def not_forgotten(scene: ChannelContext) -> Answer:
    text = "I have not forgotten anything, though this request itself is not kept."
    if scene.space.platform is Platform.API:
        return Answer(text)
    return Answer(
        f"{text} To choose what goes, use `/memory forget` with a word or two.",
        actions=(Action("Show my memory", "/memory show"),),
    )


def failure_notice(error: Exception, scene: ChannelContext, *, kept: bool) -> Answer:
    """Say briefly why there is no whole reply. Only the host is given the details."""
    text = report_error(error, "replying")
    if isinstance(error, ModelRefusedError):
        text = "The model declined to answer that."
    elif isinstance(error, ModelCutOffError):
        text = "My answer was cut off. Ask me to go on."
    elif isinstance(error, ModelSetupError) and scene.space.platform.has_dms:
        text = "My model is not set up properly. The host will find the cause in my log."
    elif isinstance(error, ModelError) and scene.space.platform.has_dms:
        text = "I cannot get an answer from my model just now. Try again in a moment."
    return Answer(f"{text} Your message is kept." if kept else text, failed=True)


@dataclass(frozen=True, slots=True)
class Notifier:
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
        report_error(error, "sending a notice")
        return False
    return True
