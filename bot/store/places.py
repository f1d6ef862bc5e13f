"""Queries for spaces and channels."""

from dataclasses import asdict

from bot.events import Place, Platform, SpaceKey, Visibility
from bot.records import Channel, Mode, Space
from bot.store.database import Row, Session

_SPACE_COLUMNS = ", ".join(f"s.{name} AS s_{name}" for name in Space.__slots__)


async def space_named(session: Session, key: SpaceKey) -> Space | None:
    sql = "SELECT * FROM spaces WHERE platform = :platform AND key = :key"
    rows = await session.rows(sql, **asdict(key))
    return _space(rows[0]) if rows else None


async def space(session: Session, space_id: int) -> Space | None:
    rows = await session.rows("SELECT * FROM spaces WHERE id = :id", id=space_id)
    return _space(rows[0]) if rows else None


async def spaces_on(session: Session, platform: Platform) -> list[Space]:
    sql = "SELECT * FROM spaces WHERE platform = :platform ORDER BY id"
    rows = await session.rows(sql, platform=platform)
    return [_space(row) for row in rows]


async def spaces_of(session: Session, person_id: int) -> list[Space]:
    """Return the spaces in which a person has talked with the bot."""
    sql = """
        SELECT * FROM spaces WHERE id IN (
            SELECT c.space_id FROM speakers s
            JOIN conversations v ON v.id = s.conversation_id JOIN channels c ON c.id = v.channel_id
            WHERE s.person_id = :person
        ) ORDER BY id
    """
    rows = await session.rows(sql, person=person_id)
    return [_space(row) for row in rows]


async def record_space(session: Session, key: SpaceKey, name: str) -> Space:
    sql = """
        INSERT INTO spaces (platform, key, name) VALUES (:platform, :key, :name)
        ON CONFLICT (platform, key) DO UPDATE
        SET name = COALESCE(NULLIF(excluded.name, ''), spaces.name)
        RETURNING *
    """
    (row,) = await session.rows(sql, **asdict(key), name=name)
    return _space(row)


async def configure_space(session: Session, changed: Space) -> None:
    sql = """
        UPDATE spaces SET key = :key, name = :name, persona = :persona, model = :model,
            zone = :zone, member_role = :member_role, sharing = :sharing
        WHERE id = :id
    """
    await session.rows(sql, **asdict(changed))


async def delete_space(session: Session, space_id: int) -> None:
    await session.rows("DELETE FROM spaces WHERE id = :id", id=space_id)


async def channel_named(session: Session, space_id: int, key: str) -> Channel | None:
    sql = "SELECT * FROM channels WHERE space_id = :space AND key = :key"
    rows = await session.rows(sql, space=space_id, key=key)
    return _channel(rows[0]) if rows else None


async def channel_in(session: Session, space: SpaceKey, key: str) -> tuple[Space, Channel] | None:
    """Return a channel and its space in one query, since every message needs both."""
    sql = f"""
        SELECT {_SPACE_COLUMNS}, c.* FROM spaces s JOIN channels c ON c.space_id = s.id
        WHERE s.platform = :platform AND s.key = :space AND c.key = :channel
    """
    rows = await session.rows(sql, platform=space.platform, space=space.key, channel=key)
    return (_space(rows[0], "s_"), _channel(rows[0])) if rows else None


async def channels(session: Session, ids: set[int]) -> dict[int, Channel]:
    rows = await session.rows("SELECT * FROM channels WHERE id IN :ids", ids=ids)
    return {row["id"]: _channel(row) for row in rows}


async def channel(session: Session, channel_id: int) -> Channel | None:
    return (await channels(session, {channel_id})).get(channel_id)


async def channels_of(session: Session, space_id: int) -> list[Channel]:
    sql = "SELECT * FROM channels WHERE space_id = :space ORDER BY id"
    rows = await session.rows(sql, space=space_id)
    return [_channel(row) for row in rows]


async def ids_with_names(session: Session, space_id: int, names: set[str]) -> frozenset[int]:
    """Return the channels that have these lower-case names, and the threads under them."""
    sql = """
        SELECT c.id FROM channels c LEFT JOIN channels parent ON parent.id = c.parent_id
        WHERE c.space_id = :space AND (LOWER(c.name) IN :names OR LOWER(parent.name) IN :names)
    """
    return frozenset(row[0] for row in await session.rows(sql, space=space_id, names=names))


async def channels_after(session: Session, space_id: int, after: int, limit: int) -> list[Channel]:
    sql = "SELECT * FROM channels WHERE space_id = :space AND id > :after ORDER BY id LIMIT :limit"
    rows = await session.rows(sql, space=space_id, after=after, limit=limit)
    return [_channel(row) for row in rows]


def unrecorded_channel(space_id: int, key: str, visibility: Visibility) -> Channel:
    """Return an unsaved channel with default settings. Its id, 0, matches no rows."""
    return Channel(
        id=0,
        space_id=space_id,
        key=key,
        name=key,
        visibility=visibility,
        guests=False,
        parent_id=None,
        owner_id=None,
        mode=Mode.MENTIONS,
        idle_seconds=None,
        persona="",
        flat=False,
    )


async def record_channel(
    session: Session, space_id: int, place: Place, parent_id: int | None, owner_id: int | None
) -> Channel:
    (row,) = await session.rows(
        """
        INSERT INTO channels (space_id, key, name, visibility, guests, parent_id, owner_id)
        VALUES (:space, :key, :name, :visibility, :guests, :parent, :owner)
        ON CONFLICT (space_id, key) DO UPDATE SET
            name = COALESCE(NULLIF(excluded.name, ''), channels.name),
            visibility = excluded.visibility,
            guests = excluded.guests,
            unconfirmed = FALSE,
            parent_id = COALESCE(excluded.parent_id, channels.parent_id),
            owner_id = COALESCE(channels.owner_id, excluded.owner_id)
        RETURNING *
        """,
        space=space_id,
        key=place.channel,
        name=place.channel_name,
        visibility=place.visibility,
        guests=place.guests,
        parent=parent_id,
        owner=owner_id,
    )
    return _channel(row)


async def configure_channel(session: Session, changed: Channel) -> None:
    sql = """
        UPDATE channels SET key = :key, name = :name, mode = :mode, idle_seconds = :idle_seconds,
            persona = :persona, flat = :flat, unannounced = :unannounced
        WHERE id = :id
    """
    await session.rows(sql, **asdict(changed))


async def delete_channels(session: Session, ids: set[int]) -> None:
    await session.rows("DELETE FROM channels WHERE id IN :ids", ids=ids)


def _space(row: Row, prefix: str = "") -> Space:
    values = {name: row[prefix + name] for name in Space.__slots__}
    return Space(platform=Platform(values.pop("platform")), **values)


def _channel(row: Row) -> Channel:
    return Channel(
        id=row["id"],
        space_id=row["space_id"],
        key=row["key"],
        name=row["name"],
        visibility=Visibility(row["visibility"]),
        guests=bool(row["guests"]),
        parent_id=row["parent_id"],
        owner_id=row["owner_id"],
        mode=Mode(row["mode"]),
        idle_seconds=row["idle_seconds"],
        persona=row["persona"],
        flat=bool(row["flat"]),
        unannounced=bool(row["unannounced"]),
        unconfirmed=bool(row["unconfirmed"]),
    )
