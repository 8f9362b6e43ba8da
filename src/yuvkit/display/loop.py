"""The one event loop that all windows share, and the thread that it belongs to."""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from yuvkit.display.native import desktop
from yuvkit.errors import DisplayError
from yuvkit.signals import signals_deferred

_T = TypeVar("_T")

_LONGEST_SLEEP_S = 0.1  # SDL's wait goes on through a signal, so Ctrl-C is only seen between waits


class LoopWindow(Protocol):
    """A window, as the loop sees it."""

    @property
    def closed(self) -> bool: ...

    @property
    def _retry_in(self) -> float: ...

    def _follow(self) -> None: ...

    def _handle_events(self) -> bool: ...

    def _refresh(self) -> bool: ...

    def _release(self) -> None: ...

    def _announce_close(self) -> None: ...


class Loop:
    def __init__(self) -> None:
        self._windows: tuple[LoopWindow, ...] = ()
        self._thread: threading.Thread | None = threading.current_thread()  # None in a forked child
        self._depth = 0
        self._interrupted = False
        atexit.register(self._release_all)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._forget_after_fork)

    def claim(self) -> None:
        """Make this the windows' thread, if it can be."""
        if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
            raise DisplayError("macOS opens windows on the main thread only; let other threads call submit()")
        if self._thread is not None and not (self._windows and self._thread.is_alive()):
            self._thread = threading.current_thread()
        self.check_thread()

    def on_its_thread(self) -> bool:
        return threading.current_thread() is self._thread

    def check_thread(self) -> None:
        if self._thread is None:
            raise DisplayError(
                "this process was forked from one that had opened a window, and cannot share its display "
                "connection; start it with multiprocessing's 'spawn' method"
            )
        if threading.current_thread() is not self._thread:
            raise DisplayError(
                f"the windows belong to the thread {self._thread.name!r}, which opened them; "
                "other threads may call submit(), remove() and close()"
            )

    def add(self, window: LoopWindow) -> None:
        self._windows += (window,)

    def work(self, function: Callable[[], _T]) -> _T:
        """Use native windows, none of which is released meanwhile. (Ctrl-C could skip an `__exit__`.)"""
        self.check_thread()
        self._depth += 1
        try:
            return function()
        finally:
            self._depth -= 1
            self.release_closed()

    def release_closed(self) -> None:
        if self._depth == 0:
            for window in self._windows:
                if window.closed and window in self._windows:  # a callback may have released it meanwhile
                    with signals_deferred:
                        self._windows = tuple(other for other in self._windows if other is not window)
                        window._release()
                    window._announce_close()

    def step(self, drawing: LoopWindow | None = None) -> bool:
        """Handle every window's events and update every picture but `drawing`'s. False: nothing happened."""
        if drawing is not None and self._depth > 1:  # a callback draws: the events after its own must wait
            return False
        with signals_deferred:
            desktop.pump()
            for window in self._windows:
                window._follow()
        happened = False
        for window in self._windows:
            happened |= window._handle_events()
        for window in self._windows:
            if window is not drawing and not window.closed:
                happened |= window._refresh()
        return happened

    def step_or_wait(self, window: LoopWindow, timeout: float) -> None:
        """Step until something happens, `window` closes or the time is up."""
        deadline = time.perf_counter() + timeout
        while not (self.work(self.step) or window.closed or (left := deadline - time.perf_counter()) <= 0):
            if self._interrupted:
                self._interrupted = False
                return
            retries = (wait for other in self._windows if (wait := other._retry_in) > 0)
            desktop.wait(min(left, _LONGEST_SLEEP_S, *retries))

    def interrupt(self) -> None:
        """End the present or next wait. For any thread."""
        self._interrupted = True
        desktop.wake()

    def _forget_after_fork(self) -> None:
        if desktop.connected():
            self._thread = None

    def _release_all(self) -> None:
        """Unless they are a daemon thread's, which may be drawing in them at this moment."""
        if self._thread is not None and (self.on_its_thread() or not self._thread.is_alive()):
            windows, self._windows = self._windows, ()
            for window in windows:
                window._release()


loop = Loop()
