"""Converts Discord messages, authors and files to the core's types."""

from dataclasses import replace

import discord

from adapters.discord.errors import as_delivery_error
from adapters.discord.places import why_cannot_write
from adapters.discord.plain_text import own_tags, text_of
from bot.events import Attachment, Incoming, Place, Post, Speaker, SpeakerKind

_NOTICES = (discord.MessageType.thread_starter_message, discord.MessageType.poll_result)
"""Discord posts these under a user's name, and discord.py does not mark them as system messages."""


def own_id(client: discord.Client) -> int:
    return client.user.id if client.user else 0


def is_written(message: discord.Message) -> bool:
    """Return whether somebody wrote the message, as opposed to a notice of a pin or a join."""
    return not message.is_system() and message.type not in _NOTICES


def speaker_of(user: discord.User | discord.Member) -> Speaker:
    """Return a user as a speaker. Outside a server nobody has roles, and nobody is an admin."""
    kind = SpeakerKind.BOT if user.bot else SpeakerKind.HUMAN
    if not isinstance(user, discord.Member):
        return Speaker(str(user.id), user.display_name, kind)
    roles = frozenset(str(role.id) for role in user.roles)
    admin = user.guild_permissions.manage_guild
    return Speaker(str(user.id), user.display_name, kind, admin, roles)


def replied_id(message: discord.Message) -> int | None:
    """Return the id of the message that this one replies to. A forward replies to nothing."""
    reference = message.reference
    if reference is None or reference.type is not discord.MessageReferenceType.reply:
        return None
    return reference.message_id if reference.channel_id == message.channel.id else None


def post_of(message: discord.Message, client: discord.Client) -> Post:
    me = own_id(client)
    return Post(
        str(message.id),
        _author(message, me),
        text_of(message, me),
        message.created_at,
        link=message.jump_url,
        replies_to=str(replied_id(message) or ""),
        files=_files(message, client),
    )


def incoming_of(message: discord.Message, place: Place, client: discord.Client) -> Incoming:
    """Convert a new message, and work out who it is addressed to."""
    resolved = message.reference.resolved if message.reference and replied_id(message) else None
    replied = resolved if isinstance(resolved, discord.Message) else None
    people = {*message.mentions, *([replied.author] if replied else [])} - {message.author}
    tags = {person.mention for person in people} | {role.mention for role in message.role_mentions}
    ours = set(own_tags(message, own_id(client)))
    # "What is this?" in reply to a picture is about that picture.
    post = post_of(message, client)
    files = post.files
    if replied and tags & ours and not files:
        carrier = post_of(replied, client)
        files = tuple(replace(file, carried_by=carrier) for file in carrier.files)
    return Incoming(
        place,
        post,
        addressed=isinstance(message.channel, discord.DMChannel) or bool(tags & ours),
        addresses_others=message.mention_everyone or bool(tags - ours),
        attachments=files,
        unanswerable=why_cannot_write(message.channel),
        text_withheld=_is_withheld(message, client),
    )


def attachment_at(url: str, name: str, size: int, client: discord.Client) -> Attachment:
    """Return an attachment that downloads on demand."""

    async def fetch() -> bytes:
        with as_delivery_error():
            return await client.http.get_from_cdn(url)

    return Attachment(name, size, fetch)


def _author(message: discord.Message, me: int) -> Speaker:
    name = message.author.display_name
    if message.author.id == me:
        return Speaker(str(me), name, SpeakerKind.SELF)
    # A bot's answer to a command also comes by webhook, under the id of its application.
    if message.webhook_id not in (None, message.application_id):
        # A proxy bot speaks for many people through one webhook.
        return Speaker(f"{message.webhook_id}:{name}", name, SpeakerKind.WEBHOOK)
    return speaker_of(message.author)


def _is_withheld(message: discord.Message, client: discord.Client) -> bool:
    """Without Message Content, a server's message is blank unless it pings the bot's own user."""
    is_shown = client.intents.message_content or client.user in message.mentions
    return bool(message.guild) and not is_shown and not message.content


def _files(message: discord.Message, client: discord.Client) -> tuple[Attachment, ...]:
    forwarded = (file for snapshot in message.message_snapshots for file in snapshot.attachments)
    files = [*message.attachments, *forwarded]
    return tuple(attachment_at(file.url, file.filename, file.size, client) for file in files)
