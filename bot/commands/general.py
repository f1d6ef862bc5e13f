"""`/wellkept new` and `privacy`."""

from bot.answers import Answer
from bot.commands.declaration import Permission, command
from bot.commands.request import Request
from bot.operations.privacy_notice import privacy_notice


@command("/wellkept new", "Start a new conversation.")
async def start_anew(request: Request) -> Answer:
    if await request.operations.spaces.end_conversation(request.scene):
        return Answer("That conversation is over. Your next message starts a new one.")
    return Answer("No conversation is open here. Your next message starts a new one.")


@command("/wellkept privacy", "See what I save and who can see it.", permission=Permission.ALWAYS)
async def privacy(request: Request) -> Answer:
    return Answer(privacy_notice(request.scene, request.operations.host.models))


COMMANDS = (start_anew, privacy)
