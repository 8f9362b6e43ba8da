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


class Member(Protocol):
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
        self._members: tuple[Member, ...] = ()
        self._thread: threading.Thread | None = threading.current_thread()  # None in a forked child
        self._depth = 0
        self._interrupted = False
        atexit.register(self._release_all)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._disown)

    def claim(self) -> None:
        """Make this the windows' thread, if it can be."""
        if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
            raise DisplayError("macOS opens windows on the main thread only; let other threads call submit()")
        if self._thread is not None and not (self._members and self._thread.is_alive()):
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

    def add(self, member: Member) -> None:
        self._members += (member,)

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
            for member in self._members:
                if member.closed and member in self._members:  # a callback may have released it meanwhile
                    with signals_deferred:
                        self._members = tuple(other for other in self._members if other is not member)
                        member._release()
                    member._announce_close()

    def turn(self, drawing: Member | None = None) -> bool:
        """Handle every window's events and update every picture but `drawing`'s. False: nothing happened."""
        if drawing is not None and self._depth > 1:  # a callback draws: the events after its own must wait
            return False
        with signals_deferred:
            desktop.pump()
            for member in self._members:
                member._follow()
        happened = False
        for member in self._members:
            happened |= member._handle_events()
        for member in self._members:
            if member is not drawing and not member.closed:
                happened |= member._refresh()
        return happened

    def turn_or_wait(self, member: Member, timeout: float) -> None:
        """Turn until something happens, `member` closes or the time is up."""
        deadline = time.perf_counter() + timeout
        while not (self.work(self.turn) or member.closed or (left := deadline - time.perf_counter()) <= 0):
            if self._interrupted:
                self._interrupted = False
                return
            retries = (wait for other in self._members if (wait := other._retry_in) > 0)
            desktop.wait(min(left, _LONGEST_SLEEP_S, *retries))

    def interrupt(self) -> None:
        """End the present or next wait. For any thread."""
        self._interrupted = True
        desktop.wake()

    def _disown(self) -> None:
        if desktop.connected():
            self._thread = None

    def _release_all(self) -> None:
        """Unless they are a daemon thread's, which may be drawing in them at this moment."""
        if self._thread is not None and (self.on_its_thread() or not self._thread.is_alive()):
            members, self._members = self._members, ()
            for member in members:
                member._release()


loop = Loop()
