"""Connects to PostgreSQL, and reports its errors without quoting the URL or any row."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

import asyncpg

from bot.errors import InputError, StorageError
from bot.store.locks import lock_number

CONNECT_SECONDS = 10
RESTART_SECONDS = 5
"""How long to retry refused connections, so that a restart goes unnoticed."""
IN_USE = lock_number("wellkept is using this database")
# The keepalives release an unreachable machine's locks within 30 seconds. The idle timeout
# releases a frozen process's write lock.
SESSION = f"""
    SET application_name = 'wellkept'; SET jit = off; SET client_min_messages = error;
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 25000; SET idle_in_transaction_session_timeout = 30000;
    SELECT pg_advisory_lock_shared({IN_USE});
"""
CONNECTION_ERRORS = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.TooManyConnectionsError,
    asyncpg.IdleInTransactionSessionTimeoutError,
)
UNREACHABLE = (
    "The database cannot be reached right now. Nothing stored is lost, and it will work again "
    "once PostgreSQL is back. The host should check the server and database.url."
)
ERROR_MESSAGES = {
    "28": "PostgreSQL refused the user or password. Check database.url.",
    "3D": "PostgreSQL has no database of that name. Create it, or correct database.url.",
    "42501": "The PostgreSQL user lacks a permission. Make it the owner of the database.",
    "42P07": "That PostgreSQL database holds other tables. Give Wellkept a database of its own.",
    "25006": "PostgreSQL is read-only right now. Point database.url at the primary server.",
    "53": "PostgreSQL is out of disk or memory. Nothing stored is lost, and it will work again "
    "once the host frees some.",
}


async def connect(url: str, since: float | None = None) -> asyncpg.Connection:
    """Connect, retrying until `RESTART_SECONDS` after the time `since`."""
    deadline = (since or time.monotonic()) + RESTART_SECONDS
    while True:
        try:
            return await _connect_once(url)
        except CONNECTION_ERRORS:
            if time.monotonic() >= deadline:
                raise
        await asyncio.sleep(0.2)


async def _connect_once(url: str) -> asyncpg.Connection:
    try:
        connection = await asyncpg.connect(
            url, timeout=CONNECT_SECONDS, statement_cache_size=512, max_cached_statement_lifetime=0
        )
    except (ValueError, IndexError, OverflowError):
        raise StorageError(
            "database.url cannot be read. Write it as postgresql://user:password@host:port/name, "
            "with any @, : or / in the password percent-encoded."
        ) from None
    try:
        await _prepare(connection)
    except BaseException:
        connection.terminate()
        raise
    return connection


async def _prepare(connection: asyncpg.Connection) -> None:
    if connection.get_settings().server_encoding != "UTF8":
        raise StorageError("The PostgreSQL database is not UTF-8. Create it with: createdb -E UTF8")
    await connection.execute(SESSION, timeout=CONNECT_SECONDS)
    # A sum of integers is an integer, as on SQLite.
    await connection.set_type_codec(
        "numeric",
        schema="pg_catalog",
        encoder=str,
        decoder=lambda text: float(text) if "." in text else int(text),
    )


@contextmanager
def explained() -> Iterator[None]:
    """Turn server errors into readable ones. Errors from a faulty query pass through."""
    try:
        yield
    except (asyncpg.DataError, asyncpg.ProgramLimitExceededError) as error:
        raise InputError(
            "That has a name, number or character that cannot be stored. Shorten or retype it."
        ) from error
    except asyncpg.TooManyConnectionsError as error:
        raise StorageError(
            "PostgreSQL has no connection free. Raise its max_connections, "
            "or lower database.connections."
        ) from error
    except (*CONNECTION_ERRORS, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        raise StorageError(UNREACHABLE) from error
    except asyncpg.PostgresError as error:
        code = error.sqlstate
        if message := ERROR_MESSAGES.get(code) or ERROR_MESSAGES.get(code[:2]):
            raise StorageError(message) from error
        if code.startswith(("23", "42")):
            raise
        raise StorageError(f"PostgreSQL failed with code {code}. Its own log says why.") from error
