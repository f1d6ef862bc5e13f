"""The templates, and the filters that they use. All values are escaped."""

from base64 import b64encode
from datetime import date, datetime, tzinfo

from jinja2 import Environment, PackageLoader, StrictUndefined

from adapters.web.edits import digests
from adapters.web.markdown import Markdown
from bot.chips.validation import keywords_as_text
from bot.memory.deletion import counts_of
from bot.memory.personas import examples_as_text
from bot.records import Kind, Ref
from bot.schedules.rules import described
from bot.text.citations import without_citations
from bot.text.cleaning import counted, one_line, shortened


def build_templates(static: str) -> Environment:
    """Load the templates, given the address of the static files."""
    templates = Environment(
        loader=PackageLoader("adapters.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals["static"] = static
    templates.filters |= {
        "markdown": Markdown(),
        "counted": counted,
        "counts": counts_of,
        "examples": examples_as_text,
        "keywords": keywords_as_text,
        "digests": digests,
        "forgets": _forgets,
        "brief": _brief,
        "day": _day,
        "repeats": described,
        "when": _when,
        "compact": _compact,
        "dollars": _dollars,
        "base64": lambda data: b64encode(data).decode(),
    }
    return templates


def _brief(text: str, limit: int) -> str:
    return shortened(one_line(without_citations(text[: limit * 4])), limit)


def _forgets(command: str) -> Ref | None:
    """Return the one item that a button's command forgets, if the forget dialog can show it."""
    ref = Ref.parse(command.partition(" forget ")[2])
    return ref if ref and ref.kind in (Kind.FACT, Kind.MESSAGE, Kind.NOTE, Kind.SUMMARY) else None


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _when(moment: datetime, zone: tzinfo, now: datetime) -> str:
    moment = moment.astimezone(zone)
    days_ago = (now.astimezone(zone).date() - moment.date()).days
    day = {0: "Today", 1: "Yesterday"}.get(days_ago, _day(moment))
    return f"{day}, {moment:%H:%M}"


def _compact(number: float) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size * 10:
            return f"{number / size:,.0f}{unit}"
        if number >= size:
            return f"{number / size:.1f}{unit}"
    return f"{number:.0f}"


def _dollars(cost: float) -> str:
    return f"${cost:,.{4 if 0 < cost < 0.01 else 2}f}"
