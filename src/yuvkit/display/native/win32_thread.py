"""The thread that owns top-level windows on Windows.

While a window is dragged or resized, or has its menu open, Windows keeps its thread in a loop of its own. On
the caller's thread that would stop the video, and everything else that the program does there.
"""

import ctypes
import sys
import threading
from collections.abc import Callable
from ctypes import POINTER, c_int, c_size_t, c_ssize_t, c_uint, c_void_p, c_wchar_p, wintypes
from typing import Any, TypeVar

from yuvkit.display.native.binding import declare
from yuvkit.errors import DisplayError

assert sys.platform == "win32"

_T = TypeVar("_T")

_WM_APP = 0x8000
_HWND_MESSAGE, _OF_NO_WINDOW, _NO_REMOVE = -3, -1, 0
_MESSAGE = (c_void_p, c_uint, c_size_t, c_ssize_t)
_WindowProcedure = ctypes.WINFUNCTYPE(c_ssize_t, *_MESSAGE)


class _WindowClass(ctypes.Structure):
    _fields_ = (
        *(("style", c_uint), ("procedure", _WindowProcedure), ("extra_bytes", c_int * 2)),
        *(("instance_icon_cursor_brush_and_menu", c_void_p * 5), ("name", c_wchar_p)),
    )


_user32 = declare(
    ctypes.WinDLL("user32", use_last_error=True),
    {
        "CreateWindowExW": (c_void_p, c_uint, c_wchar_p, c_wchar_p, c_uint, *[c_int] * 4, *[c_void_p] * 4),
        "DefWindowProcW": (c_ssize_t, *_MESSAGE),
        "DispatchMessageW": (c_ssize_t, POINTER(wintypes.MSG)),
        "GetMessageW": (c_int, POINTER(wintypes.MSG), c_void_p, c_uint, c_uint),
        "PeekMessageW": (c_int, POINTER(wintypes.MSG), c_void_p, c_uint, c_uint, c_uint),
        "RegisterClassW": (c_int, POINTER(_WindowClass)),
        "SendMessageW": (c_ssize_t, *_MESSAGE),
        "TranslateMessage": (c_int, POINTER(wintypes.MSG)),
    },
)


class WindowThread:
    """It passes its windows' messages to SDL, whose event queue any thread may read, then calls `wake`."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._job: Callable[[], None] | None = None
        self._receiver: int | None = None
        self._started = threading.Event()
        threading.Thread(target=self._serve, name="yuvkit windows", daemon=True).start()
        self._started.wait()
        if not self._receiver:
            raise DisplayError(f"cannot open a window: {self._failure}")

    def call(self, function: Callable[[], _T]) -> _T:
        """Run a function on the thread. It gets there as a sent message, which even a drag delivers."""
        results: list[Any] = []
        errors: list[BaseException] = []

        def job() -> None:
            try:
                results.append(function())
            except BaseException as error:
                errors.append(error)

        self._job = job
        _user32.SendMessageW(self._receiver, _WM_APP, 0, 0)
        if errors:
            raise errors.pop()
        result: _T = results.pop()
        return result

    def flush(self) -> None:
        """Wine holds back GDI's drawing, such as an erased background, until a thread finds no message."""
        _user32.PeekMessageW(wintypes.MSG(), _OF_NO_WINDOW, _WM_APP, _WM_APP, _NO_REMOVE)

    def _serve(self) -> None:
        kind = _WindowClass(procedure=_WindowProcedure(self._receive), name="yuvkit window thread")
        _user32.RegisterClassW(kind)
        self._receiver = _user32.CreateWindowExW(
            0, kind.name, "", 0, 0, 0, 0, 0, _HWND_MESSAGE, None, None, None
        )
        self._failure = ctypes.FormatError(ctypes.get_last_error())
        self._started.set()
        message = wintypes.MSG()
        while self._receiver and _user32.GetMessageW(message, None, 0, 0) >= 0:
            _user32.TranslateMessage(message)
            _user32.DispatchMessageW(message)
            self._wake()

    def _receive(self, window: int, message: int, first: int, second: int) -> int:
        if message != _WM_APP or self._job is None:
            return int(_user32.DefWindowProcW(window, message, first, second))
        job, self._job = self._job, None
        job()
        return 0
