"""Sizes, crops and frame rates as people type them."""

import re
import unicodedata
from typing import Any

from yuvkit.errors import OptionError
from yuvkit.options import number
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect

START, END = r"(?<![a-z0-9])", r"(?![a-z0-9])"  # of a word, in a name in lower case

NAMED_SIZES = {
    "sqcif": (128, 96),
    "qcif": (176, 144),
    "cif": (352, 288),
    "4cif": (704, 576),
    "16cif": (1408, 1152),
    "sif": (352, 240),
    "qqvga": (160, 120),
    "qvga": (320, 240),
    "vga": (640, 480),
    "svga": (800, 600),
    "xga": (1024, 768),
    "sxga": (1280, 1024),
    "uxga": (1600, 1200),
    "hd720": (1280, 720),
    "hd1080": (1920, 1080),
    "fhd": (1920, 1080),
    "qhd": (2560, 1440),
    "uhd": (3840, 2160),
    "uhd2160": (3840, 2160),
    "uhd4320": (7680, 4320),
    "4k": (3840, 2160),
    "8k": (7680, 4320),
}
# What "720p" and the like mean. 480p and 240p are left out: each has three widths in common use.
WIDTH_OF_LINES = {360: 640, 540: 960, 576: 720, 720: 1280, 1080: 1920, 1440: 2560, 2160: 3840, 4320: 7680}

_NAMED_RATES = {"ntsc": 30000 / 1001, "pal": 25.0, "film": 24.0, "ntsc-film": 24000 / 1001}
_COUNT = r"([0-9]{1,9})"
_DECIMAL = r"([0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"


def folded(text: str) -> str:
    """In lower case, with full-width digits and the multiplication sign as their ASCII kin."""
    return unicodedata.normalize("NFKC", text).lower().replace("×", "x")


def _tidy(text: str) -> str:
    return re.sub(r" ?([x*,:+/]) ?", r"\1", " ".join(folded(text).split())).strip("()[]")


def parse_size(text: str) -> Size:
    tidy = _tidy(text)
    if match := re.fullmatch(rf"{_COUNT}[x*,:_ ]{_COUNT}", tidy):
        return int(match[1]), int(match[2])
    if (match := re.fullmatch(rf"{_COUNT}[pi]", tidy)) and int(match[1]) in WIDTH_OF_LINES:
        return WIDTH_OF_LINES[int(match[1])], int(match[1])
    if tidy in NAMED_SIZES:
        return NAMED_SIZES[tidy]
    raise OptionError(f"{text[:60]!r} is not one size; write it as 1920x1080, or as a name: 1080p, cif, vga")


def parse_crop(text: str) -> Rect:
    """X11's WxH+X+Y or FFmpeg's W:H:X:Y, as (x, y, width, height)."""
    tidy = _tidy(text)
    match = re.fullmatch(rf"{_COUNT}[x*]{_COUNT}(?:\+{_COUNT}\+{_COUNT})?", tidy) or re.fullmatch(
        ":".join([_COUNT] * 4), tidy
    )
    if not match:
        raise OptionError(f"{text[:60]!r} is not a crop; write it as WxH+X+Y, such as 1280x720+320+180")
    width, height, x, y = map(int, match.groups("0"))
    return x, y, width, height


def parse_rate(value: Any) -> float:
    """Frames a second, from a number or from text such as '29.97', '30000/1001' or '60fps'."""
    if isinstance(value, str):
        tidy = re.sub(r" ?(fps|hz|p)$", "", _tidy(value))
        match = re.fullmatch(rf"{_DECIMAL}(?:[/:]{_DECIMAL})?", re.sub(r",(?=[0-9]{1,2}$)", ".", tidy))
        if tidy in _NAMED_RATES:
            value = _NAMED_RATES[tidy]
        elif match and float(match[2] or 1):
            value = float(match[1]) / float(match[2] or 1)
        else:
            raise OptionError(f"{value[:60]!r} is not a frame rate; write it as 25, 29.97 or 30000/1001")
    return number("fps", value, 0.001, 1_000_000)
