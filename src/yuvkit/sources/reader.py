"""What each kind of source gives a `Clip`: frames by their index."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator

from yuvkit.picture.frame import Frame
from yuvkit.sources.description import Description
from yuvkit.sources.faults import NoSuchFrameError


class Reader(ABC):
    description: Description
    path: str | None = None  # what another process can open to get the same frames

    @abstractmethod
    def read(self, index: int) -> Frame | None:
        """The frame at an index from 0, or None past the end."""

    @abstractmethod
    def close(self) -> None: ...


class SeekingReader(Reader):
    @abstractmethod
    def count(self) -> int: ...


class ForwardReader(Reader):
    """Frames that pass by once. The latest is kept, so that looking at a frame does not lose it."""

    def __init__(self, frames: Iterator[Frame]) -> None:
        self.position = 0  # where iteration goes on
        self.passed = 0  # how many frames have been read
        self._frames = frames
        self._latest: Frame | None = None
        self._lock = threading.Lock()

    def read(self, index: int) -> Frame | None:
        with self._lock:
            if index < self.passed - 1:
                raise NoSuchFrameError(
                    f"frame {index:,} of {self.description.name!r} has gone by, and a pipe or live stream "
                    "cannot go back; keep the frames that you need, or save it to a file"
                )
            while self.passed <= index:
                if (frame := next(self._frames, None)) is None:
                    return None
                self._latest, self.position = frame, self.passed
                self.passed += 1
            return self._latest
