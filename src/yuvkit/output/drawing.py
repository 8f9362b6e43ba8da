"""Drawing a frame into a target's planes.

Scaling and a change of matrix are linear, so most pictures take one pass. Those with a step that is not
(a stage, a clip, or a blend ahead of reducing chroma) go through R'G'B', a strip at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends import numpy_loops
from yuvkit.backends.host import host
from yuvkit.output.passes import Program
from yuvkit.output.planning import background_passes, field_shading, picture_passes
from yuvkit.output.strips import field_of, strips, unscaled
from yuvkit.output.targets import Target, field_target, frame_target
from yuvkit.picture.decode import decoded, decoded_spec
from yuvkit.picture.frame import Frame, top_first
from yuvkit.picture.memory import Planes
from yuvkit.picture.samples import read_codes
from yuvkit.picture.spec import FrameSpec, Rect, describe
from yuvkit.scene.colors import RGBA, parse_color
from yuvkit.scene.look import AS_STORED, color_steps, measured_levels
from yuvkit.scene.quad import HUGE_SAMPLE, Pixels, Quad, Shading
from yuvkit.scene.rects import intersect
from yuvkit.scene.shading import picture_shading
from yuvkit.scene.stages import apply_stages
from yuvkit.scene.view import View, look_of


class Drawing:
    """Fills a target with frames of one description in `rect`, and the view's background around them."""

    def __init__(self, spec: FrameSpec, view: View, rect: Rect, target: Target) -> None:
        self.view, self.rect, self.target = view, rect, target
        self._by_fields = spec.interlaced and _keeps_fields(spec, target)
        self._regular = decoded_spec(spec, keep_fields=self._by_fields)
        self._decodes = self._regular is not spec
        self._parts = None if view.levels == "auto" else self._parts_for(view)

    def draw(self, frame: Frame, planes: Planes, threads: int | None) -> None:
        if self._decodes:
            frame = decoded(frame, threads, keep_fields=self._by_fields)
        source = top_first(frame)
        for part in self._parts or self._parts_for(self.view.replace(levels=measured_levels(frame))):
            if self._by_fields:
                part.draw(field_of(source, part.source_parity), field_of(planes, part.target.field), threads)
            else:
                part.draw(source, planes, threads)

    def _parts_for(self, view: View) -> tuple["_Part", ...]:
        return _parts(self._regular, view, self.rect, self.target, self._by_fields)


def _keeps_fields(spec: FrameSpec, target: Target) -> bool:
    tall_enough = spec.crop[3] >= 2 * spec.format.subsampling[1]  # for each field to have chroma
    return target.spec is not None and target.spec.interlaced and tall_enough and not spec.rotation % 180


@lru_cache(maxsize=64)
def _parts(spec: FrameSpec, view: View, rect: Rect, target: Target, by_fields: bool) -> tuple["_Part", ...]:
    look, background = look_of(view), parse_color(view.background)
    background = background if target.alpha else (*background[:3], 255)
    visible, shading = intersect(rect, (0, 0, *target.size)), None
    if visible is not None:
        shading = picture_shading(spec, rect, visible, view.filter, 1.0, False, look, background)
    # Levels, the controls and floats are clipped as R'G'B'. Bounds do that only for RGB, or gray to gray.
    clips = color_steps(spec, look) != color_steps(spec, AS_STORED) or spec.format.limits is not None
    bounded = target.clips_to_gamut and (len(target.color) == 3 or spec.format.model == "gray")
    linear = not (shading and shading.stages) and (
        bounded or not clips or (target.floating and look == AS_STORED)
    )
    word_bytes = spec.format.word.itemsize
    if not by_fields:
        return (_Part(shading, visible, target, background, linear, word_bytes),)
    assert target.spec is not None
    parts = []
    for parity in (0, 1):
        source_parity = parity ^ (spec.field_order != target.spec.field_order)
        own, rows = (
            field_shading(shading, visible, source_parity, parity) if shading and visible else (None, None)
        )
        if rows is None or rows[3] < 1:
            own = rows = None
        parts.append(
            _Part(own, rows, field_target(target, parity), background, linear, word_bytes, source_parity)
        )
    return tuple(parts)


