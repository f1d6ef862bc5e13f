"""Keeps programs that use released names working, by serving `table.toml` from an import hook."""

import sys
import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from inspect import isfunction, signature
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

TABLE: dict[str, dict[str, Any]] = tomllib.loads(
    Path(__file__).with_name("table.toml").read_text(encoding="utf-8")
)


def new_place(module: str, name: str) -> tuple[str, str]:
    """Return the module and the name that a released name has now."""
    entry = TABLE.get(module, {})
    target = name if name in ("to", "keywords") else entry.get(name, name)
    other_module, _, new_name = target.rpartition(":")
    return other_module or entry.get("to", module), new_name


def _look_up(module: str, name: str) -> Any:
    new_module, new_name = new_place(module, name)
    if (new_module, new_name) == (module, name) or name == "__path__":
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return getattr(import_module(new_module), new_name)


class _MovedModule(ModuleType):
    """Stands in for an old module path. Writes go through too, so that patching still works."""

    def __getattr__(self, name: str) -> Any:
        if name != "__all__":
            return _look_up(self.__name__, name)
        entry = TABLE[self.__name__]
        names = {*dir(import_module(entry["to"])), *entry} - {"to", "keywords"}
        return [name for name in names if name.isidentifier() and not name.startswith("_")]

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("__") or f"{self.__name__}.{name}" in TABLE:
            return super().__setattr__(name, value)
        new_module, new_name = new_place(self.__name__, name)
        return setattr(import_module(new_module), new_name, value)


class _Finder:
    """Makes the old modules, and adds the old members to the modules that hold them now."""

    def __init__(self) -> None:
        self._members: dict[str, list[tuple[str, str, str]]] = {}
        for module, entry in TABLE.items():
            for key, new in entry.items():
                if "." in key:
                    home, owner = new_place(module, key.partition(".")[0])
                    self._members.setdefault(home, []).append((owner, key.partition(".")[2], new))

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: object = None
    ) -> ModuleSpec | None:
        if "to" in TABLE.get(name, {}):
            is_package = any(other.startswith(f"{name}.") for other in TABLE)
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        if name not in TABLE and name not in self._members:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.loader:
            run = spec.loader.exec_module
            spec.loader.exec_module = partial(self._add_old_names, run)  # type: ignore[method-assign]
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _MovedModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A moved module has no code of its own."""

    def _add_old_names(self, run: Callable[[ModuleType], None], module: ModuleType) -> None:
        run(module)
        name = module.__name__
        vars(module)["__getattr__"] = partial(_look_up, name)
        _accept_keywords(module, name, TABLE.get(name, {}).get("keywords", {}))
        for owner, old, new in self._members.get(name, ()):
            _alias(getattr(module, owner), old, new)


def _alias(owner: type, old: str, new: str) -> None:
    def put(self: object, value: object) -> None:
        setattr(self, new, value)

    # A method is reached through its class too, and a field only through an instance.
    setattr(owner, old, vars(owner).get(new) or property(attrgetter(new), put))


def _accept_keywords(holder: ModuleType | type, home: str, renamed: Mapping[str, str]) -> None:
    """Let the public functions and classes of a module take their parameters' old names."""
    for name, value in list(vars(holder).items()) if renamed else ():
        if (name[0] == "_" and name != "__init__") or getattr(value, "__module__", "") != home:
            continue
        if isinstance(value, type):
            _accept_keywords(value, home, renamed)
            for old, new in renamed.items():
                if new in getattr(value, "__annotations__", ()) and not hasattr(value, old):
                    _alias(value, old, new)
        elif isfunction(value):
            taken = signature(value).parameters
            if ours := {
                old: new for old, new in renamed.items() if new in taken and old not in taken
            }:
                setattr(holder, name, _with_keywords(value, ours))


def _with_keywords(function: Callable[..., Any], renamed: Mapping[str, str]) -> Callable[..., Any]:
    @wraps(function)
    def call(*args: object, **keywords: object) -> Any:
        given = {new: keywords.pop(old) for old, new in renamed.items() if old in keywords}
        return function(*args, **keywords | given)

    vars(call)["released_keywords"] = renamed
    return call


def install() -> None:
    """Start serving the old names."""
    sys.meta_path.insert(0, _Finder())
