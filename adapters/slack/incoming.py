"""Converts a Slack message to the core's `Incoming`, and works out who it is addressed to."""

from collections.abc import Collection

from adapters.slack.api import Json
from adapters.slack.message_markup import own_markup
from adapters.slack.plain_text import mentions_group, users_mentioned
from adapters.slack.workspace import Workspace
from bot.events import Incoming, Place, Visibility


async def incoming_of(
    workspace: Workspace, place: Place, message: Json, repliers: Collection[str] | None
) -> Incoming:
    """Convert a message. `repliers` are those in its thread, if the bot's message began that."""
    me, markup = workspace.me.user, own_markup(message)
    mentioned = set(users_mentioned(markup))
    others = bool(mentioned - {me}) or mentions_group(markup)
    direct = message.get("channel_type") == "im" or place.visibility is Visibility.DM
    # The only replier in a thread under the bot's message is replying to the bot.
    answers_bot = repliers is not None and set(repliers) <= {me, message.get("user")}
    post = await workspace.post(place.channel, message)
    return Incoming(
        place,
        post,
        addressed=direct or me in mentioned or (answers_bot and not others),
        addresses_others=others,
        new_thread="" if direct or place.thread else message["ts"],
        attachments=post.files,
    )
