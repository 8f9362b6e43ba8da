"""Frames and targets larger than a device's textures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from yuvkit.backends.host import host
from yuvkit.picture.frame import Frame
from yuvkit.picture.spec import Rect
from yuvkit.scene.quad import Pixels, Plan, Quad
from yuvkit.scene.rects import intersect
from yuvkit.scene.shading import picture_shading


def painted_on_host(quad: Quad, pixels: Pixels) -> Quad:
    """The same quad as RGBA at the output's resolution, which is no larger than the target."""
    (x, y, width, height), anchor, shading, _ = quad
    area = (0, 0, width, height)
    if __name__ not in shading.derived:
        shading.derived[__name__] = replace(shading, blend=False)
    image = np.empty((height, width, 4), np.uint8)
    host().paint(
        [Quad(area, (anchor[0] - x, anchor[1] - y), shading.derived[__name__], pixels)], image, "rgba", None
    )
    frame = Frame.from_buffer(image, "rgba" if shading.blend else "rgb0", (width, height))
    copied = picture_shading(frame._spec, area, area, "nearest", 1.0, shading.blend)
    return Quad(quad.rect, (x, y), copied, Pixels(frame.planes, (__name__, pixels.slot, anchor)))


def pieces(plan: Plan, side: int) -> Iterator[tuple[Rect, Plan]]:
    """The plan cut into parts of at most `side` pixels each way."""
    for top in range(0, plan.size[1], side):
        for left in range(0, plan.size[0], side):
            area = (left, top, min(side, plan.size[0] - left), min(side, plan.size[1] - top))
            quads = [
                Quad((rect[0] - left, rect[1] - top, *rect[2:]), (x - left, y - top), shading, pixels)
                for whole, (x, y), shading, pixels in plan.quads
                if (rect := intersect(whole, area))
            ]
            yield area, Plan(area[2:], quads)
