"""What is done with a page that is read again: follow its changes, store it and answer it."""

from dataclasses import dataclass

from bot.access import is_app
from bot.context import ChannelContext
from bot.downtime.changes import follow_deletions, follow_edits
from bot.downtime.late_replies import LateReplies
from bot.downtime.scheduling import queue_sweep
from bot.events import HistoryPage, HistorySource, Incoming
from bot.operations.history import Origin
from bot.operations.history_pages import admitted, store_messages
from bot.operations.learning_pages import LIVE_OVERLAP
from bot.records import Mode
from bot.services import Services
from bot.store import channel_history, edit_times
from bot.store.database import Session
from bot.store.history_reads import HistoryRead, Purpose


@dataclass(frozen=True, slots=True)
class ResyncPages:
    """The `PageHandler` for a resync, and for the sweep that follows it."""

    core: Services
    late_replies: LateReplies

    async def is_ready(
        self, source: HistorySource, scene: ChannelContext, read: HistoryRead
    ) -> bool:
        return True

    async def take(
        self, source: HistorySource, scene: ChannelContext, read: HistoryRead, page: HistoryPage
    ) -> None:
        core = self.core
        await follow_edits(core, scene, page)
        await follow_deletions(core, source, scene.in_thread(read.thread or scene.thread), page)
        missed = await self._in_current_mode(scene, page)
        await self.late_replies.record_posted(source, scene, missed)
        unanswered = await self.late_replies.unanswered(source, scene, missed)
        waiting = {message.post.id for message in unanswered}
        kept = [m for m in missed if m.post.id not in waiting and _would_store(scene, m)]
        if kept and (read.purpose is Purpose.RESYNC or scene.channel.stores_all):
            async with core.database.write() as session:
                await store_messages(session, scene, kept, page, core.clock(), Origin.MISSED)
        await self.late_replies.answer(source, scene, unanswered)
        if edited := {post: at for post, at in page.edited_at.items() if post in waiting}:
            async with core.database.write() as session:
                await edit_times.record(session, scene.channel.id, edited)

    async def finish(self, session: Session, scene: ChannelContext, read: HistoryRead) -> None:
        if read.purpose is Purpose.RESYNC:
            began = read.end_at - LIVE_OVERLAP
            await channel_history.record_answered(session, read.channel_id, began)
        await queue_sweep(session, scene.channel, self.core.clock())

    async def _in_current_mode(self, scene: ChannelContext, page: HistoryPage) -> list[Incoming]:
        """Leave out what was written before the mode was set, when other rules applied."""
        channel = scene.channel
        if channel.mode is Mode.OFF or channel.unannounced:
            return []
        # A private thread may inherit its mode.
        ids = filter(None, [channel.id, channel.parent_id])
        async with self.core.database.read() as session:
            since = max([(await channel_history.get(session, key)).mode_since for key in ids])
            skips_apps = (await channel_history.get(session, channel.id)).skips_apps
        return [
            message
            for message in admitted(scene, page)
            if message.post.sent_at >= since
            and not (skips_apps and is_app(scene.settings.access, message.post.author))
        ]


def _would_store(scene: ChannelContext, message: Incoming) -> bool:
    if scene.channel.mode is Mode.EVERYTHING:
        return message.addressed or not message.addresses_others
    return message.addressed or scene.channel.stores_all
