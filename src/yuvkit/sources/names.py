"""What a file's name, or its folder's, says about the frames inside."""

import os
import re
from contextlib import suppress
from typing import Any

from yuvkit.errors import FormatError, OptionError
from yuvkit.picture.color import LUMA_WEIGHTS
from yuvkit.picture.format_names import known_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import MAX_SIDE
from yuvkit.sources.spelling import NAMED_SIZES, WIDTH_OF_LINES, folded, parse_rate

_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"
_RATE = r"[0-9]{1,4}(?:\.[0-9]{1,3})?"
_SIDE = r"([1-9][0-9]{0,5})"
_SCAN = rf"(?:[pi@x](?P<rate>[1-9][0-9]{{0,2}}(?:\.[0-9]{{1,3}})?)?{_END})?"  # the p50 of 1080p50
_EXPLICIT_SIZE = re.compile(rf"(?<![0-9])0{{0,3}}{_SIDE} ?[x*] ?0{{0,3}}{_SIDE}(?![0-9]){_SCAN}")
_LABELLED_SIZE = re.compile(
    rf"(?<![a-z])w(?:idth)?[_=\[-]?{_SIDE}\]?[_, x-]?h(?:eight)?[_=\[-]?{_SIDE}(?![0-9])"
)
_SUFFIXED_SIZE = re.compile(rf"(?<![0-9]){_SIDE}w[_x-]?{_SIDE}h{_END}")
_LINES = re.compile(rf"(?<![0-9])({'|'.join(map(str, WIDTH_OF_LINES))})(?=[pi](?![a-z])){_SCAN}")
_NAMED_SIZE = re.compile(rf"{_START}({'|'.join(NAMED_SIZES)}){_END}")
_BARE_SIZE = re.compile(rf"{_START}(?=(([1-9][0-9]{{1,3}})[_-]([1-9][0-9]{{1,3}})){_END})")
_DATE = re.compile(
    r"(?<![0-9])(?:19[7-9]|20[0-9])[0-9]([_.-])[01][0-9]\1[0-3][0-9](?:[_.t -][0-9]{2}){0,3}(?![0-9])"
)

_USUAL_RATES = {"10", "12", "15", "20", "24", "25", "30", "48", "50", "60", "90", "100", "120", "240"}
_NTSC_RATES = {
    **dict.fromkeys(("23.976", "23.98", "2398", "23976"), 24000 / 1001),
    **dict.fromkeys(("29.97", "2997"), 30000 / 1001),
    **dict.fromkeys(("59.94", "5994"), 60000 / 1001),
}
# Words that mean a format only as the extension: "gray_card.yuv" and "rgb_bars.yuv" are I420.
_EXTENSIONS = {"y": "gray", "luma": "gray"}
_COMMON_WORDS = {"gray", "grey", "rgb", "bgr", "gbr"}
_TILED = re.compile(
    rf"{_START}(mm21|mt21c?|mt2[tr]|nv12mt|nv12[_-]?(?:tiled?|[0-9]+[lz][0-9]+)|ubwc|afbc){_END}"
)


def read_name(path: str | os.PathLike[str], *, format_known: bool = False) -> dict[str, Any]:
    """Options for `open`. A name that cannot settle the format is an error, unless `format_known`.

    The folder counts only where it is plainly a description: it has the size that the file's name lacks,
    or is nothing but the name of a format.
    """
    folder, file = os.path.split(os.path.abspath(path))
    folder, file = folded(os.path.basename(folder)[-255:]), folded(file[-255:])
    found = _read(file, format_known)
    if "size" not in found and _find_size(_DATE.sub("~", folder)):
        return _read(folder, format_known or "format" in found) | found
    if not format_known and "format" not in found and folder not in _COMMON_WORDS:
        with suppress(FormatError):
            if format := known_format(folder):
                found["format"] = format.name
    return found


def _read(name: str, format_known: bool) -> dict[str, Any]:
    found: dict[str, Any] = {}
    name, after_size, rate = _DATE.sub("~", name), "", None
    if located := _find_size(name):
        found["size"], (start, end), rate = located
        name, after_size = f"{name[:start]}~{name[end:]}", name[end:]
    if (fps := _find_rate(name, after_size, rate)) is not None:
        found["fps"] = fps
    if not format_known and (format := _find_format(name)):
        found["format"] = format.name
    return found | _find_padding(name, found.get("size")) | _find_color(name)


def _find_size(name: str) -> tuple[Size, tuple[int, int], str | None] | None:
    """The size, where it stands, and the rate joined to it."""
    for pattern in (_EXPLICIT_SIZE, _LABELLED_SIZE, _SUFFIXED_SIZE):
        matches = [match for match in pattern.finditer(name) if max(map(int, match.group(1, 2))) <= MAX_SIDE]
        # A tiny one may be a block size or a ratio. Of the rest the last wins, as in 1920x1080_to_640x360.
        large = [match for match in matches if min(map(int, match.group(1, 2))) > 16]
        if match := next(reversed(large or matches), None):
            if not large and (lines := _LINES.search(name)):
                match = lines
                return (WIDTH_OF_LINES[int(match[1])], int(match[1])), match.span(), match["rate"]
            return (int(match[1]), int(match[2])), match.span(), match.groupdict().get("rate")
    for match in _BARE_SIZE.finditer(name):
        if _is_likely_size(int(match[2]), int(match[3])):
            return (int(match[2]), int(match[3])), match.span(1), None
    if match := _LINES.search(name):
        return (WIDTH_OF_LINES[int(match[1])], int(match[1])), match.span(), match["rate"]
    if match := _NAMED_SIZE.search(name):
        return NAMED_SIZES[match[1]], match.span(), None
    return None


