"""`/memory documents`."""

from bot.answers import Answer
from bot.commands.declaration import PAGE, command
from bot.commands.memory.listing import Lister
from bot.commands.request import Request
from bot.text.cleaning import counted


@command("/memory documents", "List the documents that I can use here.", PAGE)
async def documents(request: Request) -> Answer:
    found = [
        document.first for document in await request.operations.documents.usable(request.actor)
    ]
    if not found:
        return Answer("I have no documents here. To add one, use `/remember` on a file.")
    lister = await Lister.of(request, found)
    text = f"I can use {counted(len(found), 'document')} here. To remove one: `/memory forget ID`"
    return request.paged(text, found, lister.item, "/memory documents")
