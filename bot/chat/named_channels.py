"""Keeps recall to the channels that a message names, as in "what did #eng decide?"."""

import re
from dataclasses import replace

from bot.recall.query import Query
from bot.store import places
from bot.store.database import Database

_MENTION = re.compile(r"(?<![\w&/])#([\w-]{1,100})")
_MAX_MENTIONS = 10


async def in_named_channels(database: Database, space_id: int, query: Query) -> Query | None:
    """Return the query limited to the channels that it names, or None if it names none."""
    names = {name.lower() for name in _MENTION.findall(query.text)[:_MAX_MENTIONS]}
    if not names:
        return None
    async with database.read(brief=True) as session:
        channel_ids = await places.ids_with_names(session, space_id, names)
    if not channel_ids:
        return None
    return replace(query, text=_MENTION.sub(" ", query.text), channel_ids=channel_ids)
