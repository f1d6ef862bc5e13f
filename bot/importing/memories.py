"""Stores the facts and notes of a person's own export."""

from datetime import datetime

from bot.context import ChannelContext, identity_of
from bot.events import Post
from bot.importing.contents import MemoryDetails
from bot.memory.facts import STATEMENTS_LIMIT, VALUE_LIMIT, key_from
from bot.memory.note_keywords import tidy
from bot.memory.notes import NOTE_LIMIT, NOTES_LIMIT, store_label
from bot.records import Kind, Memory, Source
from bot.sanitize import sanitize_post
from bot.store import memories, people, provenance, tombstones
from bot.store.database import Session


async def store_memory(
    session: Session, scene: ChannelContext, post: Post, details: MemoryDetails, now: datetime
) -> None:
    """Store a fact or a note. A tombstone stops a later import from storing it again."""
    is_fact = details.kind is Kind.FACT
    identity = identity_of(scene.space.platform, post.author)
    person = await people.identified_as(session, identity)
    person = person or await people.record(session, identity, post.author.name)
    memory = Memory(
        details.kind,
        scene.channel.id,
        scene.reach,
        sanitize_post(post).text[: VALUE_LIMIT if is_fact else NOTE_LIMIT],
        post.sent_at,
        title=key_from(details.title) if is_fact else "",
        person_id=person.id,
        change=details.change,
        own_words=is_fact,
        for_everyone=is_fact,
        link=post.link,
    )
    await memories.check_room(session, memory, STATEMENTS_LIMIT if is_fact else NOTES_LIMIT)
    memory = await memories.add(session, memory)
    if not is_fact:
        await store_label(session, memory.id, tidy(details.title, details.keywords))
    if details.source:
        source = Source(scene.channel.id, details.source, "")
        await provenance.cite(session, memory.ref, [source], now)
    await tombstones.add(session, scene.channel.id, [post.id])
