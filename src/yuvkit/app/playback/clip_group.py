"""Several clips read in step, as one sequence of frame sets."""

import math
import os
import threading
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from yuvkit.app.terminal import plain
from yuvkit.errors import Error
from yuvkit.picture.frame import Frame

_COUNT_WAIT_S = 0.25


class Playable(Protocol):
    """What the player needs of a `Clip`."""

    @property
    def name(self) -> str: ...
    @property
    def fps(self) -> float: ...
    @property
    def seekable(self) -> bool: ...
    @property
    def assumed(self) -> tuple[str, ...]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Frame: ...


class FrameSet(NamedTuple):
    """The frames that are on screen together."""

    number: int
    time: float | None
    frames: tuple[Frame, ...]  # one from each source
    indices: tuple[int, ...] = ()  # each frame's number in its source


class _Track:
    def __init__(self, source: Playable, pace: float) -> None:
        self.source = source
        self.pace = pace  # its frames per frame set
        self._latest: tuple[int, Frame] | None = None

    def read(self, number: int) -> tuple[Frame, int | None]:
        """The frame for a set. Past the end: the last frame, and how many sets this clip fills."""
        index = math.floor(number * self.pace + 1e-9)
        try:
            return self._frame(index), None
        except IndexError:
            if self.source.seekable:
                self._frame(max(0, len(self.source) - 1))
            if self._latest is None:
                raise
            return self._latest[1], self.sets(self._latest[0] + 1)

    @property
    def index(self) -> int:
        """Of the frame last read."""
        return -1 if self._latest is None else self._latest[0]

    def sets(self, frames: int) -> int:
        return math.ceil(frames / self.pace - 1e-9)

    def _frame(self, index: int) -> Frame:
        if index != (latest := self.index):
            # A pipe is read frame by frame, so that its last frame is in hand when it ends.
            for passing in (index,) if self.source.seekable else range(latest + 1, index + 1):
                self._latest = passing, self.source[passing]
        assert self._latest is not None
        return self._latest[1]


class ClipGroup:
    """Sources keep in step by time where their rates are known, and else by frame number.

    The fastest sets the pace, and one that ends early holds its last frame.
    """

    def __init__(self, sources: Sequence[Playable]) -> None:
        stated = [source for source in sources if "fps" not in source.assumed]
        lead = max(stated or sources[:1], key=lambda source: source.fps)
        self.names = [
            plain(os.path.basename(source.name.rstrip("/" + os.sep)) or source.name) for source in sources
        ]
        self.fps = lead.fps
        self.seekable = all(source.seekable for source in sources)
        self._lead = sources.index(lead)
        self._tracks = [_Track(s, s.fps / self.fps if s in stated else 1.0) for s in sources]
        self._first_count = threading.Thread(target=self._count, name="yuvkit-count", daemon=True)

    def length(self) -> int | None:
        """In frame sets, if it is known yet: the first count reads a whole container, so a thread does it."""
        if self.seekable and self._first_count.ident is None:
            self._first_count.start()
            self._first_count.join(_COUNT_WAIT_S)
        return self._count() if self.seekable and not self._first_count.is_alive() else None

    def read(self, number: int) -> FrameSet:
        """That frame set, or the last if there are not so many. For one thread at a time."""
        frames, ends = zip(*(track.read(number) for track in self._tracks), strict=True)
        if None not in ends:
            number = max(ends) - 1
        lead_has_ended = ends[self._lead] is not None and ends[self._lead] <= number
        time = None if lead_has_ended else frames[self._lead].time
        return FrameSet(number, time, frames, tuple(track.index for track in self._tracks))

    def _count(self) -> int | None:
        try:
            return max(track.sets(len(track.source)) for track in self._tracks)
        except Error:  # closed meanwhile; any other fault will come out of `read`
            return None
