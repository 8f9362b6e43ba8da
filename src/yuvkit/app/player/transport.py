"""Play, pause, seek, loop and speed: which shot is on screen, and when the next is due."""

import math
from typing import Protocol

from yuvkit.app.player.read_ahead import Arrival
from yuvkit.app.player.reel import Shot
from yuvkit.display.schedule import Schedule


class Reader(Protocol):
    def request(self, number: int) -> None: ...

    def take(self) -> Arrival | None: ...


class Transport:
    """It is told the time. Unless `paced`, every shot is due as soon as it has been read."""

    def __init__(
        self, first: Shot, reader: Reader, fps: float, seekable: bool, paced: bool, now: float
    ) -> None:
        self.shot = first
        self.loop = True
        self.dropped = 0
        self.finished = False  # the last shot has had its time, and does not loop
        self._reader = reader
        self._seekable = seekable
        self._paced = paced
        self._schedule = Schedule(fps)
        self._running = True
        self._next: Arrival | None = None  # read, and waiting for its time
        self._admitted = False  # the schedule has moved on to it
        self._sought: int | None = None  # requested to be shown at once
        self._wrapping = False  # the request is for the first shot, to follow the last
        self._schedule.restart(first.time, now)
        reader.request(first.number + 1)

    @property
    def position(self) -> int:
        """The shot on screen, or the one that is being sought."""
        return self.shot.number if self._sought is None else self._sought

    @property
    def speed(self) -> float:
        return self._schedule.speed

    def restart(self, now: float) -> None:
        """Time the next shots as if the one on screen were due now."""
        self._schedule.restart(self.shot.time, now)
        self._admitted = False

    def set_speed(self, speed: float, now: float) -> None:
        self._schedule.speed = speed
        self.restart(now)

    def set_running(self, running: bool, now: float) -> None:
        if running and not self._running:
            self.restart(now)
        self._running = running

    def seek(self, number: int) -> bool:
        """False if the source cannot go there."""
        number = max(0, number)
        if not self._seekable:  # its reader may be ahead of the screen, so only its next shot can be had
            if number <= self.position:
                return False
            if self._next is not None and number <= self._next.shot.number:
                self._sought = self._next.shot.number
                return True
        self._sought, self._next, self._wrapping, self.finished = number, None, False, False
        self._reader.request(number)
        return True

    def advance(self, now: float) -> bool:
        """Move on if it is time to, and say whether `shot` changed."""
        if self._next is None:
            self._next, self._admitted = self._reader.take(), False
        if self._next is None:
            return False
        shot = self._next.shot
        if self._sought is not None:
            self._schedule.restart(shot.time, now)
        elif not self._running:
            return False
        elif shot.number <= self.shot.number and not self._wrapping:
            self._reach_end(now)
            return False
        else:
            steps = 1 if self._wrapping else shot.number - self.shot.number
            if not self._admitted:
                self._schedule.admit(shot.time, steps, *self._next[1:], live=not self._seekable)
                self._admitted = True
            if self._paced and now < self._schedule.due:
                return False
            self.dropped += steps - 1
        self.shot, self._next, self._sought, self._wrapping, self.finished = shot, None, None, False, False
        self._reader.request(shot.number + max(1, self._schedule.overdue(now) if self._paced else 1))
        return True

    def next_due(self) -> float:
        """When to call `advance` again, unless the reader delivers first."""
        if self._sought is not None and self._next is not None:
            return -math.inf
        if self._next is None or not self._running or self.finished:
            return math.inf
        if not self._paced:
            return -math.inf
        return self._schedule.due + (0 if self._admitted else self._schedule.interval)

    def _reach_end(self, now: float) -> None:
        if self.loop and self._seekable and self.shot.number > 0:
            self._next, self._wrapping = None, True
            self._reader.request(0)
        elif not self._paced or now >= self._schedule.due + self._schedule.interval:
            self.finished = True
