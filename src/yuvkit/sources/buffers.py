"""Frame memory that is used again once no frame or view refers to it."""

import weakref
from collections import deque

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import SourceError

Bytes = NDArray[np.uint8]

_SPARE = 3


class BufferPool:
    """Fresh pages cost more to fault in than to fill, so steady playback goes round a few buffers."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._spare: deque[Bytes] = deque(maxlen=_SPARE)

    def take(self) -> Bytes:
        try:
            memory = self._spare.pop()
        except IndexError:
            memory = self._allocate()
        # NumPy points a view at the last array in a chain of bases. The memoryview ends that chain at
        # `lease`, which therefore lives exactly as long as any view of the pixels.
        lease = np.frombuffer(memory.data, np.uint8)
        weakref.finalize(lease, _give_back, weakref.ref(self._spare), memory).atexit = False
        return lease

    def clear(self) -> None:
        self._spare = deque(maxlen=_SPARE)

    def _allocate(self) -> Bytes:
        try:
            return np.empty(self._length, np.uint8)
        except (MemoryError, ValueError):
            raise SourceError(
                f"there is no memory for a frame of {self._length:,} bytes; check the size and the strides, "
                "or keep fewer frames at a time"
            ) from None


def _give_back(pool: "weakref.ref[deque[Bytes]]", memory: Bytes) -> None:
    if (spare := pool()) is not None:
        spare.append(memory)
