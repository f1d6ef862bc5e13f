"""Standard output and error that accept any text and survive a closed pipe."""

import errno
import io
import os
import signal
import stat
import sys
from typing import Any, TextIO


def make_streams_safe() -> None:
    """Write UTF-8 to pipes in any locale, and never fail on a character or a closed pipe."""
    sys.stdout, sys.stderr = _wrapped(sys.stdout), _wrapped(sys.stderr)


def _wrapped(stream: TextIO) -> TextIO:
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
    """Discards output once the reader is gone, so a chat in a closed window is still archived."""

    _reader_gone = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self._reader_gone else super().write(data)
        except OSError as error:
            hung_up = error.errno == errno.EIO and stat.S_ISCHR(os.fstat(self.fileno()).st_mode)
            if not (hung_up or error.errno == errno.EPIPE):
                raise
            self._reader_gone = True
        if self.fileno() == 1:  # As with `| head`: the rest of the answers are not wanted.
            signal.raise_signal(signal.SIGTERM)
        return len(data)
