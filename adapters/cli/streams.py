"""Standard output and error that take any text, and outlast their reader."""

import errno
import io
import os
import signal
import stat
import sys
from typing import Any, TextIO


def steady_streams() -> None:
    """Write UTF-8 to pipes whatever the locale, and never fail on a character or a closed end."""
    sys.stdout, sys.stderr = _steadied(sys.stdout), _steadied(sys.stderr)


def _steadied(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper) or (sys.platform == "win32" and stream.isatty()):
        return stream
    chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
    return io.TextIOWrapper(
        io.BufferedWriter(PipeSafeStream(stream.fileno(), "w", closefd=False)),
        encoding=stream.encoding if chosen else "utf-8",
        errors="replace",
        line_buffering=True,
    )


class PipeSafeStream(io.FileIO):
    """Drops what nobody is left to read, so that a chat in a closed window is still archived."""

    _abandoned = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self._abandoned else super().write(data)
        except OSError as error:
            hung_up = error.errno == errno.EIO and stat.S_ISCHR(os.fstat(self.fileno()).st_mode)
            if not (hung_up or error.errno == errno.EPIPE):
                raise
            self._abandoned = True
        if self.fileno() == 1:  # As with `| head`: the rest of the answers are not wanted.
            signal.raise_signal(signal.SIGTERM)
        return len(data)
