"""Finding the pixel format in a file's name. A name is never read as a shorter one inside it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from yuvkit.errors import FormatError
from yuvkit.picture.decoded_formats import BAYER_ORDERS
from yuvkit.picture.format_names import ALL_FORMATS, entries_of, is_own_name, known_format
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.vendor_names import AMBIGUOUS, SYSTEMS
from yuvkit.sources.parsing import END, START

DEFAULT_FORMAT = ALL_FORMATS[0]

_MOST_WORDS = 8  # in a format's name, with its prefix
_PREFIXES = (
    "av_pix_fmt_",
    "v4l2_pix_fmt_",
    "gst_video_format_",
    "drm_format_",
    "rs2_format_",
    "pfnc_",
    "libcamera_",
)
_DEPTHS = ("9", "10", "12", "14", "16")
# What may follow a name as a word of its own, as in GStreamer's i420_10le and gray16_le.
_WORD_SUFFIXES = {
    f"{depth}{joint}{order}" for depth in _DEPTHS for joint in ("", "_") for order in ("le", "be")
} | {"le", "be"}
_UNREAD = {"mt21", "mt21c", "mt2t", "mt2r", "mt2110t", "mt2110r", "ubwc", "afbc", "qc08c", "qc10c"}
_ORDINARY_WORDS = {"gray", "grey", "rgb", "bgr", "gbr"}  # "gray_card_640x480.yuv" is I420
_NUMBERED_WORDS = {"yuv3", "yuv4", "rgb1", "rgb4"}  # FourCCs, but a .yuv file's are likelier to count runs
# In a file's name these are likelier to hold a frame's number, or to say where its frames came from.
_NOT_FORMATS = {
    *("r8", "r10", "r12", "r16", "c8", "yuv422_8", "h264", "hevc", "jpeg", "mjpeg", "mjpg"),
    *(f"{order}_{depth}" for order in ("rgb", "bgr") for depth in (10, 12, 14)),
}

# Patterns are compiled when they are first used, and most names need few of them.
_COMPANDED = rf"{START}(?:ipu3_s[rgb]{{4}}10|s[rgb]{{4}}10(?:alaw|dpcm)8){END}"
_DEPTH = rf"{START}(?:p?4[0-4][0-4]p?)?(8|9|10|12|14|16)(?:b|[_ -]?bits?|bpc|(?=[lb]e))(le|be)?{END}"
_SAMPLING = (
    rf"{START}(p|yuv_?)?(400|410|411|420|422|440|444)(_?sp|p)?(9|10|12|14|16)?(le|be)?(?:[0-9]+bit)?{END}"
)
_RAW_DEPTH = rf"{START}(?:mipi)?raw_?(10|12|14|16){END}"


def format_in_name(name: str, after_size: str, default: PixelFormat = DEFAULT_FORMAT) -> PixelFormat | None:
    """`name` is in lower case, without its size; `after_size` is the part of it that followed the size.

    A depth alone is that of the `default` layout.
    """
    try:
        if unread := _UNREAD.intersection(words_of(name)):
            known_format(min(unread))  # which raises, with the reason
        if any(word in name for word in ("ipu3", "alaw", "dpcm")) and (found := re.search(_COMPANDED, name)):
            raise _unknown(found[0])
        format = _spelled_out(name, after_size) or _by_sampling(name, after_size)
        if mosaic := _mosaic(name, format):
            return mosaic
        if (depth := re.search(_DEPTH, name)) is None or depth[1] == "8":
            return format
        return _deepened(format or default, int(depth[1]), depth[2] or "le")
    except FormatError as why:
        raise FormatError(f"{why} (format= overrides the file's name)") from None


def format_of_folder(name: str) -> PixelFormat | None:
    """The Y'CbCr format that is a folder's whole name."""
    with suppress(FormatError):
        if not _is_rare_fourcc(name) and (format := known_format(name)) and format.model == "yuv":
            return format
    return None


def unpacked_reading(name: str, format: PixelFormat) -> PixelFormat | None:
    """RAW10 and its like are MIPI's names, but people use them for samples in 16-bit words too."""
    if not format.decoder or not _is_a_sensors(format):
        return None
    if not re.search(_RAW_DEPTH, name) or re.search("mipi|csi2p|packed", name):
        return None
    return known_format(f"{format.mosaic or 'gray'}{format.depth}")


