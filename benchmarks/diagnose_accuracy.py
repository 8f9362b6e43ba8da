"""How often `diagnose` names a fault with its fix, ends in the right picture, or raises a false alarm.

Usage: python -m benchmarks.diagnose_accuracy CACHE_FOLDER [--set tuning] [--part NAME...] [--misses]
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import yuvkit as yk
from benchmarks.guess_accuracy import make_dump
from benchmarks.guess_pictures import SETS, fetch, is_screenshot
from support import dumps, written
from support.faults import cases, follow_fixes
from yuvkit.picture.format_names import find_format

_SIZES = [(320, 240), (480, 270), (640, 360)]
# GStreamer pads the rows of some or all of these formats at each of these sizes.
_RAGGED = [(322, 242), (426, 240), (852, 480), (854, 480), (350, 286), (161, 121), (1366, 768), (250, 141)]
_PADDED = [
    "yuv420p",
    "yuv420p",
    "nv12",
    "nv21",
    "yuv422p",
    "yuv444p",
    "rgb24",
    "bgr24",
    "gray",
    "yuv420p10le",
]
_HEALTHY_EACH = 6
_COLORFUL = 8  # the mean spread of R, G and B under which exchanging U and V changes little


def _healthy(rgb: np.ndarray, random: np.random.Generator) -> tuple[str, yk.Frame]:
    format, treatment = dumps.pick(random, dumps.FORMATS), dumps.pick(random, dumps.TREATMENTS)
    full_range = random.random() < 0.3
    data = dumps.frame_bytes(
        dumps.treat(rgb, treatment, random.random(), random), format, full_range=full_range
    )
    return treatment, yk.Frame.from_buffer(
        data, format, rgb.shape[1::-1], range="full" if full_range else None
    )


Verdicts = Iterator[tuple[str, bool, object]]  # a row of the table, whether it was right, and what was said


def _faults(sources: list[Path], args: argparse.Namespace) -> Verdicts:
    for seed, source in list(enumerate(sources))[:: args.every]:
        random = np.random.default_rng(seed)
        rgb = next(dumps.views([Image.fromarray(np.load(source)[0])], _SIZES[seed % len(_SIZES)], 1, random))
        colorful = np.ptp(rgb, axis=2).mean() > _COLORFUL
        for name, case in cases(rgb, dumps.pick(random, dumps.FILLINGS)).items():
            if colorful or name not in ("swapped-uv", "planar-as-interleaved", "interleaved-as-planar"):
                found = [(finding.fault, finding.fix) for finding in yk.diagnose(case.frame())]
                yield name, (case.fault, case.fix) in found, (source.stem, found)
        for treatment, frame in (_healthy(rgb, random) for _ in range(_HEALTHY_EACH)):
            found = [(finding.fault, finding.fix) for finding in yk.diagnose(frame)]
            yield "healthy, and nothing said", not found, (source.stem, treatment, frame, found)


def _healthy_dumps(sources: list[Path], args: argparse.Namespace) -> Verdicts:
    for generator in ("ffmpeg-screen", "ffmpeg-pattern", "gstreamer-screen", "gstreamer-pattern"):
        for seed in range(args.seed, args.seed + args.count // 3):
            dump = make_dump(sources, seed, generator, 900)
            for given in args.given:
                with yk.open(dump.data, **dump.options) as clip:
                    source = dump.data if given == "file" else None
                    findings = yk.diagnose(clip[0], source=source, options=clip.options)
                found = [(finding.fault, finding.fix) for finding in findings]
                yield f"healthy {generator}, {given}", not found, (dump.traits, dump.options, found)


def _padded(sources: list[Path], args: argparse.Namespace) -> Verdicts:
    """Each dump is opened with its true size and format, and every fix is followed."""
    for seed in range(args.seed, args.seed + args.count):
        random, source, size, format = (
            np.random.default_rng(seed),
            sources[seed % len(sources)],
            (4, 4),
            "gray",
        )
        while not any(plane.row_bytes(size[0]) % 4 for plane in find_format(format).planes):
            size, format = _RAGGED[random.integers(len(_RAGGED))], str(random.choice(_PADDED))
        count, kind = int(random.integers(1, 4)), "screen" if is_screenshot(source) else "moving"
        pictures = [Image.fromarray(frame) for frame in np.load(source)]
        content = written.random_content(kind, pictures, size, count, random)
        if seed % 3 == 0:
            content = str(random.choice(" ".join(written.PATTERNS["gstreamer"]).split()))
        dump = written.gstreamer(content, format, size, count)
        for given in args.given:
            try:
                right, fixes = follow_fixes(dump, whole_file=given == "file")
            except yk.Error as error:
                right, fixes = False, f"DOES NOT OPEN: {error}"
            name = content if seed % 3 == 0 else source.stem
            yield f"GStreamer's padding, from a {given}", right, (seed, name, count, dump.options, fixes)


_PARTS = {"faults": _faults, "healthy": _healthy_dumps, "padded": _padded}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path, help="where the pictures are kept, outside the checkout")
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--part", choices=_PARTS, nargs="+", default=list(_PARTS))
    parser.add_argument("--given", choices=("frame", "file"), nargs="+", default=("frame", "file"))
    parser.add_argument("--count", type=int, default=150, help="of dumps with padded rows")
    parser.add_argument("--seed", type=int, default=100_000, help="of the first dump")
    parser.add_argument("--every", type=int, default=1, help="make faults in only every so many pictures")
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    args = parser.parse_args()
    warnings.simplefilter("ignore", yk.Notice)

    sources = fetch(args.set, args.cache)
    for part in args.part:
        results = defaultdict(list)
        for name, right, said in _PARTS[part](sources, args):
            results[name].append(right)
            if args.misses and not right:
                print(name, said, flush=True)
        for name, verdicts in results.items():
            print(f"{name:36}{sum(verdicts):5} of {len(verdicts):<5}{np.mean(verdicts):7.1%}", flush=True)


if __name__ == "__main__":
    main()
