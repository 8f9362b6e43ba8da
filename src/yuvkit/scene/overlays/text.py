"""`Text`: a caption."""

import os
from typing import Any, NamedTuple

from yuvkit.options import choice, number, remembered
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA, Color, parse_color
from yuvkit.scene.overlay import Overlay, TileGeometry
from yuvkit.scene.overlays.fonts import Face, find_face
from yuvkit.scene.overlays.placing import check_opacity, check_position, device_length
from yuvkit.scene.overlays.raster import Bitmap, ByteCache, raster_quads
from yuvkit.scene.overlays.typesetting import (
    LARGEST_SIZE,
    Block,
    check_text,
    draw_coverage,
    draw_lettering,
    padding,
    typeset,
)
from yuvkit.scene.quad import Quad

_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_WIDEST_OUTLINE = 256
_RUN_BYTES = 200

_blocks: ByteCache[Block] = ByteCache(budget=1 << 20, ceiling=8 << 20)


class _TextStyle(NamedTuple):
    face: Face
    size: float
    color: RGBA
    outline: RGBA | None
    outline_width: float
    background: RGBA | None
    align: float | None


class Text(Overlay):
    """One or more lines of text. `size` is the font's, in logical pixels whichever the `space`.

    `anchor` names the point of the text that stands at `position`: "topleft", "top", "center", "bottomright"
    and so on. With no position, the text sits at that point of its tile or picture, a little in from the
    edge. `outline` and `background` are colours, or True for dark ones. `font` is a path, an installed
    font's name, "sans", "serif" or "monospace"; characters that it lacks come from other installed fonts.
    """

    __slots__ = ("_opacity", "_position", "_style", "_text")

    def __init__(
        self,
        text: str,
        position: tuple[float, float] | None = None,
        *,
        size: float = 20,
        color: Color = "white",
        opacity: float = 1.0,
        outline: Color | None = None,
        outline_width: float | None = None,
        background: Color | None = None,
        anchor: str = "topleft",
        align: str | None = None,
        font: str | os.PathLike[str] | None = None,
        space: str = "view",
    ) -> None:
        self._text = check_text("the text", text)
        self._position = check_position(position, anchor, space)
        self._opacity = check_opacity(opacity)
        outline, background = _switched(outline, "black"), _switched(background, (0, 0, 0, 160))
        self._style = _check_style(font, size, color, outline, outline_width, background, align)

    @property
    def text(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Text {self._text[:60]!r}>"

    def _quads(self, tile: TileGeometry) -> list[Quad]:
        face, logical_size, color, outline, outline_width, background, align = self._style
        size = device_length(logical_size, tile.density, LARGEST_SIZE)
        stroke = device_length(outline_width, tile.density, _WIDEST_OUTLINE) if outline else 0
        setting = (self._text, face, size, self._position.anchor[0] if align is None else align)
        block = _blocks.get(setting)
        if block is None:
            block = typeset(*setting)
            _blocks.put(setting, block, len(self._text) + _RUN_BYTES * len(block.runs))

        # Without a background, the raster leaves room for accents and italics that overhang the lines.
        pad_x, pad_y = (stroke + pad for pad in (padding(size) if background else (size // 3 + 1,) * 2))
        width, height = block.width + 2 * pad_x, block.height + 2 * pad_y
        corner = self._position.corner((width, height) if background else (block.width, block.height), tile)
        if corner is None or not block.runs:
            return []
        rect = (
            (*corner, width, height) if background else (corner[0] - pad_x, corner[1] - pad_y, width, height)
        )
        plain = background is None and outline is None

        def draw(part: Rect) -> Bitmap:
            part = (part[0] - pad_x, part[1] - pad_y, *part[2:])
            if plain:
                return draw_coverage(block, part)
            return draw_lettering(block, part, color, background, outline, stroke)

        content = setting if plain else (setting, color, background, outline, stroke)
        return raster_quads(content, rect, tile.clip, draw, color if plain else None, self._opacity)


def _switched(color: Color | None, usual: Color) -> Color | None:
    """True and False would otherwise pass as the gray levels 1 and 0."""
    return usual if color is True else None if color is False else color


@remembered
def _check_style(
    font: Any, size: Any, color: Any, outline: Any, outline_width: Any, background: Any, align: Any
) -> _TextStyle:
    size = number("size", size, 1, LARGEST_SIZE)
    width = size / 14 if outline_width is None else number("outline_width", outline_width, 0, _WIDEST_OUTLINE)
    if outline is None and outline_width is not None:
        outline = "black"
    return _TextStyle(
        find_face(font),
        size,
        parse_color(color),
        None if outline is None or not width else parse_color(outline, "outline"),
        width,
        None if background is None else parse_color(background, "background"),
        None if align is None else _ALIGNMENTS[choice("align", align, _ALIGNMENTS, {"centre": "center"})],
    )
