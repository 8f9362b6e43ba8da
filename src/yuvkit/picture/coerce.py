"""What counts as a frame wherever one is expected."""

import numpy as np

from yuvkit.errors import ArgumentTypeError
from yuvkit.picture.arrays import is_pillow_image
from yuvkit.picture.frame import Frame
from yuvkit.picture.pyav import in_known_format, is_av_frame


def is_frame_like(value: object) -> bool:
    is_tensor = hasattr(value, "__dlpack__")
    return isinstance(value, Frame | np.ndarray) or is_av_frame(value) or is_pillow_image(value) or is_tensor


def as_frame(value: object) -> Frame:
    """A `Frame` as it is; an `av.VideoFrame`, a Pillow image or a gray array wrapped in one."""
    if isinstance(value, Frame):
        return value
    if not is_frame_like(value):
        raise ArgumentTypeError(
            f"expected a Frame, an av.VideoFrame or a Pillow image, got {type(value).__name__}; "
            "describe raw bytes with Frame.from_buffer, and open files with yuvkit.open"
        )
    return Frame.from_av(in_known_format(value)) if is_av_frame(value) else Frame.from_array(value)
