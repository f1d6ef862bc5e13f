"""Imports a lorebook into a space atomically, without blocking replies."""

import asyncio
import re
from dataclasses import replace
from itertools import count
from pathlib import PurePath

from bot.errors import InputError, NotFoundError
from bot.lorebooks.book import BOOK_NAME_LIMIT, Book
from bot.lorebooks.cards import Persona, opening_for, persona_of
from bot.lorebooks.merging import Destination, ImportOptions, Merge, Plan
from bot.lorebooks.namesakes import Namesakes, origin_of
from bot.lorebooks.reading import read_book
from bot.lorebooks.report import ImportReport
from bot.memory.personas import NAME_LIMIT
from bot.records import Space
from bot.services import Services
from bot.store import chips, lorebooks, places
from bot.store.chips import BATCH
from bot.store.database import Database
from bot.text.cleaning import folded, one_line

ATTEMPTS = 3
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")


async def import_lorebook(
    core: Services, space_id: int, file_name: str, data: bytes, options: ImportOptions | None = None
) -> ImportReport:
    """Import a file's entries as chips. Raise `InputError` if the file cannot be used."""
    options = options or ImportOptions()
    book = await asyncio.to_thread(read_book, data, core.settings.chat.name, options.encoding)
    _check_importable(book, options)
    name = _book_name(options.book or book.name, file_name)
    known = {folded(title): title for title in await core.chips.books(space_id)}
    book = replace(book, name=known.get(folded(name), name))
    persona = None
    if options.persona and book.character:
        persona = await asyncio.to_thread(persona_of, book.character)
    async with core.database.exclusive(f"chips:{space_id}"):
        origin, renamed = origin_of(book, _book_name("", file_name)), dict[str, str]()
        if not options.book:
            book, renamed = await _apart_from_namesakes(core, space_id, book, origin)
        report = await _merge(core, space_id, book, options)
        if book.entries and not (options.dry_run or book.is_ours):
            async with core.database.write() as session:
                await lorebooks.record_origin(session, space_id, book.name, origin)
    for wanted, given in renamed.items():
        report.note(f'kept apart from the other book named "{wanted}"', given)
    if persona:
        await _save_persona(core, space_id, persona, report)
    return report


def _check_importable(book: Book, options: ImportOptions) -> None:
    if options.persona and not book.character:
        raise InputError(
            f"Only a character card can become a persona, and this is a book ({book.format}). "
            "Import it without the persona option."
        )
    if book.entries or book.is_ours or options.persona:
        return
    if book.character:
        raise InputError(
            f'This is the character card of "{book.character.name}", and it has no lorebook. '
            "To make a persona of it, import it with the persona option."
        )
    raise InputError("The lorebook has no entries, so there is nothing to import.")


def _book_name(given: str, file_name: str) -> str:
    """A browser saves a second download as "World (1).json", and that is the same book."""
    name = given or _COPY_NUMBER.sub("", PurePath(file_name).stem)
    return one_line(re.sub(r'["“”\\]', "", name))[:BOOK_NAME_LIMIT].strip() or "Lorebook"


async def _apart_from_namesakes(
    core: Services, space_id: int, book: Book, origin: str
) -> tuple[Book, dict[str, str]]:
    async with core.database.read() as session:
        origins = await lorebooks.origins(session, space_id)
    existing = await core.chips.all(space_id)
    return await asyncio.to_thread(lambda: Namesakes(existing, origins).placed(book, origin))


async def _merge(core: Services, space_id: int, book: Book, options: ImportOptions) -> ImportReport:
    for _ in range(ATTEMPTS):
        async with core.database.read() as session:
            space = await places.space(session, space_id)
        destination = Destination(
            space_id,
            await core.chips.all(space_id),
            {channel.key for channel in await core.chips.channels(space_id)},
            core.settings.chips.active_characters,
        )
        plan = await asyncio.to_thread(_plan, book, destination, options)
        if options.dry_run or not (plan.saves or plan.deletes):
            return plan.report
        if space is None:
            raise NotFoundError("The place to import into has just been deleted.")
        if await _apply(core, space, plan):
            return plan.report
    raise InputError("Somebody keeps changing the chips, so nothing was imported. Try again.")


def _plan(book: Book, destination: Destination, options: ImportOptions) -> Plan:
    return Merge(book, destination, options).plan()


async def _apply(core: Services, space: Space, plan: Plan) -> bool:
    """Apply a plan. Return False and change nothing if the chips changed since planning."""
    database = core.database
    await core.activation.index(space)  # Replies use this until the new chips are loaded.
    await _unstage(database, space.id)  # An import that was killed may have left some.
    try:
        for start in range(0, len(plan.saves), BATCH):
            async with database.write() as session:
                await lorebooks.stage(session, plan.saves[start : start + BATCH], start)
        async with database.write() as session:
            current = await places.space(session, space.id)
            if current is None or current.chips_revision != space.chips_revision:
                return False
            await lorebooks.publish(session, space.id)
            await chips.delete(session, space.id, plan.deletes)
        await core.activation.prepare(replace(space, chips_revision=space.chips_revision + 1))
    finally:
        await _unstage(database, space.id)
    return True


async def _unstage(database: Database, space_id: int) -> None:
    more = True
    while more:
        async with database.write() as session:
            more = await lorebooks.unstage(session, space_id, 10 * BATCH)


async def _save_persona(
    core: Services, space_id: int, persona: Persona, report: ImportReport
) -> None:
    persona = replace(persona, name=await _persona_name(core, space_id, persona.name))
    report.persona, report.examples = persona.name, len(persona.examples)
    for change in persona.changes:
        report.note(change, persona.name)
    if persona.name in await core.personas.names(space_id):
        report.note("replaces the persona of the same name", persona.name)
    if not report.dry_run:
        await core.personas.save(space_id, persona.name, persona.instructions, persona.examples)


async def _persona_name(core: Services, space_id: int, character: str) -> str:
    """Return a name that is free or came from this character's card. Hand-made personas stay."""
    taken, name, numbers = await core.personas.names(space_id), character, count(2)
    while name in taken:
        existing = await core.personas.get(space_id, name)
        if existing.instructions.startswith(opening_for(character)):
            break
        name = f"{character[: NAME_LIMIT - len(' (99)')].rstrip()} ({next(numbers)})"
    return name
