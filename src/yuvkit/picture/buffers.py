"""Memory for frames that are read or decoded, which is used again once nothing refers to it."""

import weakref
from collections import deque
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import SourceError
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.memory import Planes, view_buffer
from yuvkit.picture.pixel_format import PixelFormat, Size

_CACHE_LINE = 64
_SHARED_BYTES = 256 << 20  # the most that is kept for one length of frame


class BufferPool:
    """Fresh pages cost more to fault in than to fill, so steady playback goes round a few buffers.

    One is used again once no frame or view refers to it. No callback reports that, since Python would
    discard a Ctrl-C that fell inside one.
    """

    def __init__(self, length: int, most: int = 5) -> None:
        self.length = length
        self._lent: deque[tuple[memoryview, weakref.ref[NDArray[np.uint8]]]] = deque(maxlen=most)

    def take(self) -> NDArray[np.uint8]:
        memory = self._reclaim()
        # NumPy points a view at the last array in a chain of bases. The memoryview ends that chain at
        # `lease`, which therefore lives exactly as long as any view of the pixels.
        lease = np.frombuffer(memory, np.uint8)
        self._lent.append((memory, weakref.ref(lease)))
        return lease

    def clear(self) -> None:
        self._lent.clear()

    def _reclaim(self) -> memoryview:
        """The newest that is free, since it is the likeliest to be in a cache."""
        with suppress(IndexError):  # other threads took the rest
            for _ in range(len(self._lent)):
                memory, lease = self._lent.pop()
                if lease() is None:
                    return memory
                self._lent.appendleft((memory, lease))
        try:
            fresh = np.empty(self.length + _CACHE_LINE, np.uint8)
        except (MemoryError, ValueError):
            raise SourceError(
                f"there is no memory for a frame of {self.length:,} bytes; check the size and the strides, "
                "or keep fewer frames at a time"
            ) from None
        start = -fresh.ctypes.data % _CACHE_LINE
        return fresh.data[start : start + self.length]


def reused_planes(format: PixelFormat, size: Size) -> Planes:
    """Tightly packed planes with any contents."""
    layout = buffer_layout(format, size)
    return view_buffer(_shared_pool(layout.stored).take(), format, size, layout)


@lru_cache(maxsize=8)
def _shared_pool(length: int) -> BufferPool:
    """With room for many, since a wall decodes all its tiles at once."""
    return BufferPool(length, min(max(2, _SHARED_BYTES // length), 64))
