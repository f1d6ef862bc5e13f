"""Logging out. It is stored, so that a copy of the cookie fails too, even after a restart."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bot.clock import Clock
from bot.store import logins
from bot.store.database import Database


class Login(NamedTuple):
    """One browser's login to the web interface."""

    id: str
    expires_at: datetime


@dataclass(frozen=True, slots=True)
class Logins:
    """Ends logins, and knows which have ended."""

    database: Database
    clock: Clock

    async def end(self, login: Login) -> None:
        async with self.database.write() as session:
            await logins.drop_expired(session, self.clock())
            await logins.end(session, *login)

    async def has_ended(self, login: Login) -> bool:
        async with self.database.read(brief=True) as session:
            return await logins.has_ended(session, login.id)
