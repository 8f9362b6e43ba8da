"""Interlace progressive videos, deinterlace them, and print each method's luma PSNR against the original.

python -m benchmarks.deinterlace_accuracy VIDEO...
"""

import argparse
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import av
import numpy as np

import yuvkit as yk
from benchmarks.peers.deinterlacers import FILTERS, filtered

_FIELDS = 60


def _lumas(path: Path) -> list[np.ndarray]:
    with av.open(path) as video:
        frames = [frame.reformat(format="yuv420p") for frame in islice(video.decode(video=0), _FIELDS)]
    return [yk.Frame.from_av(frame).component("y") for frame in frames[: len(frames) // 2 * 2]]


def _psnr(made: Iterable[np.ndarray], lumas: list[np.ndarray]) -> float:
    """Of the mean squared error over every field, the first and the last included."""
    errors = [np.mean((a.astype(np.float32) - b) ** 2) for a, b in zip(made, lumas, strict=True)]
    return float(10 * np.log10(255**2 / np.mean(errors)))


def scores(lumas: list[np.ndarray]) -> dict[str, float]:
    woven = [top.copy() for top in lumas[::2]]
    for frame, bottom in zip(woven, lumas[1::2], strict=True):
        frame[1::2] = bottom[1::2]
    ours = [yk.Frame.from_array(frame, "gray", field_order="tff") for frame in woven]
    theirs = [av.VideoFrame.from_ndarray(frame, "gray") for frame in woven]
    for index, frame in enumerate(theirs):
        frame.pts = index
    methods = {
        "yuvkit": (frame.planes[0] for frame in yk.deinterlaced(ours)),
        **{name: (frame.to_ndarray() for frame in filtered(name, theirs)) for name in FILTERS},
        "one field": (frame.field(index).planes[0] for frame in ours for index in (0, 1)),
        "woven": (frame for frame in woven for _ in (0, 1)),
    }
    return {name: _psnr(made, lumas) for name, made in methods.items()}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.deinterlace_accuracy", description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO")
    rows = {path.name: scores(_lumas(path)) for path in parser.parse_args().videos}
    methods = list(next(iter(rows.values())))
    rows["mean"] = {method: float(np.mean([row[method] for row in rows.values()])) for method in methods}
    print(f"{'dB':40}" + "".join(f"{method:>11}" for method in methods))
    for name, row in rows.items():
        print(f"{name:40}" + "".join(f"{psnr:11.2f}" for psnr in row.values()))


if __name__ == "__main__":
    main()
