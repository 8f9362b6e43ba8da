"""What each kind of source gives a `Clip`, frames by their index, and the threads on which they are read.

Python raises Ctrl-C between any two steps of the main thread. A decoder or a pipe could not recover from
that, so each is used only by a thread of its own. The caller merely waits, and may be interrupted anywhere:
the two share only values that are replaced whole, and wake each other through queues written in C.
"""

import os
import threading
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from yuvkit.errors import NoSuchFrameError, SourceError, closed_error, stalled_error
from yuvkit.picture.frame import Frame
from yuvkit.sources.description import Description
from yuvkit.sources.files import ProcessLock

_T = TypeVar("_T")

FRAMES_AHEAD = 4
ROUNDING_S = 1e-9

_POLL_S = 0.1  # on Windows, Ctrl-C does not end a wait
_CLOSING_PATIENCE_S = 0.5  # for a thread that may be inside a network read


class Reader(ABC):
    description: Description
    path: str | None = None  # what another process can open to get the same frames

    @abstractmethod
    def read(self, index: int) -> Frame | None:
        """The frame at an index from 0, or None past the end."""

    def map_frames(self) -> None:  # noqa: B027 (most sources have nothing to map)
        """As `File.map_frames`."""

    @abstractmethod
    def close(self) -> None: ...


