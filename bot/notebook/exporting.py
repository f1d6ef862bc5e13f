"""Writes a project's notes to a folder or a zip file."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bot.clock import first_zone
from bot.errors import InputError
from bot.notebook.contents import Notebook, NoteFile
from bot.notebook.index import INDEX, write_index
from bot.notebook.names import FileNames, inside
from bot.notebook.reading import read_notebook
from bot.projects import local_speaker
from bot.records import Space
from bot.services import Services
from bot.store import lists, memories, people, places
from bot.text.cleaning import counted


async def notebook_of(core: Services, project: Space) -> Notebook:
    """Return a project's notes, each with the path that its file takes."""
    async with core.database.read() as session:
        chats = await places.channels_of(session, project.id)
        notes = await lists.every_note_in(session, project.id)
        keywords = await memories.keywords_of(session, [note.id for note in notes])
        owners = await people.get(session, {note.person_id or 0 for note in notes})
    top = FileNames(INDEX)
    folders = {chat.id: (chat.name, top.for_folder(chat.name), FileNames()) for chat in chats}
    entries = []
    for note in notes:
        (chat, folder, names), owner = folders[note.channel_id], owners[note.person_id or 0]
        zone = first_zone(owner.zone, owner.profile_zone, project.zone, core.settings.chat.timezone)
        written_at = note.stated_at.astimezone(zone)
        entry = NoteFile(
            chat,
            f"{folder}/{names.for_note(note.title, written_at.date())}",
            note.text,
            note.title,
            keywords[note.id],
            written_at,
            note.id,
            "" if owner.name == local_speaker().name else owner.name,
            note.for_everyone,
        )
        entries.append(entry)
    return Notebook(project.name, {folder: chat for chat, folder, _ in folders.values()}, entries)


def folder_name(notebook: Notebook) -> str:
    return FileNames().for_folder(notebook.project)


def zipped(notebook: Notebook, extra: Mapping[str, str] | None = None) -> bytes:
    """Pack the notes, and any `extra` texts by their file names."""
    top = folder_name(notebook)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for folder in notebook.chats:
            archive.mkdir(f"{top}/{folder}", 0o755)
        for path, text in (*_files(notebook), *(extra or {}).items()):
            archive.writestr(f"{top}/{path}", text)
    return packed.getvalue()


def write_notebook(notebook: Notebook, directory: Path, *, overwrite: bool = False) -> Path:
    """Write the project's folder in a directory, replacing an earlier export, and return it."""
    folder = directory / folder_name(notebook)
    try:
        stale = _earlier_files(folder, notebook, overwrite)
        files = {inside(folder, path): text for path, text in _files(notebook)}
        for made in (folder, *(inside(folder, chat) for chat in notebook.chats)):
            made.mkdir(parents=True, exist_ok=True)
        for file in stale:
            file.unlink()
        for file, text in files.items():
            file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written ({error.strerror}). Choose another folder."
        ) from None
    return folder


def _files(notebook: Notebook) -> Iterator[tuple[str, str]]:
    yield from ((entry.path, f"{entry.text}\n") for entry in notebook.entries)
    yield INDEX, write_index(notebook)


def _earlier_files(folder: Path, notebook: Notebook, overwrite: bool) -> list[Path]:
    """Return the files of an earlier export. Raise if deleting them would lose manual edits."""
    if not folder.is_dir() or not any(folder.iterdir()):
        return []
    if not (folder / INDEX).exists():
        raise InputError(f"{folder} exists and is not an export. Choose another folder.")
    earlier, by_text = read_notebook(folder).entries, defaultdict(list)
    for entry in notebook.entries:
        by_text[entry.text].append(entry)
    differing = [entry.path for entry in earlier if not _is_among(entry, by_text)]
    if differing and not overwrite:
        raise InputError(
            f"{folder} holds {counted(len(differing), 'note')} that the project does not, such as "
            f"{differing[0]}. Import the folder first, or add --overwrite to replace it."
        )
    return [inside(folder, entry.path) for entry in earlier]


def _is_among(entry: NoteFile, by_text: Mapping[str, Sequence[NoteFile]]) -> bool:
    return any(
        entry.title in ("", other.title) and set(entry.keywords) <= set(other.keywords)
        for other in by_text.get(entry.text, ())
    )
