"""Follows the edits and deletions that a page of history shows.

A message's absence from a page proves nothing. It is deleted only if the platform, asked about
that one message, confirms that it is gone.
"""

from dataclasses import replace

from bot.context import ChannelContext
from bot.events import HistoryPage, HistorySource
from bot.services import Services
from bot.store import edit_times, stored_posts


async def follow_edits(core: Services, scene: ChannelContext, page: HistoryPage) -> None:
    async with core.database.read() as session:
        known = await edit_times.among(session, scene.channel.id, set(page.edited_at))
    for message in page.messages:
        post = message.post
        if post.id in known and known[post.id] < page.edited_at[post.id]:
            await core.platform_sync.post_edited(message.place, post, page.edited_at[post.id])


async def follow_deletions(
    core: Services, source: HistorySource, scene: ChannelContext, page: HistoryPage
) -> None:
    """`scene` is in the thread that the page lists."""
    if page.covers is None:
        return
    place, listed = scene.place, {message.post.id for message in page.messages}
    async with core.database.read() as session:
        stored = await stored_posts.in_period(session, scene.channel.id, place.thread, page.covers)
    for post_id, thread in stored.items():
        if post_id not in listed:
            deleted = await source.is_deleted(replace(place, thread=thread), post_id)
            if deleted is None:  # The rest are older still.
                return
            if deleted:
                await core.platform_sync.posts_deleted(place.space, place.channel, [post_id])
