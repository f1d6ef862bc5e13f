"""Finds the files that came with a message, for somebody who may want to keep them."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from bot.context import ChannelContext
from bot.events import Attachment, Post, Reader
from bot.memory.ephemeral import EphemeralKind
from bot.operations.actor import Actor
from bot.services import Services
from bot.text.cleaning import folded

FILES_AT_ONCE = 10
LONG_PASTE = "message.txt"
"""Discord turns every long paste into a file with this name."""

_MEDIA = (
    *(".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"),
    *(".m4a", ".mp3", ".ogg", ".wav"),
    *(".mov", ".mp4", ".webm"),
)


@dataclass(frozen=True, slots=True)
class Upload:
    """A file to keep. It gets the audience of `scene`, which is where it was shared."""

    scene: ChannelContext
    file: Attachment
    post: Post | None = None
    """The message that carried it. Deleting that message deletes the document."""
    is_command: bool = False
    """That message is the command to keep it, and so has a tombstone without being forgotten."""
    encoding: str = ""

    @property
    def name(self) -> str:
        """The document's name, made distinct where it would replace another by chance."""
        name, post = self.file.name, self.post
        if post is None:
            return name
        if name == LONG_PASTE:
            return f"message {post.sent_at:%Y-%m-%d %H.%M.%S}.txt"
        namesakes = [file for file in post.files if folded(file.name) == folded(name)]
        if self.file in namesakes[1:]:
            path = PurePosixPath(name)
            return f"{path.stem} ({namesakes.index(self.file) + 1}){path.suffix}"
        return name


def is_media(file: Attachment) -> bool:
    """Tell by its name that a file is a picture, a sound or a video, and so has no text."""
    return file.name.lower().endswith(_MEDIA)


def uploads_in(scene: ChannelContext, post: Post) -> list[Upload]:
    """Return a post's files, apart from pictures, sound and video."""
    files = (file for file in post.files if not is_media(file))
    return [Upload(scene, file, file.carried_by or post) for file in files][:FILES_AT_ONCE]


async def find_message(
    core: Services, actor: Actor, reader: Reader | None, reference: str
) -> tuple[ChannelContext, Post] | None:
    """Return the message with this link or id, with its files, if the actor can read it."""
    scene = actor.visit.scene
    if reader is None:
        await core.ephemeral.catch_up(scene)
        cached = (held for held in core.ephemeral.at(scene) if held.kind is EphemeralKind.FILES)
        return next(((scene, held.post) for held in cached if held.post.id == reference), None)
    found = await reader.find(reference)
    return found and (await core.directory.scene(found[0]), found[1])
