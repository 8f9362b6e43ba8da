"""Whether a back end that started also draws correctly: some drivers fail without any error."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yuvkit.backends import numpy_loops
from yuvkit.backends.interface import Backend
from yuvkit.errors import BackendError
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import Size
from yuvkit.scene.plan import plan
from yuvkit.scene.view import View

# 4x2 NV12: black, white and two grays over neutral chroma, then four shades of one red.
_CODES = bytes([16, 235, 81, 100, 126, 60, 60, 145, 128, 128, 90, 240])
_BT601_RGB = [
    [(0, 0, 0), (255, 255, 255), (254, 0, 0), (255, 22, 21)],
    [(128, 128, 128), (51, 51, 51), (230, 0, 0), (255, 74, 74)],
]

# One format for each way of reaching a sample: planar, interleaved, packed, deep, bit fields, blended.
_FORMATS = ("yuv420p", "nv12", "yuyv422", "p010le", "yuv422p10be", "v210", "bgr24", "rgb565le", "rgba")
_SIZE = (70, 38)


class Outcome(NamedTuple):
    case: str
    error: int  # the worst, in 8-bit levels
    allowed: int


def _quick_error(backend: Backend) -> int:
    frame = Frame.from_buffer(_CODES, "nv12", (4, 2), matrix="bt601")
    drawn = backend.render(plan(frame, frame.size, View(filter="nearest"), keys=[("self-check", None)]))
    return int(np.abs(drawn[..., :3] - np.array(_BT601_RGB)).max())


def quick_check(backend: Backend) -> None:
    """Draw one tiny frame, and raise unless it reads back as the standard says."""
    if (error := _quick_error(backend)) > 1:
        raise BackendError(
            f"{backend.caps.adapter} starts but draws wrongly, by {error} levels; update its driver"
        )


def full_check(backend: Backend) -> Iterator[Outcome]:
    """The tiny frame, then noise in several formats, orientations and filters against the NumPy painter."""
    yield Outcome("known colours", _quick_error(backend), 1)
    random = np.random.default_rng(0)
    for name in _FORMATS:
        frame = Frame.from_buffer(random.bytes(find_format(name).frame_bytes(_SIZE)), name, _SIZE)
        turned = frame.replace(rotation=90, flip=True, crop=(3, 1, 64, 35), matrix="bt709")
        yield _compare(backend, frame, _SIZE, "nearest")
        yield _compare(backend, turned, (61, 90), "bilinear")
        if name == "nv12" and "bicubic" in backend.caps.filters:
            yield _compare(backend, frame, (31, 20), "bicubic")


def _compare(backend: Backend, frame: Frame, size: Size, filter: str) -> Outcome:
    planned = plan(frame, size, View(filter=filter, background=(40, 90, 160)))
    expected = np.empty((size[1], size[0], 4), np.uint8)
    numpy_loops.paint(planned.quads, expected, "rgba", None)
    error = int(np.abs(backend.render(planned).astype(int) - expected).max())
    allowed = (1 if filter == "nearest" else backend.caps.tolerance) + (frame.format.alpha is not None)
    return Outcome(f"{frame.format} {filter}", error, allowed)
