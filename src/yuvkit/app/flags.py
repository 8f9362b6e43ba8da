"""The input flags, one for each option of `open`, and the way from options back to a command line."""

import ast
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from yuvkit.app import values
from yuvkit.picture.color import MATRICES

DEINTERLACING = ("field", "frame", "off")


class Flag(NamedTuple):
    names: str  # ours first, then other spellings and FFmpeg's
    metavar: str | None  # None for a switch
    help: str
    parse: Callable[[str], Any] = str


INPUT_FLAGS = {
    "size": Flag("--size -s -video_size", "WxH", "frame size: 1920x1080, 1080p, cif", values.size),
    "format": Flag("--format -pix_fmt -pixel_format", "F", "pixel format; `yuvkit formats` lists them"),
    "strides": Flag("--stride --strides", "N[,N,N]", "bytes from row to row, by plane", values.per_plane),
    "rows": Flag("--rows", "N", "luma rows stored, padding included", values.count),
    "offset": Flag("--offset", "N", "bytes before the first frame", values.count),
    "frame_bytes": Flag("--frame-bytes", "N", "bytes from one frame's start to the next", values.count),
    "plane_offsets": Flag(
        "--plane-offsets", "N,N[,N]", "where each plane starts in a frame", values.per_plane
    ),
    "pixel_strides": Flag(
        "--pixel-stride --pixel-strides", "N[,N,N]", "bytes between samples, as on Android", values.per_plane
    ),
    "align": Flag(
        "--align", "RULE", "row padding: gstreamer, android, or bytes to round up to", values.align
    ),
    "fps": Flag("--fps -framerate", "N", "frames a second: 25, 29.97, 30000/1001", values.rate),
    "matrix": Flag("--matrix -colorspace", "M", ", ".join(MATRICES)),
    "range": Flag("--range -color_range", "R", "limited (tv) or full (pc)"),
    "siting": Flag("--siting", "S", "chroma siting: left, center, topleft or top"),
    "transfer": Flag("--transfer", "T", "transfer function; pq and hlg are tone mapped, linear is encoded"),
    "primaries": Flag("--primaries", "P", "colour primaries; bt2020, p3 and dcip3 are converted to bt709"),
    "peak": Flag("--peak", "NITS", "the brightest light in PQ video (default: its tags, or 1000)", float),
    "black_level": Flag("--black-level", "N[,N,N,N]", "a Bayer sensor's code for black", values.black_level),
    "white_balance": Flag("--white-balance", "R,G,B", "gains for Bayer, or auto", values.white_balance),
    "field_order": Flag("--field-order", "ORDER", "progressive, or interlaced with tff or bff first"),
    "flip": Flag("--flip", None, "the rows are stored bottom-up"),
    "crop": Flag("--crop", "WxH+X+Y", "the part to show, before rotation", values.crop),
    "pixel_aspect": Flag("--pixel-aspect", "W:H", "the shape of a pixel, such as 16:11"),
    "rotation": Flag("--rotate --rotation", "DEG", "0, 90, 180 or 270 degrees clockwise", values.integer),
    "mirror": Flag("--mirror", None, "mirror left to right, after rotating"),
    "timeout": Flag("--timeout", "SECONDS", "how long a stream may stall (default 10)", float),
    "reconnect": Flag("--reconnect", None, "connect again whenever a stream is lost"),
    "latest": Flag("--latest", None, "always take a live source's newest frame"),
    "hwaccel": Flag("--hwaccel", "DEVICE", "decode on a device, such as cuda or videotoolbox"),
    "demuxer_options": Flag(
        "--demuxer-option", "NAME=VALUE", "for FFmpeg, such as rtsp_transport=tcp; repeatable", values.setting
    ),
}

_OTHER_KEYWORDS = {"scale": "--scale", "frame_offset": "--frame-offset"}

# A quoted or backticked stretch is the user's own text, and is passed over.
_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`"""
_VALUE = r"\([^()]*\)|-?[0-9]+(?:\.[0-9]+)?|'[\w:]+'|True"
_KEYWORD = re.compile(rf"{_QUOTED}|(?<![\w/-])({'|'.join([*INPUT_FLAGS, *_OTHER_KEYWORDS])})=({_VALUE})?")


def flag_name(option: str) -> str:
    return INPUT_FLAGS[option].names.split()[0]


def in_flag_words(message: str) -> str:
    """A message of the library's, with its keywords as flags: 'pass size=' becomes 'pass --size'."""

    def as_flag(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        if match[1] in _OTHER_KEYWORDS:
            return "--auto-offset" if match[2] == "'auto'" else _OTHER_KEYWORDS[match[1]]
        try:
            return " ".join(option_flags({match[1]: ast.literal_eval(match[2] or "")}))
        except (ValueError, SyntaxError, TypeError, LookupError):  # no value, or a pattern for one
            return flag_name(match[1])

    return _KEYWORD.sub(as_flag, message)


def option_flags(options: Mapping[str, Any]) -> list[str]:
    """The words of a command line that give these options of `open`."""
    words = []
    for option, flag in INPUT_FLAGS.items():
        value = options.get(option)
        if value is None or value is False:
            continue
        if option == "demuxer_options":
            words += [word for item in value.items() for word in (flag_name(option), "{}={}".format(*item))]
        else:
            words += [flag_name(option)] + ([] if flag.metavar is None else [_spelled(option, value)])
    return words


def _spelled(option: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if option == "size":
        return "{}x{}".format(*value)
    if option == "crop":
        return "{2}x{3}+{0}+{1}".format(*value)
    if option in ("fps", "pixel_aspect"):
        ratio = Fraction(*value) if isinstance(value, tuple | list) else Fraction(value)
        text = str(ratio.limit_denominator(100_000))
        return text if option == "fps" else text.replace("/", ":")
    terms = value if isinstance(value, tuple | list) else [value]
    return ",".join(str(term).removesuffix(".0") for term in terms)


def command_line(command: str, path: str | os.PathLike[str], options: Mapping[str, Any]) -> str:
    """A command to paste into this system's shell."""
    name = os.fsdecode(path)
    name = f"./{name}" if name.startswith("-") and name != "-" else name
    return " ".join(map(_quoted, ["yuvkit", command, name, *option_flags(options)]))


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        return word if re.fullmatch(r"[\w.:/\\+=-]+", word) else f'"{word}"'
    if word.isprintable():
        return word if re.fullmatch(r"[\w.:/+=,@%-]+", word) else shlex.quote(word)
    # Control codes must not reach the terminal, and the shell must still get them.
    spelled = (chr(n) if 32 <= n < 127 and chr(n) not in "'\\" else f"\\x{n:02x}" for n in os.fsencode(word))
    return f"$'{''.join(spelled)}'"
