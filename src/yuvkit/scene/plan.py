"""Planning: a pure function from frames, views, overlays and a target size to quads."""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import OptionError
from yuvkit.picture.decode import decoded, decoded_spec
from yuvkit.picture.frame import Frame, spec_of, top_first
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import FrameSpec, Rect
from yuvkit.scene.colors import RGBA, Color, parse_color
from yuvkit.scene.effect import EffectCall, effect_call
from yuvkit.scene.look import Levels, measured_levels
from yuvkit.scene.overlay import Overlay, TileGeometry, check_overlays
from yuvkit.scene.quad import Pixels, Plan, Quad, Shading
from yuvkit.scene.rects import intersect, round_half_up, subtract
from yuvkit.scene.shading import picture_shading, solid_shading
from yuvkit.scene.tiles import LogicalRect, Tile, as_content, grid_cells, grid_shape
from yuvkit.scene.view import Placement, View, check_view, look_of, place

Key = tuple[Hashable, Hashable | None]  # the slot and version of a tile's `Pixels`

_ALONE = View()
_AMONG_OTHERS = View(filter="auto")
_UNFILTERED = View(filter="nearest")
_decoded_before: WeakKeyDictionary[Frame, tuple[Key, Frame]] = WeakKeyDictionary()
_measured_before: WeakKeyDictionary[Frame, tuple[Key, Levels | None]] = WeakKeyDictionary()


class Framing(NamedTuple):
    """One tile's part of a plan, less its pixels. It stays the same from frame to frame."""

    background: tuple[Quad, ...]
    picture: tuple[Rect, tuple[int, int], Shading] | None  # a quad's rect, anchor and shading
    placement: Placement | None


def plan(
    content: Any,
    size: Size,
    view: View | None = None,
    overlays: Iterable[Overlay] | None = None,
    density: float = 1.0,
    keys: Sequence[Key] | None = None,
) -> Plan:
    """Plan a frame, or a list of frames and tiles, over an opaque target of `size` device pixels.

    `view` serves tiles that have none. `overlays` lie over the whole target; their "picture" space is that
    of a lone frame or tile. Without `keys`, a tile's slot is its index and its pixels are read afresh.
    """
    target, view = (0, 0, *size), check_view(view)
    effects: dict[Hashable, EffectCall] = {}
    if isinstance(content := as_content(content), list):
        quads, placement = _tile_quads(content, size, view, density, keys, effects)
    else:
        key = keys[0] if keys else (0, None)
        quads, placement = picture_quads(content, view or _ALONE, target, target, True, key)
        if view and view.effect:
            effects[key[0]] = effect_call(view.effect, content.time)
    if overlays is not None:
        quads += overlay_quads(check_overlays(overlays), TileGeometry(target, target, density, placement))
    return Plan(size, quads, effects)


def _tile_quads(
    tiles: list[Tile],
    size: Size,
    view: View | None,
    density: float,
    keys: Sequence[Key] | None,
    effects: dict[Hashable, EffectCall],
) -> tuple[list[Quad], Placement | None]:
    """With the placement of the picture, if there is just one tile. The tiles' effects go in `effects`."""
    target = (0, 0, *size)
    areas = tile_areas(tuple(tile.rect for tile in tiles), size, density)
    quads, placement = list(_between(areas, target, (view or _ALONE).background)), None
    for index, (tile, area) in enumerate(zip(tiles, areas, strict=True)):
        key = keys[index] if keys else (index, None)
        own_view = tile_view(tile, view, len(tiles))
        own, placement = picture_quads(tile.frame, own_view, area, target, True, key)
        quads += own
        if own_view.effect and tile.frame:
            effects[key[0]] = effect_call(own_view.effect, tile.frame.time)
        if tile.overlays and (clip := intersect(area, target)):
            quads += overlay_quads(tile.overlays, TileGeometry(area, clip, density, placement))
    return quads, placement if len(tiles) == 1 else None


def plan_copy(rgba: NDArray[np.uint8]) -> Plan:
    """Plan opaque pixels that were drawn earlier, just as they are."""
    frame = Frame.from_array(rgba, "rgb0")
    return plan(frame, frame.size, _UNFILTERED)


