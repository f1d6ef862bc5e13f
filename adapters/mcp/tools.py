"""The tools that an MCP client gets. Searching and reading give the text that the model gets."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from pydantic import BaseModel

from adapters.mcp.arguments import (
    InApiSpace,
    NewFact,
    NewNote,
    Page,
    ReadAnywhere,
    ToForget,
    Topic,
    in_api_space,
)
from bot.chat.decision_lines import decisions_block
from bot.chat.reading_tools import RESULT_ROOM, ReadingTools, Search
from bot.chat.receipts import NOT_DELETED, planned_steps, what_happened
from bot.errors import NotFoundError
from bot.llm.model import Tool
from bot.memory.cascade import Item
from bot.memory.notes import NOTES_LIMIT, NoteDraft
from bot.operations.actor import Actor
from bot.operations.registry import Operations
from bot.operations.token_scope import TokenScope
from bot.records import Change, Kind, Memory, Ref
from bot.text.citations import Citation
from bot.text.cleaning import one_line, shortened
from bot.text.quoting import as_json, quoted

PAGE_SIZE = 30


@dataclass(frozen=True, slots=True)
class Offer:
    """A tool, and what a client should know before it calls it."""

    tool: Tool
    writes: bool
    deletes: bool


@dataclass(frozen=True, slots=True)
class MemoryTools:
    """The tools for one token."""

    operations: Operations
    scope: TokenScope

    def offers(self) -> list[Offer]:
        """Return only the tools that the token may use."""
        search = "Search past messages, summaries, notes, documents and decisions."
        read = "Read stored messages in order: channels over a period, a thread, or around one."
        decisions = "List what was decided, who owns it, and which decisions it replaced."
        offers = [
            self._offer("search_memory", search, Search, self._search),
            self._offer("read_history", read, ReadAnywhere, self._read),
            self._offer("list_decisions", decisions, Topic, self._decisions),
        ]
        if not self.scope.is_community:
            listing = "List the user's saved facts and notes."
            offers.append(self._offer("list_memory", listing, Page, self._list))
        if self.scope.may_write:
            note, fact = "Save something that the user asks to keep.", "Save a fact about the user."
            forget = "Show what of the user's matches some words, or delete exact ids for good."
            offers += [
                self._offer("keep_note", note, NewNote, self._keep_note, saves=True),
                self._offer("remember_fact", fact, NewFact, self._keep_fact, saves=True),
                self._offer("forget", forget, ToForget, self._forget, deletes=True),
            ]
        return offers

    def _offer(
        self,
        name: str,
        description: str,
        model: type[BaseModel],
        run: Callable[[Actor, Any], Awaitable[str]],
        *,
        saves: bool = False,
        deletes: bool = False,
    ) -> Offer:
        async def as_bearer(given: BaseModel) -> str:
            names = (given.channel, given.person) if isinstance(given, InApiSpace) else ()
            actor = self.scope.writer if saves else self.scope.reader
            return await run(await actor(*((name or "").strip() for name in names)), given)

        model = in_api_space(model) if self.scope.is_api_space else model
        return Offer(Tool(name, description, model, as_bearer), saves or deletes, deletes)

    async def _search(self, actor: Actor, search: Search) -> str:
        parts = [await self._run_reading_tool(actor, "search_memory", search)]
        if not (search.author or search.since or search.until):
            facts = await self.operations.memories.matching_facts(actor, search.words)
            if facts:
                parts.insert(0, f"{await self._lines(actor, facts[:PAGE_SIZE])}\nBesides those:")
        return "\n".join([*parts, *await self._unread_channels(search.channel)])

    async def _read(self, actor: Actor, read: ReadAnywhere) -> str:
        anywhere = read.model_copy(update={"channel": read.channel or "all"})
        result = await self._run_reading_tool(actor, "read_history", anywhere)
        return "\n".join([result, *await self._unread_channels(read.channel)])

    async def _run_reading_tool(self, actor: Actor, name: str, arguments: BaseModel) -> str:
        reading = ReadingTools(self.operations.reading, actor, (), [])
        (tool,) = (tool for tool in reading.tools() if tool.name == name)
        return _with_links(await tool.run(arguments), reading.citations.values())

    async def _unread_channels(self, named: str | None) -> list[str]:
        if named or not (private := await self.scope.private_channels()):
            return []
        names = as_json(private[:PAGE_SIZE])
        return [f"A private channel is read only if `channel` names it. There are: {names}"]

    async def _decisions(self, actor: Actor, topic: Topic) -> str:
        found = await self.operations.decisions.current(actor, topic.query)
        if not (page := found[topic.skip : topic.skip + PAGE_SIZE]):
            return "No decisions were found. Try search_memory, which also finds the messages."
        memories = [memory for history in page for memory in history.memories]
        attribution = await self.operations.reading.attribution(actor, memories)
        text = decisions_block(page, attribution) + _rest(len(found), topic)
        return _with_links(text, map(attribution.citation, memories))

    async def _list(self, actor: Actor, page: Page) -> str:
        memories = self.operations.memories
        facts = [statement for fact in await memories.facts(actor) for statement in fact.current]
        notes = await memories.notes(actor, min(page.skip + PAGE_SIZE + 1, NOTES_LIMIT))
        found = [*facts, *(note.memory for note in notes)]
        if not (shown := found[page.skip : page.skip + PAGE_SIZE]):
            return "There are no saved facts or notes to list."
        return await self._lines(actor, shown) + _rest(len(found), page)

    async def _keep_note(self, actor: Actor, note: NewNote) -> str:
        draft = NoteDraft(actor.visit.scene, note.text)
        kept = await self.operations.memories.save_note(actor, draft, wait=timedelta())
        return f"Saved as [{kept.memory.ref}]."

    async def _keep_fact(self, actor: Actor, fact: NewFact) -> str:
        change = Change.ADD if fact.several else Change.SET
        kept = await self.operations.memories.save_fact(actor, fact.key, fact.value, change)
        return f"Saved as [{kept.ref}]."

    async def _forget(self, actor: Actor, request: ToForget) -> str:
        what = request.what.replace("[", " ").replace("]", " ")
        found, _ = await self.operations.forget.find(actor, what)
        ids, matched = Ref.parse_all(what), {item.ref for item in found}
        # A passage's id finds its whole document, which is more than was named.
        if not ids or matched - ids:
            return await self._preview(actor, found)
        if unknown := " ".join(sorted(map(str, ids - matched))):
            raise NotFoundError(f"Nothing was forgotten. The user has no such item here: {unknown}")
        return f"{what_happened(await self.operations.forget.items(actor, found))} {NOT_DELETED}"

    async def _preview(self, actor: Actor, found: Sequence[Item]) -> str:
        # A summary is written again without what is forgotten, but one that is named stays deleted.
        found = [item for item in found if item.ref.kind is not Kind.SUMMARY] or found
        if not (shown := found[:PAGE_SIZE]):
            raise NotFoundError("Nothing of the user's matches, so nothing was forgotten.")
        plan = await self.operations.forget.preview(actor, shown)
        ids = " ".join(str(item.ref) for item in shown)
        more = f" {len(found) - len(shown):,} more match." if len(found) > len(shown) else ""
        return (
            f"Nothing was forgotten yet.\n{await self._lines(actor, shown)}\n"
            f"Forgetting these would {planned_steps(plan)}.{more} It cannot be undone. "
            f'If the user agrees, call forget with what="{ids}", or with some of those ids.'
        )

    async def _lines(self, actor: Actor, items: Sequence[Item]) -> str:
        attribution = await self.operations.reading.attribution(actor, items)
        lines = (attribution.line(item, _short_text(item)) for item in items)
        return _with_links(quoted("recalled", "\n".join(lines)), map(attribution.citation, items))


def _short_text(item: Item) -> str:
    text = shortened(item.text, RESULT_ROOM)
    if isinstance(item, Memory) and item.kind in (Kind.FACT, Kind.PASSAGE):
        return f"{item.title}: {text}"
    return text


def _rest(count: int, page: Page) -> str:
    end = page.skip + PAGE_SIZE
    return f"\nThis is cut. For the rest, call again with skip={end}." if count > end else ""


def _with_links(text: str, citations: Iterable[Citation]) -> str:
    links = [f"[{cited.id}] {one_line(cited.link)}" for cited in citations if cited.link]
    return "\n".join([text, "Links:", *links]) if links else text
