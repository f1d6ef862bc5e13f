"""Tells what kind of export a file, folder or zip is, by its content."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from adapters.exports import json_files
from adapters.exports.chatgpt import read_chatgpt
from adapters.exports.claude import check_account, read_claude
from adapters.exports.discord import read_discord
from adapters.exports.files import (
    Encodings,
    ExportFile,
    damaged,
    files_at,
    files_in,
    refusing_damage,
)
from adapters.exports.sillytavern import read_sillytavern
from adapters.exports.slack import slack_export
from adapters.exports.wellkept import owners_of, read_wellkept
from bot.clock import first_zone
from bot.config.settings import Settings
from bot.errors import InputError
from bot.events import Platform
from bot.importing.contents import Entry, Export, LeftOut
from bot.text.cleaning import listed, one_line
from bot.text.decoding import checked_encoding

Reader = Callable[[ExportFile], Iterator[Entry | LeftOut]]


class Format(StrEnum):
    """The formats in which each file stands by itself. Slack's does not."""

    DISCORD = "a DiscordChatExporter export"
    CHATGPT = "a ChatGPT export"
    CLAUDE = "a Claude export"
    SILLYTAVERN = "a SillyTavern chat"
    WELLKEPT = "a Wellkept export"


_TELLING_KEYS = (
    ({"guild", "channel"}, Format.DISCORD),
    ({"mapping"}, Format.CHATGPT),
    ({"chat_messages"}, Format.CLAUDE),
    ({"chat_metadata"}, Format.SILLYTAVERN),
    ({"user_name", "character_name"}, Format.SILLYTAVERN),
    ({"mes", "is_user"}, Format.SILLYTAVERN),
    ({"identities", "facts"}, Format.WELLKEPT),
)


@contextmanager
def open_export(
    path: Path, settings: Settings, account: str | None = None, encoding: str = ""
) -> Iterator[Export]:
    """Open the export at a path. `account` chooses one member of a Claude Team export."""
    encodings = Encodings(checked_encoding(encoding))
    with ExitStack() as stack:
        files = [replace(file, encodings=encodings) for file in files_at(path, stack)]
        export = _detect(files, settings, account)
        if export is None:
            # Claude and ChatGPT split a large export into several zips.
            zips = [file for file in files if file.path.suffix.lower() == ".zip"]
            inner = [file for zipped in zips for file in files_in(zipped, stack)]
            export = _detect(
                [replace(file, encodings=encodings) for file in inner], settings, account
            )
        if export is None:
            raise InputError(
                f"{path} is damaged, or is not something that I can import. Nothing was imported. "
                "I read exports from Slack, DiscordChatExporter (as JSON), ChatGPT, Claude, "
                "SillyTavern and `/memory export`, a folder from `wellkept export`, and a "
                "chatmemory database."
                + (f" Check too that its encoding is {encoding}." if encoding else "")
            )
        yield replace(export, guessed_encodings=encodings.guessed)


def _detect(files: Sequence[ExportFile], settings: Settings, account: str | None) -> Export | None:
    if slack := slack_export(files):
        return slack
    found: dict[Format | None, list[ExportFile]] = defaultdict(list)
    for file in files:
        if len(files) == 1 or file.path.suffix.lower() in (".json", ".jsonl"):
            with refusing_damage(file):
                found[_format_of(json_files.opening(file, _format_of)[1])].append(file)
    others = found.pop(None, [])
    formats = [kind for kind in found if kind]
    if len(formats) > 1:
        raise InputError(f"This holds {listed([*formats])}. Import each of them by itself.")
    return _export(formats[0], found[formats[0]], others, settings, account) if formats else None


def _format_of(keys: set[str]) -> Format | None:
    return next((kind for telling, kind in _TELLING_KEYS if telling <= keys), None)


def _export(
    kind: Format,
    files: Sequence[ExportFile],
    others: Sequence[ExportFile],
    settings: Settings,
    account: str | None,
) -> Export:
    zone = first_zone(settings.chat.timezone)

    def read(erased: Collection[str]) -> Iterator[Entry | LeftOut]:
        readers: dict[Format, Reader] = {
            Format.DISCORD: partial(read_discord, erased=erased),
            Format.CHATGPT: read_chatgpt,
            Format.CLAUDE: partial(read_claude, account=account),
            Format.SILLYTAVERN: partial(read_sillytavern, zone=zone),
            Format.WELLKEPT: partial(read_wellkept, bot_name=settings.chat.name),
        }
        for file in files:
            with refusing_damage(file):
                yield from readers[kind](file)
        yield LeftOut(f"other JSON files, such as {_first_name(others)}", len(others))

    for part in others:
        if part.path.name.startswith("conversations") and part.size > len("[]\r\n"):
            raise damaged(part, "it does not hold conversations")
    owners: list[str] = []
    if kind is Format.CLAUDE:
        check_account(files, account)
    for file in files if kind is Format.WELLKEPT else ():
        with refusing_damage(file):
            owners += owners_of(file)
    platform = Platform.DISCORD if kind is Format.DISCORD else Platform.LOCAL
    return Export(kind, platform, read, kind is Format.SILLYTAVERN, owners)


def _first_name(files: Sequence[ExportFile]) -> str:
    return one_line(files[0].name) if files else ""
