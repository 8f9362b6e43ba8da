"""Overlays' pixels: their cache, and the quads that show them one to one or scaled."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.color import decode_transform
from yuvkit.picture.format_names import find_format
from yuvkit.picture.pixel_format import Component, Size
from yuvkit.picture.spec import Rect, describe
from yuvkit.scene.colors import RGBA
from yuvkit.scene.quad import Axis, Channel, Pixels, Quad, Shading
from yuvkit.scene.rects import intersect
from yuvkit.scene.shading import picture_shading, solid_shading

_T = TypeVar("_T")

_ENTRY_BYTES = 1024  # about what a key and the objects around a value take
_RUN_BYTES = 256
_FEW = 256


class ByteCache(Generic[_T]):
    """Holds `budget` bytes, or up to `ceiling` while its entries are few.

    So a stream of small values (a clock) levels off early, and yet a screenful of large ones stays whole.
    The newest entry is always kept.
    """

    def __init__(self, budget: int, ceiling: int) -> None:
        self._budget = budget
        self._ceiling = ceiling
        self._entries: OrderedDict[Hashable, tuple[_T, int]] = OrderedDict()
        self._lock = threading.Lock()
        self.nbytes = 0

    def get(self, key: Hashable) -> _T | None:
        # No lock: each step is atomic, and an eviction between them is just a miss.
        try:
            self._entries.move_to_end(key)
            return self._entries[key][0]
        except KeyError:
            return None

    def put(self, key: Hashable, value: _T, nbytes: int) -> _T:
        """Returns the value now held, which is another thread's if that came first."""
        entries = self._entries
        with self._lock:
            if key in entries:
                return entries[key][0]
            entries[key] = (value, nbytes + _ENTRY_BYTES)
            self.nbytes += nbytes + _ENTRY_BYTES
            while len(entries) > 1 and self.nbytes > (self._budget if len(entries) > _FEW else self._ceiling):
                self.nbytes -= entries.popitem(last=False)[1][1]
        return value


Bitmap = NDArray[np.uint8]  # coverage as (height, width), or straight RGBA as (height, width, 4)
_Runs = Sequence[Sequence[int]]  # each is x, y, width and height in the picture, then x and y in the bitmap

_RGBA = find_format("rgba")
_COVERAGE = Component("a", plane=0, depth=8)
# Up to here a raster is made whole, so that it can slide past an edge without being made again.
_WHOLE_SIDE = 2048
_WHOLE_PIXELS = 1 << 20

_rasters: "ByteCache[Raster]" = ByteCache(budget=4 << 20, ceiling=64 << 20)


class Atlas(NamedTuple):
    """A picture that is mostly clear, as its other parts packed into one bitmap."""

    bitmap: Bitmap
    runs: _Runs


class Raster(NamedTuple):
    size: Size
    pixels: Pixels
    runs: _Runs


def new_raster(drawn: Bitmap | Atlas) -> Raster:
    bitmap, runs = drawn if isinstance(drawn, Atlas) else (drawn, [(0, 0, *drawn.shape[1::-1], 0, 0)])
    height, width = bitmap.shape[:2]
    plane = np.ascontiguousarray(bitmap).reshape(height, -1)
    return Raster((width, height), Pixels((plane,), object(), 0), runs)


def cached_raster(content: Hashable, draw: Callable[[], Bitmap | Atlas]) -> Raster:
    raster = _rasters.get(content)
    if raster is None:
        raster = new_raster(draw())
        raster = _rasters.put(content, raster, raster.pixels.planes[0].nbytes + _RUN_BYTES * len(raster.runs))
    return raster


@lru_cache(maxsize=1024)
def raster_shading(size: Size, tint: RGBA | None, opacity: float) -> Shading:
    """For coverage in the colour `tint`, or with none, for RGBA."""
    x, y = (Axis(0.5, 1.0, 0, side - 1) for side in size)
    if tint is not None:
        solid = solid_shading(tint, opacity)
        return Shading(solid.transform, (), Channel(_COVERAGE, x, y), size, opacity=solid.opacity, blend=True)
    *color, alpha = (Channel(component, x, y) for component in _RGBA.components)
    transform = decode_transform(_RGBA, None, "full")
    return Shading(transform, tuple(color), alpha, size, opacity=opacity, blend=True)


def raster_quads(
    content: Hashable,
    rect: Rect,
    clip: Rect,
    draw: Callable[[Rect], Bitmap | Atlas],
    tint: RGBA | None,
    opacity: float,
) -> list[Quad]:
    """Show a picture that fills `rect`, drawing it only if it is new.

    `content` stands for all that decides its pixels. `draw` is given the part that is wanted, measured from
    the picture's corner, which for a large picture is only what `clip` lets through.
    """
    visible = intersect(rect, clip)
    if visible is None or not opacity:
        return []
    x, y, width, height = rect
    whole = max(width, height) <= _WHOLE_SIDE and width * height <= _WHOLE_PIXELS
    part = (0, 0, width, height) if whole else (visible[0] - x, visible[1] - y, *visible[2:])
    raster = cached_raster((content, part), lambda: draw(part))
    quads = placed(raster, (x + part[0], y + part[1]), tint, opacity)
    return quads if part[2:] == visible[2:] else clipped(quads, visible)


def placed(raster: Raster, corner: tuple[int, int], tint: RGBA | None, opacity: float) -> list[Quad]:
    shading, pixels, (left, top) = raster_shading(raster.size, tint, opacity), raster.pixels, corner
    return [
        Quad((left + x, top + y, width, height), (left + x - at_x, top + y - at_y), shading, pixels)
        for x, y, width, height, at_x, at_y in raster.runs
    ]


def clipped(quads: list[Quad], clip: Rect) -> list[Quad]:
    return [Quad(rect, *quad[1:]) for quad in quads if (rect := intersect(quad.rect, clip))]


def scaled_quads(
    raster: Raster, opaque: bool, rect: Rect, clip: Rect, filter: str, opacity: float
) -> list[Quad]:
    """Show RGBA that the back end scales to fill `rect`. If it is `opaque`, its alpha is not read."""
    visible = intersect(rect, clip)
    if visible is None or not opacity:
        return []
    # Measured from the picture's corner, so that one which only moves keeps its shading.
    part = (visible[0] - rect[0], visible[1] - rect[1], *visible[2:])
    shading = _scaled_shading(raster.size, opaque, rect[2:], part, filter, opacity)
    return [Quad(visible, visible[:2], shading, raster.pixels)]


@lru_cache(maxsize=256)
def _scaled_shading(own: Size, opaque: bool, size: Size, part: Rect, filter: str, opacity: float) -> Shading:
    return picture_shading(
        describe("rgb0" if opaque else "rgba", own), (0, 0, *size), part, filter, opacity, True
    )


def pad_colors(rgba: Bitmap, reach: int) -> None:
    """Spread colours `reach` pixels into clear ones, since back ends filter colour and alpha apart."""
    words, known = rgba.view("<u4")[..., 0], rgba[..., 3] != 0
    every, before, after = slice(None), slice(None, -1), slice(1, None)
    left, right, up, down = (every, before), (every, after), (before, every), (after, every)
    steps = [(left, right), (right, left), (up, down), (down, up)]
    for target, source in reach * steps:
        wanted = known[source] > known[target]
        words[target][wanted] = words[source][wanted] & 0xFFFFFF
        known[target] |= wanted
