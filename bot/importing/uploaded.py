"""Imports an export that is uploaded in parts.

An export may hold other people's DMs, so its file is kept only while it is needed: until the import
ends, is cancelled or has waited for an hour, or until the bot stops.
"""

import asyncio
import os
import re
import secrets
import shutil
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

from bot.config.settings import Settings
from bot.errors import InputError, NotFoundError, report_error
from bot.importing.contents import Export
from bot.importing.preview import Preview, preview_of
from bot.importing.report import ImportReport
from bot.importing.running import ImportOptions, import_export
from bot.services import Services
from bot.store.folder import writing_in
from bot.text.decoding import checked_encoding

GIGABYTES_LIMIT = 4
AT_ONCE = 3
WAIT = timedelta(hours=1)
FOLDER = "uploads"
EXPIRED = "That upload is no longer here. Choose the file again."

OpenExport = Callable[[Path, Settings, str | None, str], AbstractContextManager[Export]]
"""Takes the file, the settings, a Claude Team account and an encoding."""


class Stage(StrEnum):
    """How far an upload has got."""

    UPLOADING = "uploading"
    CHECKING = "checking"
    UNREADABLE = "unreadable"
    READY = "ready"
    IMPORTING = "importing"
    DONE = "done"


@dataclass(slots=True)
class UploadedExport:
    """One file, from its first byte to its report."""

    id: str
    path: Path
    size: int
    open_export: OpenExport
    touched_at: datetime
    stage: Stage = Stage.UPLOADING
    received: int = 0
    encoding: str = ""
    account: str = ""
    progress: tuple[str, int, int | None] = ("Opening", 0, None)
    error: str = ""
    preview: Preview | None = None
    report: ImportReport | None = None
    task: asyncio.Task[None] | None = field(default=None, repr=False)

    @property
    def is_busy(self) -> bool:
        return self.stage in (Stage.CHECKING, Stage.IMPORTING)

    def show(self, step: str, done: int, total: int | None) -> None:
        self.progress = step, done, total


