"""A user's data, encrypted with the client's own key, which is never stored.

A box is a salt, a nonce and AES-256-GCM's output. All of a user's boxes share a salt, so a request
needs at most one slow key derivation, and any box can verify a key.
"""

import asyncio
import hmac
import json
import os
from collections import OrderedDict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from bot.chatmemory.plaintext import ClearRecord
from bot.chatmemory.values import Days, Entities, History, noon_of
from bot.errors import InputError
from bot.memory.deletion import Deletion
from bot.records import Kind
from bot.store import chatmemory
from bot.store.chatmemory import SealedRow
from bot.store.database import Session

SALT_BYTES = 16
NONCE_BYTES = 12
KEYS_KEPT = 1024
SCRYPT_COST = {"n": 2**15, "r": 8, "p": 3}
"""OWASP's recommended cost, in the form that needs 32 MB."""


class WrongKeyError(InputError):
    """The key does not decrypt the user's data."""

    def __init__(self) -> None:
        super().__init__("Invalid encryption key")


@dataclass(frozen=True, slots=True)
class Seal:
    """A derived key and its salt."""

    salt: bytes
    cipher: AESGCM = field(repr=False)

    def close(self, text: str, label: str) -> bytes:
        """Encrypt text. The box decrypts only with the same label, so boxes cannot be swapped."""
        nonce = os.urandom(NONCE_BYTES)
        return self.salt + nonce + self.cipher.encrypt(nonce, text.encode(), label.encode())

    def open(self, box: bytes, label: str) -> str:
        nonce, sealed = box[SALT_BYTES:][:NONCE_BYTES], box[SALT_BYTES + NONCE_BYTES :]
        try:
            return self.cipher.decrypt(nonce, sealed, label.encode()).decode()
        except InvalidTag:
            raise WrongKeyError from None


class Seals:
    """Derives keys one at a time, and caches the most recent."""

    def __init__(self) -> None:
        self._pepper = os.urandom(32)
        self._cache: OrderedDict[bytes, Seal] = OrderedDict()
        self._deriving = asyncio.Lock()

    async def derive(self, key: bytes, box: bytes | None) -> Seal:
        """Derive a key with the box's salt, or with a new salt if there is no box."""
        salt = box[:SALT_BYTES] if box else os.urandom(SALT_BYTES)
        name = hmac.digest(self._pepper, salt + key, "sha256")
        seal = self._cache.pop(name, None)
        if seal is None:
            async with self._deriving:
                derived = await asyncio.to_thread(Scrypt(salt, 32, **SCRYPT_COST).derive, key)
            seal = Seal(salt, AESGCM(derived))
        self._cache[name] = seal
        if len(self._cache) > KEYS_KEPT:
            self._cache.popitem(last=False)
        return seal


@dataclass(frozen=True)
class SealedRecord(ClearRecord):
    """A user's data under a key. Writes are encrypted, and reads include plaintext rows."""

    seal: Seal

    async def histories(self, session: Session, days: Days) -> list[History]:
        sealed = [
            History(id=row.name, written_at=row.written_at, **json.loads(text))
            for row, text in await self._decrypted(session, Kind.MESSAGE, days)
        ]
        clear = await super().histories(session, days)
        return sorted([*clear, *sealed], key=lambda history: history.written_at)

    async def archives(self, session: Session) -> dict[date, str]:
        decrypted = await self._decrypted(session, Kind.SUMMARY, Days())
        by_day = {row.written_at.date(): text for row, text in decrypted}
        return await super().archives(session) | by_day

    async def entities(self, session: Session) -> Entities:
        return await super().entities(session) | await self._sealed_entities(session)

    async def add_histories(self, session: Session, histories: Sequence[History]) -> int:
        ids = [history.id for history in histories]
        known = await chatmemory.sealed_names(session, self.channel_id, ids)
        rows = [
            self._row(Kind.MESSAGE, history.id, history.written_at, _as_json(history))
            for history in histories
            if history.id not in known
        ]
        await self._put(session, *rows)
        return len(rows)

    async def put_archive(
        self, deletion: Deletion, day: date, text: str, ids: Collection[str]
    ) -> None:
        await self._put(deletion.session, self._row(Kind.SUMMARY, str(day), noon_of(day), text))

    async def merge_entities(
        self, deletion: Deletion, entities: Entities, stated_in: Mapping[str, Collection[str]]
    ) -> None:
        if entities:
            merged = json.dumps(await self._sealed_entities(deletion.session) | entities)
            await self._put(deletion.session, self._row(Kind.FACT, "", self.now, merged))

    async def _sealed_entities(self, session: Session) -> Entities:
        decrypted = await self._decrypted(session, Kind.FACT, Days())
        return dict(json.loads(decrypted[0][1])) if decrypted else {}

    async def _decrypted(
        self, session: Session, kind: Kind, days: Days
    ) -> list[tuple[SealedRow, str]]:
        rows = await chatmemory.sealed_between(session, self.channel_id, kind, *days.bounds)
        return [(row, self.seal.open(row.box, label_of(row.kind, row.name))) for row in rows]

    def _row(self, kind: Kind, name: str, at: datetime, text: str) -> SealedRow:
        return SealedRow(kind, name, at, self.seal.close(text, label_of(kind, name)))

    async def _put(self, session: Session, *rows: SealedRow) -> None:
        await chatmemory.put_sealed(session, self.visit.person.id, self.channel_id, rows)


def label_of(kind: Kind, name: str) -> str:
    return f"{kind}:{name}"


def _as_json(history: History) -> str:
    return json.dumps({"role": history.role, "content": history.content})
