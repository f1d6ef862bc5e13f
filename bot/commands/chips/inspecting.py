"""`/chips list`, `search`, `show`, `test`, `active` and `stats`."""

import asyncio
from collections.abc import Iterator, Sequence

from bot.answers import COMMAND_LINE_LIMIT, Action, Answer, File, Item
from bot.chips.catalog import search
from bot.chips.validation import CONTENT_LIMIT, keywords_as_text
from bot.commands.chips import lookup
from bot.commands.chips.lookup import BOOK, EDITOR, NAME, actions_for, chips_here, summary
from bot.commands.declaration import PAGE, Parameter, command
from bot.commands.request import Request
from bot.records import DEFAULT_ORDER, Chip, Firing
from bot.text.cleaning import counted, escape_markdown, excerpt, shortened

LINES_SHOWN = 40
NEAR_MISSES_SHOWN = 10
SEARCH_LIMIT = COMMAND_LINE_LIMIT - 30
"""Short enough to fit in the Next button's command."""


@command("/chips list", "List the chips.", BOOK, PAGE, permission=EDITOR, default=True)
async def list_chips(request: Request) -> Answer:
    chips, line = await chips_here(request), "/chips list"
    if book := request.text("book"):
        book = await request.operations.chips.find_book(request.scene.space.id, book)
        chips, line = [chip for chip in chips if chip.book == book], f'{line} book="{book}"'
    text = f"{counted(len(chips), 'chip')}." if chips else "There are no chips yet."
    actions = Action("Add a chip", "/chips add"), Action("Import a lorebook", "/chips import")
    return await _listing(request, text, chips, line, actions)


@command(
    "/chips search",
    "Find chips by their names, keywords and content.",
    Parameter("words", "What to look for.", required=True, positional=True, limit=SEARCH_LIMIT),
    PAGE,
    permission=EDITOR,
)
async def search_chips(request: Request) -> Answer:
    words = request.text("words").replace('"', " ")
    found = await asyncio.to_thread(search, await chips_here(request), words)
    text = f"Found {counted(len(found), 'chip')}." if found else "No chip has those words."
    return await _listing(request, text, found, f'/chips search "{words}"')


@command("/chips stats", "List the chips by how often they have fired.", PAGE, permission=EDITOR)
async def stats(request: Request) -> Answer:
    times = await request.operations.chips.times_fired(request.scene.space.id)
    chips = sorted(await chips_here(request), key=lambda chip: -times.get(chip.id, 0))
    text = f"{len(times):,} of {counted(len(chips), 'chip')} fired at least once."
    return await _listing(request, text, chips, "/chips stats")


@command("/chips show", "Show a chip in full.", NAME, permission=EDITOR)
async def show(request: Request) -> Answer:
    chip = await lookup.named_chip(request)
    times = (await request.operations.chips.times_fired(chip.space_id)).get(chip.id, 0)
    channels = await request.operations.chips.channels(chip.space_id)
    names = {channel.key: channel.name for channel in channels}
    facts = "\n".join(_details(chip, [names.get(key) or key for key in chip.channels]))
    whole = f"{facts}\n\n{chip.content}".strip()
    shown = escape_markdown(shortened(whole, CONTENT_LIMIT))
    return Answer(
        f"{summary(chip)}, {_fired(chip, times)}\n{shown}",
        actions=actions_for(chip),
        file=File("chip.txt", whole.encode()) if len(whole) > CONTENT_LIMIT else None,
    )


@command(
    "/chips test",
    "See which chips a message would fire here, and why others would not.",
    Parameter("text", "A message to try.", required=True, positional=True, limit=4000),
    permission=EDITOR,
)
async def test(request: Request) -> Answer:
    trial = await request.operations.chips.try_text(request.scene, request.text("text"))
    fired = [f'- **{excerpt(chip.name)}**, on "{excerpt(word)}"' for chip, word in trial.fired]
    missed = [f"- **{excerpt(chip.name)}**: {excerpt(why, 300)}" for chip, why in trial.missed]
    parts = (
        _section("That would fire:", fired, LINES_SHOWN) or "That would fire no chip.",
        _section("Near misses:", missed, NEAR_MISSES_SHOWN),
    )
    return Answer("\n\n".join(filter(None, parts)))


@command("/chips active", "Show which chips are active here.", PAGE, permission=EDITOR)
async def active(request: Request) -> Answer:
    chips, budget = (
        await request.operations.chips.active(request.scene),
        lookup.budget_here(request),
    )
    kept = {firing.chip.id for firing in chips.kept}
    used = sum(len(firing.chip.content) for firing in chips.kept)

    def item(firing: Firing) -> Item:
        chip = firing.chip
        cause = f'fired by "{excerpt(firing.keyword)}"' if firing.keyword else "always on"
        size = counted(len(chip.content), "character")
        state = "" if chip.id in kept else ": left out"
        return Item(chip.name[:60], f"**{excerpt(chip.name)}** ({cause}; {size}){state}")

    text = f"{counted(len(kept), 'chip')} active here, with {used:,} of {budget:,} characters."
    if chips.left_out:
        text += f" The budget left out {len(chips.left_out):,}."
    return request.paged(text, [*chips.kept, *chips.left_out], item, "/chips active")


async def _listing(
    request: Request, text: str, chips: Sequence[Chip], line: str, actions: tuple[Action, ...] = ()
) -> Answer:
    times = await request.operations.chips.times_fired(request.scene.space.id)

    def item(chip: Chip) -> Item:
        heading = f"{summary(chip)}, {_fired(chip, times.get(chip.id, 0))}"
        return Item(chip.name[:60], f"{heading}: {excerpt(chip.content, 80)}", actions_for(chip))

    return request.paged(text, chips, item, line, actions)


def _fired(chip: Chip, times: int) -> str:
    if times:
        return f"fired {counted(times, 'time')}"
    return "needs no keyword" if chip.always_on else "never fired"


def _details(chip: Chip, channels: Sequence[str]) -> Iterator[str]:
    """Yield the settings that `summary` omits."""
    if len(keywords := keywords_as_text(chip.keywords)) > 160:
        yield f"Keywords: {keywords}"
    if chip.secondary:
        yield f"Also needs {chip.logic.replace('_', ' ')} of: {keywords_as_text(chip.secondary)}"
    if channels:
        yield f"Only in: {', '.join(channels)}"
    if chip.order != DEFAULT_ORDER:
        yield f"Order: {chip.order}"
    if chip.priority is not None:
        yield f"Priority: {chip.priority}"
    if chip.book:
        yield f"Book: {chip.book}"


def _section(heading: str, lines: Sequence[str], limit: int) -> str:
    more = [f"- and {len(lines) - limit:,} more"] if len(lines) > limit else []
    return "\n".join([heading, *lines[:limit], *more]) if lines else ""


COMMANDS = (list_chips, search_chips, show, test, active, stats)
