"""The tag on a `Box`: text on a plate of the box's colour."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from yuvkit.scene.colors import RGBA
from yuvkit.scene.overlays.fonts import Face
from yuvkit.scene.overlays.lettering import draw_lettering, padding
from yuvkit.scene.overlays.raster import ByteCache, new_raster, raster_shading
from yuvkit.scene.overlays.typesetting import draw_coverage, typeset
from yuvkit.scene.quad import Pixels, Shading

_WIDEST, _TALLEST = 2048, 1024  # device pixels; the rest is cut off
_LONGEST_FIGURE = 8


@dataclass(frozen=True, slots=True, eq=False)
class Ink:
    """Made by `shared_ink`, so that caches can key on identity."""

    face: Face
    size: int
    color: RGBA


shared_ink = lru_cache(maxsize=256)(Ink)


class Piece(NamedTuple):
    width: int
    height: int
    shading: Shading
    pixels: Pixels


_pieces: ByteCache[Piece] = ByteCache(budget=8 << 20, ceiling=32 << 20)


def label_pieces(text: str, ink: Ink, plate: RGBA, opacity: float) -> tuple[Piece, Piece | None]:
    """The plate with its text, and perhaps a figure to draw over its right end.

    A detector's "person 0.87" is new on every frame, but its name and its score are not. So where the plate
    is opaque, and layers cannot show, the score is a piece of its own that serves plates of every colour.
    """
    name, _, last = text.rpartition(" ")
    figure, room = None, 0
    ends_in_figure = name and len(last) <= _LONGEST_FIGURE and last[:1].isdigit() and text.isprintable()
    if ends_in_figure and opacity * plate[3] == 255:
        figure = _pieces.get((last, ink)) or _draw_figure(last, ink)
        text, room = name + " ", figure[0]
    key = (text, room, ink, plate, opacity)
    return _pieces.get(key) or _draw_plate(*key), figure


def _draw_plate(text: str, room: int, ink: Ink, plate: RGBA, opacity: float) -> Piece:
    block, (pad_x, pad_y) = typeset(text, ink.face, ink.size), padding(ink.size)
    width = max(1, min(pad_x + block.width + (room or pad_x), _WIDEST))
    height = max(1, min(block.height + 2 * pad_y, _TALLEST))
    bitmap = draw_lettering(block, (-pad_x, -pad_y, width, height), ink.color, plate)
    piece = Piece(width, height, raster_shading((width, height), None, opacity), new_raster(bitmap).pixels)
    return _pieces.put((text, room, ink, plate, opacity), piece, bitmap.nbytes + len(text))


def _draw_figure(text: str, ink: Ink) -> Piece:
    block, (pad_x, pad_y) = typeset(text, ink.face, ink.size), padding(ink.size)
    width, height = max(1, min(block.width + pad_x, _WIDEST)), max(1, min(block.height + 2 * pad_y, _TALLEST))
    bitmap = draw_coverage(block, (0, -pad_y, width, height))
    piece = Piece(width, height, raster_shading((width, height), ink.color, 1.0), new_raster(bitmap).pixels)
    return _pieces.put((text, ink), piece, bitmap.nbytes)
