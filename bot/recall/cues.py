"""Ranking signals from a query's cues: its speakers, its dates and the kind of answer it wants."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.recall.dates import seconds_since
from bot.recall.index.reply_links import PROMPT, RESPONSE
from bot.recall.index.speakers import BOT
from bot.recall.matches import Matches
from bot.recall.query import ParsedQuery

Signals = dict[str, NDArray[Any]]

_WEEK = 7 * 86_400
_IMPLIED_SHARE = 0.5  # "Why does my build fail?" may well be answered by someone else.
_RAREST = 400  # One row in this many. A cue that is rarer still counts no more.


def speaker_cues(match: Matches, parsed: ParsedQuery) -> Signals:
    """Mark the rows by, to and about the people that the query is about."""
    speakers, about_self = match.rows["speaker"], match.rows["about_self"]
    signals: Signals = {"by_bot": speakers == BOT}
    if parsed.first_person:
        signals["self_as_asked"] = about_self
    if not parsed.subjects:
        return signals
    first = _among(speakers, parsed.subjects[0])
    anyone = _among(speakers, set().union(*parsed.subjects))
    naming = match.naming(parsed.names)
    if parsed.names or (parsed.first_person and not parsed.requests):
        written = sum(map(match.segment.speakers.rows_by.count, parsed.subjects[0]))
        rarity = _rarity(written, match.segment.length)
        rarity *= np.float32(1 if parsed.names else _IMPLIED_SHARE)
        present = np.zeros(match.by_conversation.shape[1], np.float32)
        present[match.conversations[anyone]] = present[match.conversations[naming]] = rarity
        signals |= {
            "by_rare_subject": first * rarity,
            "answers_rare_subject": first.take(match.links[:, PROMPT]) * rarity,
            "with_rare_subject": present[match.conversations],
        }
    # A message that names someone outside the exchange is about that person.
    partners = match.links[naming][:, [PROMPT, RESPONSE]]
    first[naming[~(anyone[partners].any(axis=1) | anyone[naming])]] = True
    return signals | {
        "by_subject": first,
        "by_any_subject": anyone,
        "subject_on_self": anyone * about_self,
    }


def date_cues(match: Matches, parsed: ParsedQuery) -> Signals:
    """People mention an event on its day, or within about a week."""
    if not parsed.spans:
        return {}
    since = seconds_since(parsed.spans, match.rows["time"])
    within, nearness = since < 0, np.exp(-np.maximum(since, 0) / _WEEK)
    return {
        "in_dates": within,
        "in_rare_dates": within * _rarity(int(within.sum()), match.segment.length),
        # A question with no words is about the days themselves.
        "soon_after_dates": nearness * ~within * bool(parsed.terms),
        "dated_near_dates": nearness * match.rows["has_time"],
    }


def answer_cues(match: Matches, parsed: ParsedQuery) -> Signals:
    """Mark the rows that contain what is asked for: a time, a number or a name."""
    asked = {
        "has_time": parsed.asks_when,
        "has_number": parsed.asks_number,
        "has_name": parsed.asks_name,
    }
    return {f"{trait}_as_asked": match.rows[trait] for trait, wanted in asked.items() if wanted}


def _among(speakers: NDArray[np.int64], people: set[int]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = np.logical_or.reduce([speakers == person for person in people])
    return found


def _rarity(count: int, among: int) -> np.float32:
    """Return how much a cue narrows the search, from 0 to 1."""
    return np.float32(min(1, math.log(among / (1 + count), _RAREST)))
