"""What a file's name, or its folder's, says about the frames inside."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from yuvkit.errors import OptionError
from yuvkit.picture.color import LUMA_WEIGHTS
from yuvkit.picture.format_names import known_format, other_meaning
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import MAX_SIDE
from yuvkit.sources.named_formats import (
    DEFAULT_FORMAT,
    format_in_name,
    format_of_folder,
    unpacked_reading,
    words_of,
)
from yuvkit.sources.parsing import END, NAMED_SIZES, START, WIDTH_OF_LINES, folded, parse_rate

_RATE = r"[0-9]{1,4}(?:\.[0-9]{1,3})?"
_SIDE = r"([1-9][0-9]{0,5})(?![0-9])"
_JOINED_RATE = rf"(?:[pi@](?P<rate>2398|2997|5994|[0-9]{{1,3}}(?:\.[0-9]{{1,3}})?)?{END})?"  # as in 1080p50
# Patterns are compiled when they are first used, and most names need few of them.
_STATED_SIZES = (
    rf"(?<![0-9])0{{0,3}}{_SIDE}[ _]?[x*][ _]?0{{0,3}}{_SIDE}{_JOINED_RATE}",
    rf"(?<![a-z])w(?:idth)?[_=\[-]?{_SIDE}\]?[_, x-]?h(?:eight)?[_=\[-]?{_SIDE}",
    rf"(?<![0-9]){_SIDE}w[_x-]?{_SIDE}h{END}",
)
_BARE_SIZE = rf"{START}(?=(([1-9][0-9]{{1,3}})[_-]([1-9][0-9]{{1,3}})){END})"
_LINES = rf"(?<![0-9])({'|'.join(map(str, WIDTH_OF_LINES))})(?=[pi](?![a-z])){_JOINED_RATE}"
_NAMED_SIZE = rf"{START}({'|'.join(NAMED_SIZES)}){END}"
_JOINED_WORDS = r"(?<=[a-z]{2})(?<![Bb]ayer)(?=[A-Z][A-Z0-9]|Bayer|Mono[0-9])"
_DATE = r"(?<![0-9])(?:19[7-9]|20[0-9])[0-9]([_.-])[01][0-9]\1[0-3][0-9](?:[_.t -][0-9]{2}){0,3}(?![0-9x])"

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


def read_name(
    path: str | os.PathLike[str], *, format_known: bool = False, default: PixelFormat = DEFAULT_FORMAT
) -> dict[str, Any]:
    """Options for `open`. A name that cannot settle the format is an error, unless `format_known`.

    The folder counts only where it is plainly a description: it has the size that the file's name lacks,
    or is nothing but the name of a Y'CbCr format. A depth alone is that of the `default` layout.
    """
    above, file = os.path.split(os.path.abspath(path))
    folder = _tidy(os.path.basename(above))
    found = _read(_tidy(file), format_known, default)
    format_known = format_known or "format" in found
    if "size" not in found and _find_size(folder):
        return _read(folder, format_known, default) | found
    if not format_known and (format := format_of_folder(folder)):
        found["format"] = format.name
    return found


def other_meanings(path: str | os.PathLike[str]) -> list[str]:
    """A sentence for each word of the file's name that a much-used system means another format by."""
    return list(filter(None, map(other_meaning, words_of(_tidy(os.path.basename(path))))))


def other_packing(path: str | os.PathLike[str], format: PixelFormat) -> PixelFormat | None:
    """What else the name that gave this format may mean, where it does not say how samples are packed."""
    folder, file = os.path.split(os.path.abspath(path))
    return unpacked_reading(f"{_tidy(os.path.basename(folder))}/{_tidy(file)}", format)


def _tidy(name: str) -> str:
    """In lower case, with "testNV12" as two words and dates blanked out."""
    return re.sub(_DATE, "#", folded(re.sub(_JOINED_WORDS, "_", name[-255:])))


def _read(name: str, format_known: bool, default: PixelFormat) -> dict[str, Any]:
    options: dict[str, Any] = {}
    after = ""
    if found := _find_size(name):
        options["size"], after = found.size, name[found.span[1] :]
        name = f"{name[: found.span[0]]}#{after}"
    if fps := _find_rate(name, after, found.rate if found else None):
        options["fps"] = fps
    if not format_known and (format := format_in_name(name, after, default)):
        options["format"] = format.name
    return options | _find_padding(name, options.get("size")) | _find_color(name)


def _find_size(name: str) -> _Found | None:
    return next(_sizes(name), None)


def _sizes(name: str) -> Iterator[_Found]:
    """The likeliest first. Small pairs are last: 16x9 may be a ratio, 8x8 a block, and 100_200 a range."""
    stated = [
        _Found((int(match[1]), int(match[2])), match.span(), match.groupdict().get("rate"))
        for pattern in _STATED_SIZES
        for match in re.finditer(pattern, name)
    ]
    stated = [found for found in reversed(stated) if max(found.size) <= MAX_SIDE]  # 1920x1080_to_640x360
    yield from (found for found in stated if min(found.size) > 16)
    bare = [_Found((int(match[2]), int(match[3])), match.span(1)) for match in re.finditer(_BARE_SIZE, name)]
    bare = [found for found in bare if _is_likely_size(*found.size)]
    yield from (found for found in bare if min(found.size) >= 144)
    for match in re.finditer(_LINES, name):
        yield _Found((WIDTH_OF_LINES[int(match[1])], int(match[1])), match.span(), match["rate"])
    for match in re.finditer(_NAMED_SIZE, name):
        yield _Found(NAMED_SIZES[match[1]], match.span())
    yield from stated
    yield from bare


def _is_likely_size(width: int, height: int) -> bool:
    """Two bare numbers may be a date, serial numbers or a sampling, so they must look like video."""
    short, long = sorted((width, height))
    date = 1990 <= width < 2040 and 1 <= height // 100 <= 12 and 1 <= height % 100 <= 31
    even = width % 2 == height % 2 == 0 and 0 in (width % 8, height % 8)
    shaped = short >= 32 and long <= 8192 and (long == short or 1.1 < long / short <= 3)
    return even and shaped and not date and not {width, height} & {420, 422, 444}


def _find_rate(name: str, after_size: str, joined: str | None) -> float | None:
    labelled = None
    if "fps" in name or "hz" in name:
        labelled = re.search(rf"(?<![0-9])(23976|{_RATE})[_ -]?(?:fps|hz){END}", name)
        labelled = labelled or re.search(rf"{START}fps[_=-]?({_RATE}){END}", name)
    # Test sequences put the rate straight after the size.
    bare = re.match(rf"[_@x-]({_RATE})p?{END}(?![_ -]?(?:bits?|frames?){END})", after_size)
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
    for match in re.finditer(rf"{START}(?:bt[._-]?|rec\.?)([0-9]+){END}", name):
        if f"bt{match[1]}" in LUMA_WEIGHTS:
            found["matrix"] = f"bt{match[1]}"
    for match in re.finditer(rf"{START}(full|limited)[_-]?range{END}", name):
        found["range"] = match[1]
    return found
