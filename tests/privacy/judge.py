"""Compares prompts and tables with the ledger. Each failure begins with the promise it breaks.

leak: a word reached somebody who may not hear it. return: a forgotten word is stored or used.
loss: something that nobody asked to remove is gone, cut, set aside or unheard.
"""

from typing import NamedTuple

from tests.privacy.ledger import Fate
from tests.privacy.words import planted, quotes, sentences, tracked

ROWS = """
    SELECT post_id, '', text, id, id IN (SELECT COALESCE(message_id, 0) FROM set_aside)
    FROM messages
    UNION ALL
    SELECT CASE kind WHEN 'fact' THEN title ELSE substr(kind, 1, 1) || m.id END, c.key, text, m.id,
        m.id IN (SELECT COALESCE(memory_id, 0) FROM set_aside)
    FROM memories m JOIN channels c ON c.id = m.channel_id
    WHERE kind IN ('fact', 'note', 'passage')
    UNION ALL
    SELECT 'r' || id, '', text, id, FALSE FROM schedules
    WHERE kind = 'reminder' AND channel_id IS NOT NULL
"""


class Row(NamedTuple):
    text: str
    id: int
    aside: bool


def rows_by_address(rows):
    return {(key, channel): Row(text, id_, bool(aside)) for key, channel, text, id_, aside in rows}


def address(item):
    return item.key, item.room.place.channel if item.kind in ("fact", "note", "document") else ""


def check_prompt(ledger, shown, room, speaker):
    for word in sorted(planted(shown)):
        _check_not_forgotten(ledger, word)
        suppliers = ledger.suppliers(word, room, speaker)
        assert suppliers, f"leak: {word} reached {room.place.channel}"
        usable = any(item.fate(word) is Fate.IN_USE for item in suppliers)
        assert usable, f"return: {word} reached a prompt through {suppliers}"


def check_background(ledger, shown):
    """A job may read its conversation's own room, and what may be heard there."""
    transcript = shown.rpartition("</decisions>")[2]  # A decision may quote another room's message.
    rooms = {item.room for item in ledger.standing("message") if quotes(transcript, item.text)}
    for word in sorted(planted(shown)):
        _check_not_forgotten(ledger, word)
        for room in rooms if "<transcript" in shown else ():
            said_here = any(item.room is room and item.has(word) for item in ledger.items)
            assert said_here or ledger.suppliers(word, room, ""), f"leak: {word} reached a job"


def check_heard(ledger, parrot, question, history, wanted):
    """The model must have the conversation so far, the speaker's facts, and what it looked for."""
    room, speaker = question.room, question.owner
    lines = "\n".join(line.text for line in parrot.prompt.lines)
    for item in history:
        text = item.text.partition("\n\nTools used")[0]
        assert not item.in_use or text in lines, f"loss: {item} is not in the history"
    for fact in ledger.standing("fact", owner=speaker):
        if ledger.must_hear(fact, room, speaker):
            known = fact.text in planted("\n".join(parrot.prompt.system))
            assert known, f"loss: {fact} is not in the prompt"
    if wanted and ledger.must_hear(wanted, room, speaker) and not parrot.reads_public_only:
        result = parrot.results["search_memory"]
        # One word of two may be too small a part of a query, above all beside a full match.
        is_diluted = "treasure" in parrot.looks_for and (
            "[m" not in result or "treasure" not in wanted.text
        )
        assert wanted.text in result or is_diluted, f"loss: search did not find {wanted}"


def check_store(ledger, rows):
    """Accept each change that the rules allow, oldest first, and insist on those they require."""
    items = [item for item in ledger.items if item.stored]
    expected = {address(item) for item in items if not item.deleted}
    for item in items:
        row = rows.get(address(item))
        if item.deleted:
            assert not row or address(item) in expected, f"return: {item} was not deleted"
        else:
            _accept_text(item, row)
    anything_held = any(item.held for item in ledger.standing())
    for item in items:
        if not item.deleted:
            _accept_aside(item, rows[address(item)].aside, anything_held)
            _check_words(item)


def check_tables(ledger, everything):
    """No table of any kind has a word that no stored item has."""
    kept = planted(" ".join(item.text for item in ledger.standing() if item.stored))
    for word in sorted(planted(everything) - kept):
        at = everything.index(word)
        assert word.isdecimal(), f"return: {word} is in a table: {everything[at - 99 : at + 50]}"


def _check_not_forgotten(ledger, word):
    standing = any(item.in_use and item.has(word) for item in ledger.items)
    assert standing, f"return: {word} reached a prompt"


def _accept_text(item, row):
    if row and row.text == item.text:
        return
    assert item.kind != "document", f"loss: {item} became {row}"
    is_copy = item.kind == "note" and item.sources
    assert row or is_copy, f"loss: {item} was deleted"
    text = row.text if row else ""
    if not (is_copy and text == item.sources[0].text):
        assert set(sentences(text)) <= set(sentences(item.text)), f"loss: {item} became {text!r}"
        for sentence in set(sentences(item.text)) - set(sentences(text)):
            assert _may_cut(item, sentence), f"loss: {sentence!r} was cut from {item}"
    item.text, item.deleted = text, not row


def _may_cut(item, sentence):
    if item.kind == "note":
        return any(source.deleted or sentence not in source.text for source in item.sources)
    return any(
        not all(supplier.has(word) for supplier in item.suppliers.get(word, ()))
        and not any(message.has(word) for message in item.quoted)
        for word in tracked(sentence)
    )


def _accept_aside(item, aside, anything_held):
    required = item.held or (item.kind == "reply" and item.sources[0].held)
    assert aside or not required, f"return: {item} was not set aside"
    if aside and not required:
        allowed = anything_held and (item.aside or _may_set_aside(item))
        assert allowed, f"loss: {item} is set aside"
    item.aside = aside


def _may_set_aside(item):
    if item.kind == "note":
        return any(source.aside for source in item.sources)
    return any(
        any(supplier.aside for supplier in item.suppliers.get(word, ()))
        and not any(message.in_use and message.has(word) for message in item.quoted)
        for word in tracked(item.text)
    )


def _check_words(item):
    for word in sorted(planted(item.text)):
        least = Fate.SET_ASIDE if item.aside else Fate.IN_USE
        assert item.fate(word) >= least, f"return: {word} lives on in {item}"
