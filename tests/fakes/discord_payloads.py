"""The small world of the Discord stand-in: one server and three channels, as Discord's JSON."""

from dataclasses import dataclass
from datetime import UTC, datetime

from discord.utils import snowflake_time

APP = BOT = 900_000_000_000_000_001
GUILD = 900_000_000_000_000_002
GENERAL, RANDOM = 900_000_000_000_000_003, 900_000_000_000_000_004
BOT_ROLE, ADMIN_ROLE = 900_000_000_000_000_005, 900_000_000_000_000_006
FORUM = 900_000_000_000_000_007
CHANNELS = {GENERAL: "general", RANDOM: "random", FORUM: "ideas"}
EVERYDAY = 309237763136
MANAGE_SERVER = 1 << 5
CONTENT_FLAG = 1 << 19


@dataclass(frozen=True)
class User:
    id: int
    name: str
    admin: bool = False

    @property
    def dm(self):
        """The id of their DM with the bot."""
        return self.id + 1000

    @property
    def json(self):
        names = {"id": str(self.id), "username": self.name, "discriminator": "0"}
        return names | {"avatar": None, "bot": self.id == BOT}

    @property
    def member(self):
        roles = [BOT_ROLE] if self.id == BOT else [ADMIN_ROLE] if self.admin else []
        return {"user": self.json, "roles": list(map(str, roles)), "flags": 0, "joined_at": now()}


ME = User(BOT, "Wellkept")
ANA = User(900_000_000_000_000_011, "Ana", admin=True)
BEN = User(900_000_000_000_000_012, "Ben")


def now():
    return datetime.now(UTC).isoformat()


def application(message_content):
    return {
        "id": str(APP),
        "name": ME.name,
        "description": "",
        "icon": None,
        "bot_public": False,
        "bot_require_code_grant": False,
        "owner": ANA.json,
        "verify_key": "",
        "flags": CONTENT_FLAG if message_content else 0,
    }


def channel(key, user=ANA):
    if key not in CHANNELS:
        return {"id": str(key), "type": 1, "recipients": [user.json]}
    about = {"guild_id": str(GUILD), "name": CHANNELS[key], "position": 0}
    return {"id": str(key), "type": 15 if key == FORUM else 0, **about}


def thread(key, parent, archived, private):
    state = {"archived": archived, "auto_archive_duration": 60}
    return {
        "id": str(key),
        "type": 11 + private,
        "guild_id": str(GUILD),
        "parent_id": str(parent),
        "owner_id": str(ANA.id),
        "name": "aside",
        "message_count": 1,
        "member_count": 1,
        "thread_metadata": state | {"archive_timestamp": snowflake_time(key).isoformat()},
    }


def guild(threads=()):
    roles = [
        {"id": str(GUILD), "name": "@everyone", "permissions": str(EVERYDAY)},
        {"id": str(BOT_ROLE), "name": ME.name, "permissions": "0", "tags": {"bot_id": str(BOT)}},
        {"id": str(ADMIN_ROLE), "name": "Admins", "permissions": str(MANAGE_SERVER)},
    ]
    return {
        "id": str(GUILD),
        "name": "Harbour",
        "owner_id": "1",
        "unavailable": False,
        "roles": roles,
        "channels": [channel(key) for key in CHANNELS],
        "threads": [one for one in threads if not one["thread_metadata"]["archived"]],
        "members": [ME.member],
    }


def message(key, channel_id, author, content):
    payload = {
        "id": str(key),
        "channel_id": str(channel_id),
        "type": 0,
        "author": author.json,
        "content": content,
        "timestamp": now(),
        "edited_timestamp": None,
        "mention_everyone": "@everyone" in content,
        "mentions": [ME.json] if f"<@{BOT}>" in content else [],
        "mention_roles": [str(BOT_ROLE)] if f"<@&{BOT_ROLE}>" in content else [],
        "attachments": [],
        "embeds": [],
    }
    in_guild = {"guild_id": str(GUILD), "member": author.member}
    return payload | in_guild if channel_id in CHANNELS else payload


def _by_app():
    author = {"id": "77", "username": "Pager", "discriminator": "0", "avatar": None, "bot": True}
    return {"author": author, "webhook_id": "77"}


def alert(title, text):
    """An app's message whose words are all in an embed, with a link on its title."""
    card = {"type": "rich", "title": title, "description": text, "url": "https://example.com/7"}
    return _by_app() | {"embeds": [card]}


def components(heading, text):
    """A Components V2 message, which can have no content and no embeds."""
    button = {"type": 2, "style": 1, "label": "Mute", "custom_id": "mute"}
    section = {"type": 9, "components": [{"type": 10, "content": text}], "accessory": button}
    container = {"type": 17, "components": [{"type": 10, "content": heading}, section]}
    return _by_app() | {"flags": 1 << 15, "components": [container]}


def preview(text):
    """Some link previews have an app's type of embed, and another address than the link's."""
    return {"embeds": [{"type": "rich", "description": text, "url": "https://twitter.com/a"}]}


def resolved(options):
    """Discord describes the people who are mentioned in a text option."""
    named = {str(user.id): user.json for user in (ME, ANA, BEN) if f"<@{user.id}>" in str(options)}
    return {"resolved": {"users": named}} if named else {}


def slash_command(key, channel_id, user, name, options):
    root, *sub = name.split()
    filled = [{"name": option, "type": 3, "value": value} for option, value in options.items()]
    nested = [{"name": sub[0], "type": 1, "options": filled}] if sub else filled
    in_guild = {"guild_id": str(GUILD), "member": user.member}
    return {
        "id": str(key),
        "application_id": str(APP),
        "type": 2,
        "token": f"token{key}",
        "version": 1,
        "attachment_size_limit": 10 * 1024 * 1024,
        "channel": channel(channel_id, user),
        "data": {"id": "1", "type": 1, "name": root, "options": nested, **resolved(options)},
        **(in_guild if channel_id in CHANNELS else {"user": user.json}),
    }
