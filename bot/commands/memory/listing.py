"""Formats messages and memories as list items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.answers import Action, Item
from bot.commands.request import Request
from bot.memory.attribution import passage_place
from bot.memory.sharing import channel_words, usable_in
from bot.records import Change, Channel, Decision, Kind, Memory, Message
from bot.text.citations import without_citations
from bot.text.cleaning import counted, excerpt, listed, one_line, shortened
from bot.text.passages import passage

PASSAGE_CHARACTERS = 240


@dataclass(frozen=True, slots=True)
class Lister:
    """Formats items for the person who ran a command."""

    request: Request
    channels: Mapping[int, Channel]
    shared: Mapping[int, list[str]]
    authors: Mapping[int, str] = field(default_factory=dict)
    decisions: Mapping[int, Decision] = field(default_factory=dict)
    labels: Mapping[int, str] = field(default_factory=dict)
    words: str = ""
    """If given, a passage shows its part that is most like these. If not, it shows its document."""

    @classmethod
    async def of(
        cls, request: Request, items: Sequence[Message | Memory], words: str = ""
    ) -> "Lister":
        channels, shared = await request.operations.memories.origins(items)
        authors = await request.operations.moderation.authors(items)
        decisions = await request.operations.decisions.details(items)
        labels = await request.operations.documents.labels([item.ref for item in items])
        return cls(request, channels, shared, authors, decisions, labels, words)

    def item(self, item: Message | Memory, remark: str = "", *, actions: bool = True) -> Item:
        """Return one line: its id, what it says, and when and where that was said."""
        source = channel_words(self.channels[item.channel_id])
        source = f"[{source}](<{item.link}>)" if item.link else source
        details = [
            f"{self.request.day(item.written_at)} in {source}",
            self._shared_by(item),
            *self._decision_details(item),
            remark,
        ]
        text = f"`{item.ref}` {self._preview(item)} ({'; '.join(filter(None, details))})"
        title = item.title if isinstance(item, Memory) and not self._is_copy(item) else ""
        label = shortened(f"{item.ref} {title}".strip(), 60)
        return Item(label, text, self._actions(item) if actions else ())

    def reach_of(self, memory: Memory) -> str:
        channel, space = self.channels[memory.channel_id], self.request.scene.space
        return f"used in {usable_in(memory, channel, space, self.shared[memory.id])}"

    def _shared_by(self, item: Message | Memory) -> str:
        is_shared = isinstance(item, Memory) and item.is_shared
        author = self.authors.get(item.person_id or 0) if is_shared else ""
        return f"shared with everyone by {excerpt(author, 40)}" if author else ""

    def _decision_details(self, item: Message | Memory) -> list[str]:
        if item.ref.kind is not Kind.DECISION or not (decision := self.decisions.get(item.id)):
            return []
        details = {"said by": decision.said_by, "owner:": decision.owner, "due": decision.due}
        return [f"{label} {excerpt(value, 80)}" for label, value in details.items() if value]

    def _preview(self, item: Message | Memory) -> str:
        if isinstance(item, Message):
            return f"**{excerpt(item.author, 40)}**: {excerpt(without_citations(item.text))}"
        if item.kind is Kind.SUMMARY:
            return f"Summary: {excerpt(item.text, 200)}"
        if item.kind is Kind.DECISION:
            topic = f" **{excerpt(item.title)}**" if item.title else ""
            return f"Decision{topic}: {excerpt(item.text, 300)}"
        if item.kind is Kind.PASSAGE:
            if not self.words:
                return f"Document **{excerpt(item.title, 100)}**"
            part = passage(item.text, self.words[:1000], PASSAGE_CHARACTERS)
            place = passage_place(item, self.labels.get(item.id, ""))
            return f"**{place}**: {excerpt(part, PASSAGE_CHARACTERS)}"
        if item.kind is Kind.FACT:
            ended = "no longer " if item.change is Change.DROP else ""
            return f"**{item.title}**: {ended}{excerpt(item.text)}"
        if self._is_copy(item):
            return "Someone's private note of one of your messages"
        if one_line(item.text[:1000]).startswith(item.title.removesuffix("…")):
            return f"Note: {excerpt(item.text)}"  # The title would repeat the text.
        return f"Note **{excerpt(item.title, 60)}**: {excerpt(item.text, 100)}"

    def _is_copy(self, memory: Memory) -> bool:
        return not memory.for_everyone and memory.person_id != self.request.person_id

    def _actions(self, item: Message | Memory) -> tuple[Action, ...]:
        forget = Action("Forget", f"/memory forget {item.ref}", danger=True)
        if (
            isinstance(item, Message)
            or item.kind is Kind.PASSAGE
            or item.person_id != self.request.person_id
        ):
            return (forget,)
        edit = Action("Edit", f"/memory edit {item.ref}")
        if item.own_words and self.request.scene.space.platform.has_dms:
            return edit, Action("Share", f"/memory share {item.ref}"), forget
        return edit, forget


def shared_counts(shared: Sequence[Memory]) -> str:
    """Count what admins moderate, as in "2 shared notes and 1 decision"."""
    names = {Kind.NOTE: "shared note", Kind.PASSAGE: "document", Kind.DECISION: "decision"}
    counts = {name: sum(memory.kind is kind for memory in shared) for kind, name in names.items()}
    return listed([counted(count, name) for name, count in counts.items() if count])
