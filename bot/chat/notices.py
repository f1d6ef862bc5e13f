"""Notices and error messages that the bot sends in chat."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass

from bot.answers import Action, Answer
from bot.chat.buffered_responder import BufferedResponder
from bot.command_names import renamed
from bot.config.behaviour import CommandSettings
from bot.context import ChannelContext
from bot.errors import report_error
from bot.events import DeliveryError, Platform, Responder
from bot.llm.model import ModelCutOffError, ModelError, ModelRefusedError, ModelSetupError
from bot.operations.rate_limits import RATE_LIMITED
from bot.sanitize import MESSAGE_LIMIT
from bot.text.citations import Citation

TOO_LONG = Answer(
    f"Your message is too long. The limit is {MESSAGE_LIMIT:,} characters.", failed=True
)
MASKED = Answer("Part of your message looked like a password or key. I did not save that part.")
DECLINED = "The model declined to answer that."
TEXT_WITHHELD = Answer(
    "I can't see what that message says. Write it again, and pick my name from the @ list, not "
    "my role. The host can fix this by turning on Message Content Intent.",
    failed=True,
)
TOO_FAST = Answer(RATE_LIMITED, failed=True)


def not_forgotten(scene: ChannelContext) -> Answer:
    if scene.space.platform is Platform.API:
        return Answer("Nothing was forgotten.")
    return Answer(
        "Nothing was forgotten. To choose what I forget, use `/memory forget` with a word or two.",
        actions=(
            Action("Show my memory", "/memory show"),
            Action("Forget something", "/memory forget"),
        ),
    )


def failure_notice(error: Exception, scene: ChannelContext, *, kept: bool) -> Answer:
    """Explain a missing or partial reply. Only the host gets the details."""
    text = report_error(error, "replying")
    if isinstance(error, ModelRefusedError):
        text = DECLINED
    elif isinstance(error, ModelCutOffError):
        text = "My answer was cut off. Ask me to continue."
    elif isinstance(error, ModelSetupError) and scene.space.platform.has_dms:
        text = "My model is not set up properly. Ask the host to check the log."
    elif isinstance(error, ModelError) and scene.space.platform.has_dms:
        text = "I cannot get an answer from my model right now. Try again in a moment."
    return Answer(f"{text} Your message is kept." if kept else text, failed=True)


@dataclass(frozen=True, slots=True)
class Notifier:
    """Sends notices, and logs delivery errors."""

    responder: Responder
    roots: CommandSettings

    @property
    def source_path(self) -> str:
        """Where the front end shows a cited item itself, or "" if it does not."""
        return self.responder.source_path if isinstance(self.responder, BufferedResponder) else ""

    def cited(self, citations: Sequence[Citation]) -> None:
        """Give a reply's sources to a caller that wants them as data too."""
        if isinstance(self.responder, BufferedResponder):
            self.responder.citations = list(citations)

    async def say(self, thread: str, answer: Answer) -> bool:
        """Return whether it was posted."""
        return await _attempt(self.responder.say(thread, renamed(answer, self.roots)))

    async def whisper(self, answer: Answer, thread: str = "") -> None:
        """Show it to the author alone. If that fails and it is public, post it in `thread`."""
        async with answer.delivering():
            shown = await _attempt(self.responder.whisper(renamed(answer, self.roots)))
            shown = shown or (answer.public and await self.say(thread, answer))
        if not shown:
            await answer.undelivered()


async def _attempt(sending: Awaitable[None]) -> bool:
    try:
        await sending
    except DeliveryError as error:
        report_error(error, "sending a notice")
        return False
    return True
