"""Lowering: from a shading to the textures and passes that a kind of GPU can run. Pure, like planning.

A pass computes, for output pixel (i, j),

    rgba = stages(constant + the sum over its fetches of weights @ (the four lanes of the texture, filtered))

so a shader needs no knowledge of formats: NV12 is one fetch for Y and one for U and V together.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import Component, Size, divide_up
from yuvkit.scene.colors import RGBA
from yuvkit.scene.filters import WIDE_FILTERS, lands_on_samples, reach
from yuvkit.scene.quad import FLOAT_DEPTH, PLAIN_BITS, STAGE_BITS, Axis, Channel, Filter, Shading
from yuvkit.scene.stages import Stage

Vector = tuple[float, float, float, float]

_SPAN_WIDTH = 2048  # texels in a row of a whole-buffer texture: the least that ES 3 guarantees
_HALFWAY_SCALE = 32767  # between two passes, 0..1 is held as 0.5..1.5 times this, with room for overshoot


class GpuProfile(NamedTuple):
    """What a kind of GPU can sample.

    A modern one reads integer texels and computes its own weights. A legacy one has a sampler over 8-bit
    textures and nothing else: its fetches have stride 1, no bit fields, and lanes that run from 0 to 1.
    """

    family: Literal["modern", "legacy"]
    lanes: tuple[int, ...] = (1, 2, 4)  # channel counts that a texture may have
    single: bool = False  # planes that share a buffer go up as one texture (modern only)


class TextureShape(NamedTuple):
    width: int
    height: int
    lanes: int
    word: int  # bytes in a lane


class TextureSource(NamedTuple):
    """How one texture is filled."""

    shape: TextureShape
    plane: int | None  # None: the whole buffer, wrapped into rows
    bottom_up: bool = False  # rows go up in memory order, which is the reverse of the plane's
    unpack: Component | None = None  # the host extracts this component first
    unpack_shift: int = 0  # and shifts it left by this


class Fetch(NamedTuple):
    """Sample (i, j) is texel (offset + i * stride, j), or texel number offset + i * stride + j * pitch."""

    texture: int  # indexes the sources, then the prepasses' results
    lanes: int
    x: Axis
    y: Axis
    filter: Filter  # a wide one acts along one axis: x in a prepass, y after it
    weights: tuple[Vector, ...]  # what each lane adds to R, G, B and A
    stride: int = 1
    offset: int = 0
    pitch: int | None = None
    field: tuple[int, int] | None = None  # the (shift, mask) of the code in each lane
    swap: bool = False  # 16-bit lanes are big-endian
    floats: bool = False  # lanes are the bits of floats


class RenderPass(NamedTuple):
    fetches: tuple[Fetch, ...]
    constant: Vector
    target: TextureShape | None = None  # a prepass rounds its result into an integer texture of this shape
    stages: tuple[Stage, ...] = ()
    missing: RGBA = (0, 0, 0, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Lowered:
    sources: tuple[TextureSource, ...]
    prepasses: tuple[RenderPass, ...]
    final: RenderPass
    longest_side: int  # of all its textures


class SharedBuffer(NamedTuple):
    """Planes within one run of words."""

    length: int
    top_rows: tuple[int, ...]  # where each plane's first word lies in it


def can_lower(shading: Shading, profile: GpuProfile) -> bool:
    """Whether such a GPU keeps the samples' precision. A sampler has 8 bits, and a prepass's result 15."""
    if profile.family == "legacy":
        return shading.sample_bits == PLAIN_BITS
    in_two_passes = any(_filter(shading, channel, profile) in WIDE_FILTERS for channel in shading.channels)
    return shading.sample_bits <= STAGE_BITS or not in_two_passes


def lower(shading: Shading, planes: Planes, profile: GpuProfile, span: SharedBuffer | None = None) -> Lowered:
    """Only the planes' shapes, types and strides are looked at."""
    sources: list[TextureSource] = []
    merged: dict[Fetch, NDArray[np.float64]] = {}
    for channel, gains in _gains(shading):
        plane = planes[channel.component.plane]
        if span is not None:
            source, fetch, lanes = _read_span(channel, plane, span)
        elif profile.family == "modern":
            source, fetch, lanes = _read_integers(channel, plane, shading.channels, profile)
        else:
            source, fetch, lanes = _read_normalized(channel, plane, profile)
        if source not in sources:
            sources.append(source)
        fetch = fetch._replace(texture=sources.index(source), filter=_filter(shading, channel, profile))
        if source.bottom_up:
            fetch = fetch._replace(y=_mirrored(fetch.y, source.shape.height))
        # Components that lie in the same texels are fetched together.
        merged[fetch] = merged.get(fetch, 0) + np.outer(lanes, gains)

    constant = np.array([*(row[3] for row in shading.transform), 0 if shading.alpha else shading.opacity])
    fetches: list[Fetch] = []
    prepasses: list[RenderPass] = []
    for fetch, weights in merged.items():
        if shading.filter in WIDE_FILTERS and fetch.filter != "nearest" and profile.family == "modern":
            top = fetch.field[1] if fetch.field else 256 ** sources[fetch.texture].shape.word - 1
            prepass, fetch = _in_two_passes(fetch, top, shading, len(sources) + len(prepasses))
            prepasses.append(prepass)
            constant -= weights.sum(axis=0) * top / 2
            weights = weights * top / _HALFWAY_SCALE
        fetches.append(fetch._replace(weights=_vectors(weights)))
    shapes = [source.shape for source in sources] + [p.target for p in prepasses if p.target]
    longest = max((max(shape[:2]) for shape in shapes), default=0)
    final = RenderPass(tuple(fetches), _vector(constant), None, shading.stages, shading.missing)
    return Lowered(tuple(sources), tuple(prepasses), final, longest)


