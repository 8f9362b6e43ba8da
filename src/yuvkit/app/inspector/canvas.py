"""The picture area: a `VideoWidget` that zooms about the cursor, pans, wipes, and takes a region."""

from typing import Any

import numpy as np

from yuvkit.app.effect_file import CHECK_S, EffectFile
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import PaneContent, Region
from yuvkit.app.inspector.panes import Pane, lay_out, pane_at
from yuvkit.app.inspector.pixel_grid import PixelGrid, block_lines
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, Signal
from yuvkit.integrations.qt.widget import ANGLE_PER_NOTCH, VideoWidget
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.effect import Effect
from yuvkit.scene.overlay import Overlay
from yuvkit.scene.overlays import Box, Text
from yuvkit.scene.tiles import Tile
from yuvkit.scene.view import FILTERS, View, look_of
from yuvkit.scene.viewport import Point, Viewport, next_stop

_BLOCKS = (0, 16, 64)
_GRIP = 10  # logical pixels either side of the wipe's line
_VALUES_SCALE = 64  # logical pixels to a cell


class Canvas(VideoWidget):
    pointed = Signal()  # `pointer` may have changed
    zoomed = Signal(float)
    selected = Signal()  # `region` has changed
    said = Signal(str)

    def __init__(self, effect: EffectFile | None, **backend: Any) -> None:
        super().__init__(**backend)
        self.viewport = Viewport(zoom_range=(1 / 64, 256), overscroll=True)
        self.wipe: float | None = None  # how far across the second picture takes over
        self.filter = "auto"
        self.contents: list[PaneContent] = []
        self.message = ""
        self.hexadecimal = False
        self.grid = True
        self.block = 0  # the side of the block grid's cells, if it is on
        self.colors = View()
        self.region: Region | None = None
        self.source_size: Size | None = None  # a region counts the upright samples of A
        self._effect = effect
        self._corner: tuple[Pane, Point] | None = None  # where the choosing of a region began
        if effect is not None:
            watch = QtCore.QTimer(self)
            watch.timeout.connect(self._reload_effect)
            watch.start(round(1000 * CHECK_S))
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
    def colors_with_effect(self) -> View:
        return self.colors.replace(effect=self._effect and self._effect.effect)

    @property
    def pointer(self) -> Point | None:
        """Where the cursor is in the picture under it, from (0, 0) to (1, 1) inside."""
        if self._cursor is None or not self.contents:
            return None
        return _in_picture(pane_at(self.panes, self._cursor), self._cursor)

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

    def next_filter(self) -> None:
        self.filter = FILTERS[(FILTERS.index(self.filter) + 1) % len(FILTERS)]
        self.said.emit(f"Filter {self.filter}")
        self.redraw()

    def next_block_grid(self) -> None:
        self.block = _BLOCKS[(_BLOCKS.index(self.block) + 1) % len(_BLOCKS)]
        self.said.emit(f"Blocks of {self.block}" if self.block else "No block grid")
        self.redraw()

    def toggle_effect(self) -> None:
        self.said.emit(self._effect.toggle() if self._effect else "No effect; see --effect")
        self.redraw()

    def select(self, region: Region | None) -> None:
        self.region = region
        self.selected.emit()

    def look_at(self, sample: tuple[int, int], size: Size) -> None:
        """Put this sample of a picture of that size in the middle, among its values, and read it out."""
        center = (sample[0] + 0.5) / size[0], (sample[1] + 0.5) / size[1]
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
        notches, panes = event.angleDelta().y() / ANGLE_PER_NOTCH, self.panes
        if notches and panes:
            self._cursor, scale = self._in_device_pixels(event), panes[0].zoom
            whole = notches.is_integer()  # a touchpad sends fractions, and wants no stops
            self.zoom_to(
                next_stop(scale, int(notches)) if whole else scale * 2 ** (notches / 2), self._cursor
            )

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self._cursor = self._in_device_pixels(event)
        self._dragging = "wipe" if self._on_wipe(event) else "picture"
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if (shifted or event.button() == Qt.MouseButton.RightButton) and self.contents:
            pane = pane_at(self.panes, self._cursor)
            self._dragging, self.region = "region", None
            self._corner = pane, _in_picture(pane, self._cursor)

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        if self._dragging == "region":
            self.select(self.region)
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
        elif self._dragging == "region":
            self._stretch_region(self._cursor)
        elif self._dragging and before and self.contents:
            panes, by = self.panes, (self._cursor[0] - before[0], self._cursor[1] - before[1])
            self.viewport.drag(by, *_as_first(panes[0], panes))
            self.redraw()
        self._shape_cursor(event)
        self.pointed.emit()

    def _stretch_region(self, cursor: Point) -> None:
        """Its edges are even, so that it holds whole chroma samples."""
        if self._corner is None or (size := self.source_size) is None:
            return
        corners = np.clip([self._corner[1], _in_picture(self._corner[0], cursor)], 0, 1) * size
        x, y = (np.minimum(corners.min(axis=0), np.subtract(size, 1)) // 2 * 2).astype(int).tolist()
        right, bottom = np.minimum(corners.max(axis=0) // 2 * 2 + 2, size).astype(int).tolist()
        self.region = Region((x, y, right - x, bottom - y), size)
        self.said.emit(f"Region {self.region}; Esc leaves it")
        self.redraw()

    def _reload_effect(self) -> None:
        if self._effect is not None and self._effect.reload(self.failed.emit):
            self.said.emit("Effect reloaded")
            self.redraw()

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
                shapes.SplitHCursor
                if self._dragging == "wipe" or self._on_wipe(event)
                else shapes.CrossCursor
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

        def draw(effect: Effect | None) -> None:
            tiles = [
                self._tile(index, pane, self.colors.replace(effect=effect))
                for index, pane in enumerate(panes)
            ]
            self.draw(tiles, view=View(background=theme.BACKDROP), overlays=overlays)

        try:
            if self._effect is not None and panes:
                self._effect.draw(draw, lambda why: self.failed.emit(str(why)))
            else:
                draw(None)
        except Error as why:
            self.failed.emit(str(why))
        self.zoomed.emit(panes[0].zoom if panes else 0.0)
        self.pointed.emit()

    def _tile(self, index: int, pane: Pane, colors: View) -> Tile:
        content, density = self.contents[index], self.devicePixelRatioF()
        colors = content.view(colors)
        overlays: list[Overlay] = [PixelGrid(content, self.hexadecimal, look_of(colors), index)] * self.grid
        if self.block:
            overlays += block_lines(content.frame, self.block, pane.placement, pane.area, density)
        if self.region:
            overlays.append(Box(self.region.in_picture(content.frame.display_size), color=theme.ACCENT))
        if content.caption:
            anchor = "topright" if index and self.wipe is not None else "topleft"
            overlays.append(Text(content.caption, anchor=anchor, size=13, background=(0, 0, 0, 200)))
        # Between 1 and 2, repeating samples would look uneven.
        exact = self.filter == "auto" and (pane.zoom == 1 or pane.zoom >= 2)
        x, y, width, height = (n / density for n in pane.area)
        view = pane.view(
            colors.replace(filter="nearest" if exact else self.filter, background=theme.BACKDROP)
        )
        return Tile(content.picture, (x, y, width, height), view, overlays)


def _in_picture(pane: Pane, point: Point) -> Point:
    x, y, width, height = pane.placement.rect
    return (point[0] - x) / width, (point[1] - y) / height


def _as_first(pane: Pane, panes: list[Pane]) -> tuple[Size, Rect]:
    """A pane's picture at the width of the first, which the viewport's zoom refers to, and its room."""
    (width, height), first_width = pane.placement.picture_size, panes[0].placement.picture_size[0]
    return (first_width, max(1, round(height * first_width / width))), pane.room
