"""Reading on a thread, so that a frame loads while the last one draws and a stalled pipe blocks nothing."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from yuvkit.app.player.reel import Shot


class Arrival(NamedTuple):
    shot: Shot
    asked: float
    arrived: float


class ReadAhead:
    """One request at a time: a new one replaces the last, and that one's result is thrown away."""

    def __init__(self, read: Callable[[int], Shot], notify: Callable[[], None]) -> None:
        self._read = read
        self._notify = notify
        self._changed = threading.Condition()
        self._wanted: int | None = None
        self._result: Arrival | Exception | None = None
        self._stopped = False
        threading.Thread(target=self._serve, name="yuvkit-read-ahead", daemon=True).start()

    def request(self, number: int) -> None:
        with self._changed:
            self._wanted, self._result = number, None
            self._changed.notify()

    def take(self) -> Arrival | None:
        """The requested shot if it has come. What reading it raised is raised here."""
        with self._changed:
            result, self._result = self._result, None
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stopped or self._wanted is not None)
                number, self._wanted = self._wanted, None
                if self._stopped or number is None:
                    return
            self._deliver(number)

    def _deliver(self, number: int) -> None:
        asked = time.perf_counter()
        result: Arrival | Exception
        try:
            result = Arrival(self._read(number), asked, time.perf_counter())
        except Exception as error:
            result = error
        with self._changed:
            if self._wanted is not None or self._stopped:
                return
            self._result = result
        self._notify()
