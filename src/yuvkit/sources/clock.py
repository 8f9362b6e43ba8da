"""A stream's timestamps as seconds that start at zero and run on without a break."""

import math
from fractions import Fraction

_LONGEST_GAP = 10  # seconds, as in FFmpeg


class Clock:
    def __init__(self, tick: Fraction | None, fps: float, *, may_jump: bool) -> None:
        """`tick` is the seconds in one unit of a timestamp; with None, frames are evenly spaced.

        With `may_jump`, a long gap is a splice or a reset, not a picture that stands still.
        """
        self._tick, self._fps = tick, fps
        self._longest_gap = _LONGEST_GAP + 1 / fps if may_jump else math.inf
        self._anchor: tuple[int, float] | None = None  # a timestamp, and our time for it
        self._last = 0.0
        self._count = 0

    def next(self, timestamp: int | None) -> float:
        """The time of the next frame shown."""
        following = self._last + 1 / self._fps if self._count else 0.0
        if not self._tick:
            self._last = self._count / self._fps
        elif timestamp is None:
            self._last = following
        else:
            if self._anchor is not None:
                ticks = timestamp - self._anchor[0]
                seconds = self._anchor[1] + ticks * self._tick.numerator / self._tick.denominator
            if self._anchor is None or not 0 <= seconds - self._last <= self._longest_gap:
                self._anchor, seconds = (timestamp, following), following
            self._last = seconds
        self._count += 1
        return self._last
