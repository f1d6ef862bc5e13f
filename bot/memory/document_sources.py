"""Links replies to the documents that they repeat, where no passage was in the prompt or is left.

Replacing is not forgetting, so replies that used the old version stay. Each is given a source that
names the document, so that forgetting the new version, or erasing the old one's keeper, cuts it.
"""

import asyncio
from collections.abc import Collection, Sequence
from datetime import datetime

from bot.memory.past_prompts import PastPrompts
from bot.records import Document, Memory, Message, Source
from bot.store import documents, people, provenance, removal
from bot.store.database import Database, Session
from bot.text.tracing import fingerprint, notable_words, word_forms

MOST_PASSAGES_READ = 500
"""More than a prompt can hold of one attached file."""


async def passages_repeated(
    database: Database, channel_id: int, posts: Collection[str], reply: str
) -> list[Memory]:
    """Return passages that account for what a reply took from attachments that were also kept."""
    passages: list[Memory] = []
    async with database.read() as session:
        for document in await documents.carried_by(session, channel_id, posts):
            passages += (await documents.passages_of(session, [document]))[:MOST_PASSAGES_READ]
    return await asyncio.to_thread(_first_with_each_word, passages, reply) if passages else []


def _first_with_each_word(passages: Sequence[Memory], reply: str) -> list[Memory]:
    left, found = notable_words(reply), []
    for passage in passages:
        if left and (taken := left & word_forms(passage.text)):
            left -= taken
            found.append(passage)
    return found


async def remove_replaced(session: Session, old: Document, now: datetime) -> None:
    """Delete a document that has a new version, and leave the replies that used it."""
    passages = await documents.passages_of(session, [old])
    refs, prompts = {passage.ref for passage in passages}, PastPrompts(session)
    origins = await _origins(session, old)
    for reply in {reply for _, reply in await removal.replies_using(session, refs)}:
        assert isinstance(reply, Message)
        taken = [
            word
            for word in notable_words(reply.text)
            if (suppliers := await prompts.suppliers(reply, word))
            and all(supplier.ref in refs for supplier in suppliers)
        ]
        if taken:
            sources = (source._replace(fingerprint=fingerprint(taken)) for source in origins)
            await provenance.cite(session, reply.ref, sources, now)
    await removal.delete(session, passages)


async def _origins(session: Session, old: Document) -> Collection[Source]:
    first = old.first
    keepers = await people.identities(session, first.person_id) if first.person_id else [""]
    origins = [Source(first.channel_id, old.source_key, keeper) for keeper in keepers[:1]]
    if old.post_id:
        origins.append(Source(first.channel_id, old.post_id, old.poster))
    return origins
