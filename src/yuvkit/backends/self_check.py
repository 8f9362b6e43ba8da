"""Whether a back end that started also draws correctly: some drivers fail without any error."""

import numpy as np

from yuvkit.backends.interface import Backend
from yuvkit.errors import BackendError
from yuvkit.picture.frame import Frame
from yuvkit.scene.plan import plan
from yuvkit.scene.view import View

# 4x2 NV12: black, white and two grays over neutral chroma, then four shades of one red.
_CODES = bytes([16, 235, 81, 100, 126, 60, 60, 145, 128, 128, 90, 240])
_BT601_RGB = [
    [(0, 0, 0), (255, 255, 255), (254, 0, 0), (255, 22, 21)],
    [(128, 128, 128), (51, 51, 51), (230, 0, 0), (255, 74, 74)],
]


def quick_check(backend: Backend) -> None:
    """Draw one tiny frame, and raise unless it reads back as the standard says."""
    frame = Frame.from_buffer(_CODES, "nv12", (4, 2), matrix="bt601")
    drawn = backend.render(plan(frame, frame.size, View(filter="nearest"), keys=[("self-check", None)]))
    error = int(np.abs(drawn[..., :3] - np.array(_BT601_RGB)).max())
    if error > 1:
        raise BackendError(
            f"{backend.caps.adapter} starts but draws wrongly, by {error} levels; update its driver"
        )
