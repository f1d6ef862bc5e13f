"""Each of these adds the first items to a `DeletionCascade`, for one kind of forgetting."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from bot.audience import Audience
from bot.memory.cascade import DeletionCascade, Item, distinctive_words
from bot.records import Change, Document, Kind, Memory, Message
from bot.store import (
    documents,
    history,
    memories,
    messages,
    people,
    places,
    provenance,
    removal,
    scheduled_messages,
    set_aside,
)
from bot.store.database import Session
from bot.store.set_aside import Hold
from bot.text.tracing import Words, fingerprint, notable_words, value_words, word_forms

_MESSAGE_PAGE = 2000


async def targets_of(
    session: Session, person_id: int, facts: Sequence[Memory], within: Audience | None
) -> tuple[list[Memory], dict[Message, Words]]:
    """Return the facts with their earlier values, and the person's messages that hold them."""
    statements = await memories.belonging_to(session, person_id)
    if within:
        statements = await memories.shown(session, within, [old.id for old in statements])
    # An earlier value would otherwise become current again.
    facts = _with_related_statements(statements, facts)
    values = {await _stated_words(session, fact) for fact in facts}
    holding = _holding(await scheduled_messages.reminders_of(session, person_id), values)
    after = 0
    while said := await messages.page_written_by(session, person_id, after, _MESSAGE_PAGE):
        holding |= _holding(said, values)
        after = said[-1].id
    if within and holding:
        shown = await messages.shown(session, within, [message.id for message in holding])
        holding = {message: holding[message] for message in shown if message in holding}
    return facts, holding


def _with_related_statements(statements: Sequence[Memory], facts: Sequence[Memory]) -> list[Memory]:
    whole_keys = {fact.title for fact in facts if fact.change is Change.SET}
    values = {(fact.title, fact.text.casefold()) for fact in facts}
    return [
        old
        for old in statements
        if old.kind is Kind.FACT
        and (old.title in whole_keys or (old.title, old.text.casefold()) in values)
    ]


async def _stated_words(session: Session, fact: Memory) -> Words:
    """Return a value's words, without any that the extractor added to the person's own."""
    sources = await provenance.source_messages(session, [fact.id])
    words = distinctive_words(fact)
    return min(filter(None, (words & word_forms(m.text) for m in sources)), key=len, default=words)


def _holding(said: Sequence[Message], values: Collection[Words]) -> dict[Message, Words]:
    found = {}
    for message in said:
        forms = word_forms(message.text)
        if held := frozenset().union(*(value for value in values if value <= forms)):
            found[message] = held
    return found


async def plan_items(
    session: Session,
    cascade: DeletionCascade,
    person_id: int,
    items: Sequence[Item],
    repeats: Mapping[Message, Words],
) -> None:
    """Delete what a person chose, and set aside the messages that repeat it."""
    noted: dict[Message, Words] = {}
    for item in await removal.existing(session, [item.ref for item in items]):
        cascade.delete([item])
        if isinstance(item, Memory) and item.kind is Kind.FACT:
            await delete_sources(session, cascade, item)
        elif isinstance(item, Memory) and item.kind is Kind.NOTE and item.person_id == person_id:
            for source in await provenance.source_messages(session, [item.id]):
                if (source.person_id or await history.asker_of(session, source)) == person_id:
                    noted[source] = distinctive_words(item)
    gone = await removal.missing(session, [message.ref for message in repeats])
    held = {m: words for m, words in {**noted, **repeats}.items() if m.ref not in gone}
    group_id = min((message.id for message in held), default=0)
    for message, words in held.items():
        if message.ref not in cascade.doomed:
            hold = Hold(message.id, person_id, group_id, fingerprint(words))
            # Somebody else's note of a message is not this person's note to forget.
            cascade.set_aside(message, {hold}, words, dependants=message in repeats)


async def carried_by(session: Session, items: Sequence[Item]) -> list[Document]:
    """Return the documents that came with any of these that are messages."""
    posts = defaultdict(list)
    for item in items:
        if isinstance(item, Message):
            posts[item.channel_id].append(item.post_id)
    return [
        document
        for channel_id, post_ids in posts.items()
        for document in await documents.carried_by(session, channel_id, post_ids)
    ]


async def delete_sources(session: Session, cascade: DeletionCascade, fact: Memory) -> None:
    """Delete the messages that stated a fact. Their facts with other values stay."""
    value = distinctive_words(fact)
    sources = await provenance.source_messages(session, [fact.id])
    sources = [message for message in sources if message.person_id in (fact.person_id, None)]
    for message in sources:
        cascade.delete_source(message, value | notable_words(message.text))
    for _, other, _ in await provenance.citations_of(session, [message.id for message in sources]):
        if other.ref.kind is Kind.FACT and value and value <= word_forms(other.text):
            cascade.delete([other])


async def plan_erasure(session: Session, cascade: DeletionCascade, person_id: int) -> None:
    """Add whatever of a person's is not in the plan yet."""
    refs = [ref for ref in await removal.owned_by(session, person_id) if ref not in cascade.doomed]
    name_words = cache(value_words)
    for item in await removal.existing(session, refs):
        if isinstance(item, Message):
            cascade.delete([item], name_words(item.author) | notable_words(item.text))
        else:
            cascade.delete([item])
    cascade.delete(await scheduled_messages.reminders_of(session, person_id))
    identities = await people.identities(session, person_id)
    cascade.delete_documents(await documents.belonging_to(session, person_id, identities))
    cascade.delete(root for root, _ in await set_aside.roots_of(session, person_id))
    await cascade.follow()
    await drop_copies(session, cascade, identities)


async def drop_copies(
    session: Session, cascade: DeletionCascade, identities: Sequence[str]
) -> None:
    """Remove what notes and replies took from these people's posts, stored or not."""
    for _, item, source in await provenance.citations_of_authors(session, identities):
        if source not in cascade.dropped_sources.get(item.ref, ()):
            await cascade.drop_source(item, source)


async def plan_posts(
    session: Session, cascade: DeletionCascade, channel_id: int, post_ids: Collection[str]
) -> set[str]:
    """Delete posts and the documents that came with them. Return the posts that are not stored."""
    stored = await messages.posted_as(session, channel_id, set(post_ids))
    cascade.delete([message for message in stored.values() if message.ref not in cascade.doomed])
    cascade.delete_documents(await documents.carried_by(session, channel_id, post_ids))
    return set(post_ids) - set(stored)


async def plan_channels(session: Session, cascade: DeletionCascade, ids: set[int]) -> None:
    cascade.delete(await removal.contents_of_channels(session, ids))


async def plan_space(session: Session, cascade: DeletionCascade, space_id: int) -> None:
    channels = await places.channels_of(session, space_id)
    await plan_channels(session, cascade, {channel.id for channel in channels})
