"""Imports a file, or the files of a folder, as documents."""

import asyncio
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bot.context import ChannelContext
from bot.errors import InputError, NotFoundError
from bot.events import Attachment, Place, Platform, SpaceKey
from bot.memory.named import channels_called
from bot.operations.api_space import open_api_space
from bot.operations.documents import (
    DOCUMENTS_CHAT,
    DOCUMENTS_LIMIT,
    Documents,
    KeptDocument,
    read_upload,
)
from bot.operations.uploads import Upload, is_media
from bot.parsing.process import AT_ONCE
from bot.projects import DEFAULT_PROJECT, project_place
from bot.services import Services
from bot.store import places
from bot.text.cleaning import counted, folded, listed
from bot.text.decoding import checked_encoding, guess_warning

NOTES_SHOWN = 50

_GENERATED = ("node_modules", "__pycache__")


@dataclass(frozen=True, slots=True)
class DocumentOptions:
    """Where the documents go. With no space, that is a project."""

    project: str | None = None
    space: str | None = None
    channel: str | None = None
    encoding: str = ""
    dry_run: bool = False


@dataclass(slots=True)
class _Report:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    encodings: set[str] = field(default_factory=set)

    def count(self, kept: KeptDocument) -> None:
        self.unchanged += kept.unchanged
        self.replaced += kept.replaced
        self.added += not (kept.unchanged or kept.replaced)
        self.encodings.add(kept.guessed_encoding)
        self.notes += (f"{kept.document.name}: {warning}" for warning in kept.warnings())

    def skip(self, name: str, reason: str) -> None:
        self.skipped += 1
        self.notes.append(f"Skipped {name}. {reason}")

    def text(self, opening: str) -> str:
        counts = {"replaced": self.replaced, "unchanged": self.unchanged, "skipped": self.skipped}
        rest = listed([f"{count:,} {what}" for what, count in counts.items() if count])
        more = len(self.notes) - NOTES_SHOWN
        lines = [opening, rest and f"Other files: {rest}.", *sorted(self.notes)[:NOTES_SHOWN]]
        lines += [f"And {more:,} more." * (more > 0), guess_warning(*self.encodings)]
        return "\n".join(filter(None, lines))


async def import_documents(
    core: Services, path: Path, options: DocumentOptions, progress: Callable[[int, int], None]
) -> str:
    """Keep every file that can be read, and return a report. Raise if none can."""
    encoding, report = checked_encoding(options.encoding), _Report()
    files = await asyncio.to_thread(_files_at, path, report)
    scene = await _destination(core, options)
    waiting, documents = iter(enumerate(files, 1)), Documents(core)

    async def work() -> None:
        for number, file in waiting:
            try:
                if scene is None or options.dry_run:
                    report.encodings.add((await read_upload(file, encoding)).guessed_encoding)
                    report.added += 1
                else:
                    upload = Upload(scene, file, encoding=encoding)
                    report.count(await documents.keep_for_space(upload))
            except InputError as error:
                report.skip(file.name, str(error))
            progress(number, len(files))

    await asyncio.gather(*(work() for _ in range(AT_ONCE)))
    if not (report.added or report.replaced or report.unchanged):
        raise InputError(report.text(f"Nothing in {path} could be kept."))
    if scene is None or options.dry_run:
        return report.text(f"Would keep {counted(report.added, 'document')}. Nothing was changed.")
    await core.recall.index_pending()
    where = (
        f'"{scene.channel.name or scene.channel.key}" of "{scene.space.name or scene.space.key}"'
    )
    return report.text(f"Kept {counted(report.added, 'new document')} in {where}.")


async def _destination(core: Services, options: DocumentOptions) -> ChannelContext | None:
    """Return the channel whose audience the documents get. A dry run creates none."""
    if options.space is None:
        place = project_place(options.project or DEFAULT_PROJECT, options.channel or DOCUMENTS_CHAT)
        return None if options.dry_run else await core.directory.scene(place)
    if options.project or not options.channel:
        raise InputError(
            "Give --project NAME, or else --space ID with --channel NAME. "
            "The documents can be used wherever that channel's messages can."
        )
    async with core.database.read() as session:
        keys = (SpaceKey(platform, options.space) for platform in Platform)
        known = [await places.space_named(session, key) for key in keys]
        space = next((s for s in known if s and s.platform is not Platform.LOCAL), None)
        channels = await places.channels_of(session, space.id) if space else []
    if space is None:
        raise NotFoundError(
            f'I know no server, workspace or API space with the id "{options.space}".'
        )
    if space.platform is Platform.API and not options.dry_run:
        return await (await open_api_space(core, space.key)).ensure_channel(options.channel)
    found = channels_called((row for row in channels if not row.owner_id), options.channel)
    if len(found) != 1:
        raise NotFoundError(
            f'I know {counted(len(found), "channel")} called "{options.channel}" there. '
            "Give the id of a channel in which somebody has written to me."
        )
    place = Place(SpaceKey(space.platform, space.key), found[0].key, found[0].visibility)
    return ChannelContext(place, space, found[0], core.settings)


def _files_at(path: Path, report: _Report) -> list[Attachment]:
    """Name each file by its path from the folder's name on, so that equal names stay apart."""
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"There is no file or folder at {path}. Check the path.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 - A link keeps the name that was typed.
    paths = list(islice(_walk(path, report), DOCUMENTS_LIMIT + 1)) if path.is_dir() else [path]
    if len(paths) > DOCUMENTS_LIMIT:
        raise InputError(f"{path} has more than {DOCUMENTS_LIMIT:,} files. Name a smaller folder.")
    files: dict[str, Attachment] = {}
    for file in (_attachment(found, found.relative_to(path.parent).as_posix()) for found in paths):
        if is_media(file):
            report.skip(file.name, "It is a picture, a sound or a video.")
        elif (first := files.setdefault(folded(file.name), file)) is not file:
            report.skip(file.name, f"{first.name} has almost the same name. Rename one of them.")
    return list(files.values())


def _walk(folder: Path, report: _Report) -> Iterator[Path]:
    """Leave out hidden files, Office's lock files, and links, which may lead out of the folder."""

    def unreadable(error: OSError) -> None:
        report.skip(str(error.filename), f"It cannot be read ({error.strerror}).")

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _GENERATED)
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _attachment(path: Path, name: str) -> Attachment:
    async def fetch() -> bytes:
        try:
            return await asyncio.to_thread(path.read_bytes)
        except OSError as error:
            raise InputError(f"It cannot be read ({error.strerror}).") from None

    return Attachment(name, path.stat().st_size, fetch)
