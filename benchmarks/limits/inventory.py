"""Lists the limits in the code, and the trials that use them."""

import ast
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
_LIMIT_NAME = re.compile(r"[A-Z][A-Z_]*_LIMIT|(?:MOST|MAX|LONGEST|LARGEST)_[A-Z_]+")


class Trial(NamedTuple):
    """`prepare(world, scaled)` sets the scene, and returns what the first member then does."""

    prepare: Callable
    limits: tuple[str, ...]


TRIALS: dict[str, Trial] = {}


def trial(*limits: str):
    """Register a trial of these limits, each given as `module.NAME`."""

    def register(prepare):
        TRIALS[prepare.__name__] = Trial(prepare, limits)
        return prepare

    return register


def limits_in(source: str) -> list[str]:
    """Return a module's public constants that are named as limits are."""
    targets = (
        target
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign | ast.AnnAssign)
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
    )
    return [t.id for t in targets if isinstance(t, ast.Name) and _LIMIT_NAME.fullmatch(t.id)]


def all_limits() -> set[str]:
    return {
        ".".join([*path.relative_to(ROOT).with_suffix("").parts, name])
        for package in ("bot", "adapters")
        for path in (ROOT / package).rglob("*.py")
        for name in limits_in(path.read_text(encoding="utf-8"))
    }


def untried() -> dict[str, str]:
    """Return the limits that have no trial, each with the reason."""
    listed = tomllib.loads(Path(__file__).with_name("untried.toml").read_text(encoding="utf-8"))
    return {limit: group["reason"] for group in listed["untried"] for limit in group["limits"]}
