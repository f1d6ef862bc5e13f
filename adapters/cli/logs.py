"""Logs that hold no message text, no secret and no traceback.

Wellkept's own messages are written to be safe. A library's are not: an SDK logs whole events and
URLs with tokens in them. So of those only the fixed wording and the numbers are kept, and of an
exception only its kind and where it was raised.
"""

import json
import logging
import re
import shutil
import sys
import textwrap
import threading
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bot.errors import InputError, WellkeptError

if TYPE_CHECKING:
    from bot.config.logging import LoggingSettings

TOLD = logging.getLogger("adapters.cli.host")
OWN_PACKAGES = ("adapters", "bot")
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-#0 +]*\d*(?:\.\d+)?[a-z]")
WORDING_CHARACTERS = 200


def tell(sentences: str) -> None:
    """Tell the host something, on standard error, which leaves standard output to the answers."""
    for line in sentences.splitlines():
        TOLD.info("%s", line)


def complain(sentences: str) -> None:
    """Tell the host of a fault, whatever the level of the log."""
    for line in sentences.splitlines():
        TOLD.error("%s", line)


def describe(error: BaseException) -> str:
    """Say what went wrong, without the words of an exception that may quote anything."""
    if isinstance(error, BaseExceptionGroup):
        return describe(error.exceptions[0])
    if isinstance(error, WellkeptError) and not isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_own(Path(frame.filename))]
    places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in (*own[-1:], *frames[-1:])]
    where = f" at {', '.join(dict.fromkeys(places))}" if places else ""
    return f"{type(error).__name__}{where}"


def _is_own(source: Path) -> bool:
    return any(source.is_relative_to(Path(__file__).parents[2] / name) for name in OWN_PACKAGES)


class PrivateLog(logging.Handler):
    """Writes to whatever standard error is at the time, which a prompt or a spinner may replace."""

    def emit(self, record: logging.LogRecord) -> None:
        own = record.name.partition(".")[0] in OWN_PACKAGES
        if not own and record.levelno < logging.WARNING:
            return
        line = record.getMessage() if own else f"{record.name}: {_wording(record)}"
        if record.exc_info and record.exc_info[1]:
            line += f" ({describe(record.exc_info[1])})"
        shown = logging.makeLogRecord(
            vars(record) | {"msg": _one_line(line), "args": (), "exc_info": None, "exc_text": None}
        )
        with suppress(OSError):  # A log on a full disk must not stop the bot.
            print(self.format(shown), file=sys.stderr, flush=True)  # noqa: T201


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _wording(record: logging.LogRecord) -> str:
    """A message without arguments may have been formatted already, so none of it can be trusted."""
    if not (isinstance(record.args, tuple) and record.args and isinstance(record.msg, str)):
        return f"{record.levelname.lower()} in {record.funcName}"
    numbers = (f"{value:g}" if isinstance(value, int | float) else "…" for value in record.args)
    return PLACEHOLDER.sub(lambda _: next(numbers, "…"), record.msg)[:WORDING_CHARACTERS]


class ForAPerson(logging.Formatter):
    """The bare sentence, wrapped in a terminal at spaces alone, so that a link stays whole."""

    def format(self, record: logging.LogRecord) -> str:
        if not sys.stderr.isatty():
            return record.getMessage()
        width = shutil.get_terminal_size().columns
        return textwrap.fill(
            record.getMessage(), width, break_long_words=False, break_on_hyphens=False
        )


class ForACollector(logging.Formatter):
    """One JSON object a line."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(entry, ensure_ascii=False)


def log_for_a_person() -> None:
    """Show what is told, and errors. A lesser fault has been put in the person's answer."""
    _log_privately(ForAPerson(), logging.ERROR)
    TOLD.setLevel(logging.INFO)


def log_for_a_service(settings: "LoggingSettings") -> None:
    """Write dated entries, of the level and in the format that the host chose."""
    plain = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
    level = logging.getLevelNamesMapping()[settings.level.upper()]
    _log_privately(ForACollector() if settings.format == "json" else plain, level)
    TOLD.setLevel(level)


def _log_privately(formatter: logging.Formatter, own_level: int) -> None:
    """Send logs and threads' exceptions through `PrivateLog`, and drop libraries' warnings."""
    handler = PrivateLog()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], force=True)
    for package in OWN_PACKAGES:
        logging.getLogger(package).setLevel(own_level)
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").disabled = True
    log = logging.getLogger(__name__)
    threading.excepthook = lambda fault: log.error("A thread failed", exc_info=fault.exc_value)
    sys.unraisablehook = lambda fault: log.debug("Tidying up failed", exc_info=fault.exc_value)
