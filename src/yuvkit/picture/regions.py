"""From a rectangle of the picture as it is shown to a crop of its samples."""

import math

from yuvkit.errors import FrameError
from yuvkit.picture.spec import FrameSpec, Rect


def crop_for(spec: FrameSpec, left: float, top: float, right: float, bottom: float) -> Rect:
    """The part that lies inside the picture, with each edge at the nearest edge of a sample."""
    width, height = spec.display_size
    # As fractions of the picture; then undo the mirror, and the rotation a quarter turn at a time.
    across, down = (
        (max(0, left / width), min(right / width, 1)),
        (max(0, top / height), min(bottom / height, 1)),
    )
    if across[0] >= across[1] or down[0] >= down[1]:
        raise FrameError(
            f"the region from ({left:g}, {top:g}) to ({right:g}, {bottom:g}) holds nothing of the "
            f"{width}x{height} picture; region takes (x, y, width, height), and region_xyxy two corners"
        )
    if spec.mirror:
        across = 1 - across[1], 1 - across[0]
    for _ in range(spec.rotation // 90):
        across, down = down, (1 - across[1], 1 - across[0])
    (x, columns), (y, rows) = _samples(across, spec.crop[2]), _samples(down, spec.crop[3])
    return spec.crop[0] + x, spec.crop[1] + y, columns, rows


def _samples(span: tuple[float, float], count: int) -> tuple[int, int]:
    first, end = (math.floor(edge * count + 0.5 + 1e-9) for edge in span)
    if first == end:  # it is narrower than a sample, so it gets the one that it lies in
        return min(int(sum(span) / 2 * count), count - 1), 1
    return first, end - first
