"""One piece of conversion work, and the memory that every contender does it in."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

import yuvkit as yk
from benchmarks import pictures

Call = Callable[[], object]

_RING_BYTES = 128 << 20  # of inputs, and as much again of outputs: more than a core's caches hold
_PAGE = 4096


@dataclass(frozen=True)
class Work:
    format: str
    size: tuple[int, int]
    order: str
    filter: str
    scaled: tuple[int, int] | None = None  # before it is turned
    rotation: int = 0
    threads: int = 1

    @property
    def out_size(self) -> tuple[int, int]:
        size = self.scaled or self.size
        return size[::-1] if self.rotation else size


class Slot(NamedTuple):
    data: np.ndarray  # the frame's bytes
    planes: tuple[np.ndarray, ...]
    out: np.ndarray


# Binds a converter to one slot. All that can be prepared is prepared before it returns the call.
Binder = Callable[[Slot], Call]


@cache
def _memory(purpose: str) -> np.ndarray:
    memory = np.ones(4 * _RING_BYTES if purpose.startswith("8K") else _RING_BYTES + _PAGE, np.uint8)
    return memory[-memory.ctypes.data % _PAGE :]


def cut(purpose: str, length: int) -> list[np.ndarray]:
    pitch = -(-length // _PAGE) * _PAGE
    memory = _memory(purpose if 3 * pitch <= _RING_BYTES else f"8K {purpose}")
    return [memory[start : start + length] for start in range(0, len(memory) - pitch + 1, pitch)]


class Ring:
    """Copies of the frame, and outputs. Each call takes the next of both, so that none is found in cache."""

    def __init__(self, work: Work) -> None:
        self.picture = pictures.picture(work.format, work.size)
        data, shape = pictures.packed(self.picture), (*work.out_size[::-1], len(work.order))
        inputs, outputs = cut("inputs", len(data)), cut("outputs", int(np.prod(shape)))
        for copy in inputs:
            copy[...] = data
        self.slots = []
        for index in range(max(len(inputs), len(outputs))):
            copy, out = inputs[index % len(inputs)], outputs[index % len(outputs)].reshape(shape)
            self.slots.append(Slot(copy, yk.Frame.from_buffer(copy, work.format, work.size).planes, out))
        self._turn = 0

    def cycle(self, bind: Binder) -> Call:
        calls = [bind(slot) for slot in self.slots]

        def call() -> None:
            self._turn += 1
            calls[self._turn % len(calls)]()

        return call

    def drawn_by(self, bind: Binder) -> np.ndarray:
        self.slots[0].out[...] = 0
        bind(self.slots[0])()
        return self.slots[0].out


def ours(work: Work) -> Binder:
    def bind(slot: Slot) -> Call:
        options = {"matrix": pictures.MATRIX, "rotation": work.rotation}
        frame = yk.Frame.from_buffer(slot.data, work.format, work.size, **options)
        how = {"order": work.order, "filter": work.filter, "out": slot.out, "threads": work.threads}
        return partial(yk.to_rgb, frame, work.out_size, **how)

    return bind


def in_turn(*calls: Call) -> Call:
    return calls[0] if len(calls) == 1 else lambda: [call() for call in calls]


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count)


def in_bands(work: Work, chains: Callable[[Work], dict[str, Binder]]) -> dict[str, Binder]:
    """Threads for a converter that has none: each takes a band of the picture, with a context of its own."""
    if work.threads == 1:
        return chains(work)
    count = work.threads
    band = replace(work, size=(work.size[0], work.size[1] // count), threads=1)
    each = [chains(band) for _ in range(count)]

    def part(array: np.ndarray, index: int) -> Any:
        return np.array_split(array, count)[index]

    def bind(name: str, slot: Slot) -> Call:
        own, *others = (
            binders[name](Slot(part(slot.data, i), tuple(part(p, i) for p in slot.planes), part(slot.out, i)))
            for i, binders in enumerate(each)
        )

        def call() -> None:
            started = [_helpers(count - 1).submit(other) for other in others]
            own()
            for future in started:
                future.result()

        return call

    return {name: partial(bind, name) for name in each[0]}
