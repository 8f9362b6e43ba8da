"""Arithmetic on (x, y, width, height) rectangles of whole pixels."""

import math
from collections.abc import Iterable

from yuvkit.picture.spec import Rect


def round_half_up(value: float) -> int:
    return math.floor(value + 0.5)


def intersect(a: Rect, b: Rect) -> Rect | None:
    left, top = max(a[0], b[0]), max(a[1], b[1])
    right, bottom = min(a[0] + a[2], b[0] + b[2]), min(a[1] + a[3], b[1] + b[3])
    return (left, top, right - left, bottom - top) if left < right and top < bottom else None


def subtract(area: Rect, holes: Iterable[Rect]) -> list[Rect]:
    """What is left of `area` outside every hole, as rectangles that do not overlap."""
    left = [area]
    for hole in holes:
        left = [piece for rect in left for piece in _around(rect, intersect(rect, hole))]
    return left


def _around(rect: Rect, hole: Rect | None) -> list[Rect]:
    if hole is None:
        return [rect]
    (x, y, width, height), (hole_x, hole_y, hole_width, hole_height) = rect, hole
    right, bottom = hole_x + hole_width, hole_y + hole_height
    pieces = (
        (x, y, width, hole_y - y),
        (x, hole_y, hole_x - x, hole_height),
        (right, hole_y, x + width - right, hole_height),
        (x, bottom, width, y + height - bottom),
    )
    return [piece for piece in pieces if piece[2] > 0 and piece[3] > 0]
