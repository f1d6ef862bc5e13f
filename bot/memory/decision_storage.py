"""Stores the decisions that archiving noted, beside those that the conversation already has."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.audience import Audience
from bot.memory.decision_extraction import ExtractedDecision
from bot.memory.decisions import DecisionHistory, histories_of, sharing_terms, terms_of
from bot.records import Conversation, Decision, Kind, Memory, Message, Source
from bot.store import decisions, provenance
from bot.store.database import Session
from bot.text.cleaning import listed, shortened
from bot.text.terms import all_terms, terms

MOST_RELATED = 12
_MOST_NEARBY = 3
_MOST_TERMS = 2000


async def related_to(
    session: Session, audience: Audience, said: Sequence[Message]
) -> list[DecisionHistory]:
    """Return other conversations' decisions that this one might change."""
    words = terms(" ".join(message.text[:1000] for message in said))
    found = await sharing_terms(session, audience, list(dict.fromkeys(words))[:_MOST_TERMS])
    # "Scrap that, we're switching" shares no word with the decision that it changes.
    nearby = histories_of(await decisions.nearest_to(session, audience, said[0], _MOST_NEARBY))
    series = {history.current.series_id: history for history in (*nearby, *found)}
    others = (
        [old for old in history.decisions if old.conversation_id != said[0].conversation_id]
        for history in series.values()
    )
    return [DecisionHistory(rest) for rest in others if rest][:MOST_RELATED]


@dataclass(frozen=True, slots=True)
class DecisionStorage:
    """Stores one conversation's decisions, within the archive job's transaction."""

    session: Session
    conversation: Conversation
    now: datetime

    async def store(self, findings: Sequence[ExtractedDecision]) -> None:
        """Add what is new. A stored decision stays, since any change of a source withdraws it."""
        if not findings:
            return
        new, stored = list(findings), await decisions.made_in(self.session, self.conversation.id)
        for decision in stored:
            if same := await self._found_again(decision, new):
                new.remove(same)
        for finding in new:
            if not await decisions.any_dismissed(self.session, finding.cited):
                await self._add(finding, finding.replaces or self._changed_by(finding, stored))

    async def _found_again(
        self, decision: Decision, findings: Sequence[ExtractedDecision]
    ) -> ExtractedDecision | None:
        """The model words a decision differently each time, so it is known by its sources."""
        sources = set(await provenance.source_messages(self.session, [decision.memory.id]))
        same = (
            finding
            for finding in findings
            if finding.outcome == decision.memory.text
            or (sources.intersection(finding.cited) and not self._is_later(finding))
        )
        words = terms_of(decision)
        return max(
            same, key=lambda f: len(words & all_terms(f"{f.topic} {f.outcome}")), default=None
        )

    def _changed_by(
        self, finding: ExtractedDecision, stored: Sequence[Decision]
    ) -> Decision | None:
        """An import can add to a conversation that was archived, and so change its decision."""
        topic = all_terms(finding.topic) if self._is_later(finding) else None
        return next((old for old in stored if all_terms(old.memory.title) == topic), None)

    def _is_later(self, finding: ExtractedDecision) -> bool:
        return finding.cited[-1].id > self.conversation.mined_to

    async def _add(self, finding: ExtractedDecision, replaces: Decision | None) -> None:
        outcome = all_terms(finding.outcome)
        clearest = max(finding.cited, key=lambda message: len(outcome & all_terms(message.text)))
        authors = dict.fromkeys(shortened(message.author, 40) for message in finding.cited)
        decision = Decision(
            Memory(
                Kind.DECISION,
                self.conversation.channel_id,
                self.conversation.reach,
                finding.outcome,
                finding.cited[-1].sent_at,
                title=finding.topic,
                link=clearest.link,
            ),
            self.conversation.id,
            replaces.series_id if replaces else 0,
            listed(list(authors)),
            finding.owner,
            finding.due,
            finding.reverses,
        )
        memory = await decisions.add(self.session, decision, terms_of(decision))
        sources = [Source(message.channel_id, message.post_id, "") for message in finding.sources]
        await provenance.cite(self.session, memory.ref, sources, self.now)
