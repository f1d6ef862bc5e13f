"""One page of a long list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Entry = TypeVar("Entry")


@dataclass(frozen=True, slots=True)
class Page(Generic[Entry]):
    entries: Sequence[Entry]
    next: int | None
    """What to ask with for the page that follows, if one does."""


def cut_page(found: Sequence[Entry], size: int, cursor: Callable[[Entry], int]) -> Page[Entry]:
    """Cut a page from a read of one entry more than `size`. The last entry gives the cursor."""
    return Page(found[:size], cursor(found[size - 1]) if len(found) > size else None)


def page_of(found: Sequence[Entry], skip: int, size: int) -> Page[Entry]:
    """Cut a page whose cursor is an offset."""
    return cut_page(found, size, lambda _: skip + size)
