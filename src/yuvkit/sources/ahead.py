"""Running a generator ahead of its reader, on a thread, by a bounded number of items."""

import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Generator
from typing import Generic, TypeVar

_T = TypeVar("_T")

_DEPTH = 4
_PATIENCE = 0.5  # seconds to wait for a thread that may be inside a network read


class _Shelf(Generic[_T]):
    """What the two threads share. The worker never holds the `Ahead`, so dropping that stops it."""

    def __init__(self, items: Generator[_T]) -> None:
        self.ready: deque[_T] = deque()
        self.changed = threading.Condition()
        self.ended = False
        self.stopped = False
        self.error: BaseException | None = None
        self.process = os.getpid()
        self.thread = threading.Thread(target=self._work, args=(items,), name="yuvkit decoder", daemon=True)

    def _work(self, items: Generator[_T]) -> None:
        try:
            for item in items:
                with self.changed:
                    self.ready.append(item)
                    self.changed.notify_all()
                    self.changed.wait_for(lambda: self.stopped or len(self.ready) < _DEPTH)
                    if self.stopped:
                        break
            items.close()
        except BaseException as error:
            self.error = error
        with self.changed:
            self.ended = True
            self.changed.notify_all()

    def stop(self, patience: float | None) -> None:
        if os.getpid() != self.process:
            return
        with self.changed:
            waited, self.stopped = self.stopped and patience is not None, True
            self.ready.clear()
            self.changed.notify_all()
        if not waited and self.thread is not threading.current_thread():
            self.thread.join(patience)


class Ahead(Generic[_T]):
    def __init__(self, items: Generator[_T]) -> None:
        self._shelf = _Shelf(items)
        self._shelf.thread.start()
        self._finalizer = weakref.finalize(self, self._shelf.stop, _PATIENCE)

    def take(self, timeout: float | None = None) -> _T | None:
        """The next item; None at the end or once stopped. Raises what the generator raised."""
        shelf, start = self._shelf, time.monotonic()
        with shelf.changed:
            while not (shelf.ready or shelf.ended or shelf.stopped):
                if timeout is not None and time.monotonic() - start > timeout:
                    raise TimeoutError
                shelf.changed.wait(0.1)  # on Windows, Ctrl-C does not end a wait
            if not self._finalizer.alive:  # Python is exiting, and this ends a daemon thread quietly
                raise SystemExit
            if shelf.stopped:
                return None
            if shelf.ready:
                shelf.changed.notify_all()
                return shelf.ready.popleft()
        if shelf.error is not None:
            raise shelf.error
        return None

    def stop(self, *, wait: bool = False) -> None:
        """With `wait`, return only when the generator has finished."""
        self._shelf.stop(None if wait else _PATIENCE)
