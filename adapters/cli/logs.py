"""Logging that never writes message text, secrets or tracebacks.

Wellkept's own log messages are safe, but an SDK logs whole events and URLs with tokens. So a
library's record keeps only its template and numbers, and an exception only its type and location.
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

HOST_LOG = logging.getLogger("adapters.cli.host")
OWN_PACKAGES = ("adapters", "bot")
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-#0 +]*\d*(?:\.\d+)?[a-z]")
WORDING_CHARACTERS = 200


def tell(sentences: str) -> None:
    """Log a message for the host on standard error. Standard output is for answers."""
    for line in sentences.splitlines():
        HOST_LOG.info("%s", line)


def tell_error(sentences: str) -> None:
    """Log an error for the host, at any log level."""
    for line in sentences.splitlines():
        HOST_LOG.error("%s", line)


def describe(error: BaseException) -> str:
    """Describe an error without using a message that could quote private text."""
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
    """Writes redacted records to the current `sys.stderr`, which a prompt or spinner may swap."""

    def emit(self, record: logging.LogRecord) -> None:
        own = record.name.partition(".")[0] in OWN_PACKAGES
        if not own and record.levelno < logging.WARNING:
            return
        line = record.getMessage() if own else f"{record.name}: {_redacted(record)}"
        if record.exc_info and record.exc_info[1]:
            line += f" ({describe(record.exc_info[1])})"
        line = "".join(character if character.isprintable() else " " for character in line)
        redacted = {"msg": line, "args": (), "exc_info": None, "exc_text": None}
        shown = logging.makeLogRecord(vars(record) | redacted)
        with suppress(OSError):  # A log on a full disk must not stop the bot.
            print(self.format(shown), file=sys.stderr, flush=True)  # noqa: T201


def _redacted(record: logging.LogRecord) -> str:
    """Redact a record. One without arguments may be preformatted, so its text is dropped."""
    if not (isinstance(record.args, tuple) and record.args and isinstance(record.msg, str)):
        return f"{record.levelname.lower()} in {record.funcName}"
    numbers = (f"{value:g}" if isinstance(value, int | float) else "…" for value in record.args)
    return PLACEHOLDER.sub(lambda _: next(numbers, "…"), record.msg)[:WORDING_CHARACTERS]


class ConsoleFormatter(logging.Formatter):
    """Writes only the message. In a terminal it wraps at spaces, so links stay whole."""

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if not sys.stderr.isatty():
            return message
        width = shutil.get_terminal_size().columns
        return textwrap.fill(message, width, break_long_words=False, break_on_hyphens=False)


class JsonFormatter(logging.Formatter):
    """Writes one JSON object per line."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(entry, ensure_ascii=False)


def log_for_a_person() -> None:
    """Log only host messages and errors. Warnings already appear in the user's answer."""
    _log_privately(ConsoleFormatter(), logging.ERROR)
    HOST_LOG.setLevel(logging.INFO)
    # Any command may be the one that upgrades the database, which is slow.
    logging.getLogger("bot.store.upgrade_backups").setLevel(logging.INFO)


def log_for_a_service(settings: "LoggingSettings") -> None:
    """Log timestamped entries at the configured level and format."""
    plain = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
    level = logging.getLevelNamesMapping()[settings.level.upper()]
    _log_privately(JsonFormatter() if settings.format == "json" else plain, level)
    HOST_LOG.setLevel(level)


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
    threading.excepthook = lambda event: log.error("A thread failed", exc_info=event.exc_value)
    sys.unraisablehook = lambda event: log.debug("Cleanup failed", exc_info=event.exc_value)
