"""NumPy types and functions for the index."""

import mmap
import sys
from array import array
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]

VECTOR_SCALE = 127
_LARGE = 2**20
_HUGE = 2**23


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1. A zero vector stays as it is."""
    scaled: Floats = vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-9)
    return scaled


def as_bytes(vectors: Floats) -> NDArray[np.int8]:
    """Quantise unit vectors to one byte per dimension, scaled by `VECTOR_SCALE`."""
    return np.rint(vectors * VECTOR_SCALE).astype(np.int8)


def joined(lists: "Iterable[array[int]]") -> Rows:
    """Concatenate lists of row numbers."""
    return np.frombuffer(b"".join(lists), np.uint32).astype(np.intp)


def append(target: "array[Any]", values: NDArray[Any]) -> None:
    """Append NumPy values to an array, converted to its type."""
    target.frombytes(np.ascontiguousarray(values, target.typecode).view(np.uint8).data)


def with_room(table: NDArray[Any], rows: int) -> NDArray[Any]:
    """Return `table`, or a copy padded with zeros if it has fewer than `rows` rows."""
    if rows <= len(table):
        return table
    spare = 2 * rows if table.nbytes >= _LARGE else rows // 4
    shape = (rows + spare, *table.shape[1:])
    size = shape[0] * table[:1].nbytes
    larger = np.ndarray(shape, table.dtype, _mapped(size) if size >= _LARGE else bytearray(size))
    larger[: len(table)].view(np.uint8)[:] = table.view(np.uint8)  # Faster than field by field.
    return larger


def _mapped(size: int) -> mmap.mmap:
    """Mapped pages cost nothing until written and, unlike heap memory, are returned when freed."""
    pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if sys.platform == "linux" and size >= _HUGE:
        with suppress(OSError):  # Without huge pages, page faults are half of the time to load.
            pages.madvise(mmap.MADV_HUGEPAGE)
    return pages
