"""Conversion with interpolated chroma (the default), on one thread."""

from collections.abc import Iterator

from benchmarks.contest import contest, conversions
from benchmarks.results import Row, Wanted


def run(wanted: Wanted) -> Iterator[Row]:
    for title, work in conversions("bilinear").items():
        if wanted(title):
            yield contest(title, work)
