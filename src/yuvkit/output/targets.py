"""What a conversion writes to: components on their grids, and how R'G'B' becomes their codes."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.color import CO_SITED, decode_transform, guess_matrix, rgb_to_xyz
from yuvkit.picture.format_names import find_format
from yuvkit.picture.pixel_format import Component, Size, divide_up
from yuvkit.picture.spec import FrameSpec
from yuvkit.scene import tone_mapping


@dataclass(frozen=True, eq=False)
class Target:
    size: Size
    color: tuple[Component, ...]
    alpha: Component | None
    encode: NDArray[np.float64]  # a row for each of `color`: its code, from (R', G', B', 1)
    bounds: tuple[tuple[float, float], ...]  # of each of `components`
    floating: bool = False
    clips_to_gamut: bool = False  # the bounds are those of black and white
    spec: FrameSpec | None = None  # None for a tensor
    field: int | None = None  # only the rows of this parity are meant, and rows are counted in that field

    @property
    def components(self) -> tuple[Component, ...]:
        return self.color if self.alpha is None else (*self.color, self.alpha)

    @property
    def subsampling(self) -> Size:
        return max(component.subsampling for component in self.color)

    @property
    def is_srgb(self) -> bool:
        """Whether colours that are given for the screen, as overlays' are, can be stored as they are."""
        return self.spec is None or not tone_mapping.tone_stages(self.spec)

    @property
    def full_alpha(self) -> float:
        return 1 if self.floating else self.bounds[-1][1]

    def samples(self, subsampling: Size) -> Size:
        across, down = (divide_up(side, pixels) for side, pixels in zip(self.size, subsampling, strict=True))
        return across, down if self.field is None else (down + 1 - self.field) // 2

    def origin(self, axis: int, pixels: int) -> float:
        """The position of the first sample of a grid that has one for so many pixels."""
        position = 0.5 if self.spec is None or CO_SITED[self.spec.siting][axis] else pixels / 2
        if axis == 0 or self.field is None:
            return position
        return in_field(position + self.field * pixels, self.field)

    def from_srgb(self, rgb: NDArray[Any]) -> NDArray[Any]:
        """Colours of shape (3, ...) in the target's transfer and primaries. White is 203 nits."""
        if self.spec is None or self.is_srgb:
            return rgb
        gamut, light = self.spec.gamut, tone_mapping.srgb_to_light(rgb)
        if gamut in tone_mapping.WIDE_GAMUTS:
            light = np.maximum(np.tensordot(tone_mapping.gamut_matrix("bt709", gamut), light, 1), 0)
        if self.spec.transfer == "pq":
            return tone_mapping.light_to_pq(light)
        if self.spec.transfer == "hlg":
            light = light * (tone_mapping.SDR_WHITE / tone_mapping.USUAL_PEAK)
            luminance = np.maximum(np.tensordot(rgb_to_xyz(gamut)[1], light, 1), 1e-12)
            return tone_mapping.scene_light_to_hlg(light * luminance ** (1 / tone_mapping.HLG_GAMMA - 1))
        return light if self.spec.transfer == "linear" else tone_mapping.light_to_srgb(light)


def in_field(position: float, parity: int) -> float:
    """A position among a plane's rows, as a position among those of one parity."""
    return (position - parity - 0.5) / 2 + 0.5


@lru_cache(maxsize=64)
def field_target(target: Target, parity: int) -> Target:
    return replace(target, field=parity)


@lru_cache(maxsize=64)
def frame_target(spec: FrameSpec, luma_matrix: str | None = None) -> Target:
    """`luma_matrix` weighs colours into a gray format."""
    format = spec.format
    if format.model == "gray":
        matrix = spec.matrix or luma_matrix or guess_matrix(spec.size, spec.transfer)
        luma = _inverse(decode_transform(find_format("yuv444p"), matrix, "full", spec.gamut))[0] / 255
        gain, _, _, offset = decode_transform(format, None, spec.range, spec.gamut)[0]
        encode = np.array([luma - (0, 0, 0, offset)]) / gain
    else:
        encode = _inverse(decode_transform(format, spec.matrix, spec.range, spec.gamut))
    floating = format.sample_type == "float"
    bounds = tuple((-math.inf, math.inf) if floating else (0, 2**c.depth - 1) for c in format.components)
    clips = format.model != "yuv" and spec.range == "full" and not floating
    return Target(spec.size, format.color, format.alpha, encode, bounds, floating, clips, spec)


def _inverse(transform: Any) -> NDArray[np.float64]:
    return np.asarray(np.linalg.inv([*transform, (0, 0, 0, 1)])[:3], np.float64)