@dataclass
class _Part:
    """A whole picture, or one of its fields. Its programs are made when they are first needed."""

    shading: Shading | None  # None if the picture lies outside the target
    visible: Rect | None
    target: Target
    background: RGBA
    linear: bool
    word_bytes: int
    source_parity: int | None = None

    def draw(self, source: Planes, planes: Planes, threads: int | None) -> None:
        shading = self.shading
        ordinary = shading is None or not shading.color[0].floats or _all_ordinary(shading, source)
        if ordinary and self._direct is not None and self._direct.run(source, planes, threads):
            return
        assert shading is not None and self.visible is not None
        self._bars.run((), planes, threads)
        (_, y, width, height), target = self.visible, self.target
        fill: Callable[..., Planes] = self._sampled if ordinary else self._shaded
        format = "gbrap:f32" if target.alpha else "gbrp:f32"
        if (shading.stages or not ordinary) and max(c.depth for c in target.color) <= 8 and target.is_srgb:
            fill, format = self._painted, "rgba" if target.alpha else "rgb0"
        program = _from_rgb(format, self.visible, target)
        for top, bottom, low, high in strips(y, y + height, width, target.subsampling[1]):
            program.run(fill(source, low - y, high - y, threads), planes, threads, (top, bottom), low - y)

    @cached_property
    def _bars(self) -> Program:
        return Program(background_passes(self.visible, self.target, self.background))

    @cached_property
    def _direct(self) -> Program | None:
        shading, target, opaque = self.shading, self.target, None
        if shading is None or self.visible is None:
            return self._bars
        if not self.linear:
            return None
        background: RGBA | None = self.background
        own = max(channel.component.subsampling for channel in shading.color)
        own = own[::-1] if shading.transposed else own
        if shading.alpha and not target.alpha and any(map(int.__gt__, target.subsampling, own)):
            # The colour of a transparent pixel must not leak into the chroma of its neighbours.
            component, x, y = shading.alpha
            if shading.alpha.floats:
                return None
            background = None
            opaque = (component, (x.first, y.first, x.last + 1 - x.first, y.last + 1 - y.first))
        passes = picture_passes(shading, self.visible, target, background)
        return Program([*passes, *self._bars.passes], self.word_bytes, opaque)

    @cached_property
    def _to_floats(self) -> Program:
        assert self.shading is not None
        format = "gbrap:f32" if self.shading.alpha else "gbrp:f32"
        target = frame_target(describe(format, self.shading.size))
        return Program(picture_passes(self.shading, (0, 0, *self.shading.size), target), self.word_bytes)

    def _sampled(self, source: Planes, top: int, bottom: int, threads: int | None) -> Planes:
        assert self.shading is not None
        values = np.empty((4, bottom - top, self.shading.size[0]), np.float32)
        red, green, blue, alpha = values
        self._to_floats.run(source, (green, blue, red, alpha), threads, (top, bottom), target_top=top)
        rgb = values[:3] if self.linear else apply_stages(values[:3], self.shading.stages)
        return self._blended(rgb, alpha.clip(0, 1, out=alpha) if self.shading.alpha else None)

    def _shaded(self, source: Planes, top: int, bottom: int, threads: int | None) -> Planes:
        """For floats that are NaN or huge, which the passes know nothing of."""
        assert self.shading is not None
        columns, rows = slice(0, self.shading.size[0]), slice(top, bottom)
        if not self.shading.transposed:
            return self._blended(*numpy_loops.shade(self.shading, source, columns, rows))
        rgb, alpha = numpy_loops.shade(self.shading, source, rows, columns)
        return self._blended(rgb.transpose(0, 2, 1), np.transpose(alpha))

    def _blended(self, rgb: NDArray[Any], alpha: Any) -> Planes:
        if alpha is not None and not self.target.alpha:
            below = self.target.from_srgb(np.reshape(self.background[:3], (3, 1, 1)) / 255).astype(np.float32)
            rgb = below + alpha * (rgb - below)
        red, green, blue = rgb.astype(np.float32, copy=False)
        return (
            green,
            blue,
            red,
            np.broadcast_to(np.asarray(1 if alpha is None else alpha, np.float32), red.shape),
        )

    def _painted(self, source: Planes, top: int, bottom: int, threads: int | None) -> Planes:
        """The painter has the stages in C, and its 8 bits are all that such a target holds."""
        assert self.shading is not None
        image = np.empty((bottom - top, self.shading.size[0], 4), np.uint8)
        shading = self.shading
        if shading.alpha and not self.target.alpha:
            shading = shading.derive(_blending)
            image.view(np.uint32)[...] = np.array(self.background, np.uint8).view(np.uint32)
        quad = Quad((0, 0, *image.shape[1::-1]), (0, -top), shading, Pixels(source, 0))
        host().paint([quad], image, "rgba", threads)
        return (image.reshape(len(image), -1),)


def _blending(shading: Shading) -> Shading:
    return replace(shading, blend=True)


def _all_ordinary(shading: Shading, source: Planes) -> bool:
    for component, x, y in shading.channels:
        rows = source[component.plane][y.first : y.last + 1]
        values = read_codes(rows, component, x.last + 1)[:, x.first :]
        if not -HUGE_SAMPLE < values.min() <= values.max() < HUGE_SAMPLE:
            return False
    return True


@lru_cache(maxsize=32)
def _from_rgb(format: str, visible: Rect, target: Target) -> Program:
    return Program(picture_passes(unscaled(format, visible), visible, target))
