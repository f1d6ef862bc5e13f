"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Entry = TypeVar("Entry")


@dataclass(frozen=True, slots=True)
class Page(Generic[Entry]):
    entries: Sequence[Entry]
    next: int | None
    """What to ask with for the page that follows, if one does."""


def page_of(found: Sequence[Entry], skip: int, size: int) -> Page[Entry]:
    """Cut a page from a read that asked for one entry more than `size`."""
    return Page(found[:size], skip + size if len(found) > size else None)
