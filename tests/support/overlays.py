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


def pixel_centres(size):
    return np.dstack(np.meshgrid(np.arange(size[0]), np.arange(size[1]))) + 0.5


def distance_to_path(points, size):
    """From each pixel's centre to the nearest of the segments that join the points. One point is a dot."""
    centres, points = pixel_centres(size), np.array(points, float).reshape(-1, 2)
    distance = np.linalg.norm(centres - points[0], axis=2)
    for start, step in zip(points, np.diff(points, axis=0), strict=False):
        along = np.clip((centres - start) @ step / max(step @ step, 1e-12), 0, 1)
        distance = np.minimum(distance, np.linalg.norm(centres - start - along[..., None] * step, axis=2))
    return distance


def coverage_by_distance(points, thickness, size):
    return np.clip(thickness / 2 + 0.5 - distance_to_path(points, size), 0, 1)


def inside_path(points, size):
    """Whether each pixel's centre is in the polygon, which then winds round it an odd number of times."""
    corners = np.array(points) @ (1, 1j) - (pixel_centres(size) @ (1, 1j))[..., None]
    return np.rint(np.angle(np.roll(corners, 1, axis=-1) / corners).sum(axis=-1) / (2 * np.pi)) % 2 == 1


def bilinear(samples, size):
    """A 2-D array, stretched to `size`."""
    for axis, count in enumerate(size[::-1]):
        length = samples.shape[axis]
        at = (np.arange(count) + 0.5) * length / count - 0.5
        samples = np.apply_along_axis(
            lambda line, at=at: np.interp(at, np.arange(len(line)), line), axis, samples
        )
    return samples
