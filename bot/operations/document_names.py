"""Finds the documents that somebody names. Only an id or a whole file name names one."""

from collections.abc import Sequence

from bot.errors import InputError
from bot.operations.actor import Actor
from bot.records import Document, Ref
from bot.store import documents
from bot.store.database import Session
from bot.text.cleaning import folded


async def documents_named(
    session: Session, actor: Actor, among: Sequence[Document], what: str
) -> list[Document]:
    """Return those that have these passages, or the one with this name, preferring this channel."""
    if refs := Ref.parse_all(what):
        return [found for found in await documents.containing(session, refs) if found in among]
    called = [document for document in among if folded(document.name) == folded(what)]
    here = [found for found in called if found.first.channel_id == actor.visit.scene.channel.id]
    if len(here or called) > 1:
        raise InputError("Several documents have that name. Use an id from `/memory documents`.")
    return here or called
