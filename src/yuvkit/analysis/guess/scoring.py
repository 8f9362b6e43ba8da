"""Scores, all in log odds: the fitted weight of each clue, and the priors on formats, sizes and padding.

A clue is a named measurement of a reading. Its curve in `weights.py` turns its value into log odds.
"""

import math
from bisect import bisect
from functools import cache

from yuvkit.analysis.guess.search_space import Family
from yuvkit.analysis.guess.weights import CURVES
from yuvkit.picture.format_names import find_format
from yuvkit.picture.pixel_format import PixelFormat, Size

Clues = dict[str, float]


_HOW_COMMON = {
    0.0: "i420 nv12",
    -0.7: "yuyv uyvy rgb24 rgba p010 yuv420p10",
    -1.2: "yv12 nv21 bgr24 bgra gray i422 i444",
    -2.2: "nv16 nv24 yvyu argb abgr bgr0 rgb0 yuv422p10 yuv444p10 yuv420p12 p016 p210 y210 v210 rgb565",
    -3.0: "gray10 gray16 yuv420p16 p012 p010lsb p012lsb rgb48 gbrp",
}
_FORMAT_ODDS = {find_format(name): odds for odds, names in _HOW_COMMON.items() for name in names.split()}

_USUAL = """
    128x96 160x90 160x120 176x144 256x144 256x256 320x180 320x200 320x240 352x240 352x288 384x216 384x288
    400x300 416x240 426x240 432x240 480x270 480x272 480x320 480x360 512x288 512x512 640x360 640x400 640x480
    640x512 704x480 704x576 720x480 720x486 720x576 752x480 768x432 768x576 800x480 800x600 832x480 848x480
    852x480 854x480 960x540 960x720 1024x576 1024x768 1024x1024 1280x720 1280x800 1280x960 1280x1024 1296x972
    1366x768 1440x900 1440x1080 1456x1088 1600x900 1600x1200 1640x1232 1680x1050 1920x1080 1920x1200 1920x1440
    2048x1080 2048x1536 2304x1296 2340x1080 2400x1080 2448x2048 2560x1080 2560x1440 2560x1600 2592x1944
    2688x1520 3264x2448 3280x2464 3440x1440 3840x2160 4000x3000 4032x3024 4056x3040 4096x2160 4096x3072
    4608x2592 5120x2880 7680x4320
"""
_LANDSCAPE = [(int(size.partition("x")[0]), int(size.partition("x")[2])) for size in _USUAL.split()]
USUAL_SIZES = frozenset([*_LANDSCAPE, *(size[::-1] for size in _LANDSCAPE if size[0] in (640, 1280, 1920))])
_COMMONEST = {(176, 144), (320, 240), (352, 288), (640, 360), (640, 480), (720, 480), (720, 576), (800, 600)}
_COMMONEST |= {(1280, 720), (1920, 1080), (3840, 2160)}
USUAL_SIDES = frozenset(side for size in USUAL_SIZES for side in size)


def weigh(clues: Clues) -> float:
    """A curve is straight between its knots and level beyond them."""
    odds = 0.0
    for name, value in clues.items():
        knots, values = CURVES[name]
        after = bisect(knots, value)
        if after in (0, len(knots)):
            odds += values[max(0, after - 1)]
        else:
            share = (value - knots[after - 1]) / (knots[after] - knots[after - 1])
            odds += values[after - 1] + share * (values[after] - values[after - 1])
    return odds


def named(subject: str, clues: Clues) -> Clues:
    return {f"{subject}: {name}": value for name, value in clues.items()}


def format_odds(format: PixelFormat) -> float:
    if format in _FORMAT_ODDS:
        return _FORMAT_ODDS[format]
    if format.mosaic or format.decoder:  # a sensor's
        return -2.4 - (format.depth == 14) - 0.6 * (not format.mosaic)
    odd_depth, big_endian = format.depth in (9, 14), format.word.byteorder == ">"
    return -3.5 - odd_depth - big_endian - 0.5 * (format.depth == 12) - (format.alpha is not None)


@cache
def family_odds(family: Family) -> float:
    return max(map(format_odds, family.formats))


def roundness(count: int) -> int:
    """How many times two divides `count`."""
    return (count & -count).bit_length() - 1


def side_odds(side: int) -> float:
    return (-1.2, 0.0, 0.3, 0.9, 1.2)[min(roundness(side), 4)] + 0.8 * (side in USUAL_SIDES)


def shape_odds(width: int, height: int) -> float:
    """Most pictures are near 4:3 or 16:9, some stand upright, and few are strips."""
    stretch = math.log(width / height)
    tiny = max(0.0, math.log(16 / min(width, height)))
    return (
        -4.0 * max(0.0, stretch - 0.65) - 0.8 * max(0.0, -stretch) - 4.0 * max(0.0, -0.6 - stretch) - 4 * tiny
    )


def size_clues(size: Size) -> Clues:
    clues = {"prior: shape": shape_odds(*size), "prior: sides": side_odds(size[0]) + side_odds(size[1])}
    return clues | ({"prior: usual size": 1.0 + (size in _COMMONEST)} if size in USUAL_SIZES else {})


def size_odds(size: Size) -> float:
    """A first look, before the clues are weighed."""
    return shape_odds(*size) + side_odds(size[0]) + side_odds(size[1]) + 3.0 * (size in USUAL_SIZES)


def padding_odds(used: int, stored: int) -> float:
    """Of rows or bytes being padded from `used` to `stored`: mostly it is up to a power of two."""
    if used == stored:
        return 0.0
    if is_rounded_up(used, stored):
        return -3.0
    return -4.5 if stored - used in (8, 16, 32, 64, 128) else -5.5 - 0.5 * math.log1p((stored - used) / 16)


def ragged_odds(used: int, stored: int, *, rows: bool) -> float:
    """More against padding that is not for alignment, or that ends at a count which nobody aligns to."""
    spare, least = stored - used, 8 if rows else 4
    odds = -6.5 if stored % 2 else -4.0 if stored % least else -1.0 if stored % 16 else 0.0
    return odds - 2.0 * (not is_rounded_up(used, stored) and (rows or spare > 128))


def is_rounded_up(used: int, stored: int, largest_unit: int = 512) -> bool:
    return stored - used < min(stored & -stored, largest_unit) and stored % 4 == 0


def filler_odds(count: int) -> float:
    """Of a header, a trailer or a gap being just so many bytes long."""
    if count == 0:
        return 0.0
    return -5.0 - 0.45 * math.log(count) * (2 - min(1.0, 2 * roundness(count) / count.bit_length()))