def words_of(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", name)


def _unknown(spelling: str) -> FormatError:
    return FormatError(f"the name says {spelling}, which is no known format; name the one you have")


def _is_rare_fourcc(word: str) -> bool:
    """Whether four letters could only be a format by V4L2's or DRM's table, as "ar15" and "st12" are."""
    return len(word) == 4 and not is_own_name(word)


def _is_a_sensors(format: PixelFormat) -> bool:
    return bool(format.mosaic or (format.model == "gray" and format.decoder))


@cache
def _names_of_several_words() -> set[str]:
    own = (name for row in ALL_FORMATS for name in (row.name, *row.aliases))
    theirs = (name.lower() for system in SYSTEMS if system.bare for name, _, _ in entries_of(system))
    return {name for name in (*own, *theirs, "nv12_tiled") if "_" in name}


def _may_be_one_name(words: list[str]) -> bool:
    """Names are looked up without their punctuation, so "raw_10" must not be taken for "raw10"."""
    name, (first, *rest) = "_".join(words), words
    if not rest or first == "bayer" or name.startswith(_PREFIXES) or "_".join(rest) in _WORD_SUFFIXES:
        return True
    if rest[-1] == "packed" and not first.startswith("yuv"):  # "yuv422_packed" gives no order
        return True
    if len(rest) == 1 and rest[0] in _DEPTHS and is_own_name(name):
        return first in ("y", "nv", "yuv") or is_own_name(first)
    return name in _names_of_several_words()


def _longest(words: list[str]) -> tuple[PixelFormat | None, int]:
    """The format that the most of these words spell, from the first on, and how many those are."""
    for count in range(len(words), 0, -1):
        name = "_".join(words[:count])
        if name not in _NOT_FORMATS and _may_be_one_name(words[:count]) and (format := known_format(name)):
            return format, count
    return None, 1


def _formats_in(name: str) -> Iterator[tuple[str, PixelFormat | FormatError]]:
    """Each format's spelling, with its row or the reason that there is none."""
    for phrase in re.findall(r"[a-z0-9]+(?:[_-][a-z0-9]+)*", name):
        words = words_of(phrase)
        while words:
            try:
                format, count = _longest(words[:_MOST_WORDS])
            except FormatError as why:
                if words[0] == "nv12":  # "nv12_tiled", which no other word can outweigh
                    raise
                yield words[0], why
                format, count = None, 1
            if format and count < len(words) and _changes_layout(words[count], format):
                raise _unknown("_".join(words[: count + 1]))
            if format:
                yield "_".join(words[:count]), format
            words = words[count:]


def _changes_layout(word: str, format: PixelFormat) -> bool:
    """Whether this word, after the name of `format`, makes it another format's."""
    one_component = len(format.components) == 1
    if word in ("mipi", "csi2p"):  # `_mosaic` goes by these
        return one_component and format.depth > 8 and not _is_a_sensors(format)
    if word in ("ipu3", "pisp"):
        return bool(format.mosaic)
    if word == "packed":
        if (
            format.decoder
            or format.components[0].bit_packed
            or (format.depth, format.subsampling) == (8, (2, 2))
        ):
            return False
        return len(format.planes) > 1 or bool(format.mosaic) or (one_component and format.depth > 8)
    if len(format.planes) == 2 and re.fullmatch("tiled?|col128|sand(?:30|64|128|256)?", word):
        return True
    return not word.isalpha() and bool(re.fullmatch("[0-9]+[lz][0-9]+s?|(?:[0-9]+[lb]e|le)[0-9]+", word))


def _spelled_out(name: str, after_size: str) -> PixelFormat | None:
    """The last one, as the output is in "nv12_to_i420". But "uyvy_yuv422" is UYVY, and "nv12_rggb" NV12."""
    if name.endswith(".y"):
        return known_format("gray")
    is_yuv, is_conversion = name.endswith(".yuv"), "_to_" in name
    found, problem, incidental = None, None, False
    without_positions = re.sub(rf"{START}x[0-9]+[_-]y[0-9]+{END}", "#", name)  # x4_y10 is not Y10
    for spelling, format in _formats_in(without_positions):
        word = spelling.partition("_")[0]
        is_ordinary = word in _ORDINARY_WORDS and not after_size.endswith(f"{word}.yuv")
        if is_yuv and (is_ordinary or word in _NUMBERED_WORDS):
            continue
        # Beside a picture's format, a sensor's says where it came from, and a rare FourCC is a label.
        weak = _is_rare_fourcc(spelling) or (isinstance(format, PixelFormat) and _is_a_sensors(format))
        if weak and found and found.model in ("yuv", "rgb") and not is_conversion:
            continue
        incidental = weak
        if isinstance(format, FormatError):
            if word not in AMBIGUOUS or not word.endswith("sp"):  # those only say what an nv12 or nv21 does
                found = None
            problem = format
            continue
        only_a_sampling = word.startswith("yuv") and word[3:].isdigit() and not is_conversion
        if not (only_a_sampling and found and found.subsampling == format.subsampling):
            found = format
    if incidental and is_yuv and (sampled := _by_sampling(name, after_size)) and sampled.model == "yuv":
        return sampled
    if found is None and problem is not None:
        raise problem
    return found


def _by_sampling(name: str, after_size: str) -> PixelFormat | None:
    for match in re.finditer(_SAMPLING, name):
        prefix, sampling, suffix, depth, order = match.groups("")
        # A bare number may count frames, so only the commonest three are believed, and only beside a size.
        counts = re.search(r"(frame|img|image|index)[_ -]$", name[: match.start()])
        usual = sampling in ("420", "422", "444") and after_size and not counts
        if prefix or suffix or usual or re.search(_DEPTH, name):
            if suffix.endswith("sp"):
                return _spelled_out(f"yuv{sampling}sp", "")
            plain = "gray" if sampling == "400" else f"yuv{sampling}p"
            return known_format(plain + depth + (depth and order))
    return None


def _mosaic(name: str, format: PixelFormat | None) -> PixelFormat | None:
    """A mosaic whose order, depth and packing may be words of their own, as in "raw10_mipi_rggb"."""
    words = set(words_of(name))
    if format is None and "bayer" in words and not name.endswith(".yuv"):
        raise FormatError(
            f"the name says bayer, but not which of {', '.join(BAYER_ORDERS)}; name the one you have"
        )
    order = (format and format.mosaic) or next((order for order in BAYER_ORDERS if order in words), None)
    if format is None or order is None:
        return None
    raw = re.search(_RAW_DEPTH, name)
    if not (format.mosaic or (raw and format.model == "gray")):
        return None
    if format.mosaic and format.decoder:
        return format
    stated = raw or re.search(_DEPTH, name)
    depth = format.depth if format.depth > 8 or not stated else int(stated[1])
    if depth in (10, 12, 14) and (raw or words & {"mipi", "csi2p"}) and not words & {"unpacked", "16bit"}:
        return known_format(f"s{order}{depth}p")
    if depth in (10, 12, 14) and "packed" in words:
        known_format(f"{order}{depth}p")  # which raises, with both packings
    big = format.word.byteorder == ">" or (stated and not raw and stated[2] == "be")
    return known_format(f"bayer_{order}{depth}{'be' if big else ''}")


def _deepened(format: PixelFormat, depth: int, order: str) -> PixelFormat:
    """The row with `format`'s planes and components at another depth: NV12 at 10 bits is P010."""
    if format.depth != 8:
        return format

    def shape(row: PixelFormat) -> list[Any]:
        return [
            (c.name, c.plane, c.step, [word for word, _ in c.places], c.subsampling) for c in row.components
        ]

    rows = (row for row in ALL_FORMATS if row.depth == depth and row.name.endswith(order))
    if not format.decoder and (deep := next((row for row in rows if shape(row) == shape(format)), None)):
        return deep
    raise _unknown(f"{format} at {depth} bits")
