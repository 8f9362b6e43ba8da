"""The first line of a YUV4MPEG2 stream, read and written."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from yuvkit.errors import FormatError, FrameError
from yuvkit.picture.format_names import find_format, known_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import check_size
from yuvkit.sources.faults import ContentError

MAGIC = b"YUV4MPEG2"
MAX_LINE = 4096  # real headers are under 200 bytes

_SITINGS = {"420jpeg": "center", "420": "center", "420mpeg2": "left", "420paldv": "topleft"}
_CHROMA_TAGS = {
    **dict.fromkeys(_SITINGS, "yuv420p"),
    **{sampling: f"yuv{sampling}p" for sampling in ("411", "422", "444")},
    "444alpha": "yuva444p",
    "mono": "gray",
    **{f"{s}p{depth}": f"yuv{s}p{depth}le" for s in ("420", "422", "444") for depth in (9, 10, 12, 14, 16)},
    **{f"mono{depth}": f"gray{depth}le" for depth in (9, 10, 12, 16)},
}


class Header(NamedTuple):
    format: PixelFormat
    size: Size
    tags: dict[str, Any]  # options of `open`
    interlacing: str


def read_header(line: bytes, name: str) -> Header:
    """`line` is the start of the stream, up to and with its first newline."""

    def damaged(problem: str) -> ContentError:
        return ContentError(f"the Y4M header of {name!r} {problem}; the file is damaged or is not Y4M")

    if not line.endswith(b"\n"):
        raise damaged(f"is longer than {MAX_LINE:,} bytes" if len(line) >= MAX_LINE else "is cut off")
    words = [word.decode("ascii", "replace") for word in line.split()[1:]]
    fields = {word[0]: word[1:] for word in words}
    extensions = dict(word[1:].upper().partition("=")[::2] for word in words if word[0] == "X")

    def numbers(letter: str, what: str, pattern: str) -> list[int]:
        if not (match := re.fullmatch(pattern.replace("N", "([0-9]{1,18})"), fields.get(letter, ""))):
            got = f"has {(letter + fields[letter])[:40]!r} for its" if letter in fields else "has no"
            raise damaged(f"{got} {what}")
        return [int(digits or 1) for digits in match.groups()]

    def ratio(letter: str, what: str) -> Fraction | None:
        above, below = numbers(letter, what, "N(?::N)?") if letter in fields else (0, 0)
        return Fraction(above, below) if above and below else None

    try:
        size = check_size((*numbers("W", "width", "N"), *numbers("H", "height", "N")))
    except ContentError:
        raise
    except FrameError as why:
        raise ContentError(f"the Y4M header of {name!r} is refused: {why}") from None
    chroma = fields.get("C", extensions.get("YSCSS", "420jpeg")).lower()
    rate, aspect = ratio("F", "frame rate"), ratio("A", "pixel aspect")
    tags = {
        "fps": float(rate) if rate and 0.001 <= rate <= 1_000_000 else None,
        "pixel_aspect": aspect if aspect and Fraction(1, 256) <= aspect <= 256 else None,
        "siting": _SITINGS.get(chroma),
        "range": {"FULL": "full", "LIMITED": "limited"}.get(extensions.get("COLORRANGE", "")),
    }
    interlacing = fields["I"] if fields.get("I") in ("t", "b", "m") else "p"
    return Header(_format_of(chroma, name), size, tags, interlacing)


def _format_of(chroma: str, name: str) -> PixelFormat:
    if chroma in _CHROMA_TAGS:
        return find_format(_CHROMA_TAGS[chroma])
    # Tags that FFmpeg does not write and other tools do, such as 440, 410, 400 and 420p8.
    if (match := re.fullmatch(r"(4[0-4]{2})(?:p8)?", chroma)) and (format := known_format(f"yuv{match[1]}p")):
        return format
    raise FormatError(
        f"{name!r} has the Y4M chroma tag {'C' + chroma[:40]!r}, which is unknown; known are 420jpeg, "
        "420mpeg2, 420paldv, 411, 422, 444, 444alpha, mono, and deep forms such as 420p10 and mono16"
    )


def y4m_format(format: PixelFormat) -> PixelFormat:
    """The layout in which Y4M holds the components of `format`."""
    for row in map(find_format, _CHROMA_TAGS.values()):
        if _samples(row) == _samples(format):
            return row
    raise FormatError(
        f"Y4M cannot hold {format}; write raw frames instead, to a name that does not end in .y4m"
    )


def _samples(format: PixelFormat) -> list[tuple[str, int, Size]]:
    return [(component.name, component.depth, component.subsampling) for component in format.components]


def write_header(frame: Frame, fps: float, interlacing: str) -> bytes:
    """The header for frames like this one, which is in a `y4m_format`."""
    tags = [tag for tag, name in _CHROMA_TAGS.items() if find_format(name) == frame.format]
    chroma = next((tag for tag in tags if _SITINGS.get(tag) == frame.siting), tags[0])
    rate, aspect = Fraction(fps).limit_denominator(100_000), frame.pixel_aspect
    return (
        f"{MAGIC.decode()} W{frame.size[0]} H{frame.size[1]} F{rate.numerator}:{rate.denominator} "
        f"I{interlacing} A{aspect.numerator}:{aspect.denominator} C{chroma} "
        f"XCOLORRANGE={frame.range.upper()}\n"
    ).encode()
