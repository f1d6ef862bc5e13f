"""Applies an edit. An edit is not a deletion: only the words that it took out are forgotten."""

from collections.abc import Sequence
from datetime import datetime

from bot.audience import Reach
from bot.memory.cascade import distinctive_words
from bot.memory.deletion import Deletion
from bot.records import Kind, Memory, Message
from bot.store import edits, provenance
from bot.store.provenance import Citation
from bot.text.tracing import Edit, cut, fingerprint, matching, notable_words, sentences, word_forms


async def edit_stored(deletion: Deletion, old: Message, text: str, *, paused: bool) -> None:
    """Change a stored message in place. While its author is paused, no new words are stored."""
    edit, cascade = Edit.between(old.text, text), deletion.cascade
    citations = await provenance.citations_of(deletion.session, {old.id})
    facts = [citation for citation in citations if citation.item.ref.kind is Kind.FACT]
    values = (distinctive_words(citation.item) for citation in facts)
    forgotten = edit.removed & notable_words(old.text).union(*values)
    if paused:
        text = cut(old.text, edit.removed & (forgotten or edit.removed))
    cascade.rewrite(old, text, forgotten)
    for _, fact, source in facts:
        if distinctive_words(fact) & edit.removed:
            await cascade.drop_source(fact, source)
    if edit.changes_meaning:
        await _update_copies(deletion, citations, old, text)
        for _, item, _ in citations:
            if item.ref.kind is Kind.DECISION:
                cascade.delete_source(item, frozenset())
    mends_a_fact = any(distinctive_words(citation.item) & edit.mended for citation in facts)
    if edit.changes_meaning or mends_a_fact:
        limited = [c.item.reach for c in facts if c.item.reach is not old.reach]
        await edits.mark_unread(deletion.session, old.id, kept_to_dms=Reach.DM in limited)
        deletion.conversation_ids.add(old.conversation_id)


async def edit_unstored(
    deletion: Deletion, channel_id: int, post_id: str, text: str, edited_at: datetime
) -> None:
    """Follow an edit of a post that is not stored, but that a note or a reply took words from."""
    cascade = deletion.cascade
    found = await provenance.citations_of_posts(deletion.session, channel_id, [post_id], edited_at)
    for _, item, source in found:
        if isinstance(item, Message) and source.fingerprint:
            words = matching(source.fingerprint, word_forms(item.text))
            removed = words & Edit.between(" ".join(words), text).removed
            await cascade.cut_from_post(item, source, removed)
            continue
        if source.fingerprint:
            lines = matching(source.fingerprint, sentences(item.text))
            taken = " ".join(line.partition(": ")[2] or line for line in lines)
        else:
            taken = item.text
        removed = Edit.between(taken, text).removed & notable_words(taken)
        if item.ref.kind is not Kind.FACT:
            cascade.cut(item, removed)
        elif removed:
            await cascade.drop_source(item, source)


async def _update_copies(
    deletion: Deletion, citations: Sequence[Citation], old: Message, text: str
) -> None:
    """A note that is a plain copy of the message follows it. Other notes only lose words."""
    old_line, new_line = f"{old.author}: {old.text}", f"{old.author}: {text}"
    for _, note, source in citations:
        if isinstance(note, Memory) and note.kind is Kind.NOTE:
            new = text if note.text == old.text else note.text.replace(old_line, new_line)
            deletion.cascade.rewrite(note, new, notable_words(note.text) - word_forms(new))
            if source.fingerprint and new != note.text:
                copied = source._replace(fingerprint=fingerprint(sentences(new_line)))
                await provenance.update_fingerprint(deletion.session, note.id, copied)
