"""Playing frames at their own rate: `Schedule` says when each is due, and `paced` waits for it."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self, TypeVar

from yuvkit.errors import ArgumentTypeError
from yuvkit.options import number, switch
from yuvkit.picture.frame import Frame, owns_memory

DEFAULT_FPS = 25.0
_LONGEST_GAP_S = 10.0  # a greater jump in timestamps is a splice, unless frames are that rare
_SLOW_SEEK_S = 0.25

_T = TypeVar("_T")

_LONGEST_CATCH_UP_S = 0.25  # of reading and dropping, before a frame is let through however late


class Schedule:
    """When each frame is due. It is told the time, and never reads a clock or sleeps.

    Each due time follows from the last due time, not from when a frame was shown, so none drifts.
    """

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


def paced(
    frames: Iterable[_T], fps: float | None = None, *, speed: float = 1, drop: bool = True
) -> "Paced[_T]":
    """Yield each frame when it is due: by `fps` if given, else by timestamps, `frames.fps`, or 25 a second.

    A frame whose successor is due already is dropped, unread if `frames` is a seekable clip or a sequence,
    and counted in the result's `dropped`. The last frame never is.
    """
    return Paced(frames, fps, speed, drop, time.perf_counter, time.sleep)


class Paced(Iterator[_T]):
    def __init__(
        self,
        frames: Iterable[_T],
        fps: float | None,
        speed: float,
        drop: bool,
        clock: Callable[[], float],
        sleep: Callable[[float], object],
    ) -> None:
        self.dropped = 0
        rate = (getattr(frames, "fps", None) or None) if fps is None else fps
        self._schedule = Schedule(
            None if rate is None else number("fps", rate, 1e-6),
            number("speed", speed, 1e-3),
            use_timestamps=fps is None,
        )
        self._drop = switch("drop", drop)
        self._clock, self._sleep = clock, sleep
        if isinstance(frames, Sequence) or getattr(frames, "seekable", False) is True:
            self._due_frames = self._by_index(frames)
        else:
            try:
                self._due_frames = self._in_turn(iter(frames))
            except TypeError:
                raise ArgumentTypeError(
                    f"expected a clip or an iterable of frames, got {type(frames).__name__}"
                ) from None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _T:
        frame = next(self._due_frames)
        if (early := self._schedule.due - self._clock()) > 0:
            self._sleep(early)
        return frame

    @property
    def interval(self) -> float:
        """The seconds that a frame is expected to last."""
        return self._schedule.interval

    def _start_now(self) -> None:
        """Time what follows as if the frame last yielded were due now."""
        self._schedule.due = self._clock()

    def _by_index(self, frames: Any) -> Iterator[_T]:
        index = -1
        while True:
            asked = self._clock()
            steps = max(1, self._schedule.overdue(asked)) if self._drop else 1
            try:
                frame = frames[index + steps]
            except IndexError:  # only now is the length asked for, since a container must be read for it
                if steps == 1 or (steps := len(frames) - 1 - index) < 1:
                    return
                frame = frames[index + steps]
            index += steps
            self.dropped += steps - 1
            self._schedule.admit(_timestamp(frame), steps, asked, self._clock(), live=False)
            yield frame

    def _in_turn(self, frames: Iterator[_T]) -> Iterator[_T]:
        late: list[_T] = []  # held until it is known not to be the last
        asked = resumed = self._clock()
        for frame in frames:
            self.dropped += len(late)
            late.clear()
            now = self._clock()
            self._schedule.admit(_timestamp(frame), 1, asked, now, live=True)
            if self._drop and self._schedule.overdue(now) and now - resumed < _LONGEST_CATCH_UP_S:
                late.append(_lasting(frame))
            else:
                yield frame
                resumed = self._clock()
            asked = self._clock()
        yield from late


def _timestamp(frame: object) -> float | None:
    seconds = getattr(frame, "time", None)
    return seconds if isinstance(seconds, int | float) else None


def _lasting(frame: Any) -> Any:
    """A source may free its memory as it ends."""
    return frame.copy() if isinstance(frame, Frame) and not owns_memory(frame) else frame
