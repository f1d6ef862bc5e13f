"""The Memory Chips panel, used by both projects and communities."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, Field

from adapters.web.edits import edited
from adapters.web.files import attachments_in, download
from adapters.web.view import Count, FormId, Id, Offset, Switch, View, Viewing, Words, done
from bot.chips.validation import keywords_as_text, keywords_in
from bot.errors import InputError
from bot.lorebooks.book import BOOK_NAME_LIMIT
from bot.lorebooks.exporting import export_chips
from bot.lorebooks.merging import ImportOptions
from bot.records import Chip, Logic, Space
from bot.text.cleaning import counted, one_line, storable

router = APIRouter(prefix="/spaces/{space_id}/chips")


class ChipForm(BaseModel):
    """The chip dialog's fields."""

    name: str = ""
    keywords: str = ""
    content: str = ""
    secondary: str = ""
    logic: Logic = Logic.ANY
    channels: list[str] = Field(default_factory=list)
    ignore_case: bool = False
    always_on: bool = False
    disabled: bool = False
    shown: str = ""


async def panel_values(
    view: View, space: Space, chat_id: int = 0, words: str = ""
) -> dict[str, Any]:
    """Return what the panel's template needs. Sentences are tried in `chat_id` at first."""
    return {
        "chips": await view.chips.page(space.id, words),
        "words": words,
        "books": await view.chips.books(space.id),
        "channels": await view.spaces.channels(space),
        "chat_id": chat_id,
    }


@router.get("/list")
async def listing(
    view: Viewing, space_id: Id, words: Words = "", skip: Offset = 0, count: Count = 0
) -> Response:
    space = await view.spaces.get(space_id)
    chips = await view.chips.page(space.id, words, skip, count)
    return view.part("chips/list.html", space=space, chips=chips, words=words)


@router.post("/trial")
async def trial(
    view: Viewing,
    space_id: Id,
    sentence: Annotated[str, Form(max_length=4000)] = "",
    chat: FormId = 0,
) -> Response:
    space = await view.spaces.get(space_id)
    scene = await view.spaces.in_channel(space, chat) if chat else view.spaces.anywhere_in(space)
    return view.part("chips/trial.html", trial=await view.chips.try_text(scene, sentence))


@router.post("/import")
async def import_book(
    view: Viewing,
    space_id: Id,
    book: Annotated[str, Form(max_length=BOOK_NAME_LIMIT)] = "",
    dry_run: Switch = False,
    persona: Switch = False,
    prune: Switch = False,
    encoding: Annotated[str, Form(max_length=40)] = "",
) -> Response:
    space = await view.spaces.get(space_id)
    async with view.request.form() as form:
        files = await attachments_in(form)
    if len(files) != 1:
        raise InputError("Import one file at a time: a lorebook, a character card or a CSV.")
    name, data = files[0].name, await files[0].fetch()
    options = ImportOptions(
        one_line(book), dry_run, persona, prune, by_host=True, encoding=encoding.strip()
    )
    report = await view.chips.import_book(space.id, name, data, options)
    return view.part("chips/report.html", changed="" if dry_run else "chips", report=report)


@router.get("/books")
async def list_books(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    return view.part("chips/books.html", space=space, books=await view.chips.books(space.id))


@router.delete("/books")
async def remove_named_book(view: Viewing, space_id: Id, book: Words = "") -> Response:
    removed = await view.chips.remove_book(space_id, book)
    return done(f"Deleted {counted(removed, 'chip')}.", "chips")


@router.get("/export")
async def export(view: Viewing, space_id: Id, book: Words = "") -> Response:
    space = await view.spaces.get(space_id)
    exported = await export_chips(view.chips, space.id, book=book)
    return download("chips.json", exported.data, "application/json")


@router.delete("/{chip_id}/book")
async def remove_book(view: Viewing, space_id: Id, chip_id: Id) -> Response:
    chip = await view.chips.get(space_id, chip_id)
    return await remove_named_book(view, space_id, chip.book)


@router.get("/{chip_id}")
async def open_chip(view: Viewing, space_id: Id, chip_id: Id) -> Response:
    """Open a chip for editing. The id 0 stands for a new one."""
    space = await view.spaces.get(space_id)
    chip, channels = await _chip(view, space.id, chip_id), await view.spaces.channels(space)
    names = {key: key for key in chip.channels} | {row.key: row.name or row.key for row in channels}
    shown = _fields_of(chip) if chip.id else {}
    return view.part("chips/dialog.html", space=space, chip=chip, channels=names, shown=shown)


@router.post("/{chip_id}")
async def save(
    view: Viewing, space_id: Id, chip_id: Id, form: Annotated[ChipForm, Form()]
) -> Response:
    space = await view.spaces.get(space_id)
    stored = await _chip(view, space.id, chip_id)
    changes = edited(form.shown, form.model_dump(exclude={"shown"}))
    form = ChipForm(**_fields_of(stored) | changes)
    chip = replace(
        stored,
        name=one_line(form.name),
        keywords=keywords_in(storable(form.keywords)),
        secondary=keywords_in(storable(form.secondary)),
        logic=form.logic,
        content=storable(form.content),
        channels=tuple(map(one_line, form.channels)),
        ignore_case=form.ignore_case,
        always_on=form.always_on,
        disabled=form.disabled,
    )
    if chip != stored or not chip.id:
        await view.chips.save(chip)
    return done("Chip saved.", "chips")


@router.delete("/{chip_id}")
async def delete(view: Viewing, space_id: Id, chip_id: Id) -> Response:
    await view.chips.delete(await view.chips.get(space_id, chip_id))
    return done("Chip deleted.", "chips")


def _fields_of(chip: Chip) -> dict[str, Any]:
    fields = {name: getattr(chip, name) for name in ChipForm.model_fields if name != "shown"}
    return fields | {
        "keywords": keywords_as_text(chip.keywords),
        "secondary": keywords_as_text(chip.secondary),
        "channels": list(chip.channels),
    }


async def _chip(view: View, space_id: int, chip_id: int) -> Chip:
    return await view.chips.get(space_id, chip_id) if chip_id else Chip(space_id, "", "", ())
