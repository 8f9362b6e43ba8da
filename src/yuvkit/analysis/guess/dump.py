"""The bytes under study, of which only a bounded part is ever read."""

import math
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import SourceError
from yuvkit.picture.memory import as_bytes
from yuvkit.sources.files import File, is_windows_pipe, open_bytes
from yuvkit.sources.opening import files_of

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]

PAGE = 4096
MOST_AT_ONCE = 128 << 20  # holds a frame of 8K P010
_FIRST_READ = 16 << 20
_SLACK = 1 << 17


class Dump:
    """The start of a file is kept in memory, and the rest is read where it is asked for."""

    def __init__(self, head: Bytes, length: int, file: File | None = None, *, partial: bool = False) -> None:
        self.length = length
        self.partial = partial  # cut from the start of a file at any byte, so that its length says nothing
        self._head = head
        self._file = file
        self.compression = file.compression if file else None  # what these bytes were decompressed from

    def read(self, start: int, count: int) -> Bytes:
        """`count` bytes. Those past the end, as of a file that has shrunk, are zeros."""
        if start + count <= len(self._head):
            return self._head[start : start + count]
        if 0 < start < _FIRST_READ < count:  # others will ask for much the same, so keep it
            return self.read(0, start + count + _SLACK)[start : start + count]
        data = np.zeros(count, np.uint8)
        known = self._head[start : start + count]
        data[: len(known)] = known
        if self._file is not None:
            self._file.read_into(start + len(known), data[len(known) :])
        if start == 0:
            self._head = data[: self.length]
        return data

    def take(self, starts: Offsets, count: int) -> Bytes:
        """A row of `count` bytes for each start, moved inside the dump where it would overhang."""
        starts = np.maximum(np.minimum(starts, self.length - count), 0)
        last = len(self._head) - count
        if last < 0:
            return np.stack([self.read(start, count) for start in starts.tolist()])
        windows: Bytes = np.ndarray((last + 1, count), np.uint8, self._head, 0, (1, 1))
        rows = windows[np.minimum(starts, last)]
        for index in np.flatnonzero(starts > last):
            rows[index] = self.read(int(starts[index]), count)
        return rows


@contextmanager
def open_dump(source: Any) -> Iterator[Dump]:
    """Of a folder or a pattern, the first file."""
    if isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
        files = files_of(name)
        if not files and (name == "-" or is_windows_pipe(name) or os.path.exists(name)):
            raise SourceError(f"{name!r} is not a regular file; save some frames to one, and guess that")
        source = files[0] if files else name
    elif not isinstance(source, bytes):
        data = as_bytes(source)
        yield Dump(data, len(data))
        return
    with closing(open_bytes(source)) as file:
        assert isinstance(file, File)
        if isinstance(source, bytes) and not file.compression:
            yield Dump(as_bytes(source), len(source))
            return
        dump = Dump(np.empty(0, np.uint8), file.length(), file)
        dump.read(0, min(dump.length, _FIRST_READ))
        yield dump


@lru_cache(maxsize=32)
def divisors(number: int) -> list[int]:
    small = np.arange(1, min(math.isqrt(max(0, number)), 1 << 21) + 1)
    small = small[number % small == 0]
    return sorted({*small.tolist(), *(number // small).tolist()})
