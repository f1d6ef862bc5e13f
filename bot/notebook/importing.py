"""Imports a folder of notes into its project. It is idempotent and never deletes a note."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

from bot.context import SpeakerContext
from bot.memory.deletion import Deletion
from bot.memory.note_editing import rewrite
from bot.memory.note_keywords import Label, counted_label, tidy
from bot.memory.notes import NOTES_LIMIT, store_label
from bot.notebook.contents import Notebook, NoteFile
from bot.notebook.exporting import notebook_of
from bot.notebook.reading import project_folders, read_notebook
from bot.projects import local_speaker, project_place
from bot.records import Kind, Memory
from bot.services import Services
from bot.store import jobs, memories, places
from bot.text.cleaning import counted
from bot.text.decoding import guess_warning

BATCH = 200
"""Notes per transaction, so that a running bot is never blocked for long."""

# Ways to match a file to a stored note, most reliable first. A rewritten note has a new id.
_MATCH_KEYS: tuple[Callable[[NoteFile], Hashable], ...] = (
    lambda entry: (entry.id, entry.written_at),
    lambda entry: (entry.text, entry.chat.casefold()),
    lambda entry: (entry.title, entry.written_at),
)


async def import_notebook(
    core: Services, directory: Path, project: str | None = None, encoding: str = ""
) -> str:
    """Import each project's folder in a directory, under its own name or `project`, and report."""
    folders = project_folders(directory)
    notebooks = [await asyncio.to_thread(read_notebook, folder, encoding) for folder in folders]
    report: list[str] = []
    for notebook in notebooks:
        name = project or notebook.project
        done = await _import(core, notebook, name)
        report += [
            f'Read {counted(len(notebook.entries), "note")} into the project "{name}": '
            f"{done['new']:,} new, {done['changed']:,} changed, {done['same']:,} already there.",
            *notebook.skipped,
            guess_warning(*notebook.guessed_encodings),
        ]
    return "\n".join(filter(None, report))


async def _import(core: Services, notebook: Notebook, project: str) -> Counter[str]:
    visits = await _visits(core, notebook, project)
    place = project_place(project)
    async with core.database.write() as session:
        space = await places.record_space(session, place.space, place.space_name)
    stored = _match_stored(notebook.entries, (await notebook_of(core, space)).entries)
    done: Counter[str] = Counter()
    for start in range(0, len(notebook.entries), BATCH):
        async with core.forgetting.deletion() as deletion:
            for entry in notebook.entries[start : start + BATCH]:
                visit = visits[entry.chat, entry.user]
                done[await _store(core, deletion, visit, entry, stored.get(entry.path))] += 1
    return done


async def _visits(
    core: Services, notebook: Notebook, project: str
) -> dict[tuple[str, str], SpeakerContext]:
    """Validate all chat and user names, then record each chat and its users."""
    wanted = [(chat, "") for chat in notebook.chats.values()]
    wanted += [(entry.chat, entry.user) for entry in notebook.entries]
    named = {
        (chat, user): (project_place(project, chat), local_speaker(user or None))
        for chat, user in wanted
    }
    return {
        key: await core.directory.visit(await core.directory.scene(place), speaker)
        for key, (place, speaker) in named.items()
    }


def _match_stored(entries: Sequence[NoteFile], stored: Sequence[NoteFile]) -> dict[str, NoteFile]:
    """Map each file's path to its stored note, if any."""
    paired: dict[str, NoteFile] = {}
    for match_key in _MATCH_KEYS:
        taken, free = {note.id for note in paired.values()}, defaultdict(list)
        for note in reversed(stored):
            if note.id not in taken:
                free[match_key(note)].append(note)
        for entry in entries:
            if entry.path not in paired and free[match_key(entry)]:
                paired[entry.path] = free[match_key(entry)].pop()
    return paired


async def _store(
    core: Services, deletion: Deletion, visit: SpeakerContext, entry: NoteFile, old: NoteFile | None
) -> str:
    note = await memories.unfiltered(deletion.session, old.id) if old else None
    if old is None or note is None:
        await _add(core, deletion, visit, entry)
        return "new"
    label = _label(entry, Label(old.title, old.keywords))
    if (entry.text, label.title, set(label.keywords)) == (old.text, old.title, set(old.keywords)):
        return "same"
    await jobs.cancel(deletion.session, jobs.LABEL, note.id)
    if entry.text != old.text:
        note = await rewrite(deletion, note, entry.text, core.clock())
    await store_label(deletion.session, note.id, label)
    return "changed"


async def _add(core: Services, deletion: Deletion, visit: SpeakerContext, entry: NoteFile) -> None:
    note = Memory(
        Kind.NOTE,
        visit.scene.channel.id,
        visit.scene.reach,
        entry.text,
        entry.written_at or core.clock(),
        person_id=visit.person.id,
        own_words=True,
        for_everyone=entry.for_everyone,
    )
    await memories.check_room(deletion.session, note, NOTES_LIMIT)
    note = await memories.add(deletion.session, note)
    await store_label(deletion.session, note.id, _label(entry, counted_label(entry.text)))
    if not (entry.title or entry.keywords):
        await jobs.enqueue(deletion.session, jobs.LABEL, [note.id], core.clock())


def _label(entry: NoteFile, default: Label) -> Label:
    """Return the entry's label. A title without keywords means that it should have none."""
    keywords = entry.keywords if entry.title or entry.keywords else default.keywords
    return tidy(entry.title or default.title, keywords)
