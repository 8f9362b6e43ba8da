"""What a file's name, or its folder's, says about the frames inside."""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

from yuvkit.errors import FormatError, OptionError
from yuvkit.picture.color import LUMA_WEIGHTS
from yuvkit.picture.format_names import known_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import MAX_SIDE
from yuvkit.sources.parsing import NAMED_SIZES, WIDTH_OF_LINES, folded, parse_rate

DEFAULT_FORMAT = FORMATS[0]

_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"

_TILED = re.compile(
    rf"{_START}(mm21|mt21c?|mt2[tr]|nv12mt|nv12[_-]?(?:tiled?|[0-9]+[lz][0-9]+)|ubwc|afbc){_END}"
)
# A word, with the suffix that GStreamer's names have: i420_10le, nv12_10le40.
_WORD = re.compile(r"([a-z0-9]+)(?:_(?:9|1[0246])(?:[lb]e[0-9]*)?(?![a-z0-9]))?(?:_le(?:16)?(?![a-z0-9]))?")
_DEPTH = re.compile(
    rf"{_START}(?:p?4[0-4][0-4]p?)?(8|9|10|12|14|16)(?:b|[_ -]?bits?|bpc|(?=[lb]e))(le|be)?{_END}"
)
_SAMPLING = re.compile(
    rf"{_START}(p|yuv_?)?(400|410|411|420|422|440|444)(_?sp|p)?(9|10|12|14|16)?(le|be)?(?:[0-9]+bit)?{_END}"
)
_ORDINARY_WORDS = {"gray", "grey", "rgb", "bgr", "gbr"}  # "gray_card_640x480.yuv" is I420

_RATE = r"[0-9]{1,4}(?:\.[0-9]{1,3})?"
_SIDE = r"([1-9][0-9]{0,5})(?![0-9])"
_JOINED_RATE = rf"(?:[pi@](?P<rate>2398|2997|5994|[0-9]{{1,3}}(?:\.[0-9]{{1,3}})?)?{_END})?"  # as in 1080p50
_STATED_SIZES = (
    re.compile(rf"(?<![0-9])0{{0,3}}{_SIDE}[ _]?[x*][ _]?0{{0,3}}{_SIDE}{_JOINED_RATE}"),
    re.compile(rf"(?<![a-z])w(?:idth)?[_=\[-]?{_SIDE}\]?[_, x-]?h(?:eight)?[_=\[-]?{_SIDE}"),
    re.compile(rf"(?<![0-9]){_SIDE}w[_x-]?{_SIDE}h{_END}"),
)
_BARE_SIZE = re.compile(rf"{_START}(?=(([1-9][0-9]{{1,3}})[_-]([1-9][0-9]{{1,3}})){_END})")
_LINES = re.compile(rf"(?<![0-9])({'|'.join(map(str, WIDTH_OF_LINES))})(?=[pi](?![a-z])){_JOINED_RATE}")
_NAMED_SIZE = re.compile(rf"{_START}({'|'.join(NAMED_SIZES)}){_END}")
_DATE = re.compile(
    r"(?<![0-9])(?:19[7-9]|20[0-9])[0-9]([_.-])[01][0-9]\1[0-3][0-9](?:[_.t -][0-9]{2}){0,3}(?![0-9x])"
)

_NTSC_RATES = {
    **dict.fromkeys(("23.976", "23.98", "2398", "23976"), 24000 / 1001),
    **dict.fromkeys(("29.97", "2997"), 30000 / 1001),
    **dict.fromkeys(("59.94", "5994"), 60000 / 1001),
}
# Without "fps" a number must be one of these. 10 and 12 are as often the depth.
_USUAL_RATES = {"15", "20", "24", "25", "30", "48", "50", "60", "90", "100", "120", "240", *_NTSC_RATES}


class _Found(NamedTuple):
    size: Size
    span: tuple[int, int]
    rate: str | None = None


def read_name(path: str | os.PathLike[str], *, format_known: bool = False) -> dict[str, Any]:
    """Options for `open`. A name that cannot settle the format is an error, unless `format_known`.

    The folder counts only where it is plainly a description: it has the size that the file's name lacks,
    or is nothing but the name of a Y'CbCr format.
    """
    above, file = os.path.split(os.path.abspath(path))
    folder = _tidy(os.path.basename(above))
    found = _read(_tidy(file), format_known)
    format_known = format_known or "format" in found
    if "size" not in found and _find_size(folder):
        return _read(folder, format_known) | found
    with suppress(FormatError):
        if not format_known and (format := known_format(folder)) and format.model == "yuv":
            found["format"] = format.name
    return found


