"""The cost of a call to `to_rgb(out=)`: a 64x64 I420 frame, in cache."""

from collections.abc import Iterator

import numpy as np

import yuvkit as yk
from benchmarks import pictures
from benchmarks.results import Entry, Row, Wanted
from benchmarks.timing import race

_SIZE = (64, 64)


def run(wanted: Wanted) -> Iterator[Row]:
    data, out = pictures.packed(pictures.picture("i420", _SIZE)).tobytes(), np.empty((*_SIZE, 3), np.uint8)
    frame = yk.Frame.from_buffer(data, "i420", _SIZE)
    calls = {
        "to_rgb": lambda: yk.to_rgb(frame, out=out),
        "to_rgb with nearest": lambda: yk.to_rgb(frame, out=out, filter="nearest"),
        "Making the Frame too": lambda: yk.to_rgb(yk.Frame.from_buffer(data, "i420", _SIZE), out=out),
    }
    times = race({title: call for title, call in calls.items() if wanted(title)}, burst=50, unit="us")
    for title, samples in times.items():
        yield Row(title, Entry("yuvkit", samples), unit="us")
