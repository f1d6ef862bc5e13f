"""Lists the files of an export, whether it is one file, a folder or a zip. Nothing is unpacked."""

import codecs
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

import ijson
from pydantic import ValidationError

from bot.errors import InputError
from bot.text.cleaning import one_line, shortened
from bot.text.decoding import UNICODE, encoding_of

UNPACKED_GIGABYTES = 20
FILES_LIMIT = 500_000
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_UNREADABLE = (BadZipFile, zlib.error, EOFError, NotImplementedError)
_MALFORMED = (ijson.JSONError, ValueError, RecursionError)
_MISSHAPEN = (KeyError, TypeError, AttributeError, OverflowError)


@dataclass(frozen=True, slots=True)
class Encodings:
    """Chooses the encoding of each file of one export, and records the guesses."""

    named: str = ""
    guessed: set[str] = field(default_factory=set)

    def of(self, start: bytes) -> str:
        found = self.named or encoding_of(start)
        if not self.named and found not in UNICODE:
            self.guessed.add(found)
        return "utf-8-sig" if codecs.lookup(found).name == "utf-8" else found


@dataclass(frozen=True, slots=True)
class ExportFile:
    """A file on disk or in a zip."""

    name: str
    """Its path within the export, with forward slashes."""
    size: int
    open: Callable[[], IO[bytes]]
    encodings: Encodings = field(default_factory=Encodings, compare=False)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def is_zip(self) -> bool:
        with refusing_damage(self), self.open() as stream:
            return stream.read(2) == b"PK"


@contextmanager
def refusing_damage(file: ExportFile) -> Iterator[None]:
    """Turn any failure to read or understand a file into a refusal that names it."""
    try:
        yield
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or "an entry"
        raise damaged(file, f"{shortened(one_line(where), 100)} is missing or wrong") from None
    except UnicodeError:
        encoding = file.encodings.named or "UTF-8"
        raise damaged(file, f"its text is not valid {encoding}, so try --encoding NAME") from None
    except _UNREADABLE:
        raise damaged(file, "the zip is incomplete or cannot be unpacked") from None
    except _MALFORMED:
        raise damaged(file, "it is cut short, or is not valid JSON") from None
    except _MISSHAPEN:
        raise damaged(file, "an entry has a missing or wrong field") from None


def damaged(file: ExportFile, how: str) -> InputError:
    return InputError(
        f"{one_line(file.name)} is damaged: {how}. Nothing was imported. "
        "Download or export it again."
    )


def files_at(path: Path, stack: ExitStack) -> list[ExportFile]:
    """Return a file, or the files in a folder or zip. A zip stays open as long as `stack`."""
    if path.is_dir():
        found = (file for file in path.rglob("*") if file.is_file())
        return _listed(_on_disk(file, file.relative_to(path).as_posix()) for file in found)
    if not path.is_file():
        raise InputError(f"There is no file or folder at {path}. Check the path.")
    file = _on_disk(path, path.name)
    return files_in(file, stack) if file.is_zip() else [file]


def files_in(zipped: ExportFile, stack: ExitStack) -> list[ExportFile]:
    with refusing_damage(zipped):
        archive = stack.enter_context(ZipFile(stack.enter_context(zipped.open())))
    members = [member for member in archive.infolist() if not member.is_dir()]
    # A member cannot unpack to more than its stated size: `zipfile` stops there.
    if sum(member.file_size for member in members) > UNPACKED_GIGABYTES * 2**30:
        raise InputError(
            f"{one_line(zipped.name)} unpacks to more than {UNPACKED_GIGABYTES} GB, so nothing "
            "was imported. Unpack it yourself and import the folder, or export a shorter period."
        )
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise InputError(
            f"{one_line(zipped.name)} has a password. Unpack it, and import the folder."
        )
    return _listed(
        ExportFile(_name_of(member), member.file_size, partial(archive.open, member))
        for member in members
    )


def _on_disk(path: Path, name: str) -> ExportFile:
    return ExportFile(name, path.stat().st_size, lambda: path.open("rb"))


def _name_of(member: ZipInfo) -> str:
    """Slack writes UTF-8 names without saying so, and some Windows tools write backslashes."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _listed(files: Iterator[ExportFile]) -> list[ExportFile]:
    """Sort by name, and leave out the files that macOS adds."""
    kept = []
    for file in files:
        if not file.name.rpartition("/")[2].startswith(("._", ".DS_Store")):
            kept.append(file)
        if len(kept) > FILES_LIMIT:
            raise InputError(
                f"The export has more than {FILES_LIMIT:,} files, so nothing was imported. "
                "Export a shorter period."
            )
    return sorted(kept, key=lambda file: file.name)
