"""Pagination."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Entry = TypeVar("Entry")


@dataclass(frozen=True, slots=True)
class Page(Generic[Entry]):
    """One page of a long list."""

    entries: Sequence[Entry]
    next: int | None
    """The next page's cursor, or None on the last page."""


def cut_page(found: Sequence[Entry], size: int, cursor: Callable[[Entry], int]) -> Page[Entry]:
    """Build a page from up to `size + 1` entries. Its last entry gives the cursor."""
    return Page(found[:size], cursor(found[size - 1]) if len(found) > size else None)


def page_of(found: Sequence[Entry], skip: int, size: int) -> Page[Entry]:
    """Build a page whose cursor is an offset."""
    return cut_page(found, size, lambda _: skip + size)
