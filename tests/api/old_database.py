"""Writes a database as chatmemory's own server does."""

import hashlib
import os
import sqlite3
from base64 import b64encode
from contextlib import closing

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NOW = "2024-06-01 09:30:00.123456"
SCHEMA = """
    CREATE TABLE histories (id INTEGER PRIMARY KEY, timestamp, user_id, role, content);
    CREATE TABLE archives (timestamp, user_id, archive_date, archive);
    CREATE TABLE entities (timestamp, user_id, last_target_date, serialized_entities);
"""


def encrypted(text, password):
    salt, nonce = os.urandom(16), os.urandom(16)
    key = hashlib.scrypt(password.encode(), salt=salt, n=32, r=8, p=1, dklen=32)
    sealed = AESGCM(key).encrypt(nonce, text.encode(), None)
    return "-".join(b64encode(one).decode() for one in (salt, nonce, sealed[:-16], sealed[-16:]))


def old_database(path, histories=(), archives=(), entities=()):
    """The rows are (time, user, role, content), (user, day, text) and (user, JSON)."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        database.executemany("INSERT INTO histories VALUES (NULL, ?, ?, ?, ?)", histories)
        database.executemany(f"INSERT INTO archives VALUES ('{NOW}', ?, ?, ?)", archives)
        database.executemany(f"INSERT INTO entities VALUES ('{NOW}', ?, '0001-01-01', ?)", entities)
    return path
