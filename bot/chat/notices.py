"""What the bot tells people about itself, and about its troubles."""

from collections.abc import Awaitable
from dataclasses import dataclass
from datetime import tzinfo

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
    Models,
    ModelSetupError,
)
from bot.records import Channel, Mode, Space
from bot.sanitize import MESSAGE_LIMIT
from bot.spending import CapReached
from bot.text.cleaning import listed

TOO_LONG = Answer(f"I read messages of up to {MESSAGE_LIMIT:,} characters.", failed=True)
MASKED = Answer("That message held something shaped like a credential, which I did not keep.")
TOO_FAST = Answer("That is more than I may answer in a minute. Try again shortly.", failed=True)
MODE_WORDS = {
    Mode.MENTIONS: "I answer when addressed, and keep only those messages.",
    Mode.EVERYTHING: "I answer every message in this channel, and keep them.",
    Mode.LISTEN: "I keep every message in this channel, and answer when addressed.",
    Mode.STORY: "This channel is a story: I answer and keep every message, for this channel alone, "
    "and none of it becomes a fact about anyone.",
    Mode.OFF: "I neither answer nor keep anything here.",
}


def not_forgotten(scene: ChannelContext) -> Answer:
    text = "I have not forgotten anything, though this request itself is not kept."
    if scene.space.platform is Platform.API:
        return Answer(text)
    return Answer(
        f"{text} To choose what goes, use `/memory forget` with a word or two.",
        actions=(Action("Show my memory", "/memory show"),),
    )


def must_announce(mode: Mode, channel: Channel, space: Space) -> bool:
    """Tell whether a channel that is given this mode has yet to hear that all of it is kept."""
    is_news = mode is not channel.mode or channel.unannounced
    return mode.keeps_all and is_news and space.platform.has_dms


def mode_notice(mode: Mode) -> str:
    return f"From now on: {MODE_WORDS[mode]} `/memory pause` keeps yours out."


def privacy_notice(scene: ChannelContext, models: Models) -> str:
    used = [models.replying(scene.space.model), models.background]
    providers = [model.traits.provider for model in used]
    if embedder := scene.settings.recall.embedder:
        providers.append(str(embedder.url.host))
    days = scene.settings.memory.retention_days
    sentences = [
        "**What I keep.** I keep the messages that you address to me, and summaries and facts "
        f"drawn from them, {f'for {days} days' if days else 'until you have me forget them'}.",
        f"Their text goes to {listed(list(dict.fromkeys(providers)))}, "
        "and whoever hosts me can read my database.",
    ]
    if scene.space.platform.has_dms:
        if scene.channel.mode.keeps_all:
            sentences.insert(1, "In this channel I keep everybody's other messages too.")
        sentences.append(
            "What you tell me in a DM stays unknown in channels until you use `/memory share`."
        )
    sentences.append(
        "`/memory show` lists what I know, `/memory forget` removes it, "
        "and `/memory pause` takes you off the record."
    )
    return " ".join(sentences)


def cap_notice(cap: CapReached, zone: tzinfo) -> Answer:
    reset = f"{cap.resets_at.astimezone(zone):%H:%M on %Y-%m-%d} ({zone})"
    return Answer(f"{cap.whose} daily spending cap is reached. It resets at {reset}.", failed=True)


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
