"""Applies an edit. An edit is not a deletion: only the words that it took out are forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.audience import Reach
from bot.memory.cascade import DeletionCascade, distinctive_words
from bot.memory.deletion import Deletion
from bot.records import Kind, Memory, Message, Source
from bot.store import edits, provenance
from bot.store.database import Session
from bot.store.provenance import Citation
from bot.text.tracing import Edit, cut, fingerprint, matching, notable_words, sentences, word_forms


@dataclass(slots=True)
class PlannedEdit:
    """What an edit must store, beyond the changes in its cascade."""

    old: Message
    needs_reading: bool = False
    """Its facts and its conversation's summary may have changed."""
    copies: Sequence[tuple[int, Source]] = ()
    """The notes that copy it, by id, each with its new fingerprint."""

    async def store(self, deletion: Deletion) -> None:
        session, old = deletion.session, self.old
        for note_id, source in self.copies:
            await provenance.update_fingerprint(session, note_id, source)
        if self.needs_reading:
            cited = [citation.item for citation in await provenance.citations_of(session, {old.id})]
            reaches = {item.reach for item in cited if item.ref.kind is Kind.FACT} - {old.reach}
            await edits.mark_unread(session, old.id, kept_to_dms=Reach.DM in reaches)
            deletion.conversation_ids.add(old.conversation_id)


async def plan_edit(
    session: Session, cascade: DeletionCascade, old: Message, text: str, *, paused: bool
) -> PlannedEdit:
    """Change a stored message in place. While its author is paused, no new words are stored."""
    edit, planned = Edit.between(old.text, text), PlannedEdit(old)
    citations = await provenance.citations_of(session, {old.id})
    facts = [citation for citation in citations if citation.item.ref.kind is Kind.FACT]
    values = (distinctive_words(citation.item) for citation in facts)
    forgotten = edit.removed & notable_words(old.text).union(*values)
    if paused:
        if not forgotten:
            return planned
        text = cut(old.text, forgotten)
    cascade.rewrite(old, text, forgotten)
    for _, fact, source in facts:
        if distinctive_words(fact) & edit.removed:
            await cascade.drop_source(fact, source)
    if edit.changes_meaning:
        planned.copies = _update_copies(cascade, citations, old, text)
        for _, item, _ in citations:
            if item.ref.kind is Kind.DECISION:
                cascade.delete_source(item, frozenset())
    mends_a_fact = any(distinctive_words(citation.item) & edit.mended for citation in facts)
    planned.needs_reading = edit.changes_meaning or mends_a_fact
    return planned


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
        if source.shared_words is not None:
            removed = matching(source.shared_words, removed)
        if item.ref.kind is not Kind.FACT:
            cascade.cut(item, removed)
        elif removed:
            await cascade.drop_source(item, source)


def _update_copies(
    cascade: DeletionCascade, citations: Sequence[Citation], old: Message, text: str
) -> list[tuple[int, Source]]:
    """A note that is a plain copy of the message follows it. Other notes only lose words."""
    old_line, new_line = f"{old.author}: {old.text}", f"{old.author}: {text}"
    copies = []
    for _, note, source in citations:
        if isinstance(note, Memory) and note.kind is Kind.NOTE:
            new = text if note.text == old.text else note.text.replace(old_line, new_line)
            cascade.rewrite(note, new, notable_words(note.text) - word_forms(new))
            if source.fingerprint and new != note.text:
                copied = source._replace(fingerprint=fingerprint(sentences(new_line)))
                copies.append((note.id, copied))
    return copies
