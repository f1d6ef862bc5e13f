"""Decides whether a turn is public only, so that its words may leave without a press.

It is while all that the model has seen is the conversation itself, chips or public memory, and
every earlier reply in the conversation was public only too. The tables below list what is known
to be safe, so a new kind of input or a new tool counts as private until it is added.
"""

from collections.abc import Sequence
from dataclasses import fields

from bot.audience import Reach
from bot.chat.prompt_inputs import PromptInputs
from bot.context import SpeakerContext
from bot.records import Memory, Message
from bot.store import memories, messages, outside_tools, removal
from bot.store.database import Session

_CONVERSATION = {"now", "names", "history", "documents", "media", "thread_is_cut"}
_FROM_ADMINS = {"instructions", "examples", "chips"}
_NO_TEXT_OF_THEIR_OWN = {"attribution", "others", "coverage", "facts_left_out", "log_position"}
_CHECKED_BELOW = {
    *("facts", "facts_of_others", "days", "earlier", "notes", "recalled", "decisions", "period"),
    *("passages", "replying_to", "nearby", "file_posts", "outside"),
}
_KNOWN_INPUTS = _CONVERSATION | _FROM_ADMINS | _NO_TEXT_OF_THEIR_OWN | _CHECKED_BELOW

_REPORT_WHAT_THEY_SHOW = {"list_memory", "search_memory", "read_history"}
_ONLY_CONFIRM = {
    *("remember_fact", "keep_note", "keep_document", "forget"),
    *("set_reminder", "set_digest", "cancel_schedule"),
}
TRACKED_TOOLS = frozenset(_REPORT_WHAT_THEY_SHOW | _ONLY_CONFIRM)
"""Any memory in their results is in `Toolbox.shown`, and is public beside Claude's web tools."""


async def is_public_only(
    session: Session,
    visit: SpeakerContext,
    inputs: PromptInputs,
    looked_up: Sequence[Message | Memory],
) -> bool:
    """`looked_up` is what the tools in `TRACKED_TOOLS` have shown so far."""
    given = {field.name for field in fields(inputs) if getattr(inputs, field.name)}
    if given - _KNOWN_INPUTS or inputs.outside.follows_private:
        return False
    others_files = set(inputs.file_posts) - {message.post_id for message in inputs.history}
    if (inputs.nearby or others_files) and visit.scene.reach is not Reach.PUBLIC:
        return False
    replies = {message.id for message in inputs.history if message.person_id is None}
    if replies - await outside_tools.public_only_among(session, replies):
        return False
    items: list[Message | Memory] = [*inputs.shown(), *looked_up]
    refs = {item.ref for item in items} - {message.ref for message in inputs.history}
    ids, everyone = removal.ids_by_table(refs), visit.audience.public()
    said = await messages.get(session, everyone, ids["messages"])
    kept = await memories.get(session, everyone, ids["memories"])
    return refs <= {message.ref for message in said} | {memory.ref for memory in kept}
