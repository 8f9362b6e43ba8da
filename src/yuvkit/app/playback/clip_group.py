"""Several clips read in step, as one sequence of frame sets."""

import math
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from yuvkit.app.terminal import note, plain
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
    previous: tuple[Frame | None, ...] = ()  # the frame before each that is interlaced, to tell motion by


class _ClipReader:
    def __init__(self, source: Playable, pace: float) -> None:
        self.source = source
        self.pace = pace  # its frames per frame set
        self._latest: tuple[int, Frame] | None = None
        self.previous: Frame | None = None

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
            if not self.source.seekable:  # frame by frame, so that its last is in hand when it ends
                start = latest + 1
            else:
                was_interlaced = self._latest is None or self._latest[1].field_order != "progressive"
                start = index - (was_interlaced and index not in (0, latest + 1))
            for passing in range(start, index + 1):
                before, self._latest = self._latest, (passing, self.source[passing])
                is_needed = self._latest[1].field_order != "progressive"
                self.previous = before[1] if is_needed and before and before[0] == passing - 1 else None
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
        self._readers = [_ClipReader(s, s.fps / self.fps if s in stated else 1.0) for s in sources]
        self._first_count = threading.Thread(target=self._count_first, name="yuvkit-count", daemon=True)

    def length(self) -> int | None:
        """In frame sets, if it is known yet: the first count reads a whole container, so a thread does it."""
        if self.seekable and self._first_count.ident is None:
            self._first_count.start()
            self._first_count.join(_COUNT_WAIT_S)
        return self._count() if self.seekable and not self._first_count.is_alive() else None

    def read(self, number: int) -> FrameSet:
        """That frame set, or the last if there are not so many. For one thread at a time."""
        frames, ends = zip(*(reader.read(number) for reader in self._readers), strict=True)
        if None not in ends:
            number = max(ends) - 1
        lead_has_ended = ends[self._lead] is not None and ends[self._lead] <= number
        time = None if lead_has_ended else frames[self._lead].time
        indices, previous = zip(*((reader.index, reader.previous) for reader in self._readers), strict=True)
        return FrameSet(number, time, frames, indices, previous)

    @property
    def rates_differ(self) -> bool:
        return any(not math.isclose(reader.pace, 1, rel_tol=1e-6) for reader in self._readers)

    def _count_first(self) -> None:
        """Equally long clips are most likely one clip and its encode, and one of the rates a mistake."""
        sources = [reader.source for reader in self._readers]
        with suppress(Error):
            if len(set(map(len, sources))) == 1 and self.rates_differ:
                rates = ", ".join(f"{n!r} {s.fps:g} fps" for n, s in zip(self.names, sources, strict=True))
                note(
                    f"The clips have {len(sources[0]):,} frames each but different rates ({rates}), and are "
                    "paired by time; pass --fps to pair them by frame number."
                )

    def _count(self) -> int | None:
        try:
            return max(reader.sets(len(reader.source)) for reader in self._readers)
        except Error:  # closed meanwhile; any other fault will come out of `read`
            return None
