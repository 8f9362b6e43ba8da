"""Conversion on two threads."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.contest import contest, conversions
from benchmarks.results import Row, Wanted
from benchmarks.work import ours

_ALONE = "yuvkit, 1 thread"


def run(wanted: Wanted) -> Iterator[Row]:
    for filter in ("nearest", "bilinear"):
        for name, work in conversions(filter, threads=2).items():
            if wanted(title := f"{name}, {filter}"):
                alone = {_ALONE: ours(replace(work, threads=1))}
                row = contest(title, work, others=alone)
                row.against = _ALONE
                row.note = "libyuv, swscale and the floor convert half of the picture on each thread."
                yield row
