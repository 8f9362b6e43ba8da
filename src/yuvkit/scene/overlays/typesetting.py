"""Setting a string in lines, and drawing it as coverage or in colour."""

import numbers
import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from yuvkit.errors import ArgumentTypeError, OptionError
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA
from yuvkit.scene.overlays.fonts import Face, fallback_face, load
from yuvkit.scene.overlays.raster import Bitmap, ByteCache
from yuvkit.scene.rects import round_half_up

LONGEST_TEXT = 10_000
LARGEST_SIZE = 2048  # device pixels
_RUN_PIXELS = 4096  # FreeType draws a run whole, so longer ones are cut at about this width

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_VARIATION_SELECTORS = re.compile("[\ufe00-\ufe0f]")
_WORDS = re.compile(r"\d[:.,/-]? *|[^\d ]+ *| +")

_freetype = threading.Lock()  # a face holds one glyph at a time

_CLEAR = (0, 0, 0, 0)


class _Glyphs(NamedTuple):
    coverage: Bitmap
    left: int  # of its corner, from the start of the baseline
    top: int


_advances: ByteCache[float] = ByteCache(budget=1 << 20, ceiling=1 << 20)
_glyph_cache: ByteCache[_Glyphs] = ByteCache(budget=1 << 20, ceiling=8 << 20)


class Run(NamedTuple):
    """Characters in one font, with the start of their baseline."""

    text: str
    face: Face
    x: int
    y: int
    width: int


class Block(NamedTuple):
    """Lines of text, measured in device pixels from the top left of the box that they fill."""

    runs: tuple[Run, ...]
    size: int
    width: int
    height: int


def check_text(what: str, text: Any) -> str:
    if isinstance(text, numbers.Real):
        return str(text)
    if not isinstance(text, str):
        raise ArgumentTypeError(f"{what} must be a string, got {type(text).__name__}")
    if len(text) > LONGEST_TEXT:
        raise OptionError(
            f"{what} has {len(text):,} characters, past the limit of {LONGEST_TEXT:,}; shorten it"
        )
    return text


