"""Deferring Python's signal handlers while a driver is in mid-frame.

A handler can raise between any two calls, as Ctrl-C's does. Between acquiring an image and presenting it,
that would leave a driver in a state in which its next call ends the process.
"""

import _signal  # type: ignore[import-not-found]  # `signal` wraps these in enums, at many times the cost
import ctypes
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

_Handler = Callable[[int, FrameType | None], object]

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGALRM", "SIGUSR1", "SIGUSR2", "SIGBREAK")
_NUMBERS = [int(getattr(signal, name)) for name in _NAMES if hasattr(signal, name)]

if sys.platform == "win32":
    _set_handler = _signal.signal
else:
    _sigaction = ctypes.PyDLL(None).sigaction
    _action = ctypes.create_string_buffer(256)  # room for any system's struct sigaction

    def _set_handler(number: int, handler: _Handler) -> None:
        """Change Python's handler alone: a native library, such as ROS, may have its own in front of it."""
        _sigaction(number, None, _action)
        try:
            _signal.signal(number, handler)
        finally:
            _sigaction(number, _action, None)


class _Deferral:
    """Signals that arrive in a `with` block are handled as it ends. Blocks may nest, on any thread."""

    def __init__(self) -> None:
        self._depth = 0
        self._handlers: dict[int, _Handler] = {}  # the program's own, for which `_defer` stands in
        self._pending: dict[int, FrameType | None] = {}
        self._stand_in = self._defer  # one bound method, so that it can be recognised

    def __enter__(self) -> None:
        if threading.get_ident() != threading.main_thread().ident:  # handlers run on no other
            return
        if not self._depth:
            for number in _NUMBERS:
                if callable(handler := _signal.getsignal(number)) and handler is not self._stand_in:
                    self._handlers[number] = handler
                    _set_handler(number, self._stand_in)
        self._depth += 1

    def __exit__(self, *error: Any) -> None:
        if threading.get_ident() != threading.main_thread().ident:
            return
        if self._depth > 1:
            self._depth -= 1
            return
        try:
            for number, handler in self._handlers.items():
                if _signal.getsignal(number) is self._stand_in:
                    _set_handler(number, handler)
        finally:
            self._depth = 0
            if self._pending:
                self._handle_pending()

    def _defer(self, number: int, frame: FrameType | None) -> None:
        if self._depth:
            self._pending[number] = frame
        else:  # a signal came while the handlers were being changed
            _set_handler(number, self._handlers[number])
            self._handlers[number](number, frame)

    def _handle_pending(self) -> None:
        number, frame = self._pending.popitem()
        try:
            self._handlers[number](number, frame)
        finally:
            if self._pending:
                self._handle_pending()


signals_deferred = _Deferral()
