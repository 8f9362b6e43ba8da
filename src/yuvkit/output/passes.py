"""Passes: all that the pixel loops of a conversion are told. They know no format name or colour science.

A pass fills a rectangle of some components that share a grid. Each input is weighed by its taps into one
value for each sample, and then

    value = clip(bias + the sum of gains * inputs, low, high)

which is blended if the pass says so, and rounded unless the result is `floating`.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from yuvkit.backends.host import host
from yuvkit.backends.numpy_loops import weigh
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import Component, divide_up
from yuvkit.picture.samples import read_codes
from yuvkit.picture.spec import MAX_SIDE, Rect
from yuvkit.scene.filters import Taps

_ALL_ROWS = (0, MAX_SIDE)
_STRIP_SAMPLES = 1 << 16  # keeps NumPy's temporaries small


class Blend(IntEnum):
    """In both kinds, a = clip(alpha_gain * the last input, 0, 1)."""

    NONE = 0
    STRAIGHT = 1  # a * value + (1 - a) * the result's background
    PREMULTIPLIED = 2  # value + a * the code that is already there


class Input(NamedTuple):
    component: Component
    x: Taps  # along the target's rows
    y: Taps


class Result(NamedTuple):
    component: Component
    gains: tuple[float, ...]
    bias: float
    low: float
    high: float
    background: float
    floating: bool
    # The pass writes every component of this plane. It clears the spare bits of pixels of up to four bytes.
    owner: bool


class Pass(NamedTuple):
    rect: Rect  # in samples of its results
    inputs: tuple[Input, ...]
    results: tuple[Result, ...]
    transposed: bool = False  # the target's rows run down the source's columns
    blend: Blend = Blend.NONE
    alpha_gain: float = 0

    @property
    def lines(self) -> int:
        """Picture rows for each of its own."""
        return self.results[0].component.subsampling[1]


class Program:
    """Passes, ready to run. With `opaque`, they hold only if that alpha is full throughout that rectangle."""

    def __init__(
        self, passes: Iterable[Pass], word_bytes: int = 1, opaque: tuple[Component, Rect] | None = None
    ) -> None:
        self.passes, self.word_bytes, self.opaque = tuple(passes), word_bytes, opaque
        self._compiled = None
        if host().NAME == "cpu":
            from yuvkit import core

            self._core, self._thread_count = core._core, core.thread_count
            self._compiled = self._core.make_conversion(tuple(map(flat, self.passes)), word_bytes, opaque)

    def run(
        self,
        source: Planes,
        target: Planes,
        threads: int | None,
        rows: tuple[int, int] = _ALL_ROWS,
        source_top: int = 0,
        target_top: int = 0,
    ) -> bool:
        """Make the picture rows from one up to another. False if the source is not opaque, and had to be.

        Planes that are not subsampled may be strips, which start at the rows `source_top` and `target_top`.
        """
        if self._compiled is None:
            return self.run_in_numpy(source, target, threads, rows, source_top, target_top)
        return self._core.convert(
            self._compiled, source, target, *rows, source_top, target_top, self._thread_count(threads)
        )

    def run_in_numpy(
        self,
        source: Planes,
        target: Planes,
        threads: int | None,
        rows: tuple[int, int] = _ALL_ROWS,
        source_top: int = 0,
        target_top: int = 0,
    ) -> bool:
        if self.opaque is not None:
            alpha, (x, y, width, height) = self.opaque
            codes = read_codes(source[alpha.plane][y : y + height], alpha, x + width)[:, x:]
            if codes.min() < 2**alpha.depth - 1:
                return False
        for each in self.passes:
            _, top, width, height = each.rect
            end, step = min(top + height, divide_up(rows[1], each.lines)), divide_up(_STRIP_SAMPLES, width)
            for row in range(max(top, divide_up(rows[0], each.lines)), end, step):
                _make_rows(each, source, target, row, min(end, row + step), source_top, target_top)
        return True


def flat(each: Pass) -> tuple[Any, ...]:
    """As the C core takes it. Inputs that share their taps name the same filter, which it looks for."""
    filters = {id(taps): taps for source in each.inputs for taps in (source.x, source.y)}
    index = list(filters).index
    return (
        each.rect,
        each.lines,
        tuple((t.first.astype(np.int32), t.weights.astype(np.float32)) for t in filters.values()),
        tuple((source.component, index(id(source.x)), index(id(source.y))) for source in each.inputs),
        tuple(result._replace(gains=(*result.gains, 0, 0, 0, 0)[:4]) for result in each.results),
        *each[3:],
    )


def _make_rows(
    each: Pass, source: Planes, target: Planes, top: int, bottom: int, source_top: int, target_top: int
) -> None:
    (left, y, width, _), values = each.rect, []
    for component, across, down in each.inputs:
        first, weights = down.first[top - y : bottom - y] - source_top, down.weights[top - y : bottom - y]
        low, high, end = (
            first.min(),
            first.max() + weights.shape[1],
            across.first.max() + across.weights.shape[1],
        )
        plane = source[component.plane]
        if each.transposed:
            codes = read_codes(plane[:end], component, high)[:, low:].T
        else:
            codes = read_codes(plane[low:high], component, end)
        values.append(weigh(weigh(codes, first - low, weights, 0), *across, 1).astype(np.float32))
    alpha = np.clip(each.alpha_gain * values[-1], 0, 1) if each.blend else np.float32(1)
    finished = []
    for result in each.results:
        component = result.component
        plane = target[component.plane][top - target_top : bottom - target_top]
        terms = (gain * value for gain, value in zip(result.gains, values, strict=True) if gain)
        value = np.clip(
            sum(terms, np.full((len(plane), width), result.bias, np.float32)), result.low, result.high
        )
        if each.blend == Blend.STRAIGHT:
            value = result.background + alpha * (value - result.background)
        elif each.blend == Blend.PREMULTIPLIED:
            value = value + alpha * read_codes(plane, component, left + width)[:, left:]
        finished.append((result, plane, value))
    for result, plane, _ in finished:
        if result.owner and not (result.floating or result.component.bit_packed):
            plane[:, left * result.component.step : (left + width) * result.component.step] = 0
    for result, plane, value in finished:
        component = result.component
        if result.floating:
            plane[:, component.places[0][0] :: component.step][:, left : left + width] = value
        else:
            codes = (np.clip(value, 0, 2**component.depth - 1) + 0.5).astype(np.uint32)
            _replace_codes(plane, component, left, codes)


def _replace_codes(plane: Any, component: Component, left: int, codes: Any) -> None:
    """Store codes from the sample `left` on, and leave every other bit as it is."""
    bits, period = 8 * plane.itemsize, len(component.places)
    for phase in range(period):
        repeat, place = divmod(left + phase, period)
        word, shift = component.places[place]
        these, mask = codes[:, phase::period] << shift, (1 << component.depth) - 1 << shift
        for index in range(divide_up(shift + component.depth, bits)):
            words = plane[:, word + index :: component.step][:, repeat : repeat + these.shape[1]]
            words &= ~(mask >> index * bits) & (1 << bits) - 1
            words |= (these >> index * bits).astype(plane.dtype)
