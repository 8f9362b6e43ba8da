"""The pixel format in a file's name: spelled out, or as a sampling and a depth."""

import re
from typing import Any

from yuvkit.errors import FormatError
from yuvkit.picture.format_names import known_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.pixel_format import PixelFormat

DEFAULT_FORMAT = FORMATS[0]

START, END = r"(?<![a-z0-9])", r"(?![a-z0-9])"

_TILED = re.compile(
    rf"{START}(mm21|mt21c?|mt2[tr]|nv12mt|nv12[_-]?(?:tiled?|[0-9]+[lz][0-9]+)|ubwc|afbc){END}"
)
# A word, with the suffix that GStreamer's names have: i420_10le, nv12_10le40.
_WORD = re.compile(r"([a-z0-9]+)(?:_(?:9|1[0246])(?:[lb]e[0-9]*)?(?![a-z0-9]))?(?:_le(?:16)?(?![a-z0-9]))?")
_DEPTH = re.compile(
    rf"{START}(?:p?4[0-4][0-4]p?)?(8|9|10|12|14|16)(?:b|[_ -]?bits?|bpc|(?=[lb]e))(le|be)?{END}"
)
_SAMPLING = re.compile(
    rf"{START}(p|yuv_?)?(400|410|411|420|422|440|444)(_?sp|p)?(9|10|12|14|16)?(le|be)?(?:[0-9]+bit)?{END}"
)
_ORDINARY_WORDS = {"gray", "grey", "rgb", "bgr", "gbr"}  # "gray_card_640x480.yuv" is I420


def format_in(name: str, after_size: str) -> PixelFormat | None:
    """`name` is in lower case, without its size; `after_size` is the part of it that followed the size."""
    if tiled := _TILED.search(name):
        raise FormatError(
            f"the name says {tiled[1]}, which is stored in tiles, and only rows can be read; untile it "
            "first, or pass format= if the name is wrong"
        )
    format, depth = _spelled_out(name, after_size) or _by_sampling(name, after_size), _DEPTH.search(name)
    if depth is None or depth[1] == "8":
        return format
    return _deepened(format or DEFAULT_FORMAT, int(depth[1]), depth[2] or "le")


def _spelled_out(name: str, after_size: str) -> PixelFormat | None:
    """The last one, as the output is in "nv12_to_i420". But "uyvy_yuv422" is UYVY."""
    if name.endswith(".y"):
        return known_format("gray")
    found, ambiguous = None, None
    for match in _WORD.finditer(re.sub(rf"{START}x[0-9]+[_-]y[0-9]+{END}", "#", name)):  # y10 as a position
        word = match[1]
        if word in _ORDINARY_WORDS and name.endswith(".yuv") and not after_size.endswith(f"{word}.yuv"):
            continue
        try:
            format = known_format(match[0]) or known_format(word)
        except FormatError as error:
            ambiguous = error
            continue
        only_a_sampling = re.fullmatch("yuv4[0-4]{2}", word) and "_to_" not in name
        if format and not (only_a_sampling and found and found.subsampling == format.subsampling):
            found = format
    if found is None and ambiguous is not None:
        raise FormatError(f"{ambiguous} with format=")
    return found


def _by_sampling(name: str, after_size: str) -> PixelFormat | None:
    for match in _SAMPLING.finditer(name):
        prefix, sampling, suffix, depth, order = match.groups("")
        # A bare number may count frames, so only the commonest three are believed, and only beside a size.
        counts = re.search(r"(frame|img|image|index)[_ -]$", name[: match.start()])
        usual = sampling in ("420", "422", "444") and after_size and not counts
        if prefix or suffix or usual or _DEPTH.search(name):
            if suffix.endswith("sp"):
                return _spelled_out(f"yuv{sampling}sp", "")
            plain = "gray" if sampling == "400" else f"yuv{sampling}p"
            return known_format(plain + depth + (depth and order))
    return None


def _deepened(format: PixelFormat, depth: int, order: str) -> PixelFormat:
    """The row with `format`'s planes and components at another depth: NV12 at 10 bits is P010."""
    if format.depth != 8:
        return format

    def shape(row: PixelFormat) -> list[Any]:
        return [(c.name, c.plane, c.step, c.places[0][0], c.subsampling) for c in row.components]

    for row in FORMATS:
        if row.depth == depth and shape(row) == shape(format) and row.name.endswith(order):
            return row
    raise FormatError(f"the name says {format} at {depth} bits, which is no known format; pass format=")
