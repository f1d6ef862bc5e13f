"""`/chips import`, `export`, `books` and `remove`."""

from dataclasses import replace

from bot.access import is_admin
from bot.answers import Action, Answer, Field, File, Form, Item
from bot.chat.attachments import fetch
from bot.commands.chips.lookup import BOOK, EDITOR
from bot.commands.declaration import PAGE, Parameter, ValueType, command
from bot.commands.request import Request
from bot.errors import NotAllowedError
from bot.events import Platform
from bot.lorebooks.book import BOOK_NAME_LIMIT, BYTES_LIMIT, too_large
from bot.lorebooks.exporting import Format, export_chips
from bot.lorebooks.merging import ImportOptions
from bot.lorebooks.report import ImportReport
from bot.text.cleaning import counted, escape_markdown, excerpt, shortened

REMARKS_SHOWN = 5
REMARK_LIMIT = 280

_YES_OR_NO = (("off", "No"), ("on", "Yes"))
IMPORT_FORM = Form(
    "Import a lorebook",
    "/chips import",
    (
        Field("file", "Lorebook, character card or CSV", file=True),
        Field("book", "A name for the book", required=False),
        Field("dry_run", "Only show what would happen", required=False, choices=_YES_OR_NO),
        Field("persona", "Turn a card into a persona", required=False, choices=_YES_OR_NO),
        Field("prune", "Remove chips that are not in the file", "", False, choices=_YES_OR_NO),
    ),
)


@command(
    "/chips import",
    "Import a lorebook, a character card or a spreadsheet.",
    Parameter("file", "The file.", ValueType.FILE, positional=True, limit=4096),
    Parameter("book", "A new name for the book.", limit=BOOK_NAME_LIMIT),
    Parameter("dry_run", "Only show what would happen.", ValueType.SWITCH),
    Parameter("persona", "Also turn a character card into a persona.", ValueType.SWITCH),
    Parameter("prune", "Remove the book's chips that are not in the file.", ValueType.SWITCH),
    Parameter("encoding", "The file's encoding, such as cp1250, if I guess it wrong.", limit=40),
    permission=EDITOR,
)
async def import_book(request: Request) -> Answer:
    file, space = request.call.file, request.scene.space
    if file is None:
        return Answer("Give me a file: `/chips import FILE`.", form=_import_form(request))
    options = ImportOptions(
        book=request.text("book"),
        dry_run=request.switch("dry_run"),
        persona=request.switch("persona"),
        prune=request.switch("prune"),
        by_host=space.platform is Platform.LOCAL,
        encoding=request.text("encoding"),
    )
    if options.persona and not is_admin(request.scene.settings.access, request.visit.speaker):
        raise NotAllowedError("Only admins can make a persona. Import without that option.")
    if file.size > BYTES_LIMIT:
        raise too_large()
    data = await fetch(file, BYTES_LIMIT)
    return _import_answer(
        await request.operations.chips.import_book(space.id, file.name, data, options)
    )


@command(
    "/chips export",
    "Get the chips as a file.",
    Parameter(
        "format", "Only wellkept keeps every detail.", choices=tuple(Format), positional=True
    ),
    BOOK,
    permission=EDITOR,
)
async def export(request: Request) -> Answer:
    form = Format(request.text("format", Format.WELLKEPT))
    exported = await export_chips(
        request.operations.chips, request.scene.space.id, form, request.text("book")
    )
    if not exported.count:
        return Answer("There are no chips to export.")
    text = f"Exported {counted(exported.count, 'chip')}. {exported.warning}".strip()
    return Answer(text, file=File(f"chips-{form}.json", exported.data))


@command("/chips books", "List the imported lorebooks.", PAGE, permission=EDITOR)
async def books(request: Request) -> Answer:
    sizes = await request.operations.chips.books(request.scene.space.id)

    def item(book: str) -> Item:
        actions = (
            Action("List", f'/chips list book="{book}"'),
            Action("Remove", f'/chips remove "{book}"', danger=True),
        )
        return Item(book, f"**{excerpt(book)}**: {counted(sizes[book], 'chip')}", actions)

    text = f"{counted(len(sizes), 'book')}." if sizes else "No lorebook has been imported."
    return request.paged(text, list(sizes), item, "/chips books")


@command(
    "/chips remove",
    "Remove a lorebook and all its chips.",
    replace(BOOK, description="The book's name.", required=True, positional=True),
    permission=EDITOR,
)
async def remove(request: Request) -> Answer:
    book = request.text("book")
    count = await request.operations.chips.remove_book(request.scene.space.id, book)
    return Answer(f"Removed the book **{excerpt(book)}**, with {counted(count, 'chip')}.")


def _import_form(request: Request) -> Form:
    """Fill in the options that were typed, so that a dry run stays a dry run."""
    typed = {
        name: ("on" if value else "off") if isinstance(value, bool) else str(value)
        for name, value in request.values.items()
        if name != "file"
    }
    fields = (replace(field, value=typed.get(field.name, "")) for field in IMPORT_FORM.fields)
    return replace(IMPORT_FORM, fields=tuple(fields))


def _import_answer(report: ImportReport) -> Answer:
    details = report.details()
    shown = [shortened(line, REMARK_LIMIT) for line in details[:REMARKS_SHOWN]]
    text = "\n".join(
        [escape_markdown(str(report)), *(f"- {escape_markdown(line)}" for line in shown)]
    )
    actions: tuple[Action, ...] = ()
    if report.persona and not report.dry_run:
        actions = (Action("Use the persona", f'/wellkept persona "{report.persona}" use=on'),)
    if shown == details:
        return Answer(text, actions=actions)
    file = File("import-report.txt", report.in_full().encode())
    return Answer(f"{text}\n\nThe whole report is in the file.", actions=actions, file=file)


COMMANDS = (import_book, export, books, remove)
