"""`/wellkept help`, `new` and `privacy`."""

from collections.abc import Sequence

from bot.access import edits_chips, is_admin
from bot.answers import Answer
from bot.chat.notices import privacy_notice
from bot.commands.declaration import Command, Permission, command
from bot.commands.request import Request


def help_for(request: Request, commands: Sequence[Command]) -> Answer:
    """List the commands that this person may use."""
    access, speaker = request.core.settings.access, request.visit.speaker
    may = {
        Permission.ADMIN: is_admin(access, speaker),
        Permission.CHIP_EDITOR: edits_chips(access, speaker),
    }
    lines = [
        f"- `{one.path}` {one.description}" for one in commands if may.get(one.permission, True)
    ]
    how = "Mention me or send me a DM" if request.scene.space.platform.has_dms else "Write to me"
    return Answer("\n".join([f"{how}, and I will remember what matters.", "", *lines]))


@command("/wellkept new", "End this conversation and start afresh.")
async def start_anew(request: Request) -> Answer:
    if await request.core.conversations.end(request.scene):
        return Answer("That conversation is over. Your next message starts a new one.")
    return Answer("No conversation is open here. Your next message starts a new one.")


@command("/wellkept privacy", "What I keep, and who sees it.", permission=Permission.ALWAYS)
async def privacy(request: Request) -> Answer:
    return Answer(privacy_notice(request.scene, request.core.models))
