"""Translates the store's SQL to PostgreSQL's dialect and runs it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache

import asyncpg

from bot.store.database import COLLECTIONS, Row

STATEMENT_SECONDS = 60
"""A server that does not answer within this time counts as down."""
_PARAMETER = re.compile(r"'[^']*'|--.*|(?P<test>\b(?:NOT )?IN )?(?<!:):(?P<name>[a-z_]\w*)")
_FORMS = {None: "${}", "IN ": "= ANY(${})", "NOT IN ": "<> ALL(${})"}


class PostgresSession:
    """A `Session` on one PostgreSQL connection."""

    def __init__(self, connection: asyncpg.Connection) -> None:
        self.connection = connection

    async def rows(self, sql: str, /, **values: object) -> Sequence[Row]:
        sql, names = translated(sql)
        rows: Sequence[Row] = await self.connection.fetch(
            sql, *_bound(names, values), timeout=STATEMENT_SECONDS
        )
        return rows

    async def each(self, sql: str, values: Iterable[Mapping[str, object]]) -> None:
        sql, names = translated(sql)
        if batch := [_bound(names, row) for row in values]:
            await self.connection.executemany(sql, batch, timeout=STATEMENT_SECONDS)

    async def script(self, sql: str) -> None:
        await self.connection.execute(sql)


@lru_cache(maxsize=1024)
def translated(sql: str) -> tuple[str, tuple[str, ...]]:
    """Number a statement's parameters, and return it with their names in that order."""
    numbers: dict[str, int] = {}

    def numbered(match: re.Match[str]) -> str:
        if not match["name"]:
            return match[0]
        return _FORMS[match["test"]].format(numbers.setdefault(match["name"], len(numbers) + 1))

    return _PARAMETER.sub(numbered, sql), tuple(numbers)


def _bound(names: Sequence[str], values: Mapping[str, object]) -> list[object]:
    return [_to_sql(values[name]) for name in names]


def _to_sql(value: object) -> object:
    if isinstance(value, datetime):
        return value.timestamp()
    if isinstance(value, COLLECTIONS):
        return list(filter(_is_storable, value))
    return value


def _is_storable(value: object) -> bool:
    """Searching for a value that no column can hold must find nothing, as on SQLite, not fail."""
    if isinstance(value, int):
        return -(2**63) <= value < 2**63
    return not (isinstance(value, str) and "\0" in value)
