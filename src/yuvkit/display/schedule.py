"""When each frame of a sequence is due. It is told the time, and never reads a clock or sleeps."""

import math

DEFAULT_FPS = 25.0
_LONGEST_GAP_S = 10.0  # a greater jump in timestamps is a splice, unless frames are that rare
_SLOW_SEEK_S = 0.25


class Schedule:
    """Each due time follows from the last due time, not from when a frame was shown, so none drifts."""

    def __init__(self, fps: float | None, speed: float = 1.0, use_timestamps: bool = True) -> None:
        self.due = -math.inf  # of the frame last admitted
        self.speed = speed
        self._use_timestamps = use_timestamps
        self._nominal_gap = 1 / fps if fps else None
        self._gap = 1 / (fps or DEFAULT_FPS)  # the source's seconds from frame to frame, as last seen
        self._timestamp: float | None = None

    @property
    def interval(self) -> float:
        """The seconds that a frame is expected to last. Too long is the safer error: it skips too few."""
        return max(self._gap, self._nominal_gap or 0.0) / self.speed

    def restart(self, timestamp: float | None, now: float) -> None:
        """The frame with this timestamp is due now."""
        self.due, self._timestamp = now, timestamp

    def admit(self, timestamp: float | None, steps: int, asked: float, arrived: float, live: bool) -> None:
        """Move on to a frame `steps` after the last, which was `asked` of its source and has `arrived`."""
        if self.due == -math.inf:
            self.restart(timestamp, arrived)
            return
        if self._use_timestamps and timestamp is not None and self._timestamp is not None:
            gap = (timestamp - self._timestamp) / steps
            if 0 < gap <= max(_LONGEST_GAP_S, 10 * self._gap):
                self._gap = gap
        span = steps * self._gap / self.speed
        self.due, self._timestamp = self.due + span, timestamp
        # Skipping frames is no cure when the source itself is what holds us up.
        if self.overdue(arrived) and arrived - asked > (span / 2 if live else max(span, _SLOW_SEEK_S)):
            self.due = arrived

    def overdue(self, now: float) -> int:
        """How many frames after the last admitted are due already."""
        return int((now - self.due) / self.interval) if now > self.due > -math.inf else 0
