"""Converting and scaling I420 to BGRA with `bilinear`, on one thread."""

from collections.abc import Iterator
from statistics import geometric_mean

from benchmarks.contest import contest
from benchmarks.results import Entry, Row, Wanted
from benchmarks.work import Work

_STEPS = {
    "1080p to 720p": ((1920, 1080), (1280, 720)),
    "4K to 1080p": ((3840, 2160), (1920, 1080)),
    "720p to 1080p": ((1280, 720), (1920, 1080)),
    "1080p to 640x360": ((1920, 1080), (640, 360)),
    "1080p to 1366x768": ((1920, 1080), (1366, 768)),
    "1918x1078 to 1001x563": ((1918, 1078), (1001, 563)),
}
_NOTE = (
    "Each peer runs its fastest chain. Those scale chroma to half the output's size and then repeat it, "
    "where yuvkit interpolates it for every pixel; that, and other sample positions, is most of their error."
)


def run(wanted: Wanted) -> Iterator[Row]:
    rows = []
    for rotation in (0, 90):
        for name, (size, scaled) in _STEPS.items():
            if wanted(title := f"{name}, quarter turn" if rotation else name):
                work = Work("i420", size, "bgra", "bilinear", scaled, rotation)
                # Beyond a half, two taps skip rows, so a loop that reads them all is no floor.
                rows.append(contest(title, work, with_floor=size[1] <= 2 * scaled[1]))
                yield rows[-1]
    if len(rows) == 2 * len(_STEPS):
        own = Entry("yuvkit", [geometric_mean(row.ours.median for row in rows)])
        best = Entry("best of each row", [geometric_mean(row.rival.median for row in rows)])
        yield Row("Geometric mean", own, [best], note=_NOTE)
