"""Uploads through a ring of mapped buffers."""

from collections import deque
from typing import Any

from yuvkit.backends.gpu.staging import BUFFERS, Place
from yuvkit.backends.host import host
from yuvkit.backends.wgpu_backend.mapped import MappedBuffer


class StagingRing:
    def __init__(self, device: Any) -> None:
        self._device = device
        self._returning: deque[MappedBuffer] = deque()
        self._filled: list[MappedBuffer] = []

    def fill(self, places: list[Place], length: int) -> Any:
        """A buffer that holds these planes, to be copied from before the next submit."""
        mapped = self._returning.popleft() if len(self._returning) >= BUFFERS else None
        if mapped is None or mapped.size < length:
            mapped = MappedBuffer(self._device, length, writing=True)
        host().stage(memoryview(mapped.memory()), places)
        mapped.unmap()
        self._filled.append(mapped)
        return mapped.buffer

    def submitted(self) -> None:
        while self._filled:
            self._returning.append(self._filled.pop())
            self._returning[-1].ask_back()

    def empty(self) -> None:
        self._returning.clear()
