"""The owner's token, and other tokens, each of which is bound to one space.

A token is 192 random bits, so a plain hash is enough to protect it in the database.
"""

import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from bot.chips.spaces import space_key_of
from bot.clock import Clock
from bot.config.settings import Settings
from bot.errors import InputError, NotAllowedError, NotFoundError, StorageError
from bot.events import DISCORD_DMS, Platform, SpaceKey
from bot.projects import project_place
from bot.records import Space
from bot.store import places, tokens
from bot.store.database import Database
from bot.store.tokens import Token
from bot.text.decoding import decode

DEFAULT_SPACE = "default"
OWNER_TOKEN_FILE = "owner-token"

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,63}")


@dataclass(frozen=True, slots=True)
class Grant:
    """What a token lets its bearer do."""

    space: str
    read_only: bool = False
    token_name: str = ""
    """Empty for the owner's."""
    platform: Platform = Platform.API


@dataclass(frozen=True, slots=True)
class Tokens:
    """Creates, checks and revokes API tokens."""

    database: Database
    clock: Clock

    async def create(self, space: str, name: str = "", *, read_only: bool) -> tuple[Token, str]:
        """Return a new token's record, and its secret, which is never shown again."""
        key = api_space(space)
        return await self._create(key, key.key, name, read_only)

    async def create_for_project(
        self, project: str, name: str = "", *, read_only: bool
    ) -> tuple[Token, str]:
        """Like `create`, for MCP in a project, which is made if it is new."""
        place = project_place(project)
        return await self._create(place.space, place.space_name, name, read_only)

    async def create_for_community(self, community: str, name: str = "") -> tuple[Token, str]:
        """Like `create`, for reading a server's or a workspace's public memory over MCP."""
        return await self._create(await self.community(community), "", name, read_only=True)

    async def community(self, given: str) -> SpaceKey:
        """Return the key of the Discord server or Slack workspace with this id."""
        async with self.database.read() as session:
            with suppress(NotFoundError):
                if _is_community(key := await space_key_of(session, given.strip())):
                    return key
            spaces = [s for platform in Platform for s in await places.spaces_on(session, platform)]
        known = [f"{s.key} ({s.name})" for s in spaces if _is_community(s) and s.name]
        others = f" I know: {', '.join(known[:20])}." if known else ""
        raise NotFoundError(f"Give the id of a Discord server or of a Slack workspace.{others}")

    async def _create(
        self, key: SpaceKey, space_name: str, name: str, read_only: bool
    ) -> tuple[Token, str]:
        secret, name = _new_secret(), name and _checked_name("token", name)
        stem = key.key.lower() if _NAME.fullmatch(key.key.lower()) else "project"
        async with self.database.write() as session:
            taken = {token.name for token in await tokens.every(session)}
            if name in taken:
                raise InputError(f'A token is already named "{name}": choose another name.')
            numbered = (f"{stem}-{number}" for number in count(1))
            name = name or next(option for option in numbered if option not in taken)
            stored = await places.space_named(session, key)
            stored = stored or await places.record_space(session, key, space_name)
            token = Token(name, key.key, read_only, self.clock(), key.platform, stored.name)
            await tokens.add(session, token, stored.id, _digest(secret))
        return token, secret

    async def all(self) -> list[Token]:
        async with self.database.read() as session:
            return await tokens.every(session)

    async def reaching(self, space: Space) -> list[Token]:
        """Return the tokens of one space."""
        key = space.platform, space.key
        return [token for token in await self.all() if (token.platform, token.space) == key]

    async def create_for(self, space: Space, name: str, *, read_only: bool) -> tuple[Token, str]:
        """Like `create`, for any stored space. A server's or a workspace's token only reads."""
        key = SpaceKey(space.platform, space.key)
        return await self._create(key, space.name, name, read_only or space.platform.has_dms)

    async def revoke(self, name: str) -> None:
        """Revoke a token immediately. Its space keeps its memory."""
        async with self.database.write() as session:
            if not await tokens.delete(session, name.strip().lower()):
                raise NotFoundError("No token has that name. To see them, run: wellkept token list")

    async def grant_of(self, secret: str, owners: str) -> Grant | None:
        """Return what a presented token allows in the API, or None if it is not one."""
        grant = await self.any_grant_of(secret, owners)
        # A project may have the same name as an API space.
        if grant and grant.platform is not Platform.API:
            raise NotAllowedError("This token works only at /mcp. Use one for an API space.")
        return grant

    async def any_grant_of(self, secret: str, owners: str) -> Grant | None:
        """Like `grant_of`, but the space may also be a project, a server or a workspace."""
        if is_same_token(secret, owners):
            return Grant(DEFAULT_SPACE)
        async with self.database.read() as session:
            token = await tokens.with_digest(session, _digest(secret))
        return Grant(token.space, token.read_only, token.name, token.platform) if token else None


def api_space(name: str) -> SpaceKey:
    """Return the key of the API space with this name."""
    return SpaceKey(Platform.API, _checked_name("space", name))


def is_same_token(presented: str, expected: str) -> bool:
    """Compare in constant time, whatever characters were presented."""
    return secrets.compare_digest(_digest(presented), _digest(expected))


def owner_token(settings: Settings) -> str:
    """Return `web.token`, or else the token in the data folder, creating it if needed."""
    if settings.web.token:
        return settings.web.token.get_secret_value()
    path = settings.home / OWNER_TOKEN_FILE
    try:
        if not path.exists():
            _write_once(path, _new_secret())
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)
        token = (decode(path.read_bytes()[:4096]) or "").strip()
    except OSError as error:
        raise StorageError(
            f"{path} cannot be used ({error.strerror}). Check its owner, or set web.token."
        ) from error
    if not re.fullmatch(r"[!-~]+", token):
        raise StorageError(
            f"{path} does not contain a token. Delete it, and a new one will be made."
        )
    return token


def _is_community(space: SpaceKey | Space) -> bool:
    return space.platform.has_dms and space.key != DISCORD_DMS.key


def _write_once(path: Path, text: str) -> None:
    """Create the file unless it exists, so that concurrent processes agree."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding="ascii") as file:
            file.write(f"{text}\n")


def _checked_name(what: str, name: str) -> str:
    name = name.strip().lower()
    if not _NAME.fullmatch(name):
        raise InputError(f"A {what} name is 1 to 64 letters, digits, dots, dashes or underscores.")
    return name


def _new_secret() -> str:
    return f"wk_{secrets.token_hex(24)}"


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
