"""Answers what was addressed to the bot and has no answer.

A crash can come between posting a reply and recording it, so the platform's history decides
whether a message was answered.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from bot.chat.handler import MessageHandler
from bot.chat.notices import Notifier
from bot.chat.turn import turn_lock
from bot.context import ChannelContext
from bot.downtime import unrecorded_replies
from bot.errors import report_error
from bot.events import DeliveryError, HistorySource, Incoming, Period, Post, SpeakerKind
from bot.memory.write_rules import Skip, off_record_posts
from bot.operations.learning_pages import LIVE_OVERLAP
from bot.services import Services
from bot.store import channel_history, messages, pending_replies, stored_posts, tombstones

ANSWER_WITHIN = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class LateReplies:
    """Finds unanswered messages, and passes them to the chat pipeline."""

    core: Services
    handler: MessageHandler

    async def record_posted(
        self, source: HistorySource, scene: ChannelContext, missed: Sequence[Incoming]
    ) -> None:
        """Record the replies to these messages that were posted, but never stored."""
        database, by_id = self.core.database, {message.post.id: message for message in missed}
        async with database.read() as session:
            pending = await pending_replies.to_posts(session, scene.channel.id, set(by_id))
        for post_id in pending:
            there = scene.in_thread(_reply_thread(scene, by_id[post_id]))
            later = await self._posts_after(source, scene, by_id[post_id])
            # A turn that is still posting its reply holds this lock until it has recorded it.
            async with database.exclusive(turn_lock(there)), database.write() as session:
                await unrecorded_replies.record(session, scene, post_id, later, self.core.clock())

    async def unanswered(
        self, source: HistorySource, scene: ChannelContext, missed: Sequence[Incoming]
    ) -> list[Incoming]:
        return [
            message
            for message in await self._unsettled(scene, missed)
            if not message.unanswerable
            and await self.handler.intake.is_addressed(
                scene.in_thread(message.place.thread), message
            )
            and not await self._has_answer(source, scene, message)
        ]

    async def answer(
        self, source: HistorySource, scene: ChannelContext, unanswered: Sequence[Incoming]
    ) -> None:
        """Answer each person once in each thread, however many messages they left there."""
        groups: dict[tuple[str, str], list[tuple[Incoming, Notifier]]] = defaultdict(list)
        for message in unanswered:
            notifier = Notifier(await source.responder(message), scene.settings.commands)
            late = replace(message, addressed=True, late=True)
            groups[_reply_thread(scene, message), message.post.author.key].append((late, notifier))
        for group in groups.values():
            try:
                await self.handler.handle_late(group)
            except DeliveryError as error:
                report_error(error, "answering a missed message")

    async def _unsettled(self, scene: ChannelContext, missed: Sequence[Incoming]) -> list[Incoming]:
        """Return people's recent messages that the database shows no outcome for."""
        channel_id = scene.channel.id
        async with self.core.database.read() as session:
            answered_to = (await channel_history.get(session, channel_id)).answered_to
            since = max(self.core.clock() - ANSWER_WITHIN, answered_to)
            posts = [message.post for message in missed if message.post.sent_at >= since]
            ids = {post.id for post in posts if post.author.kind is SpeakerKind.HUMAN}
            ids -= await tombstones.among(session, channel_id, ids)
            ids -= await stored_posts.answered_among(session, channel_id, ids)
            skipped = await off_record_posts(
                session, scene.space.platform, posts, erased_may_return=True
            )
        ids -= {post for post, reason in skipped.items() if reason is Skip.ERASED}
        return [message for message in missed if message.post.id in ids]

    async def _has_answer(
        self, source: HistorySource, scene: ChannelContext, message: Incoming
    ) -> bool:
        asked = message.post
        later = await self._posts_after(source, scene, message)
        theirs = {asked.id, *(post.id for post in later if post.author.key == asked.author.key)}
        own = {post.id: post for post in later if post.author.kind is SpeakerKind.SELF}
        async with self.core.database.read() as session:
            recorded = await messages.posted_as(session, scene.channel.id, set(own))
        # An unrecorded post is a reply that was cut off, or a notice. Slack does not say to what.
        if any(own[key].replies_to in ("", *theirs) for key in own.keys() - recorded.keys()):
            return True
        # With no mention, it may only look addressed because the bot was called in afterwards.
        targets = {asked.id} if message.addressed else theirs
        return any(reply.replies_to in targets for reply in recorded.values())

    async def _posts_after(
        self, source: HistorySource, scene: ChannelContext, message: Incoming
    ) -> list[Post]:
        """Read what has followed a message, in the place where its reply would be."""
        place = replace(message.place, thread=_reply_thread(scene, message))
        period = Period(message.post.sent_at, self.core.clock() + LIVE_OVERLAP)
        pages = [await source.page(place, period, background=True)]
        while (last := pages[-1]).cursor and (place.thread or _ends_inside(last.covers, period)):
            pages.append(await source.page(place, period, last.cursor, background=True))
        return [later.post for page in pages for later in page.messages]


def _ends_inside(covers: Period | None, period: Period) -> bool:
    return covers is not None and covers.start > period.start


def _reply_thread(scene: ChannelContext, message: Incoming) -> str:
    opens_thread = message.new_thread and scene.replies_in_threads
    return message.new_thread if opens_thread else message.place.thread
