"""The playback clock. Play, pause, seek, loop and speed: which frames are on screen, and the next due."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from yuvkit.app.playback.clip_group import FrameSet
from yuvkit.app.worker import NewestJobWorker
from yuvkit.display.pacing import Schedule

if TYPE_CHECKING:
    from concurrent.futures import Future

SLOWEST, FASTEST = 1 / 64, 64


class Arrival(NamedTuple):
    frames: FrameSet
    asked: float
    arrived: float


class Feed(Protocol):
    def request(self, number: int) -> None: ...

    def take(self) -> Arrival | None: ...


class ThreadedFeed:
    """Reads on a thread, so that a frame loads while the last one draws and a stalled pipe blocks nothing.

    A new request replaces the last. `notify` is called, on any thread, when there is something to take.
    """

    def __init__(self, read: Callable[[int], FrameSet], notify: Callable[[], None]) -> None:
        self._read = read
        self._notify = notify
        self._worker = NewestJobWorker("yuvkit-read-ahead")
        self._requested: Future[Arrival] | None = None

    def request(self, number: int) -> None:
        def read() -> Arrival:
            asked = time.perf_counter()
            return Arrival(self._read(number), asked, time.perf_counter())

        self._requested = self._worker.submit(read)
        self._requested.add_done_callback(lambda done: self._notify() if done is self._requested else None)

    def take(self) -> Arrival | None:
        """The requested frames if they have come. What reading them raised is raised here."""
        if self._requested is None or not self._requested.done():
            return None
        done, self._requested = self._requested, None
        return done.result()

    def stop(self, wait: bool = False) -> None:
        self._requested = None
        self._worker.stop(wait)


class Transport:
    """It is told the time. Unless `paced`, every frame is due as soon as it has been read."""

    def __init__(
        self, first: FrameSet, feed: Feed, fps: float, seekable: bool, paced: bool, now: float
    ) -> None:
        self.current = first
        self.loop = True
        self.dropped = 0
        self.finished = False  # the last frame has had its time, and does not loop
        self._feed = feed
        self._seekable = seekable
        self._paced = paced
        self._schedule = Schedule(fps)
        self._running = True
        self._next: Arrival | None = None  # read, and waiting for its time
        self._admitted = False  # the schedule has moved on to it
        self._sought: int | None = None  # requested to be shown at once
        self._wrapping = False  # the request is for the first frame, to follow the last
        self.restart(now)

    @property
    def position(self) -> int:
        """The frame on screen, or the one that is being sought."""
        return self.current.number if self._sought is None else self._sought

    @property
    def speed(self) -> float:
        return self._schedule.speed

    def start(self, now: float) -> None:
        """Begin to read ahead. The first frame should be on screen by now, so that it waits for nothing."""
        self.restart(now)
        if self._sought is None:
            self._feed.request(self.current.number + 1)

    def restart(self, now: float) -> None:
        """Time the next frames as if the one on screen were due now."""
        self._schedule.restart(self.current.time, now)
        self.halfway = now + self._schedule.interval / 2  # when the current frame's later field is due
        self._admitted = False

    def set_speed(self, speed: float, now: float) -> None:
        self._schedule.speed = min(max(speed, SLOWEST), FASTEST)
        self.restart(now)

    def set_running(self, running: bool, now: float) -> None:
        if running and not self._running:
            self.restart(now)
        self._running = running

    def seek(self, number: int) -> bool:
        """False if the source cannot go there."""
        number = max(0, number)
        if not self._seekable:  # its feed may be ahead of the screen, so only its next frame can be had
            if number <= self.position:
                return False
            if self._next is not None and number <= self._next.frames.number:
                self._sought = self._next.frames.number
                return True
        self._sought, self._next, self._wrapping, self.finished = number, None, False, False
        self._feed.request(number)
        return True

    def advance(self, now: float) -> bool:
        """Move on if it is time to, and say whether `current` changed."""
        if self._next is None:
            self._next, self._admitted = self._feed.take(), False
        if self._next is None:
            return False
        frames = self._next.frames
        if self._sought is not None:
            self._schedule.restart(frames.time, now)
        elif not self._running:
            return False
        elif frames.number <= self.current.number and not self._wrapping:
            self._reach_end(now)
            return False
        else:
            steps = 1 if self._wrapping else frames.number - self.current.number
            if not self._admitted:
                self._schedule.admit(frames.time, steps, *self._next[1:], live=not self._seekable)
                self._admitted = True
            if self._paced and now < self._schedule.due:
                return False
            self.dropped += steps - 1
        self.current, self._next, self._sought = frames, None, None
        self._wrapping = self.finished = False
        self.halfway = self._schedule.due + self._schedule.interval / 2
        self._feed.request(frames.number + max(1, self._schedule.overdue(now) if self._paced else 1))
        return True

    def next_due(self) -> float:
        """When to call `advance` again, unless the feed delivers first."""
        if self._sought is not None and self._next is not None:
            return -math.inf
        if self._next is None or not self._running or self.finished:
            return math.inf
        if not self._paced:
            return -math.inf
        return self._schedule.due + (0 if self._admitted else self._schedule.interval)

    def _reach_end(self, now: float) -> None:
        if self.loop and self._seekable and self.current.number > 0:
            self._next, self._wrapping = None, True
            self._feed.request(0)
        elif not self._paced or now >= self._schedule.due + self._schedule.interval:
            self.finished = True


def frames_in(seconds: float, fps: float) -> int:
    """How far a seek of so many seconds goes, either way: at least one frame."""
    return int(math.copysign(max(1, round(abs(seconds) * fps)), seconds))
