"""Conversion with `nearest`, on one thread."""

from collections.abc import Iterator

from benchmarks.contest import SIZES, contest, conversions
from benchmarks.results import Row, Wanted
from benchmarks.work import Work


def run(wanted: Wanted) -> Iterator[Row]:
    for title, work in conversions("nearest").items():
        if wanted(title):
            yield contest(title, work)
    for label, size in SIZES.items():
        if wanted(title := f"{label} I420 to BGRA, then read"):
            yield contest(title, Work("i420", size, "bgra", "nearest"), then_read=True)
