"""A widget as a `Drawable`: an image that it paints, or a native child window that covers it."""

import contextlib
import weakref
from collections.abc import Callable

import numpy as np

from yuvkit.backends.interface import GLApi, Image, NativeWindow
from yuvkit.display.native.platform_window import USUAL_REFRESH_RATE
from yuvkit.integrations.qt import native
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.rects import round_half_up

_DEFERRED_DELETE = QtCore.QEvent.Type.DeferredDelete.value


class WidgetSurface:
    """`on_loss` must close the back end: wgpu aborts the process if its window goes first."""

    def __init__(self, widget: QtWidgets.QWidget, on_damage: Callable[[], None]) -> None:
        self.on_loss: Callable[[], None] = lambda: None
        self.damaged = False
        self.painting = False  # Qt has asked for the image, which `grab` does even of a hidden widget
        self._owner = weakref.ref(widget)
        self._on_damage = on_damage
        self._window: native.ChildWindow | None = None
        self._container: QtWidgets.QWidget | None = None
        self._dropped: list[QtWidgets.QWidget] = []  # containers that Qt may not have deleted yet
        self._window_lost = False
        self._memory: Image | None = None
        self._image = QtGui.QImage()

    def open_native(self) -> NativeWindow:
        return native.handles(self._embed(native.ChildWindow(native.native_surface_type())))

    def open_gl(self, api: GLApi, vsync: bool) -> native.QtContext:
        context = native.QtContext(api, vsync)
        self._embed(context.window)
        return context

    def open_pixels(self) -> "WidgetSurface":
        self._drop_window()
        return self

    def exists(self) -> bool:
        return True  # Qt tells of its windows' ends beforehand

    def acquire(self, size: Size) -> tuple[Image, bool]:
        width, height = size
        if self._memory is not None and self._memory.shape[:2] == (height, width):
            return self._memory, True
        memory = np.empty((height, width, 4), np.uint8)
        self._image = QtGui.QImage(memory.data, width, height, 4 * width, QtGui.QImage.Format.Format_RGB32)
        self._memory = memory
        return memory, False

    def show(self, areas: list[Rect]) -> None:
        density = self.density
        for area in areas:
            self._widget.update(QtCore.QRectF(*(n / density for n in area)).toAlignedRect())

    def close(self) -> None:
        self._image, self._memory = QtGui.QImage(), None

    @property
    def density(self) -> float:
        return self._widget.devicePixelRatioF()

    @property
    def pixel_size(self) -> Size:
        """In device pixels, rounded as Qt rounds a native window's."""
        width, height = self._widget.width() * self.density, self._widget.height() * self.density
        return max(1, round_half_up(width)), max(1, round_half_up(height))

    @property
    def is_native(self) -> bool:
        return self._window is not None

    @property
    def on_x11(self) -> bool:
        return native.on_x11()

    @property
    def composited(self) -> bool:
        return native.composited()

    @property
    def refresh_rate(self) -> float:
        return self._widget.screen().refreshRate() or USUAL_REFRESH_RATE

    @property
    def visible(self) -> bool:
        widget, window = self._widget, None if self._window_lost else self._window
        if self.painting:
            return True
        if not widget.isVisible() or widget.size().isEmpty() or widget.window().isMinimized():
            return False
        return window is None or (window.isExposed() and window.size() == widget.size())

    def damage(self) -> None:
        self.damaged = True
        self._on_damage()

    def delete_windows(self) -> None:
        """At once, so never from within one of their own events."""
        with contextlib.suppress(RuntimeError):  # Qt has deleted it with the widget
            self._drop_window()
        while self._dropped:
            with contextlib.suppress(RuntimeError):
                QtCore.QCoreApplication.sendPostedEvents(self._dropped.pop(), _DEFERRED_DELETE)

    def follow_size(self) -> None:
        if self._container is not None:
            self._container.setGeometry(self._widget.rect())
            native.wait_for_server()

    def paint(self, painter: QtGui.QPainter, area: QtCore.QRect) -> None:
        density = self.density
        if self._image.isNull() or not density.is_integer():  # the image may then be a pixel short
            painter.fillRect(area, Qt.GlobalColor.black)
        # Setting the image's own pixel ratio would copy it.
        painter.scale(1 / density, 1 / density)
        painter.drawImage(0, 0, self._image)

    @property
    def _widget(self) -> QtWidgets.QWidget:
        widget = self._owner()
        assert widget is not None, "only a living widget draws"
        return widget

    def _embed(self, window: native.ChildWindow) -> native.ChildWindow:
        self._drop_window()
        widget = self._widget
        window.resize(widget.size().expandedTo(QtCore.QSize(1, 1)))
        self._window, self._container = window, QtWidgets.QWidget.createWindowContainer(window, widget)
        self._container.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._container.setAcceptDrops(False)
        self._container.setGeometry(widget.rect())
        self._container.show()
        window.create()
        window.on_expose, window.on_loss, self._window_lost = self.damage, self._lose_window, False
        return window

    def _lose_window(self) -> None:
        self._window_lost = True
        self.on_loss()

    def _drop_window(self) -> None:
        if self._window is not None and self._container is not None:
            self._window.on_expose = self._window.on_loss = None
            self._container.hide()
            self._container.deleteLater()  # this may be running inside one of the window's own events
            self._dropped.append(self._container)
        self._window = self._container = None
