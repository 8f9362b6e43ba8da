"""The part of a widget that outlives Qt's deleting it, since producers may still call it."""

import atexit
import contextlib
import threading
import weakref
from collections.abc import Callable
from typing import Any

from yuvkit.display.presenter import RETRY_S, Presenter
from yuvkit.integrations.qt.binding import Qt, QtCore, QtWidgets, Signal
from yuvkit.integrations.qt.surface import WidgetSurface

_states: "weakref.WeakSet[WidgetState]" = weakref.WeakSet()


@atexit.register  # after the binding's own exit handler, so it runs while the windows still exist
def _end_all() -> None:
    """PySide deletes child windows at exit even where their containers stay, and Qt then crashes on those."""
    for state in list(_states):
        state.end()
        state.surface.delete_windows()


class _Waker(QtCore.QObject):
    woken = Signal()


class WidgetState:
    """Has the widget's `refresh` slot called on the GUI thread when there is something new to show.

    It is called again and again from then on, until `stop_retrying`, in case it fails or the display refuses.
    """

    def __init__(
        self,
        widget: QtWidgets.QWidget,
        refresh: Callable[[], None],
        backend: str,
        **options: Any,
    ) -> None:
        self._waking = threading.RLock()  # holds off the waker's deletion while a producer uses it
        self._ended = False
        self._waker, self._retry = _Waker(widget), QtCore.QTimer(widget)
        self._retry.setInterval(round(1000 * RETRY_S))
        self._retry.timeout.connect(refresh)
        for slot in (self._retry.start, refresh):
            self._waker.woken.connect(slot, Qt.ConnectionType.QueuedConnection)
        self.surface = WidgetSurface(widget, self.wake)
        try:
            self.presenter = Presenter(self.surface, self.wake, backend, **options)
        except BaseException:
            self._ended = True
            self.surface.delete_windows()
            raise
        self.surface.on_loss = self.presenter.suspend
        widget.destroyed.connect(lambda: self.end())  # a bound method would not keep us alive
        _states.add(self)

    def wake(self) -> None:
        # The binding raises once Qt has begun to delete the widget, which is just before `end`.
        with self._waking, contextlib.suppress(RuntimeError):
            if not self._ended:
                self._waker.woken.emit()

    def stop_retrying(self) -> None:
        self._retry.stop()

    def end(self) -> None:
        with self._waking:
            self._ended = True
        self.presenter.close()
