"""What learning does with a channel: announce it, listen, and store each page of its past."""

from dataclasses import dataclass, replace
from datetime import timedelta

from bot.command_names import with_roots
from bot.context import ChannelContext
from bot.events import HistoryPage, HistorySource, Incoming, UnreadableError, Visibility
from bot.operations.history import Origin
from bot.operations.history_pages import admitted, store_messages
from bot.operations.spaces import mode_notice
from bot.records import Mode
from bot.services import Services
from bot.store import channel_history, conversations, history, history_reads
from bot.store.database import Session
from bot.store.history_reads import HistoryRead

LIVE_OVERLAP = timedelta(minutes=1)
"""Reading overlaps with live events, since the platform's clock may differ from ours."""
ANNOUNCEMENT = (
    "An admin asked me to read this channel's past messages and keep them, so that I can answer "
    "questions about them. I don't take facts about people from them, and `/memory forget` "
    "removes yours."
)


async def announce_and_listen(core: Services, source: HistorySource, scene: ChannelContext) -> None:
    """Tell the channel, and only then keep its messages. A mode that already keeps them stays."""
    mode = scene.channel.mode if scene.channel.mode.keeps_all else Mode.LISTEN
    text = f"{ANNOUNCEMENT} {mode_notice(mode)}"
    await source.announce(scene.place, with_roots(text, core.settings.commands))
    await core.directory.configure_channel(replace(scene.channel, mode=mode, unannounced=False))


@dataclass(frozen=True, slots=True)
class LearningPages:
    """The `PageHandler` for learning."""

    core: Services

    async def is_ready(
        self, source: HistorySource, scene: ChannelContext, read: HistoryRead
    ) -> bool:
        if read.announced:
            if not scene.channel.stores_all:
                raise UnreadableError("The channel's mode was changed.")
            return True
        if scene.channel.mode is Mode.OFF or scene.channel.visibility is not Visibility.PUBLIC:
            raise UnreadableError("The channel was turned off, or is no longer public.")
        await announce_and_listen(self.core, source, scene)
        async with self.core.database.write() as session:
            await history_reads.mark_announced(session, read.id, self.core.clock() + LIVE_OVERLAP)
        return False

    async def take(
        self, source: HistorySource, scene: ChannelContext, read: HistoryRead, page: HistoryPage
    ) -> None:
        past = [m for m in admitted(scene, page) if not _may_await_reply(scene, read, m)]
        async with self.core.database.write() as session:
            if await history_reads.is_running(session, read.id):
                now = self.core.clock()
                added = await store_messages(session, scene, past, page, now, Origin.PAST)
                await history_reads.count_added(session, read.id, added)

    async def finish(self, session: Session, scene: ChannelContext, read: HistoryRead) -> None:
        await channel_history.record_learned(session, read.channel_id, read.start_at)
        if read.summarise:
            ids = await history.allow_summaries(session, read.channel_id, read.start_at)
            await conversations.archive_anew(session, ids, self.core.clock())


def _may_await_reply(scene: ChannelContext, read: HistoryRead, message: Incoming) -> bool:
    """If this stored it first, its live event would pass for a redelivery and get no reply."""
    is_new = message.post.sent_at > read.end_at - 2 * LIVE_OVERLAP
    return is_new and (message.addressed or scene.channel.mode is not Mode.LISTEN)
