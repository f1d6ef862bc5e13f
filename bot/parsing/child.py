"""The child process. It reads a line of JSON and then a file, and writes contents or an error."""

import json
import math
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import fields

from bot.errors import InputError
from bot.parsing.contents import DAMAGED, ParseOptions
from bot.parsing.formats import read_file


def main() -> None:
    name, options = read_header(sys.stdin.buffer.readline())
    _limit_resources(options)
    with redirect_stdout(sys.stderr):
        output = answer(name, options, sys.stdin.buffer.read())
    sys.stdout.buffer.write(output)


def read_header(line: bytes) -> tuple[str, ParseOptions]:
    header = json.loads(line)
    return header["name"], ParseOptions(**header["options"])


def answer(name: str, options: ParseOptions, data: bytes) -> bytes:
    """Return, as JSON, the fields of a file's contents, or a message that says what is wrong."""
    result: object
    try:
        found = read_file(name, data, options)
        result = [getattr(found, field.name) for field in fields(found)]
    except InputError as error:
        result = str(error)
    except (MemoryError, ImportError):  # The latter, when there is no room to load a library.
        raise
    except Exception:  # Each library has many exception types for a damaged file.
        result = DAMAGED
    return json.dumps(result).encode()


def _limit_resources(options: ParseOptions) -> None:
    if sys.platform != "win32":
        import resource

        for kind, limit in (
            (resource.RLIMIT_AS, options.memory_bytes),
            (resource.RLIMIT_CPU, math.ceil(options.seconds) + 1),  # In case the bot is killed.
            (resource.RLIMIT_CORE, 0),  # A crash must not write the file's text to the disk.
        ):
            with suppress(ValueError):  # The host's own limit is lower, or macOS has no such limit.
                resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    main()
