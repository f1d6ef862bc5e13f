"""Ranking signals. Each has fitted weights of the same name.

Broad signals are cheap enough for thousands of rows, and choose a shortlist. Close signals are
computed only for the shortlist.
"""

import numpy as np

from bot.recall.arrays import VECTOR_SCALE, Floats, Rows, unit
from bot.recall.cues import Signals, answer_cues, date_cues, speaker_cues
from bot.recall.index.reply_links import AFTER, AROUND, BEFORE, OWN_BEFORE, PROMPT, REACH, RESPONSE
from bot.recall.matches import EXACT, Matches, Scale
from bot.recall.query import ParsedQuery

__all__ = ["Signals", "broad_signals", "close_signals", "part_coverage", "reweighted"]

_IF_BRIEF = ("early", "meaning", "words_so_far", "words_in_conversation")
# An answer that is spread over months is not in any single conversation.
_IF_SEVERAL = ("best_in_conversation", "words_in_conversation")

_DECAY = 0.85 ** np.arange(1, REACH + 1, dtype=np.float32)[:, None]
_SMALL_PART = 0.15  # As a share of the query. Covering a smaller part counts for less.


def broad_signals(match: Matches, parsed: ParsedQuery, scale: Scale) -> Signals:
    """Return signals for every row that is being scored."""
    rows, links = match.rows, match.links
    words = scale.in_messages @ match.anywhere / scale.best
    conversation = match.conversations
    peaks = np.zeros(match.by_conversation.shape[1], np.float32)
    np.maximum.at(peaks, conversation, words)
    of_a_part = part_coverage(match, parsed, scale).max(axis=0) if parsed.parts else words
    signals: Signals = {
        "words": words,
        # As in BM25: a long message has many words by chance.
        "words_for_length": words / (0.625 + 0.375 * match.relative_lengths),
        "words_of_a_part": of_a_part,
        "words_in_prompt": words.take(links[:, PROMPT]),
        "words_in_response": words.take(links[:, RESPONSE]),
        "words_in_own_before": words.take(links[:, OWN_BEFORE]),
        "best_in_conversation": peaks[conversation],
        "words_in_conversation": (scale.in_conversations @ match.by_conversation)[conversation],
        "length": np.log1p(rows["words"]),
        "new_words": rows["new_words"],
        "early": 1 / (1 + rows["turn"]),
    }
    signals |= speaker_cues(match, parsed) | date_cues(match, parsed)
    return signals | answer_cues(match, parsed) | _embedding(match, scale)


def part_coverage(match: Matches, parsed: ParsedQuery, scale: Scale) -> Floats:
    """Return a part-by-row table of how much of each part of the question each row covers."""
    shares = np.zeros((len(parsed.parts), len(parsed.terms)), np.float32)
    for at, part in enumerate(parsed.parts):
        shares[at, part] = scale.in_messages[part]
    shares /= (shares.sum(axis=1, keepdims=True) + _SMALL_PART) * max(scale.best, 0.5)
    return shares @ match.anywhere


def reweighted(signals: Signals, parsed: ParsedQuery) -> Signals:
    """Copy some signals under other names, so that each kind of question has its own weights."""
    brevity = 3 / (1 + len(parsed.terms))
    copies = {f"{name}_if_brief": signals[name] * brevity for name in _IF_BRIEF}
    if parsed.asks_several:
        copies |= {f"{name}_if_several": signals[name] for name in _IF_SEVERAL}
    return copies


def close_signals(match: Matches, scale: Scale, rows: Rows) -> Signals:
    """Return further signals for the rows of a shortlist."""
    entries = match.rows[rows]
    return {
        **_coverage(match, scale, rows),
        **_meaning(match, scale, rows),
        "telling": entries["telling"],
        "has_name": entries["has_name"],
        "has_number": entries["has_number"],
        "relative_length": np.log(match.relative_lengths[rows] + 0.1),
        "last": match.links[rows, AFTER] == 0,
    }


def _embedding(match: Matches, scale: Scale) -> Signals:
    if match.nearness is None:
        return {}
    z_scores = (match.nearness - scale.usual_nearness) / scale.nearness_spread
    z_scores = z_scores * (match.nearness != 0)
    prompts = match.links[:, PROMPT]
    return {"embedding": z_scores, "embedding_of_prompt": z_scores.take(prompts)}


def _coverage(match: Matches, scale: Scale, rows: Rows) -> Signals:
    """Measure how much of the query a row covers, alone and with its neighbours."""
    shares = scale.in_messages / scale.best
    own = match.anywhere[:, rows]
    prompts = match.links[rows, PROMPT]
    in_prompt = match.anywhere[:, prompts]
    asked = in_prompt * (in_prompt > match.stated[:, prompts])
    trail = np.maximum(own, _decayed(match, rows, BEFORE))
    in_conversation = match.by_conversation[:, match.conversations[rows]] > EXACT
    # A word that nobody has used is often the asker's own, such as "hobbies".
    used = scale.in_messages * scale.used
    return {
        "words_stated": shares @ match.stated[:, rows],
        "words_asked_of_it": shares @ asked,
        "words_so_far": shares @ trail,
        "words_around": shares @ np.maximum(trail, _decayed(match, rows, AFTER)),
        "rare_words": np.log1p(scale.in_messages @ own * scale.telling),
        "used_words_so_far": used @ trail / (used.sum() + 0.05),
        "loose_words_so_far": scale.in_messages @ np.sqrt(trail),
        "exact_words_in_conversation": scale.in_messages @ in_conversation,
    }


def _decayed(match: Matches, rows: Rows, direction: int) -> Floats:
    """Return each term's best match in the next few messages, decayed by distance."""
    link = match.links[:, direction]
    steps = [link[rows]]
    while len(steps) < REACH:
        steps.append(link[steps[-1]])
    best: Floats = (match.anywhere.take(steps, axis=1) * _DECAY).max(axis=1)
    return best


def _meaning(match: Matches, scale: Scale, rows: Rows) -> Signals:
    vectors, numbers, gist = match.segment.vectors, match.numbers[rows], scale.gist
    own = vectors[numbers].astype(np.float32) / VECTOR_SCALE
    around = vectors[match.segment.links.table[numbers][:, AROUND].T]
    prompt = around[0].astype(np.float32) / VECTOR_SCALE
    context = around.sum(axis=0, dtype=np.float32) / VECTOR_SCALE
    of_terms = np.maximum(match.directions @ own.T, 0)
    return {
        "meaning": own @ gist,
        "meaning_of_missing_words": scale.in_messages @ (of_terms * (1 - match.anywhere[:, rows])),
        "meaning_of_prompt": prompt @ gist,
        "meaning_in_context": unit(own + context / 2) @ gist,
        "echoes_prompt": np.vecdot(own, prompt),
        "said_before": np.tril(own @ own.T, -1).max(axis=1),
    }
