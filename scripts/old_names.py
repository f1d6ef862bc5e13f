"""An import-linter contract: the project itself uses no name from `bot/_moved/table.toml`.

The import graph leaves out modules that do not exist, so this reads the import statements itself.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output

from bot._moved import TABLE, new_place

RUN_ON_A_RELEASE = {Path("scripts/record_format_1.py"), Path("tests/release/test_old_names.py")}


class NoOldNames(Contract):
    folders = fields.SetField(subfield=fields.StringField())

    def check(self, graph: object, verbose: bool) -> ContractCheck:
        files = {file for folder in self.folders for file in Path(folder).rglob("*.py")}
        found = [
            f"{file}: {name}"
            for file in sorted(files - RUN_ON_A_RELEASE)
            for name in old_names_in(file.read_text(encoding="utf-8"))
        ]
        return ContractCheck(kept=not found, metadata={"found": found})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for line in check.metadata["found"]:
            output.print_error(f"{line} has moved. See bot/_moved/table.toml.")


def old_names_in(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if _is_old_module(alias.name))
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                place = node.module, alias.name
                if new_place(*place) != place or _is_old_module(".".join(place)):
                    yield ".".join(place)


def _is_old_module(name: str) -> bool:
    return "to" in TABLE.get(name, {})
