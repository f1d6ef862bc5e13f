"""The notice of what the bot keeps, which each person gets once."""

from bot.access import is_admin
from bot.context import ChannelContext, SpeakerContext
from bot.events import Platform, SpeakerKind
from bot.llm.model import Models
from bot.store import people
from bot.store.database import Database
from bot.text.cleaning import listed


async def first_notice(database: Database, models: Models, visit: SpeakerContext) -> str:
    """Return the privacy notice, unless this person has already had it."""
    is_member = visit.speaker.kind is SpeakerKind.HUMAN
    if visit.person.informed or not is_member or visit.scene.space.platform is Platform.API:
        return ""
    async with database.write() as session:
        first = await people.mark_informed(session, visit.person.id)
    return privacy_notice(visit.scene, models) + _learning_hint(visit) if first else ""


def _learning_hint(visit: SpeakerContext) -> str:
    scene = visit.scene
    has_channels = scene.space.platform.has_dms and not scene.place.is_spaceless
    if not (has_channels and is_admin(scene.settings.access, visit.speaker)):
        return ""
    return "\n\nAs an admin, you can have me read your channels' past messages: `/wellkept learn`."


async def notice_undelivered(database: Database, visit: SpeakerContext) -> None:
    """Record that the privacy notice did not arrive, so that it is given next time."""
    async with database.write() as session:
        await people.mark_uninformed(session, visit.person.id)


def privacy_notice(scene: ChannelContext, models: Models) -> str:
    used = [models.replying(scene.space.model), models.background]
    providers = [model.traits.provider for model in used]
    if embedder := scene.settings.recall.embedder:
        providers.append(str(embedder.url.host))
    days = scene.settings.memory.retention_days
    sentences = [
        "**What I keep.** I keep the messages you send me, and summaries and facts "
        f"made from them, {f'for {days} days' if days else 'until you tell me to forget them'}.",
        f"That text goes to {listed(list(dict.fromkeys(providers)))}. "
        "The person who runs me can read my database.",
    ]
    if scene.space.platform.has_dms:
        if scene.channel.mode.keeps_all:
            sentences.insert(1, "In this channel I keep everybody's other messages too.")
        sentences.append("I don't use your DMs in channels unless you use `/memory share`.")
    if scene.settings.tools.any_configured:
        sentences.append(
            "Where outside tools are on, I may send them words from our conversation "
            "or from public channels. I ask you before I send anything else."
        )
    sentences.append(
        "`/memory show` lists what I know, `/memory forget` removes it, "
        "and `/memory pause` stops me from saving more."
    )
    return " ".join(sentences)
