"""Laying overlays, or any quads, over a target that is not 8-bit RGB."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.backends.host import host
from yuvkit.output.passes import Program
from yuvkit.output.planning import layer_passes
from yuvkit.output.strips import field_of, strips, unscaled
from yuvkit.output.targets import Target, field_target, frame_target
from yuvkit.picture.format_names import with_sample_type
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import Size, divide_up
from yuvkit.picture.samples import read_codes
from yuvkit.picture.spec import with_format
from yuvkit.scene.quad import Quad, cut_out


def draw_quads(quads: Sequence[Quad], target: Target, planes: Planes, threads: int | None) -> None:
    """Lay quads over what the planes hold. Samples that they do not touch keep their codes."""
    if planes[0].dtype == np.float16:  # passes write half floats, but read none
        wide = tuple(plane.astype(np.float32) for plane in planes)
        draw_quads(quads, _in_float32(target), wide, threads)
        for plane, values in zip(planes, wide, strict=True):
            plane[...] = values
        return
    width, height = target.size
    fields = (0, 1) if target.spec is not None and target.spec.interlaced else (None,)
    spans = np.array([quad.rect[1::2] for quad in quads]).reshape(-1, 2).cumsum(axis=1)
    below = _translucent_alpha(target, planes)
    for top, bottom, low, high in strips(0, height, width, target.subsampling[1], len(fields)):
        inside = np.flatnonzero((spans[:, 0] < high) & (spans[:, 1] > low)).tolist()
        if not inside:
            continue
        layer = _layer(
            cut_out([quads[i] for i in inside], (0, low, width, high - low)), (width, high - low), threads
        )
        color: NDArray[Any] = layer
        if below is not None or not target.is_srgb:
            color = _for_target(layer, target, None if below is None else below[low:high])
        for parity in fields:
            part, count = target if parity is None else field_target(target, parity), len(fields)
            for pixels, alpha in [(color, False)] + [(layer, True)] * (below is not None):
                _layer_program(part, pixels.dtype.kind == "f", alpha).run(
                    field_of((pixels.reshape(high - low, -1),), parity),
                    field_of(planes, parity),
                    threads,
                    (top // count, divide_up(bottom, count)),
                    low // count,
                )


@lru_cache(maxsize=32)
def _in_float32(target: Target) -> Target:
    assert target.spec is not None
    spec = with_format(target.spec, with_sample_type(target.spec.format, np.dtype(np.float32)))
    return replace(frame_target(spec), encode=target.encode)


@lru_cache(maxsize=32)
def _layer_program(target: Target, floats: bool, alpha: bool) -> Program:
    width, height = target.samples((1, 1))
    shading = unscaled("rgba:f32" if floats else "rgba", (0, 0, width, max(1, height)))
    return Program(layer_passes(shading, target, alpha))


def _layer(quads: list[Quad], size: Size, threads: int | None) -> NDArray[np.uint8]:
    """Premultiplied R, G and B, then the share of what is below that shows through.

    The painter draws only on opaque images, so that share is the difference between black and white below.
    """
    on_black, on_white = (
        np.zeros((size[1], size[0], 4), np.uint8),
        np.full((size[1], size[0], 4), 255, np.uint8),
    )
    for image in (on_black, on_white):
        host().paint(quads, image, "rgba", threads)
    # As whole words, which is several times as fast as every fourth byte. Red is the lowest.
    layer, through = on_black.view("<u4"), on_white.view("<u4")
    through -= layer
    through <<= 24
    layer &= 0xFFFFFF
    layer |= through
    return on_black


def _translucent_alpha(target: Target, planes: Planes) -> NDArray[Any] | None:
    """A copy of the target's alpha, unless it has none that matters."""
    if target.alpha is None:
        return None
    codes = read_codes(planes[target.alpha.plane], target.alpha, target.size[0])
    return codes.copy() if codes.min() < target.full_alpha else None


def _for_target(layer: NDArray[np.uint8], target: Target, alpha: NDArray[Any] | None) -> NDArray[Any]:
    """The layer in the target's transfer, and weighed against the straight alpha of what is below."""
    result: NDArray[Any] = np.divide(layer, 255, dtype=np.float32)
    touched = np.nonzero(layer[..., 3] < 255)
    color, through = result[touched][:, :3].T, result[touched][:, 3]
    cover = 1 - through
    color = target.from_srgb((color / cover).clip(0, 1)) * cover
    if alpha is not None:
        through = through * alpha[touched] / target.full_alpha
        color, through = color / (cover + through), through / (cover + through)
    result[touched] = np.vstack([color, through]).T
    return result
