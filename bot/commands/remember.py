"""`/remember`."""

from collections.abc import Sequence
from dataclasses import replace

from bot.answers import FORM_TEXT_LIMIT, Answer, Field, Form
from bot.chat.document_tool import keep_all
from bot.commands.declaration import Parameter, ValueType, command
from bot.commands.memory.edit import follow_up_actions
from bot.commands.request import Request
from bot.context import ChannelContext
from bot.errors import InputError
from bot.events import Post
from bot.memory.note_sources import POSTS_LIMIT
from bot.memory.notes import NOTE_LIMIT, Note, NoteDraft
from bot.memory.sharing import usable_in
from bot.operations.actor import Actor
from bot.operations.uploads import FILES_AT_ONCE, Upload, is_media, uploads_in
from bot.text.cleaning import excerpt
from bot.text.secrets import MASK, SECRET_HIDDEN
from bot.text.words import fold, keywords, split

COVERING_WORDS = 6
"""Text with fewer keywords than this only introduces its file."""

Found = tuple[ChannelContext, Post]


@command(
    "/remember",
    "Save text, a file, a message link, or my last reply.",
    Parameter("text", "What to save, or a link to a message.", positional=True, limit=NOTE_LIMIT),
    Parameter("last", "Save this many recent messages.", ValueType.INTEGER, limit=POSTS_LIMIT),
    Parameter("thread", "Save the whole thread.", ValueType.SWITCH),
    Parameter("for", "Who I use the note for.", choices=("me", "everyone")),
    Parameter("message", "The link or id of a message to save.", limit=500),
    Parameter("trim", "Shorten the message before saving it.", ValueType.SWITCH),
    Parameter("file", "A file to keep as a document.", ValueType.FILE),
)
async def remember(request: Request) -> Answer:
    request.require_record()
    reference, text = request.message_and_text()
    documents, reader = request.operations.documents, request.call.reader
    found = await documents.find_message(request.actor, reader, reference) if reference else None
    if uploads := uploads_in(*found) if found else _own_uploads(request):
        return await _keep_files(request, uploads, text or (found[1].text if found else ""), found)
    draft = await _draft(request, found)
    if request.switch("trim") and request.text("message"):
        return _trimming_form(draft)
    return await _save_note(request, draft)


def _own_uploads(request: Request) -> list[Upload]:
    """Return the files that came with the command. Beside text, a picture is only a picture."""
    call = request.call
    files = call.files or ((call.file,) if call.file else ())
    return [
        Upload(request.scene, file, file.carried_by or call.post, is_command=not file.carried_by)
        for file in files[:FILES_AT_ONCE]
        if not (request.text("text") and (is_media(file) or file.carried_by))
    ]


async def _keep_files(
    request: Request, uploads: Sequence[Upload], text: str, found: Found | None
) -> Answer:
    """Keep the files. Text that says more than "here it is" is saved too, as it is with no file."""
    kept, answer = await keep_all(
        request.operations.documents,
        request.actor,
        uploads,
        for_everyone=request.text("for") != "me",
    )
    if len(keywords(split(fold(text[:1000])))) < (COVERING_WORDS if kept else 2):
        return answer
    try:
        note = await _save_note(request, await _draft(request, found))
    except InputError:
        if kept:
            return replace(answer, text=f"{answer.text}\nI could not also save the text as a note.")
        return answer
    undo = [replace(action, label="Undo the note") for action in note.actions[:1]]
    return Answer(f"{answer.text}\n{note.text}", actions=(*answer.actions, *undo))


async def _save_note(request: Request, draft: NoteDraft) -> Answer:
    memories, for_everyone = request.operations.memories, request.text("for") == "everyone"
    had_notes = await memories.notes(Actor(request.visit, private=False), 1)
    note = await memories.save_note(request.actor, draft, for_everyone=for_everyone)
    return _confirmation(request, note, draft, first=not had_notes)


async def _draft(request: Request, found: Found | None) -> NoteDraft:
    reference, text = request.message_and_text()
    sources = request.operations.memories.note_sources(request.actor, request.call.reader)
    if found and request.call.reader:
        draft = await sources.posts(found[0], [found[1]])
        return replace(draft, text=text or draft.text)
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
    weighted = ", ".join(f"{excerpt(word)} ({weight})" for word, weight in note.keywords)
    whose = "anyone's" if memory.for_everyone else "your"
    lines = [
        f"Kept as `{memory.ref}`: **{excerpt(memory.title)}**",
        f"Keywords: {weighted or 'none'}.",
        f"I can use it for {whose} messages in "
        f"{usable_in(memory, draft.scene.channel, scene.space)}.",
    ]
    if MASK in memory.text:
        lines.append(SECRET_HIDDEN)
    if first and request.visit.person.assist:
        lines.append("Memory Assist is now on. `/memory assist off` turns it off.")
    return Answer("\n".join(lines), actions=follow_up_actions(request, memory))