def typeset(text: str, face: Face, size: int, align: float = 0.0) -> Block:
    """`align` runs from 0 for lines flush left to 1 for flush right."""
    ascent, descent = load(face, size).getmetrics()
    lines = [
        [(*run, _advance(*run, size)) for run in _runs(line, face, max(1, _RUN_PIXELS // size))]
        for line in text.splitlines()
    ]
    widths = [sum([advance for _, _, advance in line]) for line in lines]
    widest = max(widths, default=0.0)
    runs = []
    for index, (line, width) in enumerate(zip(lines, widths, strict=True)):
        x, y = align * (widest - width), ascent + index * (ascent + descent)
        for letters, own_face, advance in line:
            runs.append(Run(letters, own_face, round_half_up(x), y, round_half_up(advance)))
            x += advance
    return Block(tuple(runs), size, round_half_up(widest), len(lines) * (ascent + descent))


def draw_coverage(block: Block, part: Rect, stroke: int = 0) -> Bitmap:
    """How much of each pixel of `part` the letters cover, when grown by `stroke` all round."""
    left, top, width, height = part
    coverage = np.zeros((height, width), np.uint8)
    reach = 2 * block.size + stroke
    for text, face, x, y, run_width in block.runs:
        x, y = x - left, y - top
        if not (-reach - run_width < x < width + reach and -reach < y < height + reach):
            continue
        ink, ink_left, ink_top = _glyphs(text, face, block.size, stroke)
        x, y = x + ink_left, y + ink_top
        ink = ink[max(0, -y) : max(0, height - y), max(0, -x) : max(0, width - x)]
        if ink.size:
            below = coverage[max(0, y) : max(0, y) + ink.shape[0], max(0, x) : max(0, x) + ink.shape[1]]
            np.maximum(below, ink, out=below)
    return coverage


def _runs(line: str, face: Face, longest: int) -> list[tuple[str, Face]]:
    """The line from left to right, as pieces that each have one font."""
    if not line.isprintable():
        line = _UNPRINTABLE.sub("\ufffd" if face.has("\ufffd") else "?", line.expandtabs(4))
    if line.isascii() and face.has("a") and face.has("0"):
        # Word by word and digit by digit, so that a counter or clock is soon all cached glyphs.
        pieces = [(word, face) for word in _WORDS.findall(line)]
    else:
        pieces = list(_by_font(unicodedata.normalize("NFC", _VARIATION_SELECTORS.sub("", line)), face))
    runs = [(text[at : at + longest], own) for text, own in pieces for at in range(0, len(text), longest)]
    return runs[::-1] if not line.isascii() and _right_to_left(line) else runs


def _by_font(line: str, face: Face) -> Iterator[tuple[str, Face]]:
    letters, current = "", face
    for character in line:
        category = unicodedata.category(character)
        if category[0] in "MZC" and current.has(character):  # an accent, space or joiner stays with its word
            wanted = current
        elif category == "Cf":  # invisible, unless a font that lacks it draws a box
            continue
        else:
            wanted = face if face.has(character) else fallback_face(character) or face
        if wanted != current and letters:
            yield letters, current
            letters = ""
        letters, current = letters + character, wanted
    if letters:
        yield letters, current


def _right_to_left(line: str) -> bool:
    strong = (kind for kind in map(unicodedata.bidirectional, line) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


def _advance(text: str, face: Face, size: int) -> float:
    key = (text, face, size)
    advance = _advances.get(key)
    if advance is None:
        with _freetype:
            advance = _advances.put(key, load(face, size).getlength(text), len(text))
    return advance


def _glyphs(text: str, face: Face, size: int, stroke: int) -> _Glyphs:
    key = (text, face, size, stroke)
    if glyphs := _glyph_cache.get(key):
        return glyphs
    with _freetype:
        font = load(face, size)
        left, top, right, bottom = map(int, font.getbbox(text, anchor="ls", stroke_width=stroke))
        image = Image.new("L", (max(1, right - left), max(1, bottom - top)))
        ImageDraw.Draw(image).text((-left, -top), text, 255, font, "ls", stroke_width=stroke)
    return _glyph_cache.put(key, _Glyphs(np.asarray(image), left, top), image.width * image.height)


def padding(size: int) -> tuple[int, int]:
    """How far a background reaches past its text, across and down."""
    return (size + 2) // 4, (size + 4) // 10


def draw_lettering(
    block: Block,
    part: Rect,
    color: RGBA,
    background: RGBA | None,
    outline: RGBA | None = None,
    stroke: int = 0,
) -> Bitmap:
    """`part` of the block as RGBA. A background fills all of it."""
    letters = draw_coverage(block, part)
    if outline is None:
        return _paint(letters, color, background or _CLEAR)
    below = _paint(draw_coverage(block, part, stroke), outline, background or _CLEAR)
    above = _paint(letters, color, _CLEAR)
    return np.asarray(Image.alpha_composite(Image.fromarray(below), Image.fromarray(above)))


def _paint(coverage: Bitmap, color: RGBA, below: RGBA) -> Bitmap:
    return _ramp(color, below).take(coverage).view(np.uint8).reshape(*coverage.shape, 4)


@lru_cache(maxsize=256)
def _ramp(color: RGBA, below: RGBA) -> NDArray[np.uint32]:
    """`color` over `below` at each level of coverage, as one RGBA word."""
    upper = np.linspace(0, color[3] / 255, 256)[:, None]
    lower = (1 - upper) * below[3] / 255
    rgb = (upper * color[:3] + lower * below[:3]) / np.maximum(upper + lower, 1e-9)
    levels = np.hstack([rgb, 255 * (upper + lower)]) + 0.5
    return levels.astype(np.uint8).view(np.uint32).ravel()
