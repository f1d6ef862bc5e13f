"""Ranking signals. Each has a fitted weight of the same name.

Broad signals are cheap enough for thousands of rows, and choose a shortlist. Close signals are
computed only for the shortlist.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import VECTOR_SCALE, Floats, Rows, unit
from bot.recall.dates import seconds_since
from bot.recall.index.reply_links import AFTER, AROUND, BEFORE, OWN_BEFORE, PROMPT, REACH, RESPONSE
from bot.recall.matches import Matches, Scale
from bot.recall.query import ParsedQuery

Signals = dict[str, NDArray[Any]]

_IF_BRIEF = ("early", "meaning", "words_so_far", "words_in_conversation")
# An answer that is spread over months is not in any single conversation.
_IF_SEVERAL = ("best_in_conversation", "words_in_conversation")

_WEEK = 7 * 86_400
_DECAY = 0.85 ** np.arange(1, REACH + 1, dtype=np.float32)[:, None]


def broad_signals(match: Matches, parsed: ParsedQuery, scale: Scale) -> Signals:
    """Return signals for every row that is being scored."""
    rows, links = match.rows, match.links
    words = scale.in_messages @ match.anywhere / scale.best
    conversation = match.conversations
    peaks = np.zeros(match.by_conversation.shape[1], np.float32)
    np.maximum.at(peaks, conversation, words)
    signals: Signals = {
        "words": words,
        "words_in_prompt": words.take(links[:, PROMPT]),
        "words_in_response": words.take(links[:, RESPONSE]),
        "words_in_own_before": words.take(links[:, OWN_BEFORE]),
        "best_in_conversation": peaks[conversation],
        "words_in_conversation": (scale.in_conversations @ match.by_conversation)[conversation],
        "length": np.log1p(rows["words"]),
        "new_words": rows["new_words"],
        "early": 1 / (1 + rows["turn"]),
    }
    signals |= _speaker_cues(match, parsed) | _date_cues(match, parsed)
    return signals | _answer_type(match, parsed) | _embedding(match, scale)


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
        **_coverage(match, scale.in_messages / scale.best, rows),
        **_meaning(match, scale.gist, rows),
        "telling": entries["telling"],
        "has_name": entries["has_name"],
    }


def _speaker_cues(match: Matches, parsed: ParsedQuery) -> Signals:
    if not parsed.subjects:
        return {}
    speakers = match.rows["speaker"]
    first = _among(speakers, parsed.subjects[0])
    anyone = _among(speakers, set().union(*parsed.subjects))
    # A message that names someone outside the exchange is about that person.
    naming = match.naming(parsed.names)
    partners = match.links[naming][:, [PROMPT, RESPONSE]]
    first[naming[~(anyone[partners].any(axis=1) | anyone[naming])]] = True
    return {"by_subject": first, "subject_on_self": anyone * match.rows["about_self"]}


def _among(speakers: NDArray[np.int64], people: set[int]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = np.logical_or.reduce([speakers == person for person in people])
    return found


def _date_cues(match: Matches, parsed: ParsedQuery) -> Signals:
    """People mention an event on its day, or within about a week."""
    if not parsed.spans:
        return {}
    since = seconds_since(parsed.spans, match.rows["time"])
    nearness = np.exp(-np.maximum(since, 0) / _WEEK)
    return {
        "in_dates": since < 0,
        "soon_after_dates": nearness * (since >= 0),
        "dated_near_dates": nearness * match.rows["has_time"],
    }


def _answer_type(match: Matches, parsed: ParsedQuery) -> Signals:
    """Mark the rows that contain what is asked for: a time, a number or a name."""
    asked = {
        "has_time": parsed.asks_when,
        "has_number": parsed.asks_number,
        "has_name": parsed.asks_name,
    }
    return {f"{trait}_as_asked": match.rows[trait] for trait, wanted in asked.items() if wanted}


def _embedding(match: Matches, scale: Scale) -> Signals:
    if match.nearness is None:
        return {}
    z_scores = (match.nearness - scale.usual_nearness) / scale.nearness_spread
    z_scores = z_scores * (match.nearness != 0)
    prompts = match.links[:, PROMPT]
    return {"embedding": z_scores, "embedding_of_prompt": z_scores.take(prompts)}


def _coverage(match: Matches, shares: Floats, rows: Rows) -> Signals:
    """Measure how much of the query a row covers, alone and with its neighbours."""
    links = match.links
    own = match.anywhere[:, rows]
    prompts = links[rows, PROMPT]
    in_prompt = match.anywhere[:, prompts]
    asked = in_prompt * (in_prompt > match.stated[:, prompts])
    trail = np.maximum(own, _decayed(match, rows, BEFORE))
    return {
        "words_squared": (shares @ own) ** 2,
        "words_stated": shares @ match.stated[:, rows],
        "words_asked_of_it": shares @ asked,
        "words_so_far": shares @ trail,
        "words_around": shares @ np.maximum(trail, _decayed(match, rows, AFTER)),
    }


def _decayed(match: Matches, rows: Rows, direction: int) -> Floats:
    """Return each term's best match in the next few messages, decayed by distance."""
    link = match.links[:, direction]
    steps = [link[rows]]
    while len(steps) < REACH:
        steps.append(link[steps[-1]])
    best: Floats = (match.anywhere.take(steps, axis=1) * _DECAY).max(axis=1)
    return best


def _meaning(match: Matches, gist: Floats, rows: Rows) -> Signals:
    vectors, numbers = match.segment.vectors, match.numbers[rows]
    own = vectors[numbers].astype(np.float32) / VECTOR_SCALE
    around = vectors[match.segment.links.table[numbers][:, AROUND].T]
    prompt = around[0].astype(np.float32) / VECTOR_SCALE
    context = around.sum(axis=0, dtype=np.float32) / VECTOR_SCALE
    return {
        "meaning": own @ gist,
        "meaning_of_prompt": prompt @ gist,
        "meaning_in_context": unit(own + context / 2) @ gist,
        "echoes_prompt": np.vecdot(own, prompt),
        "said_before": np.tril(own @ own.T, -1).max(axis=1),
    }