class SeekingReader(Reader):
    """Unless a subclass says otherwise, frames are evenly spaced."""

    @abstractmethod
    def count(self, enough: int | None = None) -> int:
        """How many frames there are. Counting may stop once there are `enough`."""

    def time(self, index: int) -> float:
        """The time of a frame that has been counted."""
        return self.description.time_of(index)

    def index_at(self, seconds: float) -> int:
        """The frame on show at that time; an index outside the source if there is none."""
        return int((seconds + ROUNDING_S - self.time(0)) * self.description.fps // 1)


class _Wakeup:
    def __init__(self) -> None:
        self._tokens: SimpleQueue[None] = SimpleQueue()

    def send(self) -> None:
        if self._tokens.empty():
            self._tokens.put(None)

    def wait(self, timeout: float | None = None) -> None:
        with suppress(Empty):
            self._tokens.get(timeout=timeout)


def off_main_thread(work: Callable[[], _T]) -> _T:
    """The result of `work`, done where no signal handler runs."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    outcome: list[_T | BaseException] = []
    done = _Wakeup()

    def run() -> None:
        try:
            outcome.append(work())
        except BaseException as error:
            outcome.append(error)
        done.send()

    threading.Thread(target=run, name="yuvkit task", daemon=True).start()
    while not outcome:
        done.wait(_POLL_S)
    if isinstance(outcome[0], BaseException):
        raise outcome.pop()  # type: ignore[misc]
    return outcome[0]


class Worker(ABC):
    """A thread that reads frames for `owner`. It must not refer to its owner: dropping that stops it."""

    def __init__(self, owner: Reader, name: str, interrupt: Callable[[], None]) -> None:
        """`interrupt` ends a read that is under way."""
        self.process = os.getpid()
        self._name, self._interrupt = name, interrupt
        self._closed = self._stopped = False
        self._asked, self._answered = _Wakeup(), _Wakeup()
        self._thread = threading.Thread(target=self._work, name="yuvkit decoder", daemon=True)
        self._stop_once = weakref.finalize(owner, self._stop)
        self._thread.start()

    @abstractmethod
    def _work(self) -> None: ...

    @abstractmethod
    def get(self, index: int, ahead: int, patience: float | None = None) -> Frame | None:
        """A frame, or what reading it raised. So many after it are then read `ahead`."""

    def wait(self, condition: Callable[[], object], patience: float | None = None) -> None:
        start = time.perf_counter()
        while not self._stopped and not condition():
            if patience is not None and time.perf_counter() - start > patience:
                raise stalled_error(self._name, patience)
            self._answered.wait(_POLL_S)
        if self._stopped:  # if it was not closed, Python is exiting, and this ends a daemon thread quietly
            raise closed_error(self._name) if self._closed else SystemExit

    def close(self) -> None:
        self._closed = True
        self._stop_once()

    def _stop(self) -> None:
        self._stopped = True
        self._interrupt()
        if os.getpid() == self.process and self._thread is not threading.current_thread():
            self._asked.send()
            self._answered.send()
            self._thread.join(_CLOSING_PATIENCE_S)


class ReadAhead(Worker):
    """Calls `read` for the index last asked for and for those after it, and `finish` when it stops."""

    def __init__(
        self,
        owner: Reader,
        name: str,
        interrupt: Callable[[], None],
        read: Callable[[int], Frame | None],
        finish: Callable[[], None],
        first: range = range(0),
        gather: float = 0.0,
    ) -> None:
        """Frames that come within `gather` seconds are handed over together, with one wake-up."""
        self._read, self._finish, self._gather = read, finish, gather
        self._wanted = first
        self._results: dict[int, Frame | BaseException | None] = {}
        super().__init__(owner, name, interrupt)

    def get(self, index: int, ahead: int, patience: float | None = None) -> Frame | None:
        self._wanted = range(index, index + ahead + 1)
        if index not in self._results or index + ahead // 2 not in self._results:  # not for every frame
            self._asked.send()
        self.wait(lambda: index in self._results, patience)
        if index not in (results := self._results):  # dropped for an earlier request, which was interrupted
            return self.get(index, ahead, patience)
        if isinstance(result := results[index], BaseException):
            raise result.with_traceback(None)
        return result

    def _work(self) -> None:
        answered = 0.0
        while not self._stopped:
            wanted = self._wanted
            if (index := next((n for n in wanted if n not in self._results), None)) is None:
                self._answered.send()
                self._asked.wait()
                continue
            self._results = {n: result for n, result in self._results.items() if n in wanted}
            self._results = self._results | {index: self._result(index)}
            if time.perf_counter() - answered >= self._gather:
                answered = time.perf_counter()
                self._answered.send()
        self._results = {}
        self._finish()

    def _result(self, index: int) -> Frame | BaseException | None:
        try:
            return self._read(index)
        except BaseException as error:
            return error


class Newest(Worker):
    """Reads as fast as frames come, and keeps only the last."""

    def __init__(self, owner: Reader, name: str, interrupt: Callable[[], None], frames: "_InTurn") -> None:
        self._frames = frames
        self._given: Frame | None = None
        super().__init__(owner, name, interrupt)

    def get(self, index: int, ahead: int, patience: float | None = None) -> Frame | None:
        frames = self._frames
        self.wait(lambda: frames.last is not self._given or frames.ended, patience)
        if frames.last is self._given:
            return frames.read(frames.passed)
        self._given = frames.last
        return self._given

    def _work(self) -> None:
        with closing(self._frames), suppress(BaseException):  # `get` raises it, after the last frame
            while not self._stopped and self._frames.read(self._frames.passed) is not None:
                self._answered.send()
        self._answered.send()


class _InTurn:
    """A generator's frames by their index, which only rises. What ended it is raised each time."""

    def __init__(self, frames: Generator[Frame]) -> None:
        self.passed = 0
        self.last: Frame | None = None
        self.busy = False
        self._frames = frames
        self._end: BaseException | None = None

    @property
    def ended(self) -> bool:
        return self._end is not None

    def read(self, index: int) -> Frame | None:
        while self.passed <= index and not self.ended:
            self.busy = True
            try:
                self.last = next(self._frames)
                self.passed += 1
            except BaseException as error:
                self._end = error
            self.busy = False
        if index < self.passed:
            return self.last
        if self._end is None or isinstance(self._end, StopIteration):
            return None
        raise self._end.with_traceback(None)

    def close(self) -> None:
        self._frames.close()


class ForwardReader(Reader):
    """Frames that pass by once. The last one given is kept, so that looking at a frame does not lose it."""

    def __init__(
        self,
        description: Description,
        frames: Generator[Frame],
        interrupt: Callable[[], None],
        ahead: int = 0,
        patience: float | None = None,
    ) -> None:
        """With no frames `ahead`, nothing is read until it is asked for. `patience` is for each frame."""
        self.description = description
        self.position = 0  # where iteration goes on
        self._frames, self._interrupt = _InTurn(frames), interrupt
        self._ahead, self._patience = ahead, patience
        self._asked = 0
        self._kept: tuple[int, Frame] | None = None
        self._lock = ProcessLock()
        self._worker = self._start()

    @property
    def passed(self) -> int:
        """How many frames have been read."""
        return self._frames.passed

    def _start(self) -> Worker:
        name, frames = self.description.name, self._frames
        if self.description.options.get("latest"):
            return Newest(self, name, self._interrupt, frames)
        return ReadAhead(self, name, self._interrupt, frames.read, frames.close, range(self._ahead))

    def wait_until_described(self, patience: float | None = None) -> None:
        """A stream is described by its first frame."""
        if not self.description.is_settled:
            self._follow_fork()
            self._worker.wait(lambda: self.description.is_settled or self._frames.ended, patience)
            if not self.description.is_settled:
                self.read(0)  # raises the reason

    def read(self, index: int) -> Frame | None:
        with self._lock():
            self._follow_fork()
            if self._kept is not None and self._kept[0] == index:
                return self._kept[1]
            if index < self._asked:
                raise NoSuchFrameError(
                    f"frame {index:,} of {self.description.name!r} has gone by, and a pipe or live stream "
                    "cannot go back; keep the frames that you need, or save it to a file"
                )
            self._asked = self.position = index
            if (frame := self._worker.get(index, self._ahead, self._patience)) is not None:
                self._kept = index, frame
            return frame

    def _follow_fork(self) -> None:
        if self._worker.process == os.getpid():
            return
        if self._ahead or self._frames.busy or isinstance(self._worker, Newest):
            raise SourceError(
                f"{self.description.name!r} is read by the process that this one was forked from; "
                "open a pipe or stream in the process that reads it"
            )
        self._worker = self._start()

    def close(self) -> None:
        self._worker.close()
