"""The `database` section."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from bot.config.section import Section

KEY_CHARACTERS = 1000


def _postgres_url(secret: SecretStr | None) -> SecretStr | None:
    url = secret.get_secret_value().strip() if secret else ""
    if not url:
        return None
    try:
        scheme = urlsplit(url).scheme
    except ValueError:
        scheme = ""
    if scheme not in ("postgresql", "postgres"):
        raise ValueError(
            "write it as postgresql://user:password@host/name, or leave it unset for SQLite"
        )
    return SecretStr(url)


def _passphrase(secret: SecretStr | None) -> SecretStr | None:
    key = secret.get_secret_value().strip() if secret else ""
    if len(key) > KEY_CHARACTERS or not key.isprintable():
        raise ValueError(f"use one line of up to {KEY_CHARACTERS:,} printable characters")
    return SecretStr(key) if key else None


class DatabaseSettings(Section):
    """Where data is stored. The default is `wellkept.db` in the data folder."""

    url: Annotated[SecretStr | None, AfterValidator(_postgres_url)] = None
    """A `postgresql://` URL to use in place of SQLite. It needs the `postgres` extra."""
    key: Annotated[SecretStr | None, AfterValidator(_passphrase)] = None
    """Encrypts the SQLite file and all backups. It needs the `encryption` extra."""
    connections: int = Field(8, ge=2, le=200)
    """The most connections that one process makes to PostgreSQL, besides one for its locks."""
    upgrade_backup_days: int | None = Field(7, ge=1, le=3650)
    """How long to keep the backup from before an upgrade, or `null` for ever."""
