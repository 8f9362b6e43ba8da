"""A thread for slow jobs of which only the newest matters."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

_T = TypeVar("_T")


class NewestJobWorker:
    """Runs one job at a time. A new job cancels the one that waits, so playback cannot pile them up.

    Not a `ThreadPoolExecutor`, whose thread would keep the process alive while it reads a stalled pipe.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._changed = threading.Condition()
        self._waiting: tuple[Callable[[], Any], Future[Any]] | None = None
        self._thread: threading.Thread | None = None
        self._stopped = False

    def submit(self, job: Callable[[], _T]) -> "Future[_T]":
        from concurrent.futures import Future  # which loads `logging`, too slow for the player's start

        future: Future[_T] = Future()
        with self._changed:
            replaced, self._waiting = self._waiting, (job, future)
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name=self._name, daemon=True)
                self._thread.start()
            self._changed.notify()
        if replaced is not None:
            replaced[1].cancel()
        return future

    def stop(self, wait: bool) -> None:
        """Start no more jobs. With `wait`, return once the running one has ended."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        if wait and self._thread is not None:
            self._thread.join()

    def _serve(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or self._waiting is not None)
            if self._stopped or self._waiting is None:
                return False
            (job, future), self._waiting = self._waiting, None
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
        return True
