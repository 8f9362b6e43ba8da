"""The part of a widget that outlives Qt's deleting it: its mailbox, and its back end."""

import atexit
import contextlib
import dataclasses
import threading
import weakref
from collections.abc import Callable
from functools import partial

from yuvkit.backends.interface import Stats
from yuvkit.backends.supervisor import Supervisor
from yuvkit.display.mailbox import Mailbox
from yuvkit.integrations.qt.binding import Qt, QtCore, QtWidgets, Signal
from yuvkit.integrations.qt.surface import WidgetSurface

_living: "weakref.WeakSet[Presenter]" = weakref.WeakSet()


@atexit.register  # after the binding's own exit handler, so it runs while the windows still exist
def _end_all() -> None:
    for presenter in list(_living):
        presenter.end()


class _Bell(QtCore.QObject):
    rung = Signal()


class Presenter:
    """Has the widget's `refresh` slot called on the GUI thread whenever there is something new to show."""

    def __init__(
        self,
        widget: QtWidgets.QWidget,
        refresh: Callable[[], None],
        backend: str,
        adapter: str | int | None,
        vsync: bool,
    ) -> None:
        self.stale = True  # the screen lacks the current picture
        self.mailbox = Mailbox(self.wake)
        self.surface = WidgetSurface(widget, self.invalidate, self.release)
        self.stats = Stats()
        self._start = partial(Supervisor, backend, self.surface, adapter=adapter, vsync=vsync)
        self._supervisor: Supervisor | None = None
        self._ringing = threading.RLock()  # holds off the bell's deletion while a producer rings it
        self._bell = _Bell(widget)
        self._bell.rung.connect(refresh, Qt.ConnectionType.QueuedConnection)
        widget.destroyed.connect(lambda: self.end())  # a bound method would not keep us alive
        _living.add(self)

    def supervisor(self) -> Supervisor:
        """Started afresh if Qt took the last one's window away."""
        if self._supervisor is None:
            self._supervisor = supervisor = self._start()
            for field in dataclasses.fields(Stats):
                earlier, new = (getattr(stats, field.name) for stats in (self.stats, supervisor.stats))
                setattr(supervisor.stats, field.name, earlier + new)
            self.stats = supervisor.stats
        return self._supervisor

    def wake(self) -> None:
        # The binding disowns the bell just before Qt announces the widget's end.
        with self._ringing, contextlib.suppress(RuntimeError):
            if not self.mailbox.closed:
                self._bell.rung.emit()

    def invalidate(self) -> None:
        self.stale = True
        self.wake()

    def release(self) -> None:
        supervisor, self._supervisor, self.stale = self._supervisor, None, True
        if supervisor is not None:
            supervisor.close()

    def end(self) -> None:
        with self._ringing:
            self.mailbox.close()
        self.release()
