"""The geometry rules: from a frame's description and its place in the output to sample positions."""

from functools import lru_cache
from typing import cast

from yuvkit.picture.color import CO_SITED, decode_transform
from yuvkit.picture.pixel_format import Component
from yuvkit.picture.spec import FrameSpec, Rect
from yuvkit.scene.colors import RGBA
from yuvkit.scene.quad import Axis, Channel, Filter, Shading

_NEAREST_BIAS = 1 / 128  # settles ties, which 4K to 1080p has at every pixel
_SHIMMERS_BEYOND = 1.25  # samples per output pixel at which two taps start to skip visible detail


@lru_cache(maxsize=1024)
def solid_shading(color: RGBA, opacity: float = 1.0, blend: bool = False) -> Shading:
    red, green, blue = ((0.0, 0.0, 0.0, level / 255) for level in color[:3])
    opacity *= color[3] / 255
    return Shading((red, green, blue), opacity=opacity, blend=blend and opacity < 1)


@lru_cache(maxsize=256)
def picture_shading(
    spec: FrameSpec, rect: Rect, visible: Rect, filter: str, opacity: float, blend: bool
) -> Shading:
    """The shading of the `visible` part of a picture that fills `rect`, anchored at that part's corner."""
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
            start += _NEAREST_BIAS
        elif CO_SITED[spec.siting][index]:
            start += (pixels - 1) / 2
        low, length = spec.crop[index], spec.crop[index + 2]
        return Axis(start / pixels, step / pixels, low // pixels, (low + length - 1) // pixels)

    def channel(component: Component) -> Channel:
        return Channel(component, axis(component, 0), axis(component, 1))

    alpha = spec.format.alpha
    return Shading(
        decode_transform(spec.format, spec.matrix, spec.range, spec.gamut),
        tuple(map(channel, spec.format.color)),
        None if alpha is None else channel(alpha),
        visible[2:],
        transposed,
        cast(Filter, filter),
        opacity,
        blend and (alpha is not None or opacity < 1),
    )
