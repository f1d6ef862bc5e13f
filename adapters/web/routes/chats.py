"""A chat: its transcript, sending, streaming, stopping and retrying, and commands."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from adapters.web.exchanges import WatchedExchange
from adapters.web.files import attachments_in
from adapters.web.view import Id, Ids, Offset, Text, View, Viewing
from bot.command_names import with_roots
from bot.commands.request import Call, Replying
from bot.context import SpeakerContext
from bot.errors import InputError
from bot.events import Attachment
from bot.operations.actor import Actor
from bot.operations.paging import Page
from bot.operations.transcript_entries import TranscriptEntry
from bot.projects import local_post
from bot.sanitize import MESSAGE_LIMIT
from bot.text.cleaning import storable

router = APIRouter(prefix="/chats/{chat_id}")

ARGUMENT = "argument-"


@router.get("")
async def show(view: Viewing, chat_id: Id) -> Response:
    visit, roots = await view.in_chat(chat_id), view.settings.commands
    commands, under_way = view.site.wellkept.commands.all, view.site.exchanges.under_way(chat_id)
    return await view.page(
        "chat.html",
        visit.scene.space,
        visit=visit,
        page=await _stored_page(view, visit, under_way),
        under_way=under_way,
        has_notes=await view.operations.project_memory(visit).has_notes(),
        commands={with_roots(command.path, roots): command.description for command in commands},
    )


@router.get("/earlier")
async def earlier(view: Viewing, chat_id: Id, before: Offset) -> Response:
    visit = await view.in_chat(chat_id)
    page = await view.transcripts.page(visit, before)
    return view.part("chat/transcript.html", visit=visit, page=page, under_way=())


@router.get("/scheduled")
async def scheduled(view: Viewing, chat_id: Id, after: Offset) -> Response:
    """Return the reminders and digests that have been sent since a message."""
    visit = await view.in_chat(chat_id)
    if not (entries := await view.transcripts.scheduled_after(visit, after)):
        return Response(status_code=204)
    return view.part("chat/transcript.html", visit=visit, page=Page(entries, None), under_way=())


@router.get("/transcript")
async def transcript(view: Viewing, chat_id: Id) -> Response:
    visit, under_way = await view.in_chat(chat_id), view.site.exchanges.under_way(chat_id)
    page = await _stored_page(view, visit, under_way)
    return view.part("chat/transcript.html", visit=visit, page=page, under_way=under_way)


@router.post("/current")
async def current(view: Viewing, chat_id: Id, message: Ids) -> Response:
    """Render these messages as they are now. One that was forgotten is left out."""
    visit = await view.in_chat(chat_id)
    page = Page(list((await view.transcripts.current(visit, message)).values()), None)
    return view.part("chat/transcript.html", visit=visit, page=page, under_way=())


@router.get("/sources/{item_id}")
async def show_source(view: Viewing, chat_id: Id, item_id: str) -> Response:
    """Show what a reply cited: in a dialog, or as a page if the link was opened in a new tab."""
    visit = await view.in_chat(chat_id)
    source = await view.operations.cited_source(Actor(visit), item_id)
    if "hx-request" in view.request.headers:
        return view.part("chat/source_dialog.html", visit=visit, source=source)
    return await view.page("source.html", visit.scene.space, visit=visit, source=source)


@router.post("/afresh")
async def start_afresh(view: Viewing, chat_id: Id) -> Response:
    await view.spaces.end_conversation(await view.projects.chat(chat_id))
    return view.part("chat/afresh.html")


@router.post("/messages")
async def send(view: Viewing, chat_id: Id) -> Response:
    visit = await view.in_chat(chat_id)
    async with view.request.form() as form:
        text, files = storable(str(form.get("text", ""))), await attachments_in(form)
    if view.site.wellkept.commands.is_command(text):
        return await _answer(view, visit, text, {}, files)
    if len(text) > MESSAGE_LIMIT or not (text or files):
        raise InputError(f"Write a message of up to {MESSAGE_LIMIT:,} characters, or add a file.")
    post = local_post(visit.speaker, text, view.operations.clock())
    exchange = view.site.exchanges.start(visit, post, files)
    return view.part("chat/under_way.html", visit=visit, exchange=exchange)


@router.post("/commands")
async def run_command(view: Viewing, chat_id: Id) -> Response:
    """Run the command of an answer's button or form."""
    async with view.request.form() as form:
        arguments = {
            name.removeprefix(ARGUMENT): storable(str(value))
            for name, value in form.items()
            if name.startswith(ARGUMENT)
        }
        line, files = str(form.get("line", "")), await attachments_in(form)
    return await _answer(view, await view.in_chat(chat_id), line, arguments, files)


@router.post("/stop", status_code=204)
async def stop(view: Viewing, chat_id: Id) -> None:
    await view.site.exchanges.stop_in(chat_id)


@router.post("/retry")
async def retry(view: Viewing, chat_id: Id, post: Text = "") -> Response:
    """Answer the last question again. `post` is the message that the page shows as the last."""
    visit = await view.in_chat(chat_id)
    if post:
        # A stale tab must not stop the reply that another tab is waiting for.
        await view.transcripts.to_retry(visit, post)
    await view.site.exchanges.stop_in(chat_id)
    exchange = view.site.exchanges.retry(visit, await view.transcripts.to_retry(visit, post))
    page = await _stored_page(view, visit, [exchange])
    return view.part("chat/transcript.html", visit=visit, page=page, under_way=[exchange])


@router.get("/replies/{reply_id}")
async def watch(view: Viewing, chat_id: Id, reply_id: str) -> Response:
    """Stream a reply as server-sent events: drafts, then the final result."""
    exchange = view.site.exchanges.get(reply_id)
    if exchange is None or exchange.visit.scene.channel.id != chat_id:
        return Response(status_code=204)
    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(_events(view, exchange), 200, headers, "text/event-stream")


async def _events(view: View, exchange: WatchedExchange) -> AsyncIterator[str]:
    markdown = view.site.templates.filters["markdown"]
    async for draft in exchange.drafts():
        yield _event("draft", await asyncio.to_thread(markdown, draft))
    stored = await view.transcripts.stored(exchange.visit, exchange.post_ids)
    ended = view.render("chat/ended.html", visit=exchange.visit, exchange=exchange, stored=stored)
    yield _event("end", ended)


def _event(name: str, html: str) -> str:
    return f"event: {name}\ndata: {json.dumps(html)}\n\n"


async def _stored_page(
    view: View, visit: SpeakerContext, under_way: Sequence[WatchedExchange]
) -> Page[TranscriptEntry]:
    """Return the last page, without the messages that a reply in progress will show."""
    live = {post_id for reply in under_way for post_id in reply.post_ids}
    page = await view.transcripts.page(visit)
    return replace(page, entries=[row for row in page.entries if row.message.post_id not in live])


async def _answer(
    view: View,
    visit: SpeakerContext,
    line: str,
    arguments: dict[str, str],
    files: Sequence[Attachment],
) -> Response:
    call = Call(visit.scene.place, visit.speaker, line, arguments, next(iter(files), None))
    started: list[WatchedExchange] = []

    def start_reply(asker: SpeakerContext, reply: Replying) -> None:
        started.append(view.site.exchanges.follow_up(asker, reply))

    call = replace(call, files=tuple(files), start_reply=start_reply)
    answer = await view.site.wellkept.commands.run(call)
    if started and started[0].visit.scene.channel.id == visit.scene.channel.id:
        return view.part("chat/under_way.html", visit=visit, exchange=started[0])
    return view.part("chat/answer.html", changed="memory", visit=visit, answer=answer)
