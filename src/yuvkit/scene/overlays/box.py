"""`Box`: a detection. Programs make dozens for every frame, so the usual path here is kept very short."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import floor
from typing import Any, Self, TypedDict, Unpack

import numpy as np

from yuvkit.errors import OptionError
from yuvkit.options import fields, number, remembered
from yuvkit.picture.color import LUMA_WEIGHTS
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA, Color, parse_color
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.fonts import Face, find_face
from yuvkit.scene.overlays.label import LabelFont, label_parts, shared_label_font
from yuvkit.scene.overlays.placing import FAR, check_opacity, check_space, device_length, mapping
from yuvkit.scene.overlays.raster import clipped
from yuvkit.scene.overlays.typesetting import LARGEST_SIZE, LONGEST_TEXT, check_text
from yuvkit.scene.quad import Quad, Shading
from yuvkit.scene.rects import intersect, subtract
from yuvkit.scene.shading import solid_shading

Numbers = Sequence[float] | np.ndarray[Any, Any]

_THICKEST = 32768
_XYWH = ("x", "y", "width", "height")
_XYXY = ("x1", "y1", "x2", "y2")
_ORIGIN = (0, 0)


class BoxOptions(TypedDict, total=False):
    label: str | None
    color: Color
    thickness: float
    fill: Color | None
    opacity: float
    label_size: float
    label_color: Color | None
    font: str | os.PathLike[str] | None
    space: str


@dataclass(frozen=True, slots=True, eq=False)
class _BoxStyle:
    """Boxes that look alike share one of these, so caches key on its identity."""

    color: RGBA
    thickness: float
    fill: RGBA | None
    opacity: float
    label_size: float
    label_color: RGBA
    face: Face
    space: str


class Box(Overlay):
    """The border of `rect`, which is (x, y, width, height), drawn inside it, with a `label` on top.

    `thickness` and `label_size` are logical pixels, so they stay the same at any zoom. The label is black or
    white, whichever shows better on `color`, unless `label_color` is given.
    """

    __slots__ = ("_label", "_rect", "_style")

    def __init__(
        self,
        rect: Numbers,
        *,
        label: str | None = None,
        color: Color = (0, 255, 0),
        thickness: float = 2,
        fill: Color | None = None,
        opacity: float = 1.0,
        label_size: float = 14,
        label_color: Color | None = None,
        font: str | os.PathLike[str] | None = None,
        space: str = "picture",
    ) -> None:
        self._rect = _, _, width, height = _four_numbers(rect, _XYWH)
        if width < 0 or height < 0:
            raise OptionError(
                f"a box is (x, y, width, height) and has no negative side, got {rect!r}; "
                "Box.from_xyxy takes two corners"
            )
        usual = label is None or (type(label) is str and len(label) <= LONGEST_TEXT)
        self._label = label if usual else check_text("the label", label)
        self._style = _check_style(color, thickness, fill, opacity, label_size, label_color, font, space)

    @classmethod
    def from_xyxy(cls, corners: Numbers, **options: Unpack[BoxOptions]) -> Self:
        """A box from two opposite corners, (x1, y1, x2, y2), as detectors give them."""
        x1, y1, x2, y2 = _four_numbers(corners, _XYXY)
        return cls((x1 if x1 < x2 else x2, y1 if y1 < y2 else y2, abs(x2 - x1), abs(y2 - y1)), **options)

    @property
    def rect(self) -> tuple[float, float, float, float]:
        return self._rect

    @property
    def label(self) -> str | None:
        return self._label

    def __repr__(self) -> str:
        return f"<Box {self._rect}{f' {self._label[:60]!r}' if self._label else ''}>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        style = self._style
        found = mapping(tile, style.space)
        if found is None:
            return []
        origin_x, origin_y, across, down = found
        x, y, width, height = self._rect
        # Edges are rounded, not sides, so that boxes which touch still do.
        left, top = origin_x + floor(x * across + 0.5), origin_y + floor(y * down + 0.5)
        width = origin_x + floor((x + width) * across + 0.5) - left or 1
        height = origin_y + floor((y + height) * down + 0.5) - top or 1
        thickness, border, fill, font = _device_style(style, tile.density)

        hole_width, hole_height, below = width - 2 * thickness, height - 2 * thickness, top + thickness
        if border is None:
            quads = []
        elif hole_width > 0 and hole_height > 0:
            quads = [
                Quad((left, top, width, thickness), _ORIGIN, border),
                Quad((left, below, thickness, hole_height), _ORIGIN, border),
                Quad((left + width - thickness, below, thickness, hole_height), _ORIGIN, border),
                Quad((left, below + hole_height, width, thickness), _ORIGIN, border),
            ]
        else:
            quads = [Quad((left, top, width, height), _ORIGIN, border)]
        if fill is not None and hole_width > 0 and hole_height > 0:
            quads.append(Quad((left + thickness, below, hole_width, hole_height), _ORIGIN, fill))

        clip = clip_left, clip_top, clip_width, clip_height = tile.clip
        clip_right, clip_bottom = clip_left + clip_width, clip_top + clip_height
        if left < clip_left or top < clip_top or left + width > clip_right or top + height > clip_bottom:
            if intersect((left, top, width, height), clip) is None:
                return []
            quads = clipped(quads, clip)
        if not self._label:
            return quads

        (width, height, shading, pixels), score = label_parts(self._label, font, style.color, style.opacity)
        in_view = left >= clip_left and top - height >= clip_top and left + width <= clip_right
        if not in_view:
            left = max(clip_left, min(left, clip_right - width))
        top = top - height if top - height >= clip_top else max(top, clip_top)
        label = [Quad((left, top, width, height), (left, top), shading, pixels)]
        if score is not None:
            right, (width, height, shading, pixels) = left + width, score
            label.append(Quad((right - width, top, width, height), (right - width, top), shading, pixels))
        return quads + label if in_view else _without(quads, label[0].rect) + clipped(label, clip)


def _four_numbers(value: Any, names: tuple[str, ...]) -> tuple[float, float, float, float]:
    try:
        # Adding 0.0 refuses strings, and `float` keeps an array's narrow type out of later arithmetic.
        a, b, c, d = value if type(value) in (tuple, list) else value.tolist()
        a, b, c, d = float(a + 0.0), float(b + 0.0), float(c + 0.0), float(d + 0.0)
        if abs(a) + abs(b) + abs(c) + abs(d) <= FAR:
            return a, b, c, d
    except (AttributeError, TypeError, ValueError, OverflowError):
        pass
    items = zip(names, fields("a box", value, *names), strict=True)
    a, b, c, d = (number(f"a box's {name}", item, -2 * FAR, 2 * FAR) for name, item in items)
    return a, b, c, d


@remembered
def _check_style(
    color: Any, thickness: Any, fill: Any, opacity: Any, size: Any, label_color: Any, font: Any, space: Any
) -> _BoxStyle:
    color = parse_color(color)
    if label_color is None:
        kr, kb = LUMA_WEIGHTS["bt601"]
        label_color = "black" if kr * color[0] + (1 - kr - kb) * color[1] + kb * color[2] > 140 else "white"
    return _shared_style(
        color,
        number("thickness", thickness, 0, _THICKEST),
        None if fill is None else parse_color(fill, "fill"),
        check_opacity(opacity),
        number("label_size", size, 1, LARGEST_SIZE),
        parse_color(label_color, "label_color"),
        find_face(font),
        check_space(space),
    )


_shared_style = lru_cache(maxsize=1024)(_BoxStyle)


@lru_cache(maxsize=1024)
def _device_style(style: _BoxStyle, density: float) -> tuple[int, Shading | None, Shading | None, LabelFont]:
    """The border's thickness in device pixels, its shading, the fill's, and the label's font."""
    thickness = device_length(style.thickness, density, _THICKEST)
    border = solid_shading(style.color, style.opacity, True) if thickness else None
    fill = None if style.fill is None else solid_shading(style.fill, style.opacity, True)
    label_size = device_length(style.label_size, density, LARGEST_SIZE)
    return thickness, border, fill, shared_label_font(style.face, label_size, style.label_color)


def _without(solids: list[Quad], hole: Rect) -> list[Quad]:
    if not any(quad.shading.blend for quad in solids):  # opaque parts may as well be drawn over
        return solids
    return [Quad(rect, _ORIGIN, quad.shading) for quad in solids for rect in subtract(quad.rect, [hole])]
