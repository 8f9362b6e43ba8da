"""Reading an `av.VideoFrame`."""

import math
import struct
import warnings
from fractions import Fraction
from typing import Any

from yuvkit.errors import ArgumentTypeError, FormatError, MissingExtraError, Notice
from yuvkit.picture import color
from yuvkit.picture.format_names import ffmpeg_format
from yuvkit.picture.pixel_format import PixelFormat, Size

_RANGE_CODES = {1: "limited", 2: "full"}
_MATRIX_UNSAID = (0, 2, 3)  # identity (an unset field, on a Y'CbCr frame), unspecified and reserved


def load_av(purpose: str) -> Any:
    try:
        import av
    except ImportError as why:
        raise MissingExtraError(
            f"{purpose}, which takes PyAV ({why}); install it with `pip install av`"
        ) from None
    return av


def filtered(frame: Any, name: str, arguments: str) -> Any:
    """What one of FFmpeg's filters makes of the frame, or None. Filters reach flags that PyAV does not."""
    graph = load_av("this is an av.VideoFrame").filter.Graph()
    graph.threads = 1
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base=str(frame.time_base or Fraction(1, 25)),
        colorspace=str(int(frame.colorspace)),
        range=str(int(frame.color_range)),
    )
    graph.link_nodes(source, graph.add(name, arguments), graph.add("buffersink")).configure()
    graph.vpush(frame)
    try:
        return graph.vpull()
    except BlockingIOError:
        return None


def field_order(frame: Any) -> str:
    if not frame.interlaced_frame:
        return "progressive"
    return "bff" if filtered(frame, "select", "eq(interlace_type,TOPFIRST)") is None else "tff"


def is_av_frame(value: object) -> bool:
    return hasattr(value, "reformat") and hasattr(value, "planes")


def read_av_frame(frame: Any) -> tuple[list[Any], PixelFormat, Size, tuple[int, ...], dict[str, Any]]:
    """The frame's planes, format, size, strides and tags."""
    if not is_av_frame(frame):
        raise ArgumentTypeError(f"expected an av.VideoFrame, got {type(frame).__name__}")
    format = ffmpeg_format(frame.format.name)
    if format is None:
        raise FormatError(
            f"PyAV's format {frame.format.name} cannot be read in place; pass the frame straight to draw, "
            "submit or to_rgb, which convert it, or convert it first with frame.reformat(format='rgba')"
        )
    planes = list(frame.planes)[: len(format.planes)]
    strides = tuple(plane.line_size for plane in planes)
    return planes, format, (frame.width, frame.height), strides, _tags(frame, format)


def av_description(frame: Any) -> tuple[Any, ...]:
    """All that `read_av_frame` goes by, but for the planes, the time and the `field_order`."""
    color = frame.colorspace, frame.color_range, frame.color_trc, frame.color_primaries
    return frame.format.name, frame.width, frame.height, color, _peak(frame), _orientation(frame)


def in_known_format(frame: Any) -> Any:
    """The frame itself if the table has its format. If not, a copy in one that holds as much."""
    if ffmpeg_format(frame.format.name):
        return frame
    stored = getattr(frame, "sw_format", None) or frame.format  # the first is for frames in GPU memory
    yuv = sum(component.is_chroma for component in stored.components) == 2 and not stored.is_rgb
    if ffmpeg_format(stored.name):
        name = stored.name
    elif yuv and not stored.name.startswith("xyz"):  # only the layout changes; the colour maths stays ours
        name = "yuva444p16le" if len(stored.components) == 4 else "yuv444p16le"
    else:
        name = "rgba64le" if any(component.bits > 8 for component in stored.components) else "rgba"
    try:
        copy = frame.reformat(format=name)
    except (ValueError, OSError, RuntimeError) as why:
        raise FormatError(
            f"neither yuvkit nor FFmpeg's converter reads the format {frame.format.name} ({why}); "
            "have the decoder or filter give another"
        ) from None
    copy.colorspace, copy.color_range = frame.colorspace, frame.color_range
    return copy


def _tags(frame: Any, format: PixelFormat) -> dict[str, Any]:
    rotation, mirror = _orientation(frame)
    # FFmpeg takes RGB, floats and the JPEG formats as full range, whatever tag a conversion left on them.
    always_full = format.model in ("rgb", "bayer") or format.jpeg or format.limits
    return {
        "matrix": _matrix(frame.colorspace) if format.model == "yuv" else None,
        "range": "full" if always_full else _RANGE_CODES.get(frame.color_range),
        "transfer": color.TRANSFER_CODES.get(getattr(frame, "color_trc", 0)),
        "primaries": color.PRIMARIES_CODES.get(getattr(frame, "color_primaries", 0)),
        "peak": _peak(frame),
        "rotation": rotation,
        "mirror": mirror,
        "field_order": field_order(frame),
        "time": frame.time if frame.time_base else None,
    }


def _matrix(code: int) -> str | None:
    if code not in color.MATRIX_CODES and code not in _MATRIX_UNSAID:
        warnings.warn(
            f"H.273 matrix {int(code)} is not supported, so colours will be off; "
            "convert the video to BT.709 or BT.2020 first",
            Notice,
            stacklevel=1,
        )
    return color.MATRIX_CODES.get(code)


def _peak(frame: Any) -> float | None:
    """MaxCLL, or else the mastering display's peak. Only PQ goes by them, and zero stands for unknown."""
    if color.TRANSFER_CODES.get(getattr(frame, "color_trc", 0)) != "pq":
        return None
    try:
        content, display = map(frame.side_data.get, ("CONTENT_LIGHT_LEVEL", "MASTERING_DISPLAY_METADATA"))
    except ValueError:  # as in `_orientation`
        return None
    nits: float = 0 if content is None else struct.unpack_from("=I", content)[0]
    if not nits and display is not None:
        above, below = struct.unpack_from("=20i", display)[18:]
        nits = above / below if below else 0
    return min(nits, color.PQ_PEAK) if nits > 0 else None


def _orientation(frame: Any) -> tuple[int, bool]:
    """Degrees clockwise, and whether to mirror after that. PyAV's `rotation` says nothing of mirrors."""
    try:
        matrix = frame.side_data.get("DISPLAYMATRIX")
    except ValueError:  # side data of a kind that this PyAV has no name for
        return -90 * round(frame.rotation / 90), False  # its angle runs counter-clockwise
    if matrix is None:
        return 0, False
    a, b, _, c, d = struct.unpack_from("=5i", matrix)  # (x, y) goes to (a x + c y, b x + d y)
    mirror = a * d < b * c
    return 90 * round(math.atan2(b, -a if mirror else a) / (math.pi / 2)), mirror
