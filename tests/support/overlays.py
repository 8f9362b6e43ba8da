"""Drawing overlays over a flat picture with no back end to start, at any pixel density."""

import numpy as np

import yuvkit as yk
from yuvkit.backends.host import host
from yuvkit.scene.plan import plan


def flat_frame(size=(160, 90), level=0, **options):
    return yk.Frame.from_array(np.full(size[::-1], level, np.uint8), "gray", **options)


BLACK = flat_frame()


def overlay_quads(overlays, size=(160, 90), frame=BLACK, view=None, density=1.0):
    quads = plan(frame, size, view, overlays, density).quads[
        len(plan(frame, size, view, None, density).quads) :
    ]
    for x, y, width, height in (quad.rect for quad in quads):
        assert 0 <= x < x + width <= size[0] and 0 <= y < y + height <= size[1]
    return quads


def drawn(overlays, size=(160, 90), frame=BLACK, view=None, density=1.0):
    """RGB, as signed integers."""
    overlay_quads(overlays, size, frame, view, density)
    image = np.empty((size[1], size[0], 3), np.uint8)
    host().paint(plan(frame, size, view, overlays, density).quads, image, "rgb", 1)
    return image.astype(int)


def bounds(image):
    """The (x, y, width, height) of all that is not black."""
    rows, columns = np.nonzero(image[..., :3].any(axis=2))
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1
