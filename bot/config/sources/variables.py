"""Reads the environment and `.env` files into entries."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from dotenv.parser import parse_stream

from bot.config.sources.documents import Document
from bot.config.sources.entries import FILE_BYTES, Entry, read_text
from bot.config.sources.keys import KeyPath, deepest, nearest
from bot.errors import InputError

PREFIX = "WELLKEPT_"
PLAIN_NAMES: Mapping[str, KeyPath] = {
    "ANTHROPIC_APIKEY": ("anthropic", "api_key"),
    "ANTHROPIC_API_KEY": ("anthropic", "api_key"),
    "ANTHROPIC_BASE_URL": ("anthropic", "base_url"),
    "ANTHROPIC_WORKSPACE_ID": ("anthropic", "workspace_id"),
    "DISCORD_TOKEN": ("discord", "token"),
    "SLACK_BOT_TOKEN": ("slack", "bot_token"),
    "SLACK_APP_TOKEN": ("slack", "app_token"),
    "SLACK_SIGNING_SECRET": ("slack", "signing_secret"),
}
"""Of two names for one key, the later wins."""
QUOTES = ('""', "''", "“”", "‘’")


def variable_for(path: KeyPath) -> str:
    """Return the usual name of the variable that sets a key."""
    plain = {known: name for name, known in PLAIN_NAMES.items()}
    return plain.get(path, PREFIX + "__".join(path).upper())


@dataclass(frozen=True, slots=True)
class Variables:
    """The environment, or one `.env` file."""

    values: Mapping[str, str] = field(repr=False)
    folder: Path
    file: Path | None = None
    comments: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What follows a # after each unquoted value in a file."""

    def get(self, name: str) -> str:
        """Return a value without stray spaces, or the quotes that `docker --env-file` leaves on."""
        value = self.values.get(name, "").strip()
        quoted = len(value) > 1 and value[0] + value[-1] in QUOTES
        return value[1:-1].strip() if quoted and value[0] not in value[1:-1] else value

    def entries(self) -> Iterator[Entry]:
        """Yield the variables that are set. More specific names come last, so that they win."""
        for name, path in PLAIN_NAMES.items():
            yield from self._entries(name, path)
        for name in sorted({*self.values, *self.comments}):
            if name.upper().startswith(PREFIX):
                path = tuple(name[len(PREFIX) :].lower().split("__"))
                # Kubernetes sets WELLKEPT_PORT=tcp://... and more for a service of that name.
                ours = len(path) > 1 or deepest(path).path or nearest(path, cutoff=0.75)
                if ours and not self.get(name).startswith("tcp://"):
                    yield from self._entries(name, path)

    def _entries(self, name: str, path: KeyPath) -> Iterator[Entry]:
        value, key = self.get(name), deepest(path)
        origin = f"{name} in {self.file}" if self.file else name
        comments = ((value, self.comments[name]),) if name in self.comments else ()
        if len(value) > FILE_BYTES:
            raise InputError(f"{origin}: the value is over the limit of 1 MB.")
        if key.path == path and (key.is_group or key.is_list) and value.startswith(("[", "{")):
            nested = Document(lambda _: origin, self.folder).entries(value, under=path)
            yield from (replace(entry, variable=True) for entry in nested)
        elif value or (comments and key.path == path):
            null = key.takes_null and value.lower() == "null"
            yield Entry(path, None if null else value, origin, self.folder, True, comments)


def read_dotenv(path: Path) -> Variables:
    """Return the variables of a `.env` file. Values are literal: `$` expands nothing."""
    values: dict[str, str] = {}
    comments: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        text = binding.original.string
        line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        if binding.error or (binding.key and binding.value is None and not _is_name(binding.key)):
            raise InputError(f"{path}, line {line}: write NAME=value, with any quotes closed.")
        if binding.key and binding.value:
            values[binding.key.upper()] = binding.value
        written, _, comment = text.partition("=")[2].partition(" #")
        if binding.key and comment and written.strip() == binding.value:
            comments[binding.key.upper()] = comment.rstrip()
    _refuse_misspelt(values, path)
    return Variables(values, path.parent, path, comments)


def _is_name(text: str) -> bool:
    return text.isidentifier() and text.isupper()


def _refuse_misspelt(values: Mapping[str, str], path: Path) -> None:
    """Reject only near misses, since other programs may share the file."""
    given = {PLAIN_NAMES[name] for name in values if name in PLAIN_NAMES}
    for name in values:
        for closest in get_close_matches(name, PLAIN_NAMES, n=1, cutoff=0.85):
            if (key := PLAIN_NAMES[closest]) not in given:
                raise InputError(
                    f"{name} in {path} is not a setting: did you mean {variable_for(key)}?"
                )
