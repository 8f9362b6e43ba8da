"""Deinterlacing 1080i at the field rate, on one thread: the time for each field."""

from collections.abc import Callable, Iterator
from itertools import count, cycle

import av
import numpy as np

import yuvkit as yk
from benchmarks import pictures
from benchmarks.peers.deinterlacers import FILTERS, filtered
from benchmarks.results import Entry, Row, Wanted, WrongPictureError
from benchmarks.timing import race

_SIZE, _FRAMES = (1920, 1080), 32  # far more than the cache holds
_PAN = 2  # samples from field to field
_LEAST_PSNR = 30


def run(wanted: Wanted) -> Iterator[Row]:
    for label, format in (("I420", "yuv420p"), ("10-bit 4:2:2", "yuv422p10le")):
        if not wanted(title := f"1080i {label}"):
            continue
        still = yk.Frame.from_buffer(pictures.packed(pictures.picture("i420", _SIZE)), "i420", _SIZE)
        still = yk.Frame.from_av(still.to_av().reformat(format=format))
        frames = [_panned(still, 2 * index) for index in range(_FRAMES)]
        sources = {
            "yuvkit": yk.deinterlaced(cycle(frames)),
            **{name: filtered(name, _numbered([frame.to_av() for frame in frames])) for name in FILTERS},
        }
        for name, fields in sources.items():
            _check(name, [next(fields) for _ in range(4)][-1], still, 3)
        times = race({name: _two(fields) for name, fields in sources.items()}, seconds=2, burst=4)
        own, *peers = (Entry(name, [time / 2 for time in each]) for name, each in times.items())
        yield Row(title, own, peers)


def _panned(still: yk.Frame, field: int) -> yk.Frame:
    planes = [np.roll(plane, _PAN * field, axis=1) for plane in still.planes]
    for plane in planes:
        plane[1::2] = np.roll(plane[1::2], _PAN, axis=1)
    return yk.Frame.from_planes(planes, still.format, field_order="tff")


def _numbered(frames: list[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    for frame, frame.pts in zip(cycle(frames), count()):
        yield frame


def _two(fields: Iterator[object]) -> Callable[[], object]:
    return lambda: (next(fields), next(fields))


def _check(name: str, made: yk.Frame | av.VideoFrame, still: yk.Frame, field: int) -> None:
    luma = (made if isinstance(made, yk.Frame) else yk.Frame.from_av(made)).component("y")
    error = (luma - np.roll(still.component("y"), _PAN * field, axis=1).astype(float)) / 2**still.format.depth
    if (psnr := -10 * np.log10(np.mean(error**2))) < _LEAST_PSNR:
        raise WrongPictureError(f"{name}'s field is only {psnr:.1f} dB from the picture")
