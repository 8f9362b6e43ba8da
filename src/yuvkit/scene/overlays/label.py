"""The label of a `Box`: text on a background of the box's colour."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from yuvkit.scene.colors import RGBA
from yuvkit.scene.overlays.fonts import Face
from yuvkit.scene.overlays.raster import ByteCache, new_raster, raster_shading
from yuvkit.scene.overlays.typesetting import draw_coverage, draw_lettering, padding, typeset
from yuvkit.scene.quad import Pixels, Shading

_WIDEST, _TALLEST = 2048, 1024  # device pixels; the rest is cut off
_LONGEST_SCORE = 8


@dataclass(frozen=True, slots=True, eq=False)
class LabelFont:
    """Made by `shared_label_font`, so that caches can key on identity."""

    face: Face
    size: int
    color: RGBA


shared_label_font = lru_cache(maxsize=256)(LabelFont)


class LabelPart(NamedTuple):
    width: int
    height: int
    shading: Shading
    pixels: Pixels


_parts: ByteCache[LabelPart] = ByteCache(budget=8 << 20, ceiling=32 << 20)


def label_parts(
    text: str, font: LabelFont, background: RGBA, opacity: float
) -> tuple[LabelPart, LabelPart | None]:
    """The background with its text, and perhaps a score to draw over its right end.

    A detector's "person 0.87" is new on every frame, but its name and its score are not. So where the
    background is opaque, and layers cannot show, the score is cached apart, for labels of every colour.
    """
    name, _, last = text.rpartition(" ")
    score, room = None, 0
    ends_in_score = name and len(last) <= _LONGEST_SCORE and last[:1].isdigit() and text.isprintable()
    if ends_in_score and opacity * background[3] == 255:
        score = _parts.get((last, font)) or _draw_score(last, font)
        text, room = name + " ", score[0]
    key = (text, room, font, background, opacity)
    return _parts.get(key) or _draw_label(*key), score


def _draw_label(text: str, room: int, font: LabelFont, background: RGBA, opacity: float) -> LabelPart:
    block, (pad_x, pad_y) = typeset(text, font.face, font.size), padding(font.size)
    width = max(1, min(pad_x + block.width + (room or pad_x), _WIDEST))
    height = max(1, min(block.height + 2 * pad_y, _TALLEST))
    bitmap = draw_lettering(block, (-pad_x, -pad_y, width, height), font.color, background)
    part = LabelPart(width, height, raster_shading((width, height), None, opacity), new_raster(bitmap).pixels)
    return _parts.put((text, room, font, background, opacity), part, bitmap.nbytes + len(text))


def _draw_score(text: str, font: LabelFont) -> LabelPart:
    block, (pad_x, pad_y) = typeset(text, font.face, font.size), padding(font.size)
    width, height = max(1, min(block.width + pad_x, _WIDEST)), max(1, min(block.height + 2 * pad_y, _TALLEST))
    bitmap = draw_coverage(block, (0, -pad_y, width, height))
    part = LabelPart(
        width, height, raster_shading((width, height), font.color, 1.0), new_raster(bitmap).pixels
    )
    return _parts.put((text, font), part, bitmap.nbytes)
