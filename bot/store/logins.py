"""Queries for the web interface's logins that were logged out."""

from datetime import datetime

from bot.store.database import Session


async def end(session: Session, login: str, expires_at: datetime) -> None:
    sql = """
        INSERT INTO ended_logins (login, expires_at) VALUES (:login, :expires_at)
        ON CONFLICT DO NOTHING
    """
    await session.rows(sql, login=login, expires_at=expires_at)


async def has_ended(session: Session, login: str) -> bool:
    return bool(await session.rows("SELECT 1 FROM ended_logins WHERE login = :login", login=login))


async def drop_expired(session: Session, now: datetime) -> None:
    await session.rows("DELETE FROM ended_logins WHERE expires_at < :now", now=now)
