"""Arrays that are appended to."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGE = 2**20


def with_room(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """Return `array`, or a copy padded with zeros if it has fewer than `rows` rows."""
    if rows <= len(array):
        return array
    shape = (rows + rows // 2, *array.shape[1:])
    size = shape[0] * array[:1].nbytes
    # Mapped pages cost nothing until written, and unlike the heap's they go back to the system.
    buffer = mmap.mmap(-1, size, access=mmap.ACCESS_COPY) if size >= _LARGE else bytearray(size)
    larger = np.ndarray(shape, array.dtype, buffer)
    larger[: len(array)] = array
    return larger
