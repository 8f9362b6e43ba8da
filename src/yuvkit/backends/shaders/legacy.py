"""What the GLSL ES 1.00 and ps_2_0 shaders share: their compile-time switches and their constants.

The constants are vectors of four floats. Each fetch in turn takes three, then one for each of its lanes:

    walk     x.start, y.start, x.step, y.step, in texels
    bounds   the centres of the first and last texels that may show: x, y, x, y
    texel    1 / width, 1 / height, 1 to snap to a texel's centre, unused
    weights  what the lane, from 0 to 1, adds to R, G, B and A

Set a fetch's sampler to clamp at the edges, and to interpolate unless its filter is `nearest`.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from yuvkit.scene.lowering import RenderPass, TextureShape
from yuvkit.scene.quad import Axis

MAX_FETCHES = 4
_GEOMETRY_VECTORS = 3


class LegacyVariant(NamedTuple):
    """It follows from the format alone; never from colour, geometry or filter."""

    lanes: tuple[int, ...]  # of each fetch

    def switches(self) -> dict[str, int]:
        """The constants that a shader's source expects ahead of it. `AT_n` is a fetch's first vector."""
        switches: dict[str, int] = {}
        vectors = 0
        for index, lanes in enumerate((*self.lanes, *[0] * MAX_FETCHES)[:MAX_FETCHES]):
            switches |= {f"LANES_{index}": lanes, f"AT_{index}": vectors}
            vectors += lanes and _GEOMETRY_VECTORS + lanes
        return switches | {"VECTORS": vectors}


def variant(step: RenderPass) -> LegacyVariant:
    return LegacyVariant(tuple(fetch.lanes for fetch in step.fetches))


def constants(step: RenderPass, shapes: Sequence[TextureShape]) -> bytes:
    """`shapes` are those of the fetches' textures."""
    numbers: list[float] = []
    for fetch, (width, height, _, _) in zip(step.fetches, shapes, strict=True):
        x, y = fetch.x, fetch.y
        numbers += (x.start, y.start, x.step, y.step)
        numbers += (x.first + 0.5, y.first + 0.5, x.last + 0.5, y.last + 0.5)
        numbers += (1 / width, 1 / height, fetch.filter == "nearest", 0)
        numbers += (weight for lane in fetch.weights[: fetch.lanes] for weight in lane)
    return struct.pack(f"<{len(numbers)}f", *numbers)


def needs_clamping(step: RenderPass, shapes: Sequence[TextureShape]) -> bool:
    """Whether some bounds leave texels out, so that the sampler's own clamp is not enough."""
    return any(
        (fetch.x.first, fetch.y.first, fetch.x.last, fetch.y.last) != (0, 0, width - 1, height - 1)
        for fetch, (width, height, _, _) in zip(step.fetches, shapes, strict=True)
    )


def needs_snapping(step: RenderPass) -> bool:
    """Whether a `nearest` position may lie so near a texel's edge that a sampler's rounding would matter."""

    def clear_of_edges(axis: Axis) -> bool:
        pixels_in_texel, steps_in = 1 / abs(axis.step), axis.start / abs(axis.step) % 1
        return pixels_in_texel in (1, 2, 4) and 0.25 < steps_in < 0.75

    return any(
        fetch.filter == "nearest" and not (clear_of_edges(fetch.x) and clear_of_edges(fetch.y))
        for fetch in step.fetches
    )
