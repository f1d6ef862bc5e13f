"""Remember That, Memory Assist, and a project's memory page."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from adapters.web.edits import edited
from adapters.web.files import download
from adapters.web.view import Count, Id, Offset, Switch, Text, View, Viewing, Words, done
from bot.chat.receipts import what_happened
from bot.memory.note_keywords import HEAVIEST, KEYWORDS_LIMIT, typed_label
from bot.memory.notes import Note
from bot.operations.actor import Actor
from bot.operations.project_memory import PAGE_SIZE, ProjectMemory
from bot.records import Keyword, Kind, Ref

DECISIONS = 3
"""How many the memory page shows. They have a page of their own."""

router = APIRouter()


@router.post("/chats/{chat_id}/notes")
async def remember(view: Viewing, chat_id: Id, post: Text, part: Text = "") -> Response:
    memory = view.operations.project_memory(await view.in_chat(chat_id))
    note = await memory.remember(post, part)
    labelling = await memory.awaits_label(note.memory.id)
    values = _note_values(memory, await memory.note(note.memory.id), fresh=True)
    return view.part("memory/note_dialog.html", changed="memory", labelling=labelling, **values)


@router.get("/chats/{chat_id}/assist")
async def show_assist(view: Viewing, chat_id: Id) -> Response:
    visit = await view.in_chat(chat_id)
    has_notes = await view.operations.project_memory(visit).has_notes()
    return view.part("chat/assist.html", visit=visit, has_notes=has_notes)


@router.post("/chats/{chat_id}/assist")
async def set_assist(view: Viewing, chat_id: Id, on: Switch = False) -> Response:
    await view.operations.people.set_assist(Actor(await view.in_chat(chat_id)), on)
    return await show_assist(view, chat_id)


@router.get("/projects/{project_id}/memory")
async def show(view: Viewing, project_id: Id, words: Words = "", count: Count = 0) -> Response:
    memory, size = await _memory(view, project_id), max(count, PAGE_SIZE)
    values: dict[str, object] = {"visit": memory.visit, "words": words.strip()}
    if words.strip():
        values["found"] = found = await memory.search(words)
        values["labels"] = await memory.labels(found)
    else:
        values["notes"] = notes = await memory.notes(size=size)
        values["facts"] = facts = await memory.facts()
        current = [value for fact in facts for value in fact.current]
        values["labels"] = await memory.labels([*current, *(note.memory for note in notes.entries)])
        values["set_aside"] = await memory.set_aside(size=size)
        values["summaries"] = await memory.summaries(size=size)
        values["decided"] = await (await view.space_memory(project_id)).decisions("", 0, DECISIONS)
    return await view.page("memory.html", memory.visit.scene.space, **values)


@router.get("/projects/{project_id}/memory.zip")
async def download_all(view: Viewing, project_id: Id) -> Response:
    return download(*await (await _memory(view, project_id)).download(), "application/zip")


@router.get("/projects/{project_id}/notes")
async def more_notes(view: Viewing, project_id: Id, skip: Offset) -> Response:
    memory = await _memory(view, project_id)
    notes = await memory.notes(skip)
    labels = await memory.labels([note.memory for note in notes.entries])
    return view.part("memory/notes.html", visit=memory.visit, notes=notes, labels=labels)


@router.get("/projects/{project_id}/set-aside")
async def more_set_aside(view: Viewing, project_id: Id, skip: Offset) -> Response:
    memory = await _memory(view, project_id)
    page = await memory.set_aside(skip)
    return view.part("memory/set_aside.html", visit=memory.visit, set_aside=page)


@router.get("/projects/{project_id}/summaries")
async def more_summaries(view: Viewing, project_id: Id, skip: Offset) -> Response:
    memory = await _memory(view, project_id)
    summaries = await memory.summaries(skip)
    return view.part("memory/timeline.html", visit=memory.visit, summaries=summaries)


@router.get("/projects/{project_id}/memory/note/{note_id}")
async def open_note(view: Viewing, project_id: Id, note_id: Id) -> Response:
    memory = await _memory(view, project_id)
    note = await memory.note(note_id)
    return view.part("memory/note_dialog.html", **_note_values(memory, note, fresh=False))


@router.get("/projects/{project_id}/memory/note/{note_id}/labelled")
async def labelled_note(view: Viewing, project_id: Id, note_id: Id) -> Response:
    """Return a new note's form once the model has labelled it, and until then nothing."""
    memory = await _memory(view, project_id)
    if await memory.awaits_label(note_id):
        return Response(status_code=204)
    values = _note_values(memory, await memory.note(note_id), fresh=True)
    return view.part("memory/note_form.html", **values)


