"""`/remember`."""

import re
from dataclasses import replace

from bot.answers import FORM_TEXT_LIMIT, Answer, Field, Form
from bot.commands.declaration import Parameter, ValueType, command
from bot.commands.memory.edit import SECRET_HIDDEN, follow_up_actions
from bot.commands.request import Request
from bot.memory.note_sources import POSTS_LIMIT
from bot.memory.notes import NOTE_LIMIT, Note, NoteDraft
from bot.memory.sharing import usable_in
from bot.operations.actor import Actor
from bot.text.cleaning import excerpt
from bot.text.secrets import MASK

_MESSAGE_LINK = re.compile(r"<?https?://\S+/(?:channels/[\w@]+/\d+/\d+|archives/\w+/p\d+)\S*")


@command(
    "/remember",
    "Save text, a message link, or my last reply.",
    Parameter("text", "What to save, or a link to a message.", positional=True, limit=NOTE_LIMIT),
    Parameter("last", "Save this many recent messages.", ValueType.INTEGER, limit=POSTS_LIMIT),
    Parameter("thread", "Save the whole thread.", ValueType.SWITCH),
    Parameter("for", "Who I use the note for.", choices=("me", "everyone")),
    Parameter("message", "The link or id of a message to save.", limit=500),
    Parameter("trim", "Shorten the message before saving it.", ValueType.SWITCH),
)
async def remember(request: Request) -> Answer:
    request.require_record()
    draft = await _draft(request)
    if request.switch("trim") and request.text("message"):
        return _trimming_form(draft)
    memories, for_everyone = request.operations.memories, request.text("for") == "everyone"
    had_notes = await memories.notes(Actor(request.visit, private=False), 1)
    note = await memories.save_note(request.actor, draft, for_everyone=for_everyone)
    return _confirmation(request, note, draft, first=not had_notes)


async def _draft(request: Request) -> NoteDraft:
    text, reference = request.text("text"), request.text("message")
    sources = request.operations.memories.note_sources(request.actor, request.call.reader)
    if not reference and request.call.reader and _MESSAGE_LINK.fullmatch(text):
        reference, text = text.strip("<>"), ""
    if reference:
        draft = await sources.message(reference)
        return replace(draft, text=text or draft.text)
    if text:
        return NoteDraft(request.scene, text)
    if request.switch("thread") or request.number("last"):
        return await sources.last(request.number("last", POSTS_LIMIT))
    return await sources.last_reply()


def _trimming_form(draft: NoteDraft) -> Answer:
    text = Field("text", "Trim it to what matters", draft.text, multiline=True)
    if len(draft.text) > FORM_TEXT_LIMIT:
        label = "Paste a part, or leave empty to save it all"
        text = replace(text, label=label, value="", required=False)
    whose = Field("for", "Use it", "me", choices=(("me", "For me"), ("everyone", "For everyone")))
    line = f"/remember message={draft.sources[0].post_id}"
    return Answer(f"To save it all, use `{line}`.", form=Form("Remember that", line, (text, whose)))


def _confirmation(request: Request, note: Note, draft: NoteDraft, *, first: bool) -> Answer:
    memory, scene = note.memory, request.scene
    keywords = ", ".join(f"{excerpt(word)} ({weight})" for word, weight in note.keywords)
    whose = "anyone's" if memory.for_everyone else "your"
    lines = [
        f"Kept as `{memory.ref}`: **{excerpt(memory.title)}**",
        f"Keywords: {keywords or 'none'}.",
        f"I can use it for {whose} messages in "
        f"{usable_in(memory, draft.scene.channel, scene.space)}.",
    ]
    if MASK in memory.text:
        lines.append(SECRET_HIDDEN)
    if first and request.visit.person.assist:
        lines.append("Memory Assist is now on. `/memory assist off` turns it off.")
    return Answer("\n".join(lines), actions=follow_up_actions(request, memory))
