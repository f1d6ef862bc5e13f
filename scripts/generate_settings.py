"""The settings reference."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, get_args, get_origin

from bot.config.sources.keys import Key
from bot.config.sources.manual import Explained, explained_keys
from bot.config.sources.variables import PLAIN_NAMES
from scripts.tables import table

OPENING = """\
# Settings

No file is needed. `wellkept init` writes what you need, and `wellkept doctor` says which files were
read. [config.example.yaml](../config.example.yaml) has every key, ready to copy.

## Where they come from

The later of these wins:

1. `config.yaml`: the file named by `--config`, or else the one in the current folder, or else the
   one in the data folder (`WELLKEPT_HOME`).
2. `.env` in the data folder, then in the current folder, then beside the file named by `--config`.
3. The environment.

An empty value counts as unset, and `null` lifts a limit. An unknown key is an error that suggests
the nearest one. A file may be 1 MB, in UTF-8, UTF-16 or a Windows encoding. A relative `home`
starts from the file that names it. A persona's `examples_from` module may be installed, or lie
beside `config.yaml`, in the current folder or in the data folder.

A value that would be misread is an error too: `1.000` for a thousand, a name where an `access` list
needs an id, or a list or text cut short by `#general`. Put a space after the `#` of a comment.

## Variables

Any key can be set as `WELLKEPT_SECTION__KEY`, with two underscores between the parts:

```sh
WELLKEPT_MEMORY__IDLE_SECONDS=600
WELLKEPT_ACCESS__USERS__DENY=1234,5678
WELLKEPT_PERSONAS__DEFAULT__EXAMPLES='["Hello!", "Ahoy, matey."]'
WELLKEPT_MODELS__PRICES='{"llama3.3": {input: 0.1, output: 0.3}}'
```

Values in `.env` are literal: `$` expands nothing. The proxy variables, `SSL_CERT_FILE`,
`SSL_CERT_DIR` and Hugging Face's `HF_*` work there too. Some keys also have a plain name:
"""
BOUNDS = {"ge": "from", "gt": "above", "le": "to", "lt": "below"}


def settings_page() -> str:
    plain = [(f"`{name}`", f"`{'.'.join(path)}`") for name, path in PLAIN_NAMES.items()]
    parts = [OPENING, table(("Variable", "Key"), plain)]
    for _, keys in groupby(explained_keys(), lambda each: each.key.path[0]):
        parts += _section(*keys)
    return "\n".join(parts)


def _section(head: Explained, *members: Explained) -> Iterator[str]:
    yield f"## {head.key}\n\n{head.text}\n"
    if members:
        rows = [
            (f"`{each.key}`", each.default and f"`{each.default}`", each.text + _allowed(each.key))
            for each in members
        ]
        yield table(("Key", "Default", "Meaning"), rows)


def _allowed(key: Key) -> str:
    if get_origin(key.type) is Literal:
        return " One of " + ", ".join(f"`{value}`" for value in get_args(key.type)) + "."
    bounds = [
        f"{word} {getattr(rule, name):,}"
        for rule in (key.field.metadata if key.field else ())
        for name, word in BOUNDS.items()
        if hasattr(rule, name)
    ]
    return f" {' '.join(bounds).capitalize()}." if bounds[1:] else ""
