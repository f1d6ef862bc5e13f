"""Queries for API tokens. Only their digests are stored."""

from dataclasses import asdict, dataclass
from datetime import datetime

from bot.events import Platform
from bot.store.database import Row, Session, from_timestamp

_WITH_SPACE = """
    SELECT t.*, s.key, s.platform, s.name AS space_name
    FROM api_tokens t JOIN spaces s ON s.id = t.space_id
"""


@dataclass(frozen=True, slots=True)
class Token:
    """An API token's details, without its secret."""

    name: str
    space: str
    read_only: bool
    created_at: datetime
    platform: Platform = Platform.API
    """Tokens for anything but an API space work only over MCP."""
    space_name: str = ""

    @property
    def reaches(self) -> str:
        """What it reaches, in words."""
        name = self.space_name or self.space
        match self.platform:
            case Platform.API:
                return f'the space "{self.space}"'
            case Platform.LOCAL:
                return f'the project "{name}"'
            case _:
                return f'the public memory of "{name}"'


async def add(session: Session, token: Token, space_id: int, digest: str) -> None:
    sql = """
        INSERT INTO api_tokens (digest, space_id, name, read_only, created_at)
        VALUES (:digest, :space_id, :name, :read_only, :created_at)
    """
    await session.rows(sql, **asdict(token), space_id=space_id, digest=digest)


async def with_digest(session: Session, digest: str) -> Token | None:
    rows = await session.rows(f"{_WITH_SPACE} WHERE t.digest = :digest", digest=digest)
    return _token(rows[0]) if rows else None


async def every(session: Session) -> list[Token]:
    return [_token(row) for row in await session.rows(f"{_WITH_SPACE} ORDER BY t.id")]


async def delete(session: Session, name: str) -> bool:
    rows = await session.rows("DELETE FROM api_tokens WHERE name = :name RETURNING id", name=name)
    return bool(rows)


def _token(row: Row) -> Token:
    about = bool(row["read_only"]), from_timestamp(row["created_at"]), Platform(row["platform"])
    return Token(row["name"], row["key"], *about, row["space_name"])
