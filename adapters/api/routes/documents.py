"""Documents. The channel in the path decides who can use one."""

from base64 import b64decode
from datetime import datetime
from typing import Annotated, Self

from pydantic import Field

from adapters.api import shapes
from adapters.api.access import InApiSpace
from adapters.api.shapes import Body, ChannelName, Cleaned, Id, InListing, Paged, Printable, Result
from bot.errors import FieldError
from bot.operations.api_documents import NewFile, author_names, keep_document
from bot.operations.documents import NAME_LIMIT
from bot.records import Document
from bot.text.decoding import checked_encoding, guess_warning

router = shapes.v1_router("Documents")


class NewDocument(Body):
    """A file to keep. Give either `text` or `base64`."""

    name: Annotated[
        str, Field(min_length=1, max_length=NAME_LIMIT, examples=["bees.md"]), Printable
    ]
    """Its ending tells Markdown, HTML and CSV from plain text."""
    text: Annotated[str, Cleaned] | None = Field(None, examples=["# Feeding\nFeed bees in March."])
    base64: str | None = Field(None, examples=[None])
    """The bytes of a PDF, a Word file, a spreadsheet or any text file."""
    encoding: str = Field("", max_length=40, examples=[""])
    """For a text file in `base64`, in place of the detected one."""
    person: Id | None = Field(None, examples=["Ana"])
    """Who keeps it. Erasing them deletes it."""
    message: Id | None = Field(None, examples=[None])
    """The id of the message that carried it. Deleting that message deletes it."""


class StoredDocument(Result):
    """A kept document. `DELETE /v1/memories/{id}` forgets it."""

    id: str = Field(examples=["p5"])
    name: str = Field(examples=["bees.md"])
    author: str = Field(examples=["Ana"])
    """The name of the person who kept it, if anyone did."""
    passages: int = Field(examples=[1])
    characters: int = Field(examples=[27])
    time: datetime

    @classmethod
    def of(cls, document: Document, author: str, **more: object) -> Self:
        return cls(
            id=str(document.ref),
            name=document.name,
            author=author,
            passages=document.passages,
            characters=document.characters,
            time=document.first.stated_at,
            **more,
        )


class AddedDocument(StoredDocument):
    """A document that has just been kept."""

    replaced: bool
    """It took the place of a different one with its name."""
    warnings: list[str] = Field(examples=[[]])
    """About pages with no text, masked secrets and a guessed encoding."""


@router.get("/channels/{channel}/documents")
async def list_documents(listing: InListing, channel: ChannelName) -> Paged[StoredDocument]:
    """List the documents visible to this channel."""
    page = await listing.documents(channel)
    names = await author_names(listing.tenant, [document.first for document in page.entries])
    return shapes.paged(page, lambda d: StoredDocument.of(d, names.get(d.first.person_id or 0, "")))


@router.post("/channels/{channel}/documents")
async def add_document(
    tenant: InApiSpace, channel: ChannelName, body: NewDocument
) -> AddedDocument:
    """Keep a file's text, in place of any here with its name. It is searchable on return."""
    encoding = checked_encoding(body.encoding) if body.text is None else "utf-8"
    file = NewFile(body.name, _bytes_of(body), body.person or "", body.message or "", encoding)
    kept = await keep_document(tenant, channel, file)
    names = await author_names(tenant, [kept.document.first])
    guess = guess_warning(kept.guessed_encoding, option="`encoding`")
    warnings = list(filter(None, [*kept.warnings(), guess]))
    author = "".join(names.values())
    return AddedDocument.of(kept.document, author, replaced=kept.replaced, warnings=warnings)


def _bytes_of(body: NewDocument) -> bytes:
    if body.text is not None and body.base64 is None:
        return body.text.encode()
    if body.base64 is None or body.text is not None:
        raise FieldError("text", "give either this or base64")
    try:
        return b64decode("".join(body.base64.split()), validate=True)
    except ValueError:
        raise FieldError("base64", "it is not valid base64") from None
