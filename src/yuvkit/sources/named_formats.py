"""Finding the pixel format in a file's name. A name is never read as a shorter one inside it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from yuvkit.errors import FormatError
from yuvkit.picture.decoded_formats import BAYER_ORDERS
from yuvkit.picture.format_names import ALL_FORMATS, entries_of, known_format
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.vendor_names import AMBIGUOUS, SYSTEMS
from yuvkit.sources.parsing import END, START

DEFAULT_FORMAT = ALL_FORMATS[0]

_MOST_WORDS = 8  # in a format's name, with its prefix
_PREFIX = re.compile(r"(?:av_pix_fmt|v4l2_pix_fmt|gst_video_format|drm_format|rs2_format|pfnc|libcamera)_")
_WITH_DEPTH = re.compile(r"[a-z0-9]+_(?:(?:9|1[0246])(?:[lb]e|_[lb]e)?|[lb]e)")  # GStreamer's i420_10le
# After a format's name, these words make it another format's.
_LAYOUT = re.compile(
    r"[0-9]+[lz][0-9]+s?|(?:[0-9]+[lb]e|le)[0-9]+|(?:col|sand|tile)[0-9d]*|csi2p|mipi|ipu3|pisp"
)
_UNREAD = re.compile(rf"{START}(?:mt21c?|mt2[tr]|mt2110[tr]|ubwc|afbc|qc08c|qc10c){END}")
_COMPANDED = re.compile(rf"{START}(?:ipu3_s[rgb]{{4}}10|s[rgb]{{4}}10(?:alaw|dpcm)8){END}")
_DEPTH = re.compile(
    rf"{START}(?:p?4[0-4][0-4]p?)?(8|9|10|12|14|16)(?:b|[_ -]?bits?|bpc|(?=[lb]e))(le|be)?{END}"
)
_SAMPLING = re.compile(
    rf"{START}(p|yuv_?)?(400|410|411|420|422|440|444)(_?sp|p)?(9|10|12|14|16)?(le|be)?(?:[0-9]+bit)?{END}"
)
_ORDINARY_WORDS = {"gray", "grey", "rgb", "bgr", "gbr"}  # "gray_card_640x480.yuv" is I420
# In a file's name these are likelier to be a run's number, or to say where its frames came from.
_NOT_FORMATS = {"r8", "r10", "r12", "r16", "c8", "h264", "hevc", "jpeg", "mjpeg", "mjpg", "yuv422_8"}


def format_in_name(name: str, after_size: str) -> PixelFormat | None:
    """`name` is in lower case, without its size; `after_size` is the part of it that followed the size."""
    try:
        if unread := _UNREAD.search(name):
            known_format(unread[0])  # which raises, with the reason
        if companded := _COMPANDED.search(name):
            raise FormatError(
                f"the name says {companded[0]}, which is no known format; name the one you have"
            )
        format = _spelled_out(name, after_size) or _by_sampling(name, after_size)
        if mosaic := _mosaic(name, format):
            return mosaic
        if (depth := _DEPTH.search(name)) is None or depth[1] == "8":
            return format
        return _deepened(format or DEFAULT_FORMAT, int(depth[1]), depth[2] or "le")
    except FormatError as why:
        raise FormatError(f"{why} (format= overrides the file's name)") from None


@cache
def _names_of_several_words() -> set[str]:
    own = (name for row in ALL_FORMATS for name in (row.name, *row.aliases))
    theirs = (name.lower() for system in SYSTEMS if system.bare for name, _, _ in entries_of(system))
    return {name for name in (*own, *theirs, "nv12_tiled") if "_" in name}


def _longest(words: list[str]) -> tuple[PixelFormat | None, int]:
    """The format that the most of these words spell, from the first on, and how many those are."""
    for count in range(len(words), 0, -1):
        name = "_".join(words[:count])
        several = (
            words[0] == "bayer"
            or words[count - 1] == "packed"
            or _PREFIX.match(name)
            or _WITH_DEPTH.fullmatch(name)
        )
        possible = count == 1 or several or name in _names_of_several_words()
        if possible and name not in _NOT_FORMATS and (format := known_format(name)):
            return format, count
    return None, 1


def _formats_in(name: str) -> Iterator[tuple[str, PixelFormat | FormatError]]:
    """Each format's first word, with its row or the reason that there is none."""
    for phrase in re.findall(r"[a-z0-9]+(?:[_-][a-z0-9]+)*", name):
        words = re.split("[_-]", phrase)
        while words:
            try:
                format, count = _longest(words[:_MOST_WORDS])
            except FormatError as why:
                yield words[0], why
                format, count = None, 1
            if format and count < len(words) and _changes_layout(words[count], format):
                spelt = "_".join(words[: count + 1])
                raise FormatError(f"the name says {spelt}, which is no known format; name the one you have")
            if format:
                yield words[0], format
            words = words[count:]


def _changes_layout(word: str, format: PixelFormat) -> bool:
    if word in ("mipi", "csi2p") and (format.mosaic or (format.name.startswith("y1") and format.decoder)):
        return False  # `_mosaic` goes by it
    if word == "packed":
        return not format.decoder and (len(format.planes) > 1 or format.depth > 8 or bool(format.mosaic))
    return bool(_LAYOUT.fullmatch(word)) and (word != "mipi" or (format.depth > 8 and format.model == "gray"))


def _spelled_out(name: str, after_size: str) -> PixelFormat | None:
    """The last one, as the output is in "nv12_to_i420". But "uyvy_yuv422" is UYVY."""
    if name.endswith(".y"):
        return known_format("gray")
    found, problem = None, None
    for word, format in _formats_in(
        re.sub(rf"{START}x[0-9]+[_-]y[0-9]+{END}", "#", name)
    ):  # y10 as a position
        if word in _ORDINARY_WORDS and name.endswith(".yuv") and not after_size.endswith(f"{word}.yuv"):
            continue
        if isinstance(format, FormatError):
            if word not in AMBIGUOUS or not word.endswith("sp"):  # those only say what an nv12 or nv21 does
                found = None
            problem = format
            continue
        only_a_sampling = re.fullmatch("yuv4[0-4]{2}", word) and "_to_" not in name
        if not (only_a_sampling and found and found.subsampling == format.subsampling):
            found = format
    if found is None and problem is not None:
        raise problem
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


def _mosaic(name: str, format: PixelFormat | None) -> PixelFormat | None:
    """A mosaic whose order, depth and packing may be words of their own, as in "raw10_mipi_rggb"."""
    words = set(re.findall("[a-z0-9]+", name))
    if format is None and "bayer" in words and not name.endswith(".yuv"):
        raise FormatError(
            f"the name says bayer, but not which of {', '.join(BAYER_ORDERS)}; name the one you have"
        )
    order = (format and format.mosaic) or next((order for order in BAYER_ORDERS if order in words), None)
    raw = re.search(rf"{START}(?:mipi)?raw_?(10|12|14|16){END}", name)
    if format is None or order is None or not (format.mosaic or (raw and format.model == "gray")):
        return None
    if format.mosaic and format.decoder:
        return format
    stated = raw or _DEPTH.search(name)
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

    for row in ALL_FORMATS:
        if (
            row.depth == depth
            and not format.decoder
            and shape(row) == shape(format)
            and row.name.endswith(order)
        ):
            return row
    raise FormatError(
        f"the name says {format} at {depth} bits, which is no known format; name the one you have"
    )
