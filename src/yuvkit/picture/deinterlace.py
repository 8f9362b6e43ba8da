"""Motion-adaptive deinterlacing from a frame and the one before it, so that a live feed is not delayed.

A field's own rows are kept. Each missing sample has two estimates:

- temporal: the other field at that place. For a frame's first field that is the mean of the fields before and
  after it; for the second, the field before. It is exact where nothing moves.
- spatial: a cubic through the field's own four nearest rows, plus a little of the other field's finest
  vertical detail. That is limited by the field's own contrast, so that a flat area shows no ghost.

The first errs in proportion to the motion, and the second to the vertical detail, so the spatial estimate's
weight follows motion² / (motion² + detail²), in steps of a quarter. Every step is a mean, a comparison or a
saturating sum, so that the C core never widens a sample.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ArgumentTypeError
from yuvkit.options import choice
from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.c_core import c_core
from yuvkit.picture.coerce import as_frame, is_frame_like
from yuvkit.picture.decode import decoded
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import Component
from yuvkit.picture.samples import read_codes, write_codes
from yuvkit.picture.spec import describe

RATES = ("field", "frame")

_MOST_DETAIL = 96  # in 8-bit levels; with no bound, strong edges would leave a trace after a cut
_ASSUMED_FPS = 30  # the faster of the two interlaced rates, so that a guessed time is never too late
_GAPS_KEPT = 8


class _History(NamedTuple):
    """The previous frame, as planes that hold each of its fields in that field's rows."""

    layout: tuple[object, ...]
    fields: tuple[Planes, Planes]


def deinterlaced(frames: Iterable[Any], rate: str = "field") -> Iterator[Frame]:
    """Progressive frames: one for each field of an interlaced frame, or with `rate="frame"` for its first.

    Frames that are not tagged with a `field_order` pass through. None is read before it is needed.
    """
    count = 2 if choice("rate", rate, RATES) == "field" else 1
    if is_frame_like(frames) or isinstance(frames, str | bytes) or not isinstance(frames, Iterable):
        raise ArgumentTypeError(
            f"expected a clip or an iterable of frames, got {type(frames).__name__}; open a file with "
            "yuvkit.open, and for a single frame use frame.field(0)"
        )
    fields_of = Deinterlacer(count).fields
    return (field for frame in frames for field in fields_of(as_frame(frame), getattr(frames, "fps", None)))


class Deinterlacer:
    """What one stream has to remember from frame to frame. `count` is the fields to give of each."""

    def __init__(self, count: int = 2) -> None:
        self._count = count
        self._history: _History | None = None
        self._time: float | None = None
        self._gaps: deque[float] = deque(maxlen=_GAPS_KEPT)

    def fields(self, frame: Frame, fps: float | None = None) -> Iterator[Frame]:
        """The next frame's fields, or the frame itself if it is progressive. Its memory is read for each."""
        if self._time is not None and frame.time is not None and frame.time > self._time:
            self._gaps.append(frame.time - self._time)
        history, self._history, self._time = self._history, None, frame.time
        if not spec_of(frame).interlaced:
            yield frame
            return
        frame = decoded(frame, keep_fields=True)
        duration = min(self._gaps, default=1 / (fps or _ASSUMED_FPS))  # a gap may span lost frames
        planes = []
        for index in range(self._count):
            field = _field(frame, history, index, duration)
            planes.append(field.planes)
            yield field
        # The source may reuse its memory. Each result holds one of the fields, which spares a copy.
        self._history = _History(_layout(frame), (planes[0], planes[1] if planes[1:] else _copy(frame)))


def deinterlaced_field(frame: Frame, previous: Frame | None, index: int, duration: float = 0.0) -> Frame:
    """Field 0 (the earlier) or 1 of a frame lasting `duration` seconds, for callers that seek."""
    history = None
    if previous is not None:
        previous = decoded(previous, keep_fields=True)
        history = _History(_layout(previous), (previous.planes, previous.planes))
    return _field(decoded(frame, keep_fields=True), history, index, duration)


def _field(frame: Frame, history: _History | None, index: int, duration: float) -> Frame:
    if history is None or history.layout != _layout(frame) or frame.format.sample_type != "unsigned":
        planes = frame.field(index).planes  # nothing tells motion from detail, so the field stands alone
    else:
        planes = reused_planes(frame.format, frame.size)
        rows = slice(None, None, -1 if frame.flip else 1)
        groups = zip(planes, frame.planes, history.fields[index], history.fields[1 - index], strict=True)
        for number, group in enumerate(groups):
            _fill_plane(frame, number, index, *(plane[rows] for plane in group))
    for plane in planes:
        plane.flags.writeable = False  # the next frame is worked out from them
    spec = describe(frame.format, frame.size, **spec_of(frame).options() | {"field_order": None})
    return Frame(spec, planes, None if frame.time is None else frame.time + index * duration / 2, True)


