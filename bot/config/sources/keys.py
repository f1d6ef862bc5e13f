"""The tree of keys that `Settings` declares."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from bot.config.settings import Settings

KeyPath = tuple[str, ...]
ANY_NAME = "NAME"
"""Placeholder for a name that the host chooses, such as a persona's."""


@dataclass(frozen=True, slots=True)
class Key:
    """A setting, a section of settings, or a table of either by name."""

    path: KeyPath
    annotation: Any
    field: FieldInfo | None = None

    def __str__(self) -> str:
        return ".".join(self.path)

    @property
    def type(self) -> Any:
        """The annotation without its constraints, and without None."""
        kind = self.annotation
        while get_origin(kind) in (Annotated, Union, UnionType):
            kind = next(part for part in get_args(kind) if part is not NoneType)
        return kind

    @property
    def is_section(self) -> bool:
        return get_origin(self.type) is None and issubclass(self.type, BaseModel)

    @property
    def is_table(self) -> bool:
        return get_origin(self.type) is dict

    @property
    def is_group(self) -> bool:
        return self.is_section or self.is_table

    @property
    def is_list(self) -> bool:
        return get_origin(self.type) in (tuple, list, frozenset, set)

    @property
    def takes_null(self) -> bool:
        return NoneType in get_args(self.annotation)

    def child(self, name: str) -> "Key | None":
        if self.is_table:
            return Key((*self.path, name), get_args(self.type)[1])
        field = self.type.model_fields.get(name) if self.is_section else None
        return field and Key((*self.path, name), field.annotation, field)

    def children(self) -> list["Key"]:
        names = self.type.model_fields if self.is_section else [ANY_NAME]
        return [child for name in names if (child := self.child(name))]

    def descendants(self) -> Iterator["Key"]:
        """Yield every key below, each group before its members."""
        for child in self.children():
            yield child
            yield from child.descendants()


def deepest(path: KeyPath) -> Key:
    """Return the deepest existing key along a path."""
    key = Key((), Settings)
    for name in path:
        if (child := key.child(name)) is None:
            break
        key = child
    return key


def nearest(path: KeyPath, cutoff: float = 0.6) -> Key | None:
    """Return the key that a misspelt or misplaced path most likely means."""
    parent = deepest(path)
    wrong = path[len(parent.path)].lower()[:100]
    all_keys = list(deepest(()).descendants())
    siblings = {key.path[-1]: key for key in parent.children()}
    by_name = {key.path[-1]: key for key in reversed([*parent.descendants(), *all_keys])}
    by_path = {"_".join(key.path): key for key in all_keys}
    for names, minimum in ((siblings, 0.8), (by_path, 0.8), (by_name, 0.85), (siblings, cutoff)):
        if matches := get_close_matches(wrong, names, n=1, cutoff=max(minimum, cutoff)):
            return names[matches[0]]
    return None
