"""Applying a frame's flip, crop, rotation and mirror to its samples, for outputs that cannot carry them."""

import numpy as np

from yuvkit.errors import FrameError
from yuvkit.picture.frame import Frame, blank_frame, spec_of
from yuvkit.picture.pixel_format import divide_up
from yuvkit.picture.samples import write_codes
from yuvkit.picture.spec import describe


def baked(frame: Frame) -> Frame:
    """The same picture with its samples moved and none changed, or an error where that cannot be."""
    x, y, width, height = frame.crop
    if not (frame.flip or frame.rotation or frame.mirror or (width, height) != frame.size):
        return frame
    _check_chroma_grid(frame)
    options = spec_of(frame).options() | {"matrix": frame.matrix}  # the default depends on the size
    options.update(flip=None, crop=None, rotation=None, mirror=None)
    size = width, height
    if frame.rotation % 180:
        size, options["pixel_aspect"] = (height, width), 1 / frame.pixel_aspect
    result = blank_frame(describe(frame.format, size, **options), frame.time)
    for component in frame.format.components:
        codes, (across, down) = frame.component(component.name), component.subsampling
        codes = codes[::-1] if frame.flip else codes
        codes = codes[y // down : divide_up(y + height, down), x // across : divide_up(x + width, across)]
        codes = np.rot90(codes, -frame.rotation // 90)
        write_codes(result.planes[component.plane], component, codes[:, ::-1] if frame.mirror else codes)
    return result


def _check_chroma_grid(frame: Frame) -> None:
    (x, y, width, height), (across, down) = frame.crop, frame.format.subsampling
    if x % across or y % down:
        problem = f"cropped at ({x}, {y})", f"start the crop at multiples of {across} and {down}"
    elif frame.rotation % 180 and across != down:
        problem = "turned on its side", "pass rotation=0 to keep it as it is stored"
    elif (frame.rotation or frame.mirror) and (width % across or height % down):
        problem = f"turned or mirrored at {width}x{height}", f"crop it to multiples of {across} and {down}"
    else:
        return
    raise FrameError(f"{frame.format} cannot be {problem[0]} without resampling its chroma; {problem[1]}")