@router.post("/projects/{project_id}/memory/note/{note_id}")
async def edit_note(
    view: Viewing,
    project_id: Id,
    note_id: Id,
    word: Annotated[list[str], Form(default_factory=list)],
    weight: Annotated[list[int], Form(default_factory=list)],
    title: Text = "",
    text: Text = "",
    shown: Text = "",
) -> Response:
    memory = await _memory(view, project_id)
    submitted: dict[str, Any] = {
        "title": title,
        "text": text,
        "keywords": list(map(Keyword, word, weight)),
    }
    if changes := edited(shown, submitted):
        fields = _fields_of(await memory.note(note_id)) | changes
        label = typed_label(fields["title"], fields["keywords"])
        await memory.edit_note(note_id, label, fields["text"])
    return done("Note saved.", "memory")


@router.post("/projects/{project_id}/memory/note/{note_id}/discard")
async def discard_note(view: Viewing, project_id: Id, note_id: Id) -> Response:
    note = await (await _memory(view, project_id)).get(Kind.NOTE, note_id)
    return done(f"Removed {await view.operations.forget.discard(note)}.", "memory")


@router.get("/projects/{project_id}/memory/fact/{fact_id}")
async def open_fact(view: Viewing, project_id: Id, fact_id: Id) -> Response:
    memory = await _memory(view, project_id)
    fact = await memory.get(Kind.FACT, fact_id)
    return view.part("memory/fact_dialog.html", visit=memory.visit, fact=fact)


@router.post("/projects/{project_id}/memory/fact/{fact_id}")
async def correct_fact(view: Viewing, project_id: Id, fact_id: Id, value: Text = "") -> Response:
    memory = await _memory(view, project_id)
    fact = await memory.get(Kind.FACT, fact_id)
    await view.operations.memories.correct_fact(memory.actor, fact, value)
    return done("Fact corrected.", "memory")


@router.post("/projects/{project_id}/memory/message/{message_id}/release")
async def release(view: Viewing, project_id: Id, message_id: Id) -> Response:
    await (await _memory(view, project_id)).release(message_id)
    return done("I will use that message again.", "memory")


@router.get("/projects/{project_id}/memory/{kind}/{item_id}/forget")
async def confirm_forget(view: Viewing, project_id: Id, kind: Kind, item_id: Id) -> Response:
    memory, ref = await _memory(view, project_id), Ref(kind, item_id)
    plan = await memory.preview(ref)
    return view.part("memory/forget_dialog.html", visit=memory.visit, ref=ref, plan=plan)


@router.delete("/projects/{project_id}/memory/{kind}/{item_id}")
async def forget(view: Viewing, project_id: Id, kind: Kind, item_id: Id) -> Response:
    forgotten = await (await _memory(view, project_id)).forget(Ref(kind, item_id))
    return done(f"{what_happened(forgotten)} Backups and exports keep their copies.", "memory")


async def _memory(view: View, project_id: int) -> ProjectMemory:
    return view.operations.project_memory(await view.in_project(project_id))


def _fields_of(note: Note) -> dict[str, Any]:
    return {"title": note.memory.title, "text": note.memory.text, "keywords": list(note.keywords)}


def _note_values(memory: ProjectMemory, note: Note, *, fresh: bool) -> dict[str, Any]:
    return {
        "visit": memory.visit,
        "note": note,
        "shown": _fields_of(note),
        "fresh": fresh,
        "heaviest": HEAVIEST,
        "most_keywords": KEYWORDS_LIMIT,
    }
