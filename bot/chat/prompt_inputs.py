"""The inputs of one prompt, filtered for its audience and trimmed to its budgets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from bot.chat.outside_prompt import OutsideInputs
from bot.chat.period import PeriodSample
from bot.chips.activation import ActiveChips
from bot.llm.model import Media
from bot.memory.attribution import Attribution
from bot.memory.decisions import DecisionHistory
from bot.memory.ephemeral import EphemeralPost
from bot.memory.facts import Fact
from bot.records import Memory, Message, Use
from bot.store.reading import Coverage
from bot.text.citations import Citation
from bot.text.cleaning import shortened


@dataclass(frozen=True, slots=True)
class Attached:
    """A note or recalled item, with the part of its text that fits, if any."""

    item: Message | Memory
    score: float
    text: str = field(repr=False)
    later_word: bool = False
    """It follows up an earlier recalled message, and may change what that one says."""


@dataclass(frozen=True, slots=True)
class PromptInputs:
    """Everything retrieved for one reply."""

    now: datetime
    """In the speaker's time zone."""
    names: Mapping[int, str]
    instructions: str
    examples: Sequence[str]
    facts: Sequence[Fact]
    facts_left_out: Sequence[Fact]
    chips: ActiveChips
    days: Mapping[date, Sequence[Memory]]
    history: Sequence[Message]
    earlier: Sequence[Message]
    """From ended conversations that are not yet archived, or that this one continues."""
    nearby: Sequence[EphemeralPost]
    notes: Sequence[Attached]
    recalled: Sequence[Attached]
    documents: Sequence[tuple[str, str]]
    media: Sequence[Media]
    attribution: Attribution = field(default_factory=Attribution)
    others: Mapping[int, str] = field(default_factory=dict)
    """People whom the message asks about, and who are not in the conversation."""
    facts_of_others: Sequence[Fact] = ()
    decisions: Sequence[DecisionHistory] = ()
    passages: Sequence[Attached] = ()
    """Of kept documents. `documents` has the files that were only attached."""
    file_posts: Sequence[str] = ()
    """The posts whose files are in `documents` and `media`."""
    period: PeriodSample | None = None
    replying_to: Message | EphemeralPost | None = None
    thread_is_cut: bool = False
    coverage: Mapping[int, Coverage] = field(default_factory=dict)
    """What is stored of this channel and of some others, by channel id."""
    log_position: int = 0
    """How far the log of changes had come when all this was read."""
    outside: OutsideInputs = field(default_factory=OutsideInputs)

    def recalled_in_order(self) -> list[Attached]:
        """Return the included items oldest first, so that corrections come last."""
        fitting = (entry for entry in self.recalled if entry.text)
        return sorted(fitting, key=lambda entry: entry.item.written_at)

    def shown(self) -> list[Message | Memory]:
        """Return every stored item that the model sees."""
        return [*(message for message in self.history if message.id), *self._remembered()]

    def post_ids(self) -> dict[str, str]:
        """Give each unstored post an id that the model can cite, by its id on the platform."""
        return {held.post.id: f"u{number}" for number, held in enumerate(self.nearby, 1)}

    def citation(self, item_id: str) -> Citation | None:
        """Return where something in the prompt was said, or None if nothing has that id."""
        ids, attribution = self.post_ids(), self.attribution
        stored = (
            attribution.citation(item) for item in self._remembered() if str(item.ref) == item_id
        )
        posts = (
            attribution.post_citation(item_id, h.post)
            for h in self.nearby
            if ids[h.post.id] == item_id
        )
        return next(stored, None) or next(posts, None)

    def _remembered(self) -> list[Message | Memory]:
        return [
            *(
                statement
                for fact in (*self.facts, *self.facts_of_others)
                for statement in fact.current
            ),
            *(summary for summaries in self.days.values() for summary in summaries),
            *self.earlier,
            *(memory for history in self.decisions for memory in history.memories),
            *(self.period.messages if self.period else ()),
            *([self.replying_to] if isinstance(self.replying_to, Message) else ()),
            *(entry.item for entry in (*self.notes, *self.recalled, *self.passages) if entry.text),
        ]

    def uses(self) -> list[Use]:
        """Return what to record with the reply, for forgetting and for `/memory why`."""
        attached, dropped = (*self.notes, *self.recalled, *self.passages), self.chips.left_out
        return [
            *(
                Use(*entry.item.ref, score=entry.score, left_out=not entry.text)
                for entry in attached
            ),
            *(Use(*item.ref) for item in self._remembered()),
            *(Use(*fact.current[-1].ref, left_out=True) for fact in self.facts_left_out[:50]),
            *(
                Use("chip", firing.chip.id, keyword=firing.keyword, left_out=firing in dropped)
                for firing in (*self.chips.kept, *dropped[:100])
            ),
        ]


def trimmed(history: Sequence[Message], budget: int) -> Sequence[Message]:
    """Drop the oldest messages, half a budget at a time, so that the prefix rarely changes."""
    sizes = [min(len(message.text), budget) for message in history]
    step = max(budget // 2, 1)
    to_drop = -(-(sum(sizes) - budget) // step) * step
    start = 0
    while to_drop > 0 and start < len(history) - 1:
        to_drop -= sizes[start]
        start += 1
    return [cut_message(message, budget) for message in history[start:]]


def tail(messages: Sequence[Message], budget: int) -> list[Message]:
    """Return the last messages that fit."""
    kept: list[Message] = []
    for message in [cut_message(item, budget // 3) for item in reversed(messages)]:
        budget -= len(message.text) + 30
        if budget < 0:
            break
        kept.insert(0, message)
    return kept


def cut_message(message: Message, limit: int) -> Message:
    fits = len(message.text) <= limit
    return message if fits else message._replace(text=shortened(message.text, limit))
