"""NumPy types and functions for the index."""

import mmap
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]

VECTOR_SCALE = 127
_LARGE = 2**20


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


def with_room(table: NDArray[Any], rows: int) -> NDArray[Any]:
    """Return `table`, or a copy padded with zeros if it has fewer than `rows` rows."""
    if rows <= len(table):
        return table
    shape = (rows + rows // 4, *table.shape[1:])
    size = shape[0] * table[:1].nbytes
    # Mapped pages cost nothing until written and, unlike heap memory, return to the OS when freed.
    buffer = mmap.mmap(-1, size, access=mmap.ACCESS_COPY) if size >= _LARGE else bytearray(size)
    larger = np.ndarray(shape, table.dtype, buffer)
    larger[: len(table)] = table
    return larger