def _tidy(name: str) -> str:
    """In lower case, with "testNV12" as two words and dates blanked out."""
    return _DATE.sub("#", folded(re.sub(r"(?<=[a-z]{2})(?=[A-Z][A-Z0-9])", "_", name[-255:])))


def _read(name: str, format_known: bool) -> dict[str, Any]:
    options: dict[str, Any] = {}
    after = ""
    if found := _find_size(name):
        options["size"], after = found.size, name[found.span[1] :]
        name = f"{name[: found.span[0]]}#{after}"
    if fps := _find_rate(name, after, found.rate if found else None):
        options["fps"] = fps
    if not format_known and (format := _find_format(name, after)):
        options["format"] = format.name
    return options | _find_padding(name, options.get("size")) | _find_color(name)


def _find_size(name: str) -> _Found | None:
    stated = [
        _Found((int(match[1]), int(match[2])), match.span(), match.groupdict().get("rate"))
        for pattern in _STATED_SIZES
        for match in pattern.finditer(name)
    ]
    bare = [_Found((int(match[2]), int(match[3])), match.span(1)) for match in _BARE_SIZE.finditer(name)]
    bare = [found for found in bare if _is_likely_size(*found.size)]
    named = [
        *(_Found((WIDTH_OF_LINES[int(m[1])], int(m[1])), m.span(), m["rate"]) for m in _LINES.finditer(name)),
        *(_Found(NAMED_SIZES[match[1]], match.span()) for match in _NAMED_SIZE.finditer(name)),
    ]
    stated = [found for found in reversed(stated) if max(found.size) <= MAX_SIDE]  # 1920x1080_to_640x360
    # Small pairs come last: 16x9 may be a ratio, 8x8 a block size, and 100_200 a range of frames.
    ranked = (
        *(found for found in stated if min(found.size) > 16),
        *(found for found in bare if min(found.size) >= 144),
        *named,
        *stated,
        *bare,
    )
    return next(iter(ranked), None)


def _is_likely_size(width: int, height: int) -> bool:
    """Two bare numbers may be a date, serial numbers or a sampling, so they must look like video."""
    short, long = sorted((width, height))
    date = 1990 <= width < 2040 and 1 <= height // 100 <= 12 and 1 <= height % 100 <= 31
    even = width % 2 == height % 2 == 0 and 0 in (width % 8, height % 8)
    shaped = short >= 32 and long <= 8192 and (long == short or 1.1 < long / short <= 3)
    return even and shaped and not date and not {width, height} & {420, 422, 444}


def _find_rate(name: str, after_size: str, joined: str | None) -> float | None:
    labelled = re.search(rf"(?<![0-9])(23976|{_RATE})[_ -]?(?:fps|hz){_END}", name)
    labelled = labelled or re.search(rf"{_START}fps[_=-]?({_RATE}){_END}", name)
    # Test sequences put the rate straight after the size.
    bare = re.match(rf"[_@x-]({_RATE})p?{_END}(?![_ -]?(?:bits?|frames?){_END})", after_size)
    text = labelled[1] if labelled else joined or (bare[1] if bare and bare[1] in _USUAL_RATES else None)
    try:
        return None if text is None else _NTSC_RATES.get(text) or parse_rate(text)
    except OptionError:
        return None


def _find_padding(name: str, size: Size | None) -> dict[str, int]:
    """A stride or a padded height, believed only where it is not far above the size."""
    found = {}
    for option, labels, side, most in (
        ("strides", "s|stride|pitch", 0, 8),
        ("rows", "scanlines?|slice_?height|rows", 1, 2),
    ):
        match = re.search(rf"(?<![a-z])(?:{labels})[_=\[-]?{_SIDE}", name)
        if match and not known_format(match[0]) and size and size[side] <= int(match[1]) <= most * size[side]:
            found[option] = int(match[1])
    return found


def _find_color(name: str) -> dict[str, str]:
    found = {}
    for match in re.finditer(rf"{_START}(?:bt[._-]?|rec\.?)([0-9]+){_END}", name):
        if f"bt{match[1]}" in LUMA_WEIGHTS:
            found["matrix"] = f"bt{match[1]}"
    for match in re.finditer(rf"{_START}(full|limited)[_-]?range{_END}", name):
        found["range"] = match[1]
    return found


def _find_format(name: str, after_size: str) -> PixelFormat | None:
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
    for match in _WORD.finditer(re.sub(rf"{_START}x[0-9]+[_-]y[0-9]+{_END}", "#", name)):  # y10 as a position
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
