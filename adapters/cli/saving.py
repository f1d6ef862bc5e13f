"""Writes the answers of `wellkept init`. A `config.yaml` that exists is never rewritten."""

import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from dotenv.parser import parse_stream
from pydantic import SecretStr

from bot.config.loading import Sources
from bot.config.sources.files import read_text
from bot.config.sources.keys import KeyPath, deepest
from bot.config.sources.manual import example_config
from bot.config.sources.variables import variable_for


def save_answers(answers: Mapping[KeyPath, str], sources: Sources, config: Path) -> Iterator[str]:
    """Write the files where the next start will find them, and yield a sentence on each."""
    dotenvs = [variables.file for variables in sources.variables if variables.file]
    config.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    in_config = {} if sources.config else _for_a_new_config(answers, sources)
    if not sources.config:
        _write(config, example_config(in_config))
        yield f"Wrote {config}, which explains every setting."
    values = {variable_for(path): text for path, text in answers.items() if path not in in_config}
    if values:
        dotenv = dotenvs[-1] if dotenvs else config.parent / ".env"
        _write(dotenv, _with_values(read_text(dotenv) if dotenvs else "", values))
        yield f"Wrote {dotenv}, which only you can read: {', '.join(values)}."
    for name, text in values.items():
        if sources.variables[-1].get(name) not in ("", text):
            yield f"{name} is also set in the environment, which wins. Unset it to use the new one."


def _for_a_new_config(answers: Mapping[KeyPath, str], sources: Sources) -> dict[KeyPath, str]:
    """Pick what is no secret, and would not be overruled by a variable."""
    return {
        path: text
        for path, text in answers.items()
        if deepest(path).type is not SecretStr
        and not any(variables.get(variable_for(path)) for variables in sources.variables)
    }


def _with_values(dotenv: str, values: Mapping[str, str]) -> str:
    bindings = parse_stream(io.StringIO(dotenv))
    kept = "".join(each.original.string for each in bindings if each.key not in values)
    added = [f"{name}={_quoted(text)}" for name, text in values.items()]
    return "\n".join([*kept.splitlines(), *added]) + "\n"


def _quoted(text: str) -> str:
    if any(character in text for character in " #'\"\\"):
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return text


def _write(path: Path, text: str) -> None:
    """Replace the file whole or not at all, and never let anybody else read it."""
    path = path.resolve()
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
