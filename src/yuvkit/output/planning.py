"""From the planner's shadings to passes: each component goes straight from its own grid to the target's."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.output.passes import Blend, Input, Pass, Result
from yuvkit.output.targets import Target, in_field
from yuvkit.picture.pixel_format import Component, Size, divide_up
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA
from yuvkit.scene.filters import Taps, taps
from yuvkit.scene.quad import Axis, Channel, Filter, Shading
from yuvkit.scene.rects import subtract

# Each component's code, from the shading's three colour channels, its alpha channel and 1.
Rows = dict[Component, NDArray[np.float64]]

_NEGLIGIBLE = 1e-9


def picture_passes(
    shading: Shading, visible: Rect, target: Target, background: RGBA | None = None
) -> list[Pass]:
    """Alpha goes into a target that has room for it. Otherwise it blends over `background`, or is ignored."""
    rows = _color_rows(shading, target)
    if target.alpha is not None:
        gain = target.full_alpha / shading.alpha.largest_code if shading.alpha else 0
        rows[target.alpha] = np.array([0, 0, 0, gain, 0 if gain else target.full_alpha])
    elif shading.alpha is not None and background is not None:
        return _passes(shading, visible, target, rows, Blend.STRAIGHT, _codes(background, target))
    return _passes(shading, visible, target, rows)


def layer_passes(shading: Shading, target: Target, alpha: bool = False) -> list[Pass]:
    """Lay premultiplied colours over the target's colour, or its `alpha`.

    The shading's alpha channel is the share of the target that shows through.
    """
    assert shading.alpha is not None
    rows = _color_rows(shading, target)
    if alpha and target.alpha is not None:
        rows = {target.alpha: np.array([0.0, 0, 0, 0, target.full_alpha])}
    for row in rows.values():
        row[3] = -row[4] / shading.alpha.largest_code
    return _passes(shading, (0, 0, *target.samples((1, 1))), target, rows, Blend.PREMULTIPLIED)


def background_passes(visible: Rect | None, target: Target, color: RGBA) -> Iterator[Pass]:
    """Fill all samples that the picture in `visible` does not use."""
    codes = _codes(color, target)
    for group in _groups(target, target.components):
        results = tuple(_result(target, group, component, (), codes[component]) for component in group)
        whole = (0, 0, *target.samples(group[0].subsampling))
        for rect in subtract(whole, [_on_grid(visible, target, group[0].subsampling)] if visible else []):
            if min(rect[2:]) > 0:
                yield Pass(rect, (), results)


def field_shading(shading: Shading, visible: Rect, source_parity: int, parity: int) -> tuple[Shading, Rect]:
    """The part of a picture that goes from one of its fields to one of the target's, in their rows."""
    x, top, width, height = visible
    skipped = (parity - top) % 2

    def channel(whole: Channel) -> Channel:
        start, step, first, last = whole.y
        first, last = (first + 1 - source_parity) // 2, (last - source_parity) // 2
        return whole._replace(y=Axis(in_field(start + skipped * step, source_parity), step, first, last))

    size = (width, (height + 1 - skipped) // 2)
    color, alpha = tuple(map(channel, shading.color)), shading.alpha and channel(shading.alpha)
    return replace(shading, color=color, alpha=alpha, size=size), (x, (top + skipped) // 2, *size)


def _color_rows(shading: Shading, target: Target) -> Rows:
    matrix = target.encode @ np.array([*shading.transform, (0, 0, 0, 1)])
    return {component: np.insert(row, 3, 0) for component, row in zip(target.color, matrix, strict=True)}


def _codes(color: RGBA, target: Target) -> dict[Component, float]:
    rgb = target.from_srgb(np.array(color[:3]) / 255)
    codes = (*(target.encode @ (*rgb, 1)).tolist(), color[3] / 255 * target.full_alpha)
    return dict(zip(target.components, codes, strict=False))


def _groups(target: Target, components: Sequence[Component]) -> list[list[Component]]:
    """Those that one pass makes: all on one grid, but luma, chroma and alpha apart where their planes are."""

    def kind(component: Component) -> str:
        return "color" if component.name in "uvrgb" else component.name

    mixed = len({(c.plane, kind(c)) for c in target.components}) > len({c.plane for c in target.components})
    groups: dict[Any, list[Component]] = {}
    for component in components:
        groups.setdefault((component.subsampling, mixed or kind(component)), []).append(component)
    return list(groups.values())


def _on_grid(rect: Rect, target: Target, subsampling: Size) -> Rect:
    """The samples that any of these pixels use."""
    (x, y, width, height), (across, down) = rect, subsampling
    bottom = min(divide_up(y + height, down), target.samples(subsampling)[1])
    return x // across, y // down, divide_up(x + width, across) - x // across, bottom - y // down


def _result(
    target: Target,
    group: list[Component],
    component: Component,
    gains: tuple[float, ...],
    bias: float,
    background: float = 0,
) -> Result:
    owner = all(other in group for other in target.components if other.plane == component.plane)
    low, high = target.bounds[target.components.index(component)]
    return Result(component, gains, bias, low, high, background, target.floating, owner)


def _passes(
    shading: Shading,
    visible: Rect,
    target: Target,
    rows: Rows,
    blend: Blend = Blend.NONE,
    backgrounds: dict[Component, float] | None = None,
) -> list[Pass]:
    channels = dict(enumerate(shading.color)) | ({3: shading.alpha} if shading.alpha else {})
    rows = {component: _without_noise(row) for component, row in rows.items()}
    passes = []
    for group in _groups(target, list(rows)):
        rect = _on_grid(visible, target, group[0].subsampling)
        if rect[3] < 1:
            continue
        used = [i for i in channels if any(rows[c][i] for c in group) or (blend and i == 3)]
        inputs = tuple(_input(shading, channels[i], visible, target, group[0].subsampling) for i in used)
        results = tuple(
            _result(target, group, c, tuple(rows[c][used]), rows[c][4], (backgrounds or {}).get(c, 0))
            for c in group
        )
        if blend == Blend.PREMULTIPLIED:  # only the sum is a code
            results = tuple(result._replace(low=-math.inf, high=math.inf) for result in results)
        alpha_gain = 1 / shading.alpha.largest_code if shading.alpha else 0
        passes.append(Pass(rect, inputs, results, shading.transposed, blend, alpha_gain))
    return passes


def _without_noise(row: NDArray[np.float64]) -> NDArray[np.float64]:
    """A matrix times its inverse must leave codes exactly as they are, and draw on no other channel."""
    gains = np.where(np.abs(row[:4]) < _NEGLIGIBLE * np.abs(row[:4]).max(), 0, row[:4])
    return np.append(gains, 0 if abs(row[4]) < _NEGLIGIBLE else row[4])


def _input(shading: Shading, channel: Channel, visible: Rect, target: Target, subsampling: Size) -> Input:
    rect, found = _on_grid(visible, target, subsampling), []
    for index in (0, 1):
        source = index ^ shading.transposed
        pixels = subsampling[index]
        # Chroma is scaled at its own density, and only then reduced to the target's.
        scaled = min(pixels, channel.component.subsampling[source])
        start, step, first, last = (channel.x, channel.y)[source]
        low, length = visible[index], visible[index + 2]
        origin = target.origin(index, scaled) + low // scaled * scaled
        axis = Axis(start + (origin - low - 0.5) * step, step * scaled, first, last)
        if scaled == pixels:
            found.append(_scaling_taps(shading.filter, axis, rect[index + 2]))
        else:
            count = divide_up(low + length, scaled) - low // scaled
            position = (target.origin(index, pixels) + rect[index] * pixels - origin) / scaled
            found.append(
                _reducing_taps(shading.filter, axis, count, position, pixels // scaled, rect[index + 2])
            )
    return Input(channel.component, *found)


@lru_cache(maxsize=32)
def _scaling_taps(filter: Filter, axis: Axis, count: int) -> Taps:
    first, weights = taps(filter, axis, count)
    return _compact(first[:, None] + np.arange(weights.shape[1]), weights, axis)


@lru_cache(maxsize=32)
def _reducing_taps(filter: Filter, axis: Axis, scaled: int, position: float, ratio: int, count: int) -> Taps:
    """`scaled` samples along `axis`, reduced by the two-tap filter widened `ratio` times. Edges repeat."""
    first, weights = _scaling_taps(filter, axis, scaled)
    centres = position + ratio * np.arange(count)[:, None]
    index = np.floor(centres).astype(np.intp) + np.arange(1 - ratio, 1 + ratio)
    shares = np.maximum(0, 1 - np.abs(index - centres) / ratio) / ratio
    index = index.clip(0, scaled - 1)
    samples = first[index][..., None] + np.arange(weights.shape[1])
    return _compact(samples.reshape(count, -1), (shares[..., None] * weights[index]).reshape(count, -1), axis)


def _compact(samples: NDArray[np.intp], weights: NDArray[np.float64], axis: Axis) -> Taps:
    """The fewest taps that give each row's samples their weights."""
    used, count = np.abs(weights) > _NEGLIGIBLE, len(samples)
    first = np.where(used, samples, axis.last).min(axis=1)
    width = int((np.where(used, samples, 0).max(axis=1) - first).max()) + 1
    first = np.minimum(first, axis.last - width + 1)
    cells = samples - first[:, None] + width * np.arange(count)[:, None]
    summed = np.bincount(cells[used], weights[used], count * width)
    return Taps(first, summed.astype(np.float64, copy=False).reshape(count, width))
