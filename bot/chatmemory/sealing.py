"""Encryption under a client's own key, which is never stored.

A box is a salt, a nonce, and AES-256-GCM's output. All of one user's boxes share a salt, so a
request costs one slow derivation at most, and any one box can tell whether a key is right.
"""

import asyncio
import hmac
import os
from collections import OrderedDict
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from bot.errors import InputError

SALT_BYTES = 16
NONCE_BYTES = 12
KEYS_KEPT = 1024
SCRYPT_COST = {"n": 2**15, "r": 8, "p": 3}
"""OWASP's recommended cost, in the form that needs 32 MB."""


class WrongKeyError(InputError):
    def __init__(self) -> None:
        super().__init__("Invalid encryption key")


@dataclass(frozen=True, slots=True)
class Seal:
    salt: bytes
    cipher: AESGCM = field(repr=False)

    def close(self, text: str, label: str) -> bytes:
        """Return a box that opens only under the same label, so none can pass for another."""
        nonce = os.urandom(NONCE_BYTES)
        return self.salt + nonce + self.cipher.encrypt(nonce, text.encode(), label.encode())

    def open(self, box: bytes, label: str) -> str:
        nonce, sealed = box[SALT_BYTES:][:NONCE_BYTES], box[SALT_BYTES + NONCE_BYTES :]
        try:
            return self.cipher.decrypt(nonce, sealed, label.encode()).decode()
        except InvalidTag:
            raise WrongKeyError from None


class Seals:
    """Derives seals one at a time, and keeps the latest in memory."""

    def __init__(self) -> None:
        self._pepper = os.urandom(32)
        self._kept: OrderedDict[bytes, Seal] = OrderedDict()
        self._deriving = asyncio.Lock()

    async def derive(self, key: bytes, box: bytes | None) -> Seal:
        """Return the seal that a key gives with a box's salt, or with a new one."""
        salt = box[:SALT_BYTES] if box else os.urandom(SALT_BYTES)
        name = hmac.digest(self._pepper, salt + key, "sha256")
        seal = self._kept.pop(name, None)
        if seal is None:
            async with self._deriving:
                derived = await asyncio.to_thread(Scrypt(salt, 32, **SCRYPT_COST).derive, key)
            seal = Seal(salt, AESGCM(derived))
        self._kept[name] = seal
        if len(self._kept) > KEYS_KEPT:
            self._kept.popitem(last=False)
        return seal
