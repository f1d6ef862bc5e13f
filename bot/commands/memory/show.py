"""`/memory show`, `search`, `why` and `export`."""

import asyncio
import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence

from bot.answers import Answer, File, Item
from bot.commands.declaration import PAGE, Parameter, Permission, command
from bot.commands.memory.listing import Lister
from bot.commands.request import Request
from bot.memory.facts import Fact, current_facts
from bot.memory.reply_sources import UsedMemory
from bot.records import Kind, Memory
from bot.text.citations import without_citations
from bot.text.cleaning import counted, excerpt, listed

SEARCH_RESULTS = 8
LARGEST_PLAIN_EXPORT = 4 * 1024 * 1024


@command(
    "/memory show", "See what I know about you.", PAGE, permission=Permission.ALWAYS, default=True
)
async def show(request: Request) -> Answer:
    owned = await request.operations.memories.owned(request.actor)
    statements = [memory for memory in owned.memories if memory.kind is Kind.FACT]
    facts = await asyncio.to_thread(current_facts, statements)
    notes, decisions, summaries = (
        [memory for memory in reversed(owned.memories) if memory.kind is kind]
        for kind in (Kind.NOTE, Kind.DECISION, Kind.SUMMARY)
    )
    documents = await request.operations.forget.own_documents(request.actor)
    lister = await Lister.of(request, [*owned.memories, *owned.copies, *documents])
    stated = [entry for fact in facts for entry in _fact_entries(request, lister, fact)]
    entries = [
        *stated,
        *((note, lister.reach_of(note)) for note in notes),
        *((memory, "") for memory in (*documents, *owned.copies, *decisions, *summaries)),
    ]
    counts = {
        ("fact", ""): len(stated),
        ("note", ""): len(notes),
        ("document", ""): len(documents),
        ("decision", ""): len(decisions),
        ("summary", "summaries"): len(summaries),
        ("message", ""): len(owned.messages),
    }
    kept = listed([counted(count, *names) for names, count in counts.items() if count])
    text = f"I keep {kept} of yours." if kept else "I keep nothing of yours yet."
    if not facts:
        text += " I learn facts when a conversation ends, or right away with `/memory set`."
    if held := await request.operations.forget.set_aside(request.actor):
        text += f" Set aside: {counted(len(held), 'message')}. See `/memory aside`."
    if request.visit.person.paused:
        text += " Your memory is paused."
    return request.paged(text, entries, lambda entry: lister.item(*entry), "/memory show")


def _fact_entries(request: Request, lister: Lister, fact: Fact) -> Iterator[tuple[Memory, str]]:
    past = [f"{excerpt(old.text, 40)} from {request.day(old.stated_at)}" for old in fact.past[-3:]]
    before = f"; earlier {listed(past)}" if past else ""
    for statement in fact.current:
        history = before if statement is fact.current[-1] else ""
        yield statement, lister.reach_of(statement) + history
    if fact.past and not fact.current:
        yield fact.past[-1], "no longer true"


@command(
    "/memory search",
    "Search what I remember.",
    Parameter("words", "What to look for.", required=True, positional=True, limit=100_000),
)
async def search(request: Request) -> Answer:
    memories, words = request.operations.memories, request.text("words")
    found = await memories.search(request.actor, words, SEARCH_RESULTS, facts=3)
    found = found[: SEARCH_RESULTS + sum(item.ref.kind is Kind.PASSAGE for item in found)]
    if not found:
        return Answer("Nothing matched. Try other words.")
    lister = await Lister.of(request, found, words)
    return Answer("The best matches:", tuple(lister.item(item, actions=False) for item in found))


@command("/memory why", "See which memories my last reply used, and why.", PAGE)
async def why(request: Request) -> Answer:
    explained = await request.operations.memories.explain_last_reply(request.actor)
    if explained is None:
        return Answer("I have no reply here to explain.")
    reply, used = explained
    seen = [use.item for use in used if use.item]
    lister = await Lister.of(request, seen, reply.text)
    shown = [use for use in used if use.item or use.chip]
    text = f'My reply "{excerpt(without_citations(reply.text), 60)}" used the conversation'
    text += " and these memories." if shown else " alone." if not used else "."
    if hidden := len(used) - len(shown):
        text += f" It also used {counted(hidden, 'memory', 'memories')} that I cannot show you."
    if reply.cost:
        text += f" It cost ${reply.cost:,.4f}."
    return request.paged(text, shown, lambda use: _used_memory(lister, use), "/memory why")


def _used_memory(lister: Lister, use: UsedMemory) -> Item:
    if use.item:
        return lister.item(use.item, use.reason, actions=False)
    text = f"Chip **{excerpt(use.chip)}** ({excerpt(use.reason)})"
    return Item(use.chip[:60], text)


@command(
    "/memory export", "Download everything I have saved about you.", permission=Permission.ALWAYS
)
async def export(request: Request) -> Answer:
    everything = await request.operations.memories.export(request.actor)
    file = await asyncio.to_thread(_export_file, everything)
    return Answer("Here is everything I have saved about you.", file=file)


def _export_file(everything: Mapping[str, object]) -> File:
    file = File(
        "wellkept-memory.json", json.dumps(everything, ensure_ascii=False, indent=2).encode()
    )
    if len(file.data) <= LARGEST_PLAIN_EXPORT:
        return file
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(file.name, file.data)
    return File("wellkept-memory.zip", packed.getvalue())


async def fact_keys(request: Request, _typed: str) -> Sequence[str]:
    return [fact.key for fact in await request.operations.memories.facts(request.actor)]


COMMANDS = (show, search, why, export)
