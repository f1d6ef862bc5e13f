"""Loads settings from `config.yaml`, then `.env`, then the environment. Later sources win."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from bot.config.settings import Settings, default_home
from bot.config.sources.documents import read_document
from bot.config.sources.entries import Entry, located, merge
from bot.config.sources.errors import explained, refuse_unknown_keys
from bot.config.sources.misreadings import refuse_misreadings
from bot.config.sources.variables import Variables, read_dotenv

CONFIG_NAMES = ("config.yaml", "config.yml")


@dataclass(frozen=True, slots=True)
class Sources:
    """The places that settings are read from."""

    config: Path | None
    variables: tuple[Variables, ...] = field(repr=False)
    """The `.env` files and then the environment. The later wins."""

    @property
    def files(self) -> list[Path]:
        found = (self.config, *(variables.file for variables in self.variables))
        return [path for path in found if path]

    def settings(self) -> Settings:
        """Read and validate the settings, or raise an `InputError` with a line per problem."""
        entries: list[Entry] = read_document(self.config) if self.config else []
        for variables in self.variables:
            entries += variables.entries()
        refuse_unknown_keys(entries)
        refuse_misreadings(entries)
        try:
            return Settings.model_validate(merge(entries))
        except ValidationError as error:
            raise explained(error, entries) from None


def find_sources(config: Path | None, environment: Mapping[str, str], folder: Path) -> Sources:
    """Look beside the named `config` file, in the current `folder` and in the data folder."""
    config = config and located(str(config), folder)
    folders = [folder, config.parent] if config else [folder]
    variables = [*_dotenvs(folders), Variables(environment, folder)]
    home = _home(variables)
    if home not in folders:
        variables[:0] = _dotenvs([home])
    candidates = (parent / name for parent in (folder, home) for name in CONFIG_NAMES)
    return Sources(config or next(filter(_is_file, candidates), None), tuple(variables))


def _dotenvs(folders: Sequence[Path]) -> list[Variables]:
    paths = (folder / ".env" for folder in dict.fromkeys(folders))
    return [read_dotenv(path) for path in paths if _is_file(path)]


def _home(sources: Sequence[Variables]) -> Path:
    for variables in reversed(sources):
        if home := variables.get("WELLKEPT_HOME"):
            return located(home, variables.folder)
    return default_home()


def _is_file(path: Path) -> bool:
    """Treat a file in an inaccessible folder as missing."""
    try:
        return path.is_file()
    except OSError:
        return False
