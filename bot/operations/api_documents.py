"""Keeping and searching the documents of an API space."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import NamedTuple

from bot.context import audience_of
from bot.events import Attachment, Post
from bot.operations.api_space import ApiSpace
from bot.operations.documents import Documents, KeptDocument
from bot.operations.uploads import Upload
from bot.recall.search import Query
from bot.records import Memory
from bot.store import documents, people


@dataclass(frozen=True, slots=True)
class NewFile:
    """A file from an API caller."""

    name: str
    data: bytes
    person: str = ""
    """Who keeps it. With nobody, it belongs to the space."""
    message: str = ""
    """The id of the message that carried it."""
    encoding: str = ""


class FoundPassage(NamedTuple):
    """A search result. Its score is comparable only with those of other passages."""

    passage: Memory
    label: str
    score: float


async def keep_document(tenant: ApiSpace, channel: str, file: NewFile) -> KeptDocument:
    """Keep a file in a channel, in place of any there with its name."""

    async def fetch() -> bytes:
        return file.data

    keeper = await tenant.ensure_person(channel, file.person) if file.person else None
    scene = keeper.scene if keeper else await tenant.ensure_channel(channel)
    author = keeper.speaker if keeper else tenant.bot()
    post = Post(file.message, author, "", tenant.now) if file.message else None
    upload = Upload(
        scene, Attachment(file.name, len(file.data), fetch), post, encoding=file.encoding
    )
    return await Documents(tenant.core).keep_for_space(upload, keeper)


async def author_names(tenant: ApiSpace, passages: Sequence[Memory]) -> dict[int, str]:
    """Return the names of those who kept these passages' documents, by person id."""
    async with tenant.core.database.read() as session:
        return await people.authors_of(session, passages)


async def search_passages(
    tenant: ApiSpace, channel: str, text: str, limit: int
) -> list[FoundPassage]:
    """Return the passages that have something in common with a text, best first."""
    core, scene = tenant.core, await tenant.find_channel(channel)
    query = Query(text, tenant.now, UTC)
    hits = await core.recall.matching_passages(audience_of(scene.channel, None), query, limit)
    if not hits:
        return []
    async with core.database.read(brief=True) as session:
        labels = await documents.labels_of(session, [hit.item.ref for hit in hits])
    return [
        FoundPassage(hit.item, labels.get(hit.item.id, ""), hit.score)
        for hit in hits
        if isinstance(hit.item, Memory)
    ]
