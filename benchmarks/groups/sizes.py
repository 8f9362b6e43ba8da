"""Time for each pixel as frames grow: NV12 to BGRA with interpolated chroma, on one thread."""

from collections.abc import Iterator

from benchmarks.results import Entry, Row, Wanted
from benchmarks.timing import race
from benchmarks.work import Ring, Work, ours

_SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160), "8K": (7680, 4320)}


def run(wanted: Wanted) -> Iterator[Row]:
    for title, (width, height) in _SIZES.items():
        if wanted(title):
            work = Work("nv12", (width, height), "bgra", "bilinear")
            times = race({"yuvkit": Ring(work).cycle(ours(work))}, seconds=0.4)["yuvkit"]
            yield Row(title, Entry("yuvkit", [1e6 * ms / (width * height) for ms in times]), unit="ns")