def _is_likely_size(width: int, height: int) -> bool:
    """Two bare numbers may be a date, a serial number or a sampling, so they must look like video."""
    if 2000 <= width < 2040 and 1 <= height // 100 <= 12 and 1 <= height % 100 <= 31:
        return False
    even = width % 2 == height % 2 == 0 and (width % 8 == 0 or height % 8 == 0)
    shaped = min(width, height) >= 32 and max(width, height) <= min(8192, 3 * min(width, height))
    return even and shaped and height not in (420, 422, 444) and width not in (420, 422, 444)


def _find_rate(name: str, after_size: str, joined: str | None) -> float | None:
    labelled = re.search(rf"(?<![0-9])([0-9]{{5}}|{_RATE})[_ -]?(?:fps|hz)(?![a-z0-9])", name) or re.search(
        rf"{_START}fps[_=-]?({_RATE})(?![0-9])", name
    )
    # Test sequences put the rate straight after the size. A lone 10 or 12 there is as often the depth.
    bare = re.match(rf"[_@-]({_RATE})p?{_END}(?![_ -]?(?:bits?|frames?){_END})", after_size)
    if labelled:
        text = labelled[1]
    elif joined:
        text = joined
    elif bare and bare[1] in (_USUAL_RATES - {"10", "12"}) | _NTSC_RATES.keys():
        text = bare[1]
    else:
        return None
    try:
        return _NTSC_RATES.get(text) or parse_rate(text)
    except OptionError:
        return None


def _find_format(name: str) -> PixelFormat | None:
    if tiled := _TILED.search(name):
        raise FormatError(
            f"the name says {tiled[1]}, which is stored in tiles, and only rows can be read; "
            "untile it first, or pass format= if the name is wrong"
        )
    named = _named_format(name)
    depth = re.search(
        rf"{_START}(?:p?4[0-4][0-4]p?)?(8|9|10|12|14|16)(?:b|[_ -]?bits?|bpc|bpp)(le|be)?{_END}", name
    )
    sampling = re.search(
        rf"{_START}(?:p|yuv)?(400|410|411|420|422|440|444)p?(9|10|12|14|16)?(le|be)?{_END}", name
    )
    if named is None and sampling:
        plain = "gray" if sampling[1] == "400" else f"yuv{sampling[1]}p"
        named = known_format(plain + (sampling[2] or "") + ((sampling[2] and sampling[3]) or ""))
    # "16bpp" and "12bpp" count all of a pixel's bits in YUYV and I420, not one sample's.
    if depth is None or depth[1] == "8" or depth[0].endswith(("12bpp", "16bpp")):
        return named
    return _deepened(named or FORMATS[0], int(depth[1]), depth[2] or "le")


def _named_format(name: str) -> PixelFormat | None:
    """The last format spelled out, as the output is in 'nv12_to_i420'."""
    words = re.findall(r"[a-z0-9]+", name)
    extension = words[-1] if words and name.endswith(f".{words[-1]}") else None
    if extension in _EXTENSIONS:
        return known_format(_EXTENSIONS[extension])
    for end in range(len(words), 0, -1):
        for start in range(max(0, end - 3), end):  # GStreamer's names have underscores: i420_10le
            word = "".join(words[start:end])
            if word in _COMMON_WORDS and extension == "yuv" and not _stands_after_size(name, word):
                continue
            # Numbers that merely follow a format, as in y_8 or gray_10, are not a part of it.
            if start < end - 1 and words[end - 1].isdigit():
                continue
            if format := known_format(word):
                return format
    return None


def _stands_after_size(name: str, word: str) -> bool:
    return re.search(rf"~.*{_START}{word}\.yuv$", name) is not None


def _deepened(format: PixelFormat, depth: int, order: str) -> PixelFormat:
    """The row with `format`'s planes and components at another depth: NV12 at 10 bits is P010."""
    if format.depth != 8:
        return format

    def shape(row: PixelFormat) -> list[Any]:
        return [(c.name, c.plane, c.step, c.places[0][0], c.subsampling) for c in row.components]

    for row in FORMATS:
        if row.depth == depth and shape(row) == shape(format) and row.name.endswith(order):
            return row
    raise FormatError(
        f"the name says {format} at {depth} bits, which is no known format; pass format= to say which it is"
    )


def _find_padding(name: str, size: Size | None) -> dict[str, int]:
    """A stride or a padded height, believed only where it is a little above the size."""
    found = {}
    for option, labels, side in (
        ("strides", "s|stride|pitch", 0),
        ("rows", "scanlines?|sliceheight|rows", 1),
    ):
        match = re.search(rf"(?<![a-z])(?:{labels})[_=\[-]?([1-9][0-9]{{0,5}})(?![0-9])", name)
        if match and size and size[side] <= int(match[1]) <= (8, 2)[side] * size[side]:
            found[option] = int(match[1])
    return found


def _find_color(name: str) -> dict[str, str]:
    found = {}
    if (
        match := re.search(rf"{_START}(?:bt|rec)[._-]?([0-9]+){_END}", name)
    ) and f"bt{match[1]}" in LUMA_WEIGHTS:
        found["matrix"] = f"bt{match[1]}"
    if match := re.search(rf"{_START}(full|limited)[_-]?range{_END}", name):
        found["range"] = match[1]
    return found
