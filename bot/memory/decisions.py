"""Works out which decisions are current for an audience, and which of them a text is about.

Decisions are never overwritten. Of those in one series that an audience may see, the one that was
made last is current. So a private reversal changes nothing in public.
"""

import calendar
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from bot.audience import Audience, Reach
from bot.records import Decision, Memory
from bot.store import decisions
from bot.store.database import Session
from bot.text.grounding import notable_terms
from bot.text.terms import all_terms, terms

QUESTION_LIMIT = 2000
LATEST = 5

_DECIDING = all_terms("decide decision agree agreed settled decidimos décidé entschieden 决定 決定")
_ASKING = re.compile(r"[?？]|\b(?:what|which|who|when|did|any|list|show|remind)\b", re.IGNORECASE)
_CALENDAR = all_terms(" ".join([*calendar.day_name, *calendar.month_name, "days ago since"]))
_VAGUE = all_terms(
    "latest last recent recently lately far new today yesterday week month year team made make "
    "list show tell remind anything everything things"
)


@dataclass(frozen=True, slots=True)
class DecisionHistory:
    """The decisions on one topic that an audience can see, oldest first."""

    decisions: Sequence[Decision]

    @property
    def current(self) -> Decision:
        return self.decisions[-1]

    @property
    def replaced(self) -> Sequence[Decision]:
        return self.decisions[:-1]

    @property
    def memories(self) -> list[Memory]:
        return [decision.memory for decision in self.decisions]

    @property
    def topic(self) -> str:
        """A later decision may have no topic of its own, as when people only say "move it"."""
        return next(filter(None, (decision.memory.title for decision in self.decisions)), "")


def histories_of(found: Iterable[Decision]) -> list[DecisionHistory]:
    """Group decisions by series. The series that changed last comes first."""
    series: dict[int, list[Decision]] = defaultdict(list)
    private_topics: dict[frozenset[str], int] = {}
    for decision in sorted(set(found), key=lambda decision: decision.memory.id):
        series[decision.series_id].append(decision)
        topic = all_terms(decision.memory.title)
        if topic and decision.memory.reach is not Reach.PUBLIC:
            private_topics[topic] = decision.series_id
        elif topic in private_topics:
            # The model could not be shown the private one, so only their topic links the two.
            unseen = series.pop(private_topics.pop(topic), [])
            series[decision.series_id] += unseen
    histories = [DecisionHistory(sorted(group, key=_made_at)) for group in series.values()]
    return sorted(histories, key=lambda history: _made_at(history.current), reverse=True)


def terms_of(decision: Decision) -> frozenset[str]:
    """Return the terms by which a decision is found."""
    return frozenset(terms(f"{decision.memory.title} {decision.memory.text} {decision.owner}"))


async def sharing_terms(
    session: Session, audience: Audience, wanted: Collection[str]
) -> list[DecisionHistory]:
    """Return the histories that have any of these terms, best first. A topic's count double."""

    def score(history: DecisionHistory) -> int:
        return sum(map(len, _shared_terms(history, wanted)))

    found = await decisions.with_terms(session, audience, wanted) if wanted else []
    return sorted(histories_of(found), key=score, reverse=True)


async def search(session: Session, audience: Audience, words: str) -> list[DecisionHistory]:
    return await sharing_terms(session, audience, set(terms(words[:QUESTION_LIMIT])))


async def relevant_to(
    session: Session, audience: Audience, message: str, recalled_ids: Collection[int] = ()
) -> list[DecisionHistory]:
    """Return the histories that a message is about, or that a recalled message is a source of."""
    message = message[:QUESTION_LIMIT]
    said = frozenset(terms(message))
    asks = bool(said & _DECIDING and _ASKING.search(message))
    subject, notable = said - _DECIDING - _VAGUE, notable_terms(message)
    if asks and all(term in _CALENDAR or term.isdecimal() for term in subject):
        return histories_of(await decisions.latest(session, audience, LATEST))

    def is_about(history: DecisionHistory) -> bool:
        in_topic, anywhere = _shared_terms(history, subject)
        whole_topic = bool(in_topic) and in_topic.issuperset(terms(history.topic))
        return asks or whole_topic or bool(in_topic & notable) or len(anywhere & notable) > 1

    about = list(filter(is_about, await sharing_terms(session, audience, subject)))
    cited = await decisions.citing(session, audience, recalled_ids) if recalled_ids else []
    listed = {decision for history in about for decision in history.decisions}
    return about + histories_of(set(cited) - listed)


def _shared_terms(history: DecisionHistory, wanted: Collection[str]) -> tuple[set[str], set[str]]:
    """Return the wanted terms that are in its topics, and those that are anywhere in it."""
    topics = all_terms(" ".join(decision.memory.title for decision in history.decisions))
    anywhere = {term for decision in history.decisions for term in terms_of(decision)}
    return set(topics.intersection(wanted)), anywhere.intersection(wanted)


def _made_at(decision: Decision) -> tuple[float, int]:
    return decision.memory.stated_at.timestamp(), decision.memory.id
