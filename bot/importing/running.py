"""Imports an export for the host.

The whole export is read once before anything is stored, so a damaged one changes nothing. Each
batch then commits by itself, and running the import again after a crash adds only what is missing.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from bot.audience import Reach
from bot.chips.spaces import space_key_of
from bot.errors import InputError
from bot.events import Platform, SpaceKey
from bot.importing.batches import BATCH_ENTRIES, BatchImporter, in_batches
from bot.importing.contents import Entry, Export, ExportedChannel, LeftOut
from bot.importing.destinations import ALL, Destinations
from bot.importing.report import ImportReport
from bot.operations.history import Skip
from bot.operations.learning_cost import summary_price
from bot.projects import DEFAULT_PROJECT, project_place
from bot.records import Kind
from bot.services import Services
from bot.store import conversations, history, imports, people
from bot.store.channel_history import BEGINNING
from bot.text.cleaning import folded, listed, shortened
from bot.text.decoding import guess_warning

ShowProgress = Callable[[str, int, int | None], None]
"""Takes the current step, how many entries it has done, and how many there are, if known."""


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """The host's choices for one import."""

    project: str | None = None
    space: str | None = None
    public: Sequence[str] = ()
    summarise: bool = False
    dry_run: bool = False
    encoding: str = ""
    channels: Collection[str] | None = None
    """The keys of the only channels to import. None means all."""


@dataclass(slots=True)
class Survey:
    """How many entries an export has, in which channels, and from when."""

    entries: int = 0
    channels: Counter[ExportedChannel] = field(default_factory=Counter)
    earliest: datetime | None = None
    latest: datetime | None = None


async def import_export(
    core: Services, export: Export, options: ImportOptions, show: ShowProgress
) -> ImportReport:
    """Check an export, store it and make it searchable. Summaries are only queued."""
    destinations = await _destinations(core, export, options)
    survey = await survey_of(export, show)
    _check_channels(survey, destinations)
    await _check_owners(core, export, survey)
    report = ImportReport(export.name, destinations.project, options.dry_run)
    if warning := guess_warning(*export.guessed_encodings):
        report.notes.append(warning)
    importer, done = BatchImporter(core, destinations, report), 0
    async with core.database.read() as session:
        erased = await imports.erased_keys(session, export.platform)
    async for batch in _batches(export, erased):
        if isinstance(batch, LeftOut):
            report.skipped += Counter({batch.reason: batch.number})
        else:
            if _is_chosen(batch[0].channel, options):
                await importer.take(batch)
            else:
                report.skipped["in channels that were not chosen"] += len(batch)
            done += len(batch)
            show("Counting" if options.dry_run else "Importing", done, survey.entries)
    if not options.dry_run:
        show("Indexing", done, None)
        await core.recall.index_pending()
    if options.summarise and options.dry_run:
        report.notes.append(_cost_note(core, report))
    elif options.summarise:
        draws_facts = export.is_personal and not export.is_fiction
        for channel_id in importer.channel_ids:
            await _queue_summaries(core, channel_id, draws_facts=draws_facts)
    return report


async def _destinations(core: Services, export: Export, options: ImportOptions) -> Destinations:
    if options.project is not None and options.space is not None:
        raise InputError("Give either --project or --space, not both.")
    if export.is_personal and options.space is not None:
        raise InputError(f"This is {export.name}, which goes into a project. Use --project NAME.")
    project = DEFAULT_PROJECT if export.is_personal and options.project is None else options.project
    space: SpaceKey | None = None
    if options.space is not None:
        async with core.database.read() as session:
            space = await space_key_of(session, options.space.strip())
        if space.platform not in (export.platform, Platform.API):
            raise InputError(
                f"This is {export.name}, but --space names a space on {space.platform.title()}. "
                "Leave --space out, or use --project NAME."
            )
    return Destinations(
        core.settings,
        export.platform,
        None if project is None else project_place(project).space_name,
        space,
        {folded(name).removeprefix("#") for name in options.public},
    )


async def _batches(
    export: Export, erased: Collection[str] = ()
) -> AsyncIterator[list[Entry] | LeftOut]:
    """Read on a thread, since the bot may be running on this event loop."""
    batches = in_batches(export.read(erased))
    while found := await asyncio.to_thread(_next_batches, batches):
        for batch in found:
            yield batch


def _next_batches(batches: Iterator[list[Entry] | LeftOut]) -> list[list[Entry] | LeftOut]:
    """Read up to the next batch, so that each entry left out costs no change of thread."""
    found: list[list[Entry] | LeftOut] = []
    for batch in islice(batches, BATCH_ENTRIES):
        found.append(batch)
        if not isinstance(batch, LeftOut):
            break
    return found


def _is_chosen(channel: ExportedChannel, options: ImportOptions) -> bool:
    """A DM cannot be chosen, and is refused later with its own reason."""
    return options.channels is None or channel.key in options.channels or channel.reach is Reach.DM


async def survey_of(export: Export, show: ShowProgress) -> Survey:
    """Read a whole export. Raise `InputError` if any of it is damaged."""
    survey = Survey()
    async for batch in _batches(export):
        if not isinstance(batch, LeftOut):
            times = [entry.post.sent_at for entry in batch]
            survey.earliest = min(*times, survey.earliest or times[0])
            survey.latest = max(*times, survey.latest or times[0])
            survey.entries += len(batch)
            survey.channels[batch[0].channel] += len(batch)
            show("Checking", survey.entries, None)
    return survey


def _check_channels(survey: Survey, destinations: Destinations) -> None:
    is_placed = destinations.project or destinations.space
    if not is_placed and any(not channel.space for channel in survey.channels):
        raise InputError(
            "The export does not say which workspace it is from. "
            "Give its id with --space ID, or use --project NAME."
        )
    names = {folded(name) for channel in survey.channels for name in (channel.name, channel.key)}
    if unknown := sorted(set(destinations.public) - names - {ALL}):
        raise InputError(
            f"The export has no messages in {shortened(listed(unknown), 200)}. "
            "Check the names after --public. Nothing was imported."
        )


async def _check_owners(core: Services, export: Export, survey: Survey) -> None:
    """A person's own export is stored under a new identity, so check the ones that they had."""
    async with core.database.read() as session:
        paused = await people.paused_among(session, set(export.owners))
        erasures = await people.erasures(session, export.owners)
    if paused or (survey.earliest and any(survey.earliest <= at for at in erasures.values())):
        raise InputError(
            "The person who made this export has since paused their memory or erased their data "
            "here, so nothing was imported."
        )


async def _queue_summaries(core: Services, channel_id: int, *, draws_facts: bool) -> None:
    async with core.database.write() as session:
        ids = await history.allow_summaries(session, channel_id, BEGINNING, draws_facts=draws_facts)
        await conversations.archive_anew(session, ids, core.clock())


def _cost_note(core: Services, report: ImportReport) -> str:
    price = summary_price(core)
    if price is None:
        return "The model has no known price, so I cannot say what summaries would cost."
    messages = report.added[Kind.MESSAGE] + report.skipped[Skip.STORED]
    return f"Summarising all of it would cost roughly ${price * messages / 1000:,.2f}."
