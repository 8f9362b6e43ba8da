"""Tiles on a screen: which is under a point, which one is enlarged, and how the mouse zooms each."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from yuvkit.display.events import Event, Point
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.plan import tile_areas, tile_view
from yuvkit.scene.rects import intersect, subtract
from yuvkit.scene.tiles import LogicalRect, Tile
from yuvkit.scene.view import View, place
from yuvkit.scene.viewport import ZOOM_PER_NOTCH, Viewport

_MOST_ZOOM = 1024
_MOST_NOTCHES = 16  # in one event
_NOWHERE = Tile(None, (0, 0, 0, 0))


class Hit(NamedTuple):
    stream: Hashable  # after `draw`, the tile's index
    tile: int  # its index
    rect: LogicalRect  # the tile's, in logical pixels
    picture_position: Point | None  # in pixels of `to_rgb(frame)`; None beside the picture


class TileLayout(NamedTuple):
    """Tiles and their streams on a target, with `view`, `size` and `density` as `plan` takes them."""

    tiles: Sequence[Tile]
    streams: Sequence[Hashable]
    view: View | None
    size: Size
    density: float

    @property
    def areas(self) -> tuple[Rect, ...]:
        return tile_areas(tuple(tile.rect for tile in self.tiles), self.size, self.density)

    def view_of(self, index: int) -> View:
        return tile_view(self.tiles[index], self.view, len(self.tiles))

    def hit(self, position: Point) -> Hit | None:
        """The topmost tile at a logical position.

        The position stands for the centre of the device pixel that starts there, so `int` of the picture
        position is the pixel that shows under the pointer.
        """
        point = (position[0] * self.density // 1 + 0.5, position[1] * self.density // 1 + 0.5)
        areas = self.areas
        index = max((index for index, area in enumerate(areas) if _contains(area, point)), default=None)
        if index is None or not _contains((0, 0, *self.size), point):
            return None
        in_picture = None
        if (frame := self.tiles[index].frame) is not None:
            placement = place(frame.display_size, areas[index], self.view_of(index))
            if _contains(placement.rect, point):
                across, down = placement.to_picture(point).tolist()
                in_picture = (across, down)
        x, y, width, height = (_whole_if_so(n / self.density) for n in areas[index])
        return Hit(self.streams[index], index, (x, y, width, height), in_picture)


class Wall:
    """The viewer's changes to a layout, which last from frame to frame."""

    def __init__(self, zoomable: bool = False) -> None:
        self.zoomable = zoomable
        self.solo: Hashable | None = None
        self._viewports: dict[Hashable, Viewport] = {}  # of the streams that are zoomed or panned
        self._drag: tuple[Hashable, Point] | None = None  # the stream, and where the pointer last was

    @property
    def changes_layout(self) -> bool:
        return self.solo is not None or bool(self._viewports)

    def arrange(self, layout: TileLayout) -> TileLayout:
        """The tiles as they are shown. Each keeps its index, so one that solo hides gets no area."""
        if not self.changes_layout:
            return layout
        tiles, solo = list(layout.tiles), self.solo
        if solo is not None and solo in layout.streams:
            index = layout.streams.index(solo)
            tile, tiles = tiles[index], [_NOWHERE] * len(tiles)
            tiles[index] = Tile(tile.frame, None, tile.view, tile.overlays)
        layout = layout._replace(tiles=tiles)
        for index, (stream, tile, area) in enumerate(zip(layout.streams, tiles, layout.areas, strict=True)):
            if (viewport := self._viewports.get(stream)) and tile.frame is not None:
                # The tile or its picture may have a new size, which moves the limits of the pan.
                viewport.center_on(viewport.view.pan, tile.frame.display_size, area)
                tiles[index] = Tile(
                    tile.frame, tile.rect, viewport.apply(layout.view_of(index)), tile.overlays
                )
        return layout

    def forget_all_but(self, streams: Sequence[Hashable]) -> None:
        self._viewports = {stream: kept for stream, kept in self._viewports.items() if stream in streams}

    def handle(self, event: Event, layout: TileLayout) -> bool:
        """Zoom, pan or solo as a mouse or wheel event asks, and say whether the picture has changed."""
        if not self.zoomable or event.position is None:
            return False
        shown, (x, y) = self.arrange(layout), event.position
        if event.type == "wheel":
            notches = min(max(event.delta[1] if event.delta else 0, -_MOST_NOTCHES), _MOST_NOTCHES)
            hit = shown.hit(event.position)
            return bool(hit and notches and self._change_view(layout, shown, hit.tile, notches, (x, y)))
        drag, self._drag = self._drag, None
        if event.action == "move" and drag and drag[0] in layout.streams and event.button == "left":
            stream, before = drag
            self._drag = stream, (x, y)
            return self._change_view(
                layout, shown, layout.streams.index(stream), 0, (x - before[0], y - before[1])
            )
        if event.action == "press" and event.button == "left" and (hit := shown.hit(event.position)):
            if event.clicks % 2 == 0:  # SDL counts on, so a second double click ends with click 4
                self.solo = None if self.solo == hit.stream else hit.stream
                return True
            self._drag = hit.stream, (x, y)
        return False

    def _change_view(
        self, layout: TileLayout, shown: TileLayout, index: int, notches: float, point: Point
    ) -> bool:
        """Zoom about a logical point, or with no notches, drag by it."""
        frame, stream, own = shown.tiles[index].frame, layout.streams[index], layout.view_of(index)
        if frame is None:
            return False
        viewport = self._viewports.pop(stream, None) or Viewport(
            own, zoom_range=(own.zoom, max(own.zoom, _MOST_ZOOM))
        )
        before, area = viewport.view, shown.areas[index]
        point = (point[0] * layout.density, point[1] * layout.density)
        if notches:
            viewport.zoom_by(ZOOM_PER_NOTCH**notches, frame.display_size, area, about=point)
        else:
            viewport.drag(point, frame.display_size, area)
        if viewport.apply(own) != own:  # else the tile follows its own view again
            self._viewports[stream] = viewport
        return viewport.view != before


def without_covered(layout: TileLayout) -> Sequence[Tile]:
    """The tiles, less the frames and overlays that later tiles hide, which then need no upload."""
    if all(tile.rect is None for tile in layout.tiles):
        return layout.tiles
    pairs = zip(layout.tiles, _covered(layout.areas, layout.size), strict=True)
    return [Tile(None, tile.rect) if covered else tile for tile, covered in pairs]


@lru_cache(maxsize=16)
def _covered(areas: tuple[Rect, ...], size: Size) -> tuple[bool, ...]:
    visible = (intersect(area, (0, 0, *size)) for area in areas)
    return tuple(bool(part and not subtract(part, areas[index + 1 :])) for index, part in enumerate(visible))


def _contains(rect: Rect, point: Point) -> bool:
    return 0 <= point[0] - rect[0] < rect[2] and 0 <= point[1] - rect[1] < rect[3]


def _whole_if_so(value: float) -> float:
    return int(value) if value.is_integer() else value
