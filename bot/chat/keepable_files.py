"""Finds the files that a speaker may mean by "keep this"."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bot.answers import COMMAND_LINE_LIMIT, Action, Answer
from bot.context import SpeakerContext
from bot.events import DeliveryError, Post, Reader, SpeakerKind
from bot.memory.ephemeral import EphemeralPost
from bot.operations.uploads import Upload, uploads_in
from bot.records import Message

RECENT_POSTS = 10

_KEEP = (
    r"\b(?:remember|keep|save|store|memori[sz]e|learn|guard[ae]|recuerd|lembr|salv[ae]|ricord"
    r"|gard[ea]|retien|enregistr|merk|speicher|behalt|onthoud|bewaar|zapami|запомн|сохран)"
    r"|覚え|保存|記住|记住|기억|저장"
)
_ASKS = re.compile(_KEEP, re.IGNORECASE)
_POINTS_BACK = re.compile(
    rf"(?:{_KEEP}).{{0,40}}(?:\b(?:files?|doc|documents?|pdf|(?:spread)?sheet|attachment|upload)\b"
    r"|\w\.[a-z]{2,4}\b|\b(?:this|that|it|these|those)(?:\W+(?:please|for \w+))?\W*$)",
    re.IGNORECASE,
)
_EDGE = 500


async def keepable_files(
    visit: SpeakerContext,
    asked: Sequence[Message],
    history: Sequence[Message],
    cached: Sequence[EphemeralPost],
    reader: Reader | None,
) -> list[Upload]:
    """Return the files of the speaker's message, of the one it replies to, or of their last."""
    scene, latest, ids = visit.scene, asked[-1], [message.post_id for message in asked]
    # A reply may open a thread that the files are not in.
    scene = scene.in_thread("") if scene.thread in ids else scene
    posts = {held.post.id: held.post for held in cached if held.post.files}
    earlier = [(m.sent_at, m.post_id) for m in history if m.person_id == visit.person.id]
    earlier += [
        (held.post.sent_at, held.post.id)
        for held in cached
        if held.identity == visit.identity and held.post.author.kind is not SpeakerKind.SELF
    ]
    last = [post_id for _, post_id in sorted(earlier) if post_id not in ids][-1:]
    for post_ids in (ids, [latest.replies_to], last, [scene.thread]):
        found = (posts[post_id] for post_id in post_ids if post_id in posts)
        if uploads := [upload for post in found for upload in uploads_in(scene, post)]:
            return uploads
    if reader and _POINTS_BACK.search(latest.text[:_EDGE]):
        with suppress(DeliveryError):
            if post := await _from_platform(visit, latest, ids, reader):
                return uploads_in(scene, post)
    return []


async def _from_platform(
    visit: SpeakerContext, latest: Message, ids: Sequence[str], reader: Reader
) -> Post | None:
    """Read a message that is not cached. This costs a request, so most turns do not."""
    if latest.replies_to:
        found = await reader.find(latest.replies_to)
        return found[1] if found and found[0].channel == visit.scene.place.channel else None
    recent = reversed(await reader.recent(RECENT_POSTS))
    own = (post for post in recent if post.author.key == visit.speaker.key)
    return next((post for post in own if post.id not in ids), None)


def not_kept(uploads: Sequence[Upload], text: str) -> Answer | None:
    """Return the line to add when somebody seems to ask to keep a file, and nothing kept it."""
    if not (uploads and uploads[0].post and _ASKS.search(text[:_EDGE])):
        return None
    line = f"/remember message={uploads[0].post.id}"
    return Answer(
        "I have not kept the file. To keep it, use `/remember` on its message.",
        actions=(Action("Keep the file", line),) if len(line) <= COMMAND_LINE_LIMIT else (),
    )
