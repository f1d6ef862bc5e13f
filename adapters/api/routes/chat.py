"""A reply from Wellkept's model, or the prompt for the caller's own."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Literal, Self
from uuid import uuid4

from fastapi import Request
from fastapi.responses import StreamingResponse
from pydantic import Field, StrictBool

from adapters.api.access import ONLY_READS, InApiSpace, state_of
from adapters.api.errors import failure_from
from adapters.api.shapes import Body, ChannelName, Id, Result, Text, v1_router
from bot.chat.api_context import context_for
from bot.chat.api_replies import Question
from bot.chat.buffered_responder import BufferedResponder

router = v1_router("Chat")

EVENTS = "text/event-stream"
STREAM_EXAMPLE = """\
event: text
data: {"text": "Bees!"}

event: done
data: {"id": "reply-to-m1", "text": "Bees!", "notices": []}
"""


class ContextRequest(Body):
    """A message to answer."""

    author: Id = Field(examples=["Ana"])
    """The writer's name."""
    person: Id | None = Field(None, examples=["Ana"])
    """Your stable id for the writer. By default, `author`."""
    text: Annotated[Text, Field(min_length=1, examples=["What do I keep?"])]
    persona: Id | None = Field(None, examples=["default"])
    """By default, the channel's."""


class ChatRequest(ContextRequest):
    """A message to store and answer."""

    id: Id = Field(default_factory=lambda: uuid4().hex, examples=["m3"])
    """Your id. Resend it to retry without generating or paying for the reply twice."""
    stream: StrictBool = False


class Cited(Result):
    """Something that a reply cites."""

    id: str = Field(examples=["m1"])
    link: str = Field(examples=[""])
    place: str = Field(examples=["#kitchen, 2026-03-10"])


class Reply(Result):
    """The bot's reply."""

    id: str = Field(examples=["reply-to-m3"])
    text: str = Field(examples=["You keep bees."])
    notices: list[str] = Field(examples=[[]])
    """Status messages: what a tool did, or why the reply was cut short."""
    citations: list[Cited] = Field([], examples=[[]], exclude_if=lambda cited: not cited)
    """What the reply cites, in order. Left out if it cites nothing."""

    @classmethod
    def of(cls, exchange: BufferedResponder) -> Self:
        notices = [notice.text for notice in exchange.notices]
        cited = [Cited(**citation._asdict()) for citation in exchange.citations]
        return cls(id=exchange.reply_id, text=exchange.reply, notices=notices, citations=cited)


class PromptMessage(Result):
    """One turn of a prompt."""

    role: Literal["user", "assistant"]
    content: str = Field(examples=["What do I keep?"])


class Prompt(Result):
    """A prompt for your own model."""

    system: str = Field(examples=['<facts>\n{"Ana": {"hobby": "bees"}}\n</facts>'])
    messages: list[PromptMessage]
    """The examples, the summaries and the conversation, ending with the new message."""
    used: list[str] = Field(examples=[["f1"]])
    """The memories in the prompt. Send this when you store the reply."""


@router.post("/channels/{channel}/context", openapi_extra=ONLY_READS)
async def context(tenant: InApiSpace, channel: ChannelName, body: ContextRequest) -> Prompt:
    """Return the prompt with which to answer a message yourself. The message is not stored."""
    visit = await tenant.peek_person(channel, body.person or body.author, body.author)
    found = await context_for(tenant, visit, body.text, body.persona)
    return Prompt(
        system=found.system,
        messages=[PromptMessage(role=line.role, content=line.text) for line in found.lines],
        used=[str(ref) for ref in found.used],
    )


@router.post(
    "/channels/{channel}/chat",
    name="chat",
    response_model=Reply,
    responses={200: {"content": {EVENTS: {"example": STREAM_EXAMPLE}}}},
)
async def answer(
    request: Request, tenant: InApiSpace, channel: ChannelName, body: ChatRequest
) -> Reply | StreamingResponse:
    """Store a message, and answer it. A `persona` becomes the channel's, in a new conversation.

    A stream uses server-sent events: `text` for each piece, and then `done` or `error`.
    """
    question = Question(body.id, body.person or body.author, body.author, body.text, body.persona)
    pieces: asyncio.Queue[str | None] = asyncio.Queue()
    wellkept = state_of(request).wellkept

    async def take_turn() -> BufferedResponder:
        with wellkept.under_way():
            return await wellkept.answer_api(tenant, channel, question, pieces.put_nowait)

    if not body.stream:
        return Reply.of(await take_turn())
    turn = asyncio.create_task(take_turn())
    turn.add_done_callback(lambda _: pieces.put_nowait(None))
    # Before the first piece, an error can still set the HTTP status.
    if (first := await pieces.get()) is None:
        turn.result()
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(_events(first, pieces, turn), media_type=EVENTS, headers=headers)


async def _events(
    piece: str | None, pieces: asyncio.Queue[str | None], turn: asyncio.Task[BufferedResponder]
) -> AsyncIterator[str]:
    try:
        while piece is not None:
            yield _event("text", json.dumps({"text": piece}))
            piece = await pieces.get()
        yield _event("done", json.dumps(Reply.of(turn.result()).model_dump()))
    except Exception as error:
        yield _event("error", bytes(failure_from(error).body).decode())
    finally:
        turn.cancel()


def _event(name: str, data: str) -> str:
    return f"event: {name}\ndata: {data}\n\n"
