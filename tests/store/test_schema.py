"""Rules for the whole schema."""

import sqlite3
from contextlib import closing

from bot.store.migrating import FOLDER

UNINDEXED_KEYS = """
    SELECT t.name, k."from" FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
    WHERE t.type = 'table' AND NOT EXISTS (
        SELECT 1 FROM pragma_index_list(t.name) i, pragma_index_info(i.name) c
        WHERE NOT i.partial AND c.seqno = 0 AND c.name = k."from"
    )
"""


def test_an_index_starts_with_each_foreign_key():
    """Without one, every row that is deleted costs a scan of the table that refers to it."""
    with closing(sqlite3.connect(":memory:")) as schema:
        for file in sorted(FOLDER.glob("*/*.sql")):
            schema.executescript(file.read_text(encoding="utf-8"))
        assert schema.execute(UNINDEXED_KEYS).fetchall() == []
        schema.execute("DROP INDEX shares_by_space")
        assert schema.execute(UNINDEXED_KEYS).fetchall() == [("shares", "space_id")]
