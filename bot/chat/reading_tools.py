"""The tools with which the model searches and reads. Every cut says how to get the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pydantic import AliasChoices, BaseModel, Field

from bot.chat.decision_lines import DECISION_CHARACTERS, decisions_block, fitting
from bot.chat.document_lines import documents_block
from bot.chat.prompt_inputs import Attached
from bot.llm.model import Tool
from bot.memory.attribution import Attribution
from bot.memory.cascade import Item
from bot.operations.actor import Actor
from bot.operations.reading import Excerpt, Reading, Where
from bot.records import Chip, Kind, Ref
from bot.text.citations import Citation
from bot.text.cleaning import shortened
from bot.text.passages import passage
from bot.text.quoting import quoted

RESULT_ROOM = 600
MESSAGE_ROOM = 2000
PAGE_CHARACTERS = 16_000
CHIP_ROOM = 2000

_CHANNEL = "A channel's name, such as eng."
_SINCE = "The first day, as YYYY-MM-DD."
_UNTIL = "The last day, as YYYY-MM-DD."


class Search(BaseModel):
    words: str = Field(
        description="What to look for, in words that the message would have had.",
        validation_alias=AliasChoices("query", "words"),
        max_length=2000,
    )
    channel: str | None = Field(None, description=_CHANNEL)
    author: str | None = Field(None, description="The name of the person who wrote it.")
    since: str | None = Field(None, description=_SINCE)
    until: str | None = Field(None, description=_UNTIL)


class Read(BaseModel):
    channel: str | None = Field(None, description=f'{_CHANNEL} Or "all". By default this one.')
    since: str | None = Field(None, description=f"{_SINCE} By default a week ago.")
    until: str | None = Field(None, description=_UNTIL)
    thread: str | None = Field(None, description='Read the thread of this id or link, or "this".')
    around: str | None = Field(None, description="Read this id, such as m123, with its neighbours.")
    link: str | None = Field(None, description="Read a pasted link to a message, with its thread.")
    after: str | None = Field(None, description="The id at which a cut list ended.")


@dataclass(slots=True)
class ReadingTools:
    """One turn's searches, and all that they showed the model."""

    reading: Reading
    actor: Actor
    skip: Collection[Ref]
    shown: list[Item]
    chips: list[Chip] = field(default_factory=list)
    citations: dict[str, Citation] = field(default_factory=dict)

    def tools(self) -> list[Tool]:
        search = "Search past messages, summaries, notes, decisions, documents and admins' chips."
        read = "Read stored messages in order: a channel over a period, a thread, or around one."
        return [
            Tool("search_memory", search, Search, self._search),
            Tool("read_history", read, Read, self._read),
        ]

    async def _search(self, search: Search) -> str:
        where = Where(
            search.channel or "", search.author or "", search.since or "", search.until or ""
        )
        found = await self.reading.search(self.actor, search.words, where)
        passages = [item for item in found if item.ref.kind is Kind.PASSAGE]
        found = [item for item in found if item.ref not in self.skip and item not in passages]
        found.sort(key=lambda item: item.written_at)
        chips = await self.reading.chips(self.actor, search.words) if where == Where() else []
        self.chips += chips
        parts = [
            quoted("chip", shortened(chip.content, CHIP_ROOM), name=chip.name) for chip in chips
        ]
        decided = await self.reading.decisions(self.actor, search.words, where)
        if decided := fitting(decided, DECISION_CHARACTERS * 2):
            memories = [memory for history in decided for memory in history.memories]
            parts.append(decisions_block(decided, await self._show(memories)))
        if passages:
            whole = [Attached(item, 0, item.text) for item in passages]
            parts.append(documents_block(whole, await self._show(passages)))
        if found:
            texts = [passage(item.text, search.words, RESULT_ROOM) for item in found]
            lines = await self._lines(found, texts)
            parts.append(
                quoted("recalled", "\n".join(lines), about="the best matches, oldest first")
            )
            parts.append(
                "There may be more. To see one whole, with what followed, use read_history."
            )
        return "\n".join(parts) or "Nothing was found. Try other words, or fewer limits."

    async def _read(self, read: Read) -> str:
        excerpt, longest = await self._excerpt(read), MESSAGE_ROOM
        texts, room = [], PAGE_CHARACTERS
        for message in excerpt.messages:
            limit = PAGE_CHARACTERS // 2 if str(message.ref) == read.around else longest
            cut = f" [Cut. For more, use around={message.ref}]" * (limit == longest)
            text = (
                message.text if len(message.text) <= limit else shortened(message.text, limit) + cut
            )
            if (room := room - len(text) - 50) < 0 and not read.around:
                break
            texts.append(text)
        if not texts:
            return "No messages are stored there. I may not have been listening."
        found = excerpt.messages[: len(texts)]
        result = quoted("transcript", "\n".join(await self._lines(found, texts)))
        if excerpt.more or len(found) < len(excerpt.messages):
            return (
                f"{result}\nThis is cut. For the rest, call again with after={found[-1].ref} added."
            )
        return result

    async def _excerpt(self, read: Read) -> Excerpt:
        reading, actor, after = self.reading, self.actor, read.after or ""
        if read.around:
            return await reading.around(actor, read.around)
        if reference := read.thread or read.link:
            thread = await reading.thread(actor, reference, after)
            alone = len(thread.messages) == 1 and not after and reference != "this"
            return await reading.around(actor, reference) if alone else thread
        where = Where(read.channel or "", "", read.since or "", read.until or "")
        return await reading.channel(actor, where, after)

    async def _lines(self, items: Sequence[Item], texts: Sequence[str]) -> list[str]:
        attribution = await self._show(items)
        return [attribution.line(item, text) for item, text in zip(items, texts, strict=True)]

    async def _show(self, items: Sequence[Item]) -> Attribution:
        """Record that the model has seen these, and may cite them."""
        attribution = await self.reading.attribution(self.actor, items)
        self.shown += items
        self.citations |= {str(item.ref): attribution.citation(item) for item in items}
        return attribution
