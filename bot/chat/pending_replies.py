"""Saves what a reply draws on before it is posted, so that it can be recorded after a crash.

The platform keeps the reply's text. It cannot say what was in the prompt, and without that the
reply could not be cut when something that it repeats is forgotten.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from bot.chat.prompt_inputs import PromptInputs
from bot.chat.replies import uses_of
from bot.chat.tools import Toolbox
from bot.clock import Clock
from bot.store import pending_replies
from bot.store.database import Database
from bot.store.pending_replies import Origins, PendingReply


async def saving_origins(
    pieces: AsyncGenerator[str, None],
    inputs: PromptInputs,
    toolbox: Toolbox,
    database: Database,
    clock: Clock,
) -> AsyncGenerator[str, None]:
    """Pass the pieces on. Save before the first, and again once a tool has returned more."""
    asked = [message.id for message in toolbox.asked]
    saved, started_at = None, None
    async with aclosing(pieces):
        async for piece in pieces:
            origins, chips = _origins(inputs, toolbox), toolbox.reading.chips
            if (state := (origins, len(toolbox.shown), len(chips))) != saved:
                saved, started_at = state, started_at or clock()
                uses = uses_of(inputs, toolbox.shown, chips)
                reply = PendingReply(asked, uses, inputs.log_position, origins, started_at)
                async with database.write(
                    brief=True, space_id=toolbox.visit.scene.space.id
                ) as session:
                    await pending_replies.save(session, reply)
            yield piece


def _origins(inputs: PromptInputs, toolbox: Toolbox) -> Origins:
    if toolbox.forgot or toolbox.has_read_outside or toolbox.scheduling.reminders_shown:
        return Origins.OFF_LIMITS
    return Origins.UNSTORED if inputs.nearby or inputs.file_posts else Origins.STORED
