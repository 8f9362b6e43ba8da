"""Slow work off the GUI thread, with its result delivered on it."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from yuvkit.app.worker import NewestJobWorker
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import Qt, QtCore, Signal


class BackgroundJobs(QtCore.QObject):
    """A `NewestJobWorker` for Qt."""

    failed = Signal(str)
    _ended = Signal()

    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._worker = NewestJobWorker("yuvkit-inspect")
        self._pending: dict[Future[Any], Callable[[Any], None]] = {}
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def run(self, job: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """`then` gets the result of `job`, on the GUI thread."""
        future = self._worker.submit(job)
        self._pending[future] = then
        future.add_done_callback(lambda _: self._ended.emit())

    def stop(self) -> None:
        """Drop what waits, and wait for the running job."""
        self._worker.stop(wait=True)
        self._pending.clear()

    def _deliver(self) -> None:
        for future in [future for future in self._pending if future.done()]:
            then = self._pending.pop(future, None)
            if then is None or future.cancelled():
                continue
            if isinstance(error := future.exception(), Error | MemoryError):
                self.failed.emit(str(error) or "out of memory")
            else:
                then(future.result())