def _fill_plane(frame: Frame, number: int, index: int, target: NDArray[Any], *sources: NDArray[Any]) -> None:
    field = (index ^ (frame.field_order == "bff"), bool(index))
    components = [component for component in frame.format.components if component.plane == number]
    if len(target) < 2:
        target[...] = sources[0]
    elif code := _one_code_to_a_word(components, target.dtype):
        _filter()(target, *map(_regular, sources), *field, *code)
    else:
        target[...] = 0
        for component in components:
            count = component.size(frame.size)[0]
            codes = [np.array(read_codes(each, component, count), np.uint16, order="C") for each in sources]
            _filter()(filled := np.empty_like(codes[0]), *codes, *field, component.depth, 0)
            write_codes(target, component, filled)


def _layout(frame: Frame) -> tuple[object, ...]:
    return frame.format, frame.size, frame.flip, frame.field_order


def _copy(frame: Frame) -> Planes:
    planes = reused_planes(frame.format, frame.size)
    for target, source in zip(planes, frame.planes, strict=True):
        target[...] = source
    return planes


def _one_code_to_a_word(components: list[Component], word: np.dtype[Any]) -> tuple[int, int] | None:
    """Their (depth, shift), if all agree. The filter is vertical, so it need not part such components."""
    codes = {(component.depth, shift) for component in components for _, shift in component.places}
    if len(codes) != 1 or any(component.bit_packed for component in components):
        return None
    code = codes.pop()
    return code if word == np.uint16 or (word == np.uint8 and code == (8, 0)) else None


def _regular(plane: NDArray[Any]) -> NDArray[Any]:
    word = plane.itemsize
    suits = plane.flags.aligned and plane.strides[1] == word and plane.strides[0] % word == 0
    return plane if suits else plane.copy()


def _filter() -> Callable[..., None]:
    return core._core.deinterlace if (core := c_core()) else numpy_filter


def numpy_filter(
    target: NDArray[Any],
    plane: NDArray[Any],
    kept_was: NDArray[Any],
    other_was: NDArray[Any],
    parity: int,
    second: bool,
    depth: int,
    shift: int,
) -> None:
    """The C core's `deinterlace`, to the bit."""
    top, height = (1 << depth) - 1 << shift, len(plane)
    missing = np.arange(1 - parity, height, 2)

    def rows(source: NDArray[Any], *offsets: int) -> Iterator[NDArray[Any]]:
        for offset in offsets:  # past an edge, the nearest row of the same field
            first = (1 - parity + offset) % 2
            at = np.clip(missing + offset, first, height - 1 - (height - 1 - first) % 2)
            yield source[at].astype(np.int32) & top

    far_above, above, below, far_below = rows(plane, -3, -1, 1, 3)
    above_was, below_was, now, was = *rows(kept_was, -1, 1), *rows(plane, 0), *rows(other_was, 0)
    temporal, around = now, _mean(*rows(plane, -2, 2))
    if not second:
        temporal, around = _mean(now, was), _mean(around, _mean(*rows(other_was, -2, 2)))

    between, step = _mean(above, below), abs(above - below)
    curve, fine = between - _mean(far_above, far_below), temporal - around
    contrast = step + abs(curve)

    def eighth(sign: int) -> NDArray[Any]:
        """Of the curve and the fine detail, as far as they have this sign."""
        return _mean(_mean(np.maximum(sign * curve, 0), np.clip(sign * fine, 0, contrast)) >> 1, 0)

    spatial = np.maximum(np.minimum(between + eighth(1), top) - eighth(-1), 0)
    half = _mean(temporal, spatial)
    mixes = [spatial, _mean(spatial, half), half, _mean(temporal, half)]

    motion = abs(now - was) + abs(above - above_was) + abs(below - below_was)
    detail = np.minimum(step + abs(fine), _MOST_DETAIL << depth + shift >> 8)
    codes = np.select([motion > detail >> halvings for halvings in range(4)], mixes, temporal)
    target[parity::2], target[missing] = plane[parity::2], codes & top


def _mean(first: NDArray[Any], second: NDArray[Any] | int) -> NDArray[Any]:
    mean: NDArray[Any] = first + second + 1 >> 1
    return mean
