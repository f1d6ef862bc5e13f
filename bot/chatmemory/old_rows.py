"""Parses the rows of chatmemory's own database.

An encrypted value can be recognised only by its format. Its key derivation is too weak to keep, so
the value is decrypted here and encrypted again when it is stored.
"""

import json
import os
import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from hashlib import sha256

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from bot.chatmemory.values import ROLES, Entities, History, fit_entities, fit_text
from bot.sanitize import MESSAGE_LIMIT
from bot.store.chatmemory_file import OldRow

_SIXTEEN_BYTES = r"([A-Za-z0-9+/]{22}==)"
_ENCRYPTED = re.compile(f"{_SIXTEEN_BYTES}-{_SIXTEEN_BYTES}-([A-Za-z0-9+/=]*)-{_SIXTEEN_BYTES}")


class UnreadableError(Exception):
    """A row cannot be imported. The message says why."""


@dataclass(slots=True)
class Bundle:
    """One user's rows for one key, or for no key."""

    rows: list[OldRow] = field(default_factory=list)
    histories: list[History] = field(default_factory=list)
    archives: dict[date, str] = field(default_factory=dict)
    entities: Entities = field(default_factory=dict)

    def add(self, row: OldRow) -> None:
        """Add a plaintext row."""
        if len(row.value or "") > MESSAGE_LIMIT:
            raise UnreadableError(f"it is longer than {MESSAGE_LIMIT:,} characters")
        if row.table == "histories":
            self.histories.append(_history(row))
        elif row.table == "entities":
            self.entities |= _entities(row.value)
        elif text := fit_text(row.value or ""):
            self.archives[_time(row).date()] = text
        self.rows.append(row)


def opened(row: OldRow, keys: Sequence[str]) -> tuple[OldRow, bytes]:
    """Return the decrypted row, and the key that it needed, if any."""
    found = _ENCRYPTED.fullmatch(row.value or "")
    if not found:
        return row, b""
    for key in map(os.fsencode, keys):
        with suppress(InvalidTag, ValueError):
            salt, nonce, text, tag = map(b64decode, found.groups())
            cipher = AESGCM(Scrypt(salt, 32, n=32, r=8, p=1).derive(key))
            return row._replace(value=cipher.decrypt(nonce, text + tag, None).decode()), key
    wanted = "another key" if keys else "its key"
    raise UnreadableError(f"encrypted, and needs {wanted}: add --encryption-key KEY")


def _history(row: OldRow) -> History:
    if row.role not in ROLES:
        raise UnreadableError("its role is neither user nor assistant")
    # Two databases may share row numbers, but rarely with the same timestamps.
    name = sha256(f"{row.number} {row.time}".encode()).hexdigest()[:32]
    return History(name, ROLES[row.role], row.value and fit_text(row.value), _time(row))


def _time(row: OldRow) -> datetime:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat((row.time or "").strip())
        if 1900 <= time.year < 3000:
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    raise UnreadableError("its date cannot be read")


def _entities(text: str | None) -> Entities:
    with suppress(ValueError, RecursionError):
        entities = json.loads(text or "{}", parse_constant=lambda _: None)
        if isinstance(entities, dict):
            return fit_entities(entities)
    raise UnreadableError("it is not a JSON object")