class UploadedExports:
    """The host's uploads. They are checked and imported in the background."""

    def __init__(self, core: Services) -> None:
        self._core = core
        self._folder = core.settings.home / FOLDER
        self._uploads: dict[str, UploadedExport] = {}

    def unfinished(self) -> list[UploadedExport]:
        return [upload for upload in self._uploads.values() if upload.stage is not Stage.DONE]

    def get(self, upload_id: str) -> UploadedExport:
        if (upload := self._uploads.get(upload_id)) is None:
            raise NotFoundError(EXPIRED)
        upload.touched_at = self._core.clock()
        return upload

    def begin(self, name: str, size: int, open_export: OpenExport) -> UploadedExport:
        """Make room for a file. Its parts follow, in order."""
        if size <= 0:
            raise InputError("That file is empty. If it is a folder, zip it first.")
        if size > GIGABYTES_LIMIT * 2**30:
            raise InputError(
                f"A file can be up to {GIGABYTES_LIMIT} GB here. For more, use `wellkept import`."
            )
        if len(self.unfinished()) >= AT_ONCE:
            raise InputError(f"{AT_ONCE} imports are unfinished. Finish or cancel one first.")
        upload_id = secrets.token_hex(8)
        path = self._folder / upload_id / _file_name(name)
        with writing_in(self._folder):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if shutil.disk_usage(self._folder).free < 2 * size:
                raise InputError(
                    "The data folder's disk is too full for that file. Free some room."
                )
            path.parent.mkdir(mode=0o700)
            path.touch(mode=0o600)
        upload = UploadedExport(upload_id, path, size, open_export, self._core.clock())
        self._uploads[upload_id] = upload
        return upload

    async def add_part(self, upload: UploadedExport, start: int, data: bytes) -> None:
        """Write the next part. After the last one, checking starts."""
        end = start + len(data)
        if upload.stage is not Stage.UPLOADING or start != upload.received or end > upload.size:
            raise InputError("The upload was interrupted. Choose the file again.")
        with writing_in(self._folder):
            await asyncio.to_thread(_write_at, upload.path, start, data)
        upload.received = end
        if end == upload.size and not upload.is_busy:
            self.check(upload)

    def check(self, upload: UploadedExport, encoding: str = "", account: str = "") -> None:
        """Start reading the file for its preview."""
        if upload.received < upload.size or upload.is_busy or upload.stage is Stage.DONE:
            raise InputError("This file cannot be read again now. Reload the page.")
        upload.encoding, upload.account = checked_encoding(encoding.strip()), account.strip()

        async def work(export: Export) -> None:
            upload.preview = await preview_of(self._core, export, upload.show)
            upload.stage = Stage.READY

        self._start(upload, Stage.CHECKING, work, if_failed=Stage.UNREADABLE)

    def start(
        self,
        upload: UploadedExport,
        options: ImportOptions,
        chosen: Collection[int],
        public: Collection[int],
    ) -> None:
        """Start importing. `chosen` and `public` are positions in the preview's choices."""
        if upload.stage is not Stage.READY or upload.preview is None:
            raise InputError("This import has already started. Reload the page.")
        choices = {at: choice for at, choice in enumerate(upload.preview.choices) if at in chosen}
        if not choices:
            raise InputError("Choose at least one channel or chat.")
        options = replace(
            options,
            channels={key for choice in choices.values() for key in choice.keys},
            public=[key for at in public if at in choices for key in choices[at].keys],
        )

        async def work(export: Export) -> None:
            upload.report = await import_export(self._core, export, options, upload.show)
            upload.stage = Stage.DONE

        self._start(upload, Stage.IMPORTING, work, if_failed=Stage.READY)

    async def discard(self, upload: UploadedExport) -> None:
        """Stop any work, and delete the file. What has been imported stays."""
        self._uploads.pop(upload.id, None)
        if upload.task:
            upload.task.cancel()
            await asyncio.wait([upload.task])
        await _delete(upload.path.parent)

    async def expire(self) -> None:
        """Discard what nobody has looked at for an hour, and files that a crash left behind."""
        for upload in list(self._uploads.values()):
            if not upload.is_busy and self._core.clock() - upload.touched_at > WAIT:
                await self.discard(upload)
        for folder in await asyncio.to_thread(self._abandoned, set(self._uploads)):
            await _delete(folder)

    async def close(self) -> None:
        for upload in list(self._uploads.values()):
            await self.discard(upload)

    def _abandoned(self, in_use: Collection[str]) -> list[Path]:
        """Another process may share the data folder, so each marks the folders that it uses."""
        found = []
        for folder in self._folder.glob("*/"):
            with suppress(FileNotFoundError):
                if folder.name in in_use:
                    os.utime(folder)
                elif time.time() - folder.stat().st_mtime > WAIT.total_seconds():
                    found.append(folder)
        return found

    def _start(
        self,
        upload: UploadedExport,
        stage: Stage,
        work: Callable[[Export], Awaitable[None]],
        if_failed: Stage,
    ) -> None:
        async def run() -> None:
            path, settings = upload.path, self._core.settings
            opening = upload.open_export(path, settings, upload.account or None, upload.encoding)
            try:
                with ExitStack() as stack:
                    await work(await asyncio.to_thread(stack.enter_context, opening))
            except Exception as error:
                upload.error = report_error(error, "importing").replace(str(path), path.name)
                upload.stage = if_failed
            upload.touched_at = self._core.clock()
            if upload.stage is Stage.DONE:
                await _delete(path.parent)

        upload.stage, upload.error, upload.progress = stage, "", ("Opening", 0, None)
        upload.task = asyncio.create_task(run())


def _file_name(given: str) -> str:
    """Keep what is safe of a name, since a SillyTavern chat is named after its file."""
    name = re.sub(r"[^\w .@()+-]", "_", re.split(r"[/\\]", given)[-1])
    return name.encode()[-200:].decode(errors="ignore").strip(". ") or "export"


def _write_at(path: Path, start: int, data: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


async def _delete(folder: Path) -> None:
    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