def _vector(values: Iterable[float]) -> Vector:
    red, green, blue, alpha = map(float, values)
    return red, green, blue, alpha


def _vectors(rows: Iterable[Any]) -> tuple[Vector, ...]:
    return tuple(map(_vector, rows))


def _gains(shading: Shading) -> Iterable[tuple[Channel, list[float]]]:
    """What one code of each channel adds to R, G, B and A."""
    for index, channel in enumerate(shading.color):
        yield channel, [*(row[index] for row in shading.transform), 0]
    if shading.alpha:
        yield shading.alpha, [0, 0, 0, shading.opacity / shading.alpha.largest_code]


def _filter(shading: Shading, channel: Channel, profile: GpuProfile) -> Filter:
    if shading.filter == "nearest" or (lands_on_samples(channel.x) and lands_on_samples(channel.y)):
        return "nearest"
    return shading.filter if profile.family == "modern" else "bilinear"


def _mirrored(axis: Axis, length: int) -> Axis:
    return Axis(length - axis.start, -axis.step, length - 1 - axis.last, length - 1 - axis.first)


def _one_lane(lane: int, gain: float = 1.0) -> list[float]:
    return [gain * (index == lane) for index in range(4)]


def _fetch(channel: Channel, lanes: int, **address: Any) -> Fetch:
    return Fetch(0, lanes, channel.x, channel.y, "nearest", (), floats=channel.floats, **address)


def _bit_field(component: Component, plane: NDArray[Any]) -> dict[str, Any]:
    whole = component.depth == 8 * plane.itemsize
    field = None if whole else (component.places[0][1], 2**component.depth - 1)
    return {"field": field, "swap": not plane.dtype.isnative}


def _as_stored(component: Component, plane: NDArray[Any], lanes: int) -> TextureSource:
    shape = TextureShape(plane.shape[1] // lanes, len(plane), lanes, plane.itemsize)
    # Floats go up top first, since the shader settles ties between nearest samples towards the later row.
    return TextureSource(shape, component.plane, plane.strides[0] < 0 and component.depth != FLOAT_DEPTH)


def _unpacked_size(component: Component, plane: NDArray[Any]) -> Size:
    """Every sample that the plane holds, so that a change of crop keeps the texture."""
    return divide_up(plane.shape[1] - component.places[0][0], component.step), len(plane)


_Reading = tuple[TextureSource, Fetch, list[float]]  # the last is the code, as a sum of the lanes


def _read_integers(
    channel: Channel, plane: NDArray[Any], channels: tuple[Channel, ...], profile: GpuProfile
) -> _Reading:
    component = channel.component
    lanes = min(other.component.step for other in channels if other.component.plane == component.plane)
    lanes = lanes if lanes in profile.lanes else 1
    offset, lane = divmod(component.places[0][0], lanes)
    fetch = _fetch(
        channel, lanes, stride=component.step // lanes, offset=offset, **_bit_field(component, plane)
    )
    return _as_stored(component, plane, lanes), fetch, _one_lane(lane)


def _read_span(channel: Channel, plane: NDArray[Any], span: SharedBuffer) -> _Reading:
    component, word = channel.component, plane.itemsize
    width = _SPAN_WIDTH
    while width * width < span.length:
        width *= 2
    pitch, step = (stride // word for stride in plane.strides)
    offset = span.top_rows[component.plane] + component.places[0][0] * step
    fetch = _fetch(
        channel, 1, stride=component.step * step, offset=offset, pitch=pitch, **_bit_field(component, plane)
    )
    return (
        TextureSource(TextureShape(width, divide_up(span.length, width), 1, word), None),
        fetch,
        _one_lane(0),
    )


def _read_normalized(channel: Channel, plane: NDArray[Any], profile: GpuProfile) -> _Reading:
    component = channel.component
    if plane.itemsize == 1 and component.depth == 8 and component.step in profile.lanes:
        lanes = _one_lane(component.places[0][0], 255)
        return _as_stored(component, plane, component.step), _fetch(channel, component.step), lanes
    # Codes move to the top of their bytes, so that a sampler which rounds each lane to 8 bits loses least.
    count = 1 if component.depth <= 8 else 2
    shift = 8 * count - component.depth
    shape = TextureShape(*_unpacked_size(component, plane), count, 1)
    lanes = [255 * 256**lane * (lane < count) / 2**shift for lane in range(4)]
    return TextureSource(shape, component.plane, False, component, shift), _fetch(channel, count), lanes


def _in_two_passes(fetch: Fetch, top: int, shading: Shading, result: int) -> tuple[RenderPass, Fetch]:
    """Filter the rows that are needed into a texture of the output's width, then filter its columns."""
    across, down = shading.size[::-1] if shading.transposed else shading.size
    ends, margin = (
        (fetch.y.start, fetch.y.start + (down - 1) * fetch.y.step),
        reach(fetch.filter, fetch.y) + 1,
    )
    first, last = max(fetch.y.first, int(min(ends) - margin)), min(fetch.y.last, int(max(ends) + margin))
    rows = fetch._replace(
        y=Axis(first + 0.5, 1, first, last), weights=_vectors(np.eye(4) * _HALFWAY_SCALE / top)
    )
    target = TextureShape(across, last - first + 1, fetch.lanes, 2)
    x, y = Axis(0.5, 1, 0, across - 1), Axis(fetch.y.start - first, fetch.y.step, 0, last - first)
    return RenderPass((rows,), _vector([_HALFWAY_SCALE / 2] * 4), target), Fetch(
        result, fetch.lanes, x, y, fetch.filter, ()
    )
