"""Reading an `av.VideoFrame`. PyAV itself is never imported here."""

from typing import Any

from yuvkit.errors import ArgumentTypeError, FormatError
from yuvkit.picture import color
from yuvkit.picture.format_names import known_format
from yuvkit.picture.pixel_format import PixelFormat, Size

_RANGE_CODES = {1: "limited", 2: "full"}


def is_av_frame(value: object) -> bool:
    return hasattr(value, "reformat") and hasattr(value, "planes")


def read_av_frame(frame: Any) -> tuple[list[Any], PixelFormat, Size, list[int], dict[str, Any]]:
    """The frame's planes, format, size, strides and tags."""
    if not is_av_frame(frame):
        raise ArgumentTypeError(f"expected an av.VideoFrame, got {type(frame).__name__}")
    format = known_format(frame.format.name)
    if format is None:
        raise FormatError(
            f"PyAV's format {frame.format.name} cannot be read in place; "
            "convert the frame first, for example with frame.reformat(format='rgba')"
        )
    planes = list(frame.planes)[: len(format.planes)]
    tags = {
        "matrix": color.MATRIX_CODES.get(frame.colorspace) if format.model == "yuv" else None,
        "range": _RANGE_CODES.get(frame.color_range),
        "transfer": color.TRANSFER_CODES.get(getattr(frame, "color_trc", 0)),
        "primaries": color.PRIMARIES_CODES.get(getattr(frame, "color_primaries", 0)),
        "rotation": -90 * round(frame.rotation / 90),  # PyAV's angle runs counter-clockwise
        "time": frame.time if frame.time_base else None,
    }
    return planes, format, (frame.width, frame.height), [plane.line_size for plane in planes], tags
