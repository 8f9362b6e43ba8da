"""Several clips read in step, as one sequence of shots."""

import math
import os
import threading
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from yuvkit.app.terminal import plain
from yuvkit.errors import Error
from yuvkit.picture.frame import Frame

_COUNTING_PATIENCE_S = 0.25


class Source(Protocol):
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


class Shot(NamedTuple):
    number: int
    time: float | None
    frames: tuple[Frame, ...]  # one from each source


class _Track:
    def __init__(self, source: Source, pace: float) -> None:
        self.source = source
        self.pace = pace  # its frames per shot
        self._latest: tuple[int, Frame] | None = None

    def read(self, shot: int) -> tuple[Frame, int | None]:
        """The frame for a shot. Past the end: the last frame, and how many shots the track has."""
        index = math.floor(shot * self.pace + 1e-9)
        try:
            return self._frame(index), None
        except IndexError:
            if self.source.seekable:
                self._frame(max(0, len(self.source) - 1))
            if self._latest is None:
                raise
            return self._latest[1], self.shots(self._latest[0] + 1)

    def shots(self, frames: int) -> int:
        return math.ceil(frames / self.pace - 1e-9)

    def _frame(self, index: int) -> Frame:
        latest = -1 if self._latest is None else self._latest[0]
        if index != latest:
            # A pipe is read frame by frame, so that its last frame is in hand when it ends.
            for passing in (index,) if self.source.seekable else range(latest + 1, index + 1):
                self._latest = passing, self.source[passing]
        assert self._latest is not None
        return self._latest[1]


class Reel:
    """Sources keep in step by time where their rates are known, and else by frame number.

    The fastest sets the pace, and one that ends early holds its last frame.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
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
        """In shots, if it is known yet: the first count reads a whole container, so a thread does it."""
        if self.seekable and self._first_count.ident is None:
            self._first_count.start()
            self._first_count.join(_COUNTING_PATIENCE_S)
        return self._count() if self.seekable and not self._first_count.is_alive() else None

    def read(self, number: int) -> Shot:
        """That shot, or the last if there are not so many. For one thread at a time."""
        frames, ends = zip(*(track.read(number) for track in self._tracks), strict=True)
        if None not in ends:
            number = max(ends) - 1
        lead_has_ended = ends[self._lead] is not None and ends[self._lead] <= number
        return Shot(number, None if lead_has_ended else frames[self._lead].time, frames)

    def _count(self) -> int | None:
        try:
            return max(track.shots(len(track.source)) for track in self._tracks)
        except Error:  # closed meanwhile; any other fault will come out of `read`
            return None
