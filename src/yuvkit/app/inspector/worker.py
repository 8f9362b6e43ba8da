"""Slow work off the GUI thread."""

import threading
from collections.abc import Callable
from typing import Any

from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import Qt, QtCore, Signal

_Job = tuple[Callable[[], Any], Callable[[Any], None]]


class Worker(QtCore.QObject):
    """Runs one job at a time. Of those that wait only the newest is kept, so playback cannot pile them up."""

    failed = Signal(str)
    _finished = Signal()

    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._waiting: _Job | None = None
        self._deliver: Callable[[], None] | None = None
        self._thread: threading.Thread | None = None
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def run(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """`then` gets the result of `work`, on the GUI thread."""
        self._waiting = work, then
        if self._thread is None:
            self._start()

    def stop(self) -> None:
        """Drop what waits, and see the running job out."""
        self._waiting = None
        if self._thread is not None:
            self._thread.join()
        self._deliver = None

    def _start(self) -> None:
        job, self._waiting = self._waiting, None
        self._thread = job and threading.Thread(target=self._work, args=job, name="yuvkit-inspect")
        if self._thread is not None:
            self._thread.start()

    def _work(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        try:
            result = work()
            self._deliver = lambda: then(result)
        except (Error, MemoryError) as why:
            message = str(why) or "out of memory"
            self._deliver = lambda: self.failed.emit(message)
        finally:
            self._finished.emit()

    def _finish(self) -> None:
        deliver, self._deliver = self._deliver, None
        self._start()
        if deliver is not None:
            deliver()
