"""The geometry rules: from a frame's description and its place in the output to sample positions."""

from functools import lru_cache
from typing import cast

from yuvkit.picture.color import CO_SITED, Transform
from yuvkit.picture.pixel_format import Component
from yuvkit.picture.spec import FrameSpec, Rect
from yuvkit.scene.colors import RGBA
from yuvkit.scene.look import AS_STORED, PLAIN, Look, color_steps
from yuvkit.scene.quad import (
    FLOAT_BITS,
    FLOAT_DEPTH,
    NEAREST_BIAS,
    PLAIN_BITS,
    STAGE_BITS,
    Axis,
    Channel,
    Filter,
    Shading,
)
from yuvkit.scene.stages import Stage

_STEEP_GAIN = 16  # beyond it, the last of STAGE_BITS is worth more than a quarter of a level
_SHIMMERS_BEYOND = 1.25  # samples per output pixel at which two taps start to skip visible detail


@lru_cache(maxsize=1024)
def solid_shading(color: RGBA, opacity: float = 1.0, blend: bool = False) -> Shading:
    red, green, blue = ((0.0, 0.0, 0.0, level / 255) for level in color[:3])
    opacity *= color[3] / 255
    return Shading((red, green, blue), opacity=opacity, blend=blend and opacity < 1)


@lru_cache(maxsize=256)
def picture_shading(
    spec: FrameSpec,
    rect: Rect,
    visible: Rect,
    filter: str,
    opacity: float,
    blend: bool,
    look: Look = PLAIN,
    missing: RGBA = (0, 0, 0, 0),
) -> Shading:
    """The shading of the `visible` part of a picture that fills `rect`, anchored at that part's corner.

    `spec` is that of regular planes, and `look` is `settled`.
    """
    transposed = spec.rotation % 180 == 90
    # Whether the source runs backwards as the output runs right, and as it runs down.
    backwards = ((spec.rotation in (90, 180)) != spec.mirror, spec.rotation in (180, 270))

    def walk(source_axis: int) -> tuple[float, float]:
        """The picture position of the first visible pixel's centre, and the step to the next."""
        output_axis = source_axis ^ transposed
        low, length = spec.crop[source_axis], spec.crop[source_axis + 2]
        step = length / rect[output_axis + 2]
        into = (visible[output_axis] - rect[output_axis] + 0.5) * step
        return (low + length - into, -step) if backwards[output_axis] else (low + into, step)

    walks = (walk(0), walk(1))
    if filter == "auto":
        filter = "bicubic" if max(abs(step) for _, step in walks) > _SHIMMERS_BEYOND else "bilinear"

    def axis(component: Component, index: int) -> Axis:
        (start, step), pixels = walks[index], component.subsampling[index]
        if filter == "nearest":
            start += NEAREST_BIAS
        elif CO_SITED[spec.siting][index]:
            start += (pixels - 1) / 2
        low, length = spec.crop[index], spec.crop[index + 2]
        return Axis(start / pixels, step / pixels, low // pixels, (low + length - 1) // pixels)

    def channel(component: Component) -> Channel:
        return Channel(component, axis(component, 0), axis(component, 1))

    alpha, (transform, stages) = spec.format.alpha, color_steps(spec, look)
    return Shading(
        transform,
        tuple(map(channel, spec.format.color)),
        None if alpha is None else channel(alpha),
        visible[2:],
        transposed,
        cast(Filter, filter),
        opacity,
        blend and (alpha is not None or opacity < 1),
        stages,
        _sample_bits(spec, transform, stages),
        missing,
    )


def _sample_bits(spec: FrameSpec, transform: Transform, stages: tuple[Stage, ...]) -> int:
    depths = [component.depth for component in spec.format.color]
    if FLOAT_DEPTH in depths or (stages and max(depths) > STAGE_BITS):
        return FLOAT_BITS
    if (transform, stages) == color_steps(spec, AS_STORED):
        return PLAIN_BITS
    gain = max(abs(row[index]) * 2**depth for row in transform for index, depth in enumerate(depths))
    return FLOAT_BITS if gain > _STEEP_GAIN else STAGE_BITS
