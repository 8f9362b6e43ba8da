"""The picture area: a `VideoWidget` that zooms about the cursor, pans, and wipes between two clips."""

from typing import Any

from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import PaneContent
from yuvkit.app.inspector.panes import Pane, lay_out, pane_at
from yuvkit.app.inspector.pixel_grid import PixelGrid
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, Signal
from yuvkit.integrations.qt.widget import VideoWidget
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.overlays import Box, Text
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import FILTERS, View
from yuvkit.scene.viewport import Point, Viewport, next_stop

_GRIP = 10  # logical pixels either side of the wipe's line
_VALUES_SCALE = 64  # logical pixels to a cell
_NOTCH = 120  # Qt's units for one click of a wheel


class Canvas(VideoWidget):
    pointed = Signal()  # `pointer` may have changed
    zoomed = Signal(float)

    def __init__(self, **backend: Any) -> None:
        super().__init__(**backend)
        self.viewport = Viewport(zoom_range=(1 / 64, 256), overscroll=True)
        self.wipe: float | None = None  # how far across the second picture takes over
        self.filter = "auto"
        self.contents: list[PaneContent] = []
        self.message = ""
        self.hexadecimal = False
        self.grid = True
        self._cursor: Point | None = None  # in device pixels; kept when it leaves, so the readout stays
        self._dragging: str | None = None
        self._redraw = QtCore.QTimer(self)
        self._redraw.setSingleShot(True)
        self._redraw.timeout.connect(self._draw_panes)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 160)

    def display(self, contents: list[PaneContent], message: str = "") -> None:
        self.contents, self.message = contents, message
        self.redraw()

    def redraw(self) -> None:
        """Soon, so that a burst of input costs one picture."""
        self._redraw.start(0)

    @property
    def panes(self) -> list[Pane]:
        pictures = [content.frame.display_size for content in self.contents]
        return lay_out(pictures, self._surface.pixel_size, self.viewport.view, self.wipe)

    @property
    def pointer(self) -> Point | None:
        """Where the cursor is in the picture under it, from (0, 0) to (1, 1) inside."""
        if self._cursor is None or not self.contents:
            return None
        x, y, width, height = pane_at(self.panes, self._cursor).placement.rect
        return (self._cursor[0] - x) / width, (self._cursor[1] - y) / height

    def zoom_to(self, scale: float, about: Point | None = None) -> None:
        """`about` defaults to the cursor, or with that elsewhere to the middle."""
        if panes := self.panes:
            about = about or (self._cursor if self.underMouse() else None)
            self.viewport.zoom_to(scale, *_as_first(pane_at(panes, about or (0, 0)), panes), about)
            self.redraw()

    def zoom_by(self, steps: int) -> None:
        if panes := self.panes:
            self.zoom_to(next_stop(panes[0].zoom, steps))

    def zoom_to_values(self) -> None:
        self.zoom_to(_VALUES_SCALE * self.devicePixelRatioF())

    def fit(self) -> None:
        self.viewport.fit()
        self.redraw()

    def next_filter(self) -> str:
        self.filter = FILTERS[(FILTERS.index(self.filter) + 1) % len(FILTERS)]
        self.redraw()
        return self.filter

    def look_at(self, center: Point) -> None:
        """Put this point of the picture in the middle, among its values, and read it out."""
        if panes := self.panes:
            self.viewport.zoom_to(_VALUES_SCALE * self.devicePixelRatioF(), *_as_first(panes[0], panes))
            self.viewport.center_on(center, *_as_first(panes[0], panes))
            x, y, width, height = panes[0].room
            self._cursor = (x + width / 2, y + height / 2)
        self.redraw()

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw_panes()

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        notches, panes = event.angleDelta().y() / _NOTCH, self.panes
        if notches and panes:
            self._cursor, scale = self._in_device_pixels(event), panes[0].zoom
            whole = notches.is_integer()  # a touchpad sends fractions, and wants no stops
            self.zoom_to(
                next_stop(scale, int(notches)) if whole else scale * 2 ** (notches / 2), self._cursor
            )

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self._cursor = self._in_device_pixels(event)
        self._dragging = "wipe" if self._on_wipe(event) else "picture"

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        self._dragging = None
        self._shape_cursor(event)

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent) -> None:
        if self.viewport.view.fit != "none":
            self.zoom_to(1, self._in_device_pixels(event))
        else:
            self.fit()

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        before, self._cursor = self._cursor, self._in_device_pixels(event)
        if self._dragging == "wipe":
            self.wipe = min(max(event.position().x() / self.width(), 0), 1)
            self.redraw()
        elif self._dragging and before and self.contents:
            panes, by = self.panes, (self._cursor[0] - before[0], self._cursor[1] - before[1])
            self.viewport.drag(by, *_as_first(panes[0], panes))
            self.redraw()
        self._shape_cursor(event)
        self.pointed.emit()

    def _in_device_pixels(self, event: QtGui.QSinglePointEvent) -> Point:
        at = event.position() * self.devicePixelRatioF()
        return at.x() // 1 + 0.5, at.y() // 1 + 0.5

    @property
    def _wipe_at(self) -> float | None:
        wipe = self.wipe
        return wipe * self.width() if wipe is not None and len(self.contents) == 2 else None

    def _on_wipe(self, event: QtGui.QMouseEvent) -> bool:
        return self._wipe_at is not None and abs(event.position().x() - self._wipe_at) <= _GRIP

    def _shape_cursor(self, event: QtGui.QMouseEvent) -> None:
        shapes = Qt.CursorShape
        if self._dragging == "picture":
            self.setCursor(shapes.ClosedHandCursor)
        else:
            self.setCursor(
                shapes.SplitHCursor if self._dragging or self._on_wipe(event) else shapes.CrossCursor
            )

    def _draw_panes(self) -> None:
        self._redraw.stop()
        panes, overlays = self.panes, list[Overlay]()
        if (x := self._wipe_at) is not None:
            for rect in ((x - 1, 0, 2, self.height()), (x - 4, self.height() / 2 - 20, 8, 40)):
                overlays.append(Box(rect, color="white", fill="white", thickness=1, space="view"))
        if self.message:
            anchor = "bottom" if panes else "center"
            overlays.append(
                Text(self.message, anchor=anchor, size=15, color=theme.TEXT, background=bool(panes))
            )
        try:
            tiles = [self._tile(index, pane) for index, pane in enumerate(panes)]
            self.draw(tiles, view=View(background=theme.BACKDROP), overlays=overlays)
        except Error as why:
            self.failed.emit(str(why))
        self.zoomed.emit(panes[0].zoom if panes else 0.0)
        self.pointed.emit()

    def _tile(self, index: int, pane: Pane) -> Tile:
        content, density = self.contents[index], self.devicePixelRatioF()
        overlays: list[Overlay] = [PixelGrid(content, self.hexadecimal, index)] if self.grid else []
        if content.caption:
            anchor = "topright" if index and self.wipe is not None else "topleft"
            overlays.append(Text(content.caption, anchor=anchor, size=13, background=(0, 0, 0, 200)))
        # Between 1 and 2, repeating samples would look uneven.
        exact = self.filter == "auto" and (pane.zoom == 1 or pane.zoom >= 2)
        x, y, width, height = (n / density for n in pane.area)
        view = pane.view(View(filter="nearest" if exact else self.filter, background=theme.BACKDROP))
        return Tile(content.picture, (x, y, width, height), view, overlays)


def _as_first(pane: Pane, panes: list[Pane]) -> tuple[Size, Rect]:
    """A pane's picture at the width of the first, which the viewport's zoom refers to, and its room."""
    (width, height), first_width = pane.placement.picture_size, panes[0].placement.picture_size[0]
    return (first_width, max(1, round(height * first_width / width))), pane.room
