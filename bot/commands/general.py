"""`/wellkept new` and `privacy`."""

from bot.answers import Answer
from bot.commands.declaration import Permission, command
from bot.commands.request import Request
from bot.operations.people import privacy_notice


@command("/wellkept new", "End this conversation and start afresh.")
async def start_anew(request: Request) -> Answer:
    if await request.operations.spaces.end_conversation(request.scene):
        return Answer("That conversation is over. Your next message starts a new one.")
    return Answer("No conversation is open here. Your next message starts a new one.")


@command("/wellkept privacy", "What I keep, and who sees it.", permission=Permission.ALWAYS)
async def privacy(request: Request) -> Answer:
    return Answer(privacy_notice(request.scene, request.operations.host.models))


COMMANDS = (start_anew, privacy)
