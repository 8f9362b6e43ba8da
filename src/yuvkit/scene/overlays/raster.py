"""Pixels made at the output's resolution, and the quads that show them one to one."""

import itertools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.color import decode_transform
from yuvkit.picture.format_names import find_format
from yuvkit.picture.pixel_format import Component, Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA
from yuvkit.scene.quad import Axis, Channel, Pixels, Quad, Shading
from yuvkit.scene.rects import intersect
from yuvkit.scene.shading import solid_shading

_T = TypeVar("_T")

_ENTRY_BYTES = 1024  # about what a key and the objects around a value take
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

_RGBA = find_format("rgba")
_COVERAGE = Component("a", plane=0, depth=8)
# Up to here a raster is made whole, so that it can slide past an edge without being made again.
_WHOLE_SIDE = 2048
_WHOLE_PIXELS = 1 << 20

_serial_numbers = itertools.count()
_rasters: "ByteCache[Raster]" = ByteCache(budget=4 << 20, ceiling=64 << 20)


class Raster(NamedTuple):
    size: Size
    pixels: Pixels


def new_raster(bitmap: Bitmap) -> Raster:
    height, width = bitmap.shape[:2]
    plane = np.ascontiguousarray(bitmap).reshape(height, -1)
    return Raster((width, height), Pixels((plane,), ("overlay", next(_serial_numbers)), 0))


def cached_raster(content: Hashable, draw: Callable[[], Bitmap]) -> Raster:
    raster = _rasters.get(content)
    if raster is None:
        bitmap = draw()
        raster = _rasters.put(content, new_raster(bitmap), bitmap.nbytes)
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
    draw: Callable[[Rect], Bitmap],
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
    anchor = (x + part[0], y + part[1])
    return [Quad(visible, anchor, raster_shading(raster.size, tint, opacity), raster.pixels)]
