"""A space's decisions, documents, shared notes and schedules."""

from fastapi import APIRouter, Response

from adapters.web.files import attachments_in
from adapters.web.view import Count, FormId, Id, Offset, Viewing, Words, done
from bot.errors import InputError
from bot.operations.space_memory import PAGE_SIZE
from bot.operations.uploads import FILES_AT_ONCE
from bot.parsing.contents import BYTES_LIMIT
from bot.records import Kind, Ref

router = APIRouter(prefix="/spaces/{space_id}")


@router.get("/decisions")
async def decisions(
    view: Viewing, space_id: Id, words: Words = "", skip: Offset = 0, count: Count = 0
) -> Response:
    memory = await view.space_memory(space_id)
    listing = await memory.decisions(words, skip, max(count, PAGE_SIZE))
    return await view.page("knowledge/decisions.html", memory.space, listing=listing, words=words)


@router.get("/documents")
async def documents(
    view: Viewing, space_id: Id, words: Words = "", skip: Offset = 0, count: Count = 0
) -> Response:
    memory = await view.space_memory(space_id)
    return await view.page(
        "knowledge/documents.html",
        memory.space,
        listing=await memory.documents(words, skip, max(count, PAGE_SIZE)),
        words=words,
        channels=await memory.channels(),
        megabytes=min(BYTES_LIMIT // 2**20, view.settings.web.body_megabytes),
    )


@router.post("/documents")
async def add_documents(view: Viewing, space_id: Id, channel: FormId = 0) -> Response:
    memory = await view.space_memory(space_id)
    async with view.request.form() as form:
        files = await attachments_in(form)
    if not 0 < len(files) <= FILES_AT_ONCE:
        raise InputError(f"Choose 1 to {FILES_AT_ONCE} files at a time.")
    kept, refused = [], []
    for file in files:
        try:
            kept.append(await memory.add_document(file, channel))
        except InputError as error:
            refused.append((file.name, str(error)))
    return view.part("knowledge/kept.html", changed="knowledge", kept=kept, refused=refused)


@router.get("/shared")
async def shared(view: Viewing, space_id: Id, skip: Offset = 0, count: Count = 0) -> Response:
    memory = await view.space_memory(space_id)
    listing = await memory.shared(skip, max(count, PAGE_SIZE))
    return await view.page("knowledge/shared.html", memory.space, listing=listing)


@router.delete("/shared/{kind}/{item_id}")
async def remove(view: Viewing, space_id: Id, kind: Kind, item_id: Id) -> Response:
    await (await view.space_memory(space_id)).remove(Ref(kind, item_id))
    return done("Removed. Backups and exports keep their copies.", "knowledge")


@router.get("/schedules")
async def schedules(view: Viewing, space_id: Id) -> Response:
    memory = await view.space_memory(space_id)
    listed, zone = await memory.schedules(), memory.visit.zone
    return await view.page("knowledge/schedules.html", memory.space, listed=listed, zone=zone)


@router.delete("/schedules/{schedule_id}")
async def cancel_schedule(view: Viewing, space_id: Id, schedule_id: Id) -> Response:
    await (await view.space_memory(space_id)).cancel_schedule(schedule_id)
    return done("Cancelled.", "knowledge")