def natural_size(content: Any) -> Size:
    """The target size at which nothing in `content` is cut off or reduced."""
    if isinstance(content := as_content(content), Frame):
        return content.display_size
    rects = [tile.rect for tile in content if tile.rect]
    corners = [(math.ceil(x + width), math.ceil(y + height)) for x, y, width, height in rects]
    loose = [tile for tile in content if tile.rect is None]
    columns, rows = grid_shape(len(loose))
    corners += [(columns * t.frame.display_size[0], rows * t.frame.display_size[1]) for t in loose if t.frame]
    if not corners:
        raise OptionError("these tiles have no frame or rect to take a size from; pass size=(width, height)")
    return max(x for x, _ in corners), max(y for _, y in corners)


def tile_view(tile: Tile, view: View | None, tile_count: int) -> View:
    return tile.view or view or (_AMONG_OTHERS if tile_count > 1 else _ALONE)


@lru_cache(maxsize=64)
def tile_areas(rects: tuple[LogicalRect | None, ...], size: Size, density: float) -> tuple[Rect, ...]:
    """Each tile's rectangle in device pixels. Edges are rounded, not sides, so that neighbours still meet."""
    cells = iter(grid_cells(rects.count(None), size))

    def in_device_pixels(rect: LogicalRect) -> Rect:
        x, y, width, height = rect
        left, top, right, bottom = (round_half_up(n * density) for n in (x, y, x + width, y + height))
        return left, top, right - left, bottom - top

    return tuple(next(cells) if rect is None else in_device_pixels(rect) for rect in rects)


def picture_quads(
    frame: Frame | None,
    view: View,
    area: Rect,
    target: Rect,
    opaque: bool,
    key: Key = (0, None),
    threads: int | None = None,
) -> tuple[list[Quad], Placement | None]:
    """`frame_area` for any frame and view, with the pixels."""
    if frame is None:
        return list(frame_area(None, view, area, target, opaque).background), None
    regular = decoded(frame, threads) if key[1] is None else _decoded_once(frame, key)
    if view.levels == "auto":
        view = view.replace(levels=_measured_once(regular, key))
    framing = frame_area(spec_of(frame), view, area, target, opaque)
    return frame_quads(framing, regular, key), framing.placement


def _decoded_once(frame: Frame, key: Key) -> Frame:
    """A wall is planned whole whenever one of its streams changes."""
    known_key, regular = _decoded_before.get(frame, (None, frame))
    if known_key != key and (regular := decoded(frame)) is not frame:
        _decoded_before[frame] = (key, regular)
    return regular


def _measured_once(frame: Frame, key: Key) -> Levels | None:
    known = _measured_before.get(frame)
    if known is None or known[0] != key or key[1] is None:
        known = _measured_before[frame] = (key, measured_levels(frame))
    return known[1]


@lru_cache(maxsize=256)
def frame_area(spec: FrameSpec | None, view: View, area: Rect, target: Rect, opaque: bool) -> Framing:
    """A picture and its background in `area`. Unless `opaque`, alpha is stored instead of blended."""
    clip = intersect(area, target)
    if clip is None:
        return Framing((), None, None)
    placement = picture = None
    covered = []
    if spec is not None:
        placement = place(spec.display_size, area, view)
        if visible := intersect(placement.rect, clip):
            look, missing = look_of(view), _background(view.background, opaque)
            if look.levels == "auto":  # the caller has no pixels, and wants only the geometry
                look = look._replace(levels=None)
            shading = picture_shading(
                decoded_spec(spec), placement.rect, visible, view.filter, 1.0, opaque, look, missing
            )
            picture = (visible, visible[:2], shading)
            covered = [] if shading.blend else [visible]
    return Framing(_fill(subtract(clip, covered), view.background, opaque), picture, placement)


def frame_quads(framing: Framing, frame: Frame, key: Key) -> list[Quad]:
    """`frame` has regular planes."""
    if framing.picture is None:
        return list(framing.background)
    return [*framing.background, Quad(*framing.picture, Pixels(top_first(frame), *key))]


def overlay_quads(overlays: tuple[Overlay, ...], tile: TileGeometry) -> list[Quad]:
    return [quad for overlay in overlays for quad in overlay._quads(tile)]


@lru_cache(maxsize=64)
def _between(areas: tuple[Rect, ...], target: Rect, background: Color) -> tuple[Quad, ...]:
    return _fill(subtract(target, areas), background, True)


def _fill(rects: list[Rect], background: Color, opaque: bool) -> tuple[Quad, ...]:
    shading = solid_shading(_background(background, opaque))
    return tuple(Quad(rect, (0, 0), shading) for rect in rects)


def _background(background: Color, opaque: bool) -> RGBA:
    color = parse_color(background)
    return (*color[:3], 255) if opaque else color
