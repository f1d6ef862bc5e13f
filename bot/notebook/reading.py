"""Reads a project's folder, in which files may have been edited, added or deleted."""

from dataclasses import replace
from pathlib import Path

from bot.errors import InputError
from bot.memory.note_editing import note_text
from bot.memory.notes import NOTE_LIMIT, NOTES_LIMIT
from bot.notebook.contents import Notebook, NoteFile
from bot.notebook.index import INDEX, read_index
from bot.notebook.names import comparable, inside
from bot.projects import DEFAULT_CHAT
from bot.text.decoding import Decoded, checked_encoding, read_text

INDEX_BYTES = 32 * 2**20
NOTE_BYTES = 4 * NOTE_LIMIT + 4


def is_notebook(path: Path) -> bool:
    """Return whether a path is a project's folder of notes, or holds such folders."""
    return path.is_dir() and ((path / INDEX).is_file() or any(path.glob(f"*/{INDEX}")))


def project_folders(directory: Path) -> list[Path]:
    """Return a project's folder, given itself or the directory that it was exported to."""
    if (directory / INDEX).is_file():
        return [directory]
    if found := sorted(index.parent for index in directory.glob(f"*/{INDEX}")):
        return found
    raise InputError(
        f"There is no {INDEX} in {directory} or its folders. "
        "Name a folder that `wellkept export` wrote, or an unpacked download."
    )


def read_notebook(folder: Path, encoding: str = "") -> Notebook:
    """Return the notes that the index lists, and any text files that it does not.

    `encoding` is for the files that are not Unicode, since the export wrote the rest as UTF-8.
    """
    checked_encoding(encoding)
    listing = _text_of(inside(folder, INDEX), INDEX_BYTES, encoding)
    index, guessed = read_index(listing.text), {listing.guessed}
    on_disk = _text_files(folder)
    listed = {comparable(entry.path): entry for entry in index.entries}
    wanted = {key: NoteFile("", path) for key, path in on_disk.items()} | listed
    if len(wanted) > NOTES_LIMIT:
        raise InputError(f"{folder} holds more than {NOTES_LIMIT:,} notes. Remove some.")
    entries, skipped = [], []
    for key, entry in wanted.items():
        path = on_disk.get(key, entry.path)
        file, chat = inside(folder, path), entry.chat or _chat_of(path, index)
        try:
            decoded = _text_of(file, NOTE_BYTES, encoding)
            text = note_text(decoded.text)
        except InputError as error:
            skipped.append(f"Skipped {path}. {error}")
        else:
            entries.append(replace(entry, chat=chat, path=path, text=text))
            guessed.add(decoded.guessed)
    project = index.project or folder.resolve().name
    return Notebook(project, index.chats, entries, skipped, sorted(guessed - {""}))


def _text_files(folder: Path) -> dict[str, str]:
    files = sorted(file for pattern in ("*", "*/*") for file in folder.glob(pattern))
    paths = (file.relative_to(folder).as_posix() for file in files if file.suffix.lower() == ".txt")
    return {comparable(path): path for path in paths if "/." not in f"/{path}"}


def _chat_of(path: str, index: Notebook) -> str:
    folder = path.rpartition("/")[0]
    return index.chats.get(folder, folder or DEFAULT_CHAT)


def _text_of(file: Path, limit: int, encoding: str) -> Decoded:
    try:
        if not file.is_file():
            raise InputError(f"There is no file {file}.")
        if file.stat().st_size > limit:
            raise InputError(f"{file.name} is larger than {limit:,} bytes. Shorten it.")
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file.name} cannot be read: {error.strerror}.") from None
    decoded = read_text(data)
    if decoded is None:
        raise InputError(f"{file.name} is not text. Save it as plain text.")
    return (encoding and decoded.guessed and read_text(data, encoding)) or decoded
