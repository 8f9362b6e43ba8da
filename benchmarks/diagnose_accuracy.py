"""How often `diagnose` names each fault with its fix, and how often it speaks up about a healthy frame.

Usage: python -m benchmarks.diagnose_accuracy CACHE_FOLDER [--set tuning] [--misses]
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

import yuvkit as yk
from benchmarks.guess_pictures import SETS, fetch
from support import dumps
from support.faults import cases

_SIZES = [(320, 240), (480, 270), (640, 360)]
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path, help="where the pictures are kept, outside the checkout")
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    args = parser.parse_args()

    results = defaultdict(list)
    for seed, source in enumerate(fetch(args.set, args.cache)):
        random = np.random.default_rng(seed)
        rgb = next(dumps.views([Image.fromarray(np.load(source)[0])], _SIZES[seed % len(_SIZES)], 1, random))
        colorful = np.ptp(rgb, axis=2).mean() > _COLORFUL
        for name, case in cases(rgb, dumps.pick(random, dumps.FILLINGS)).items():
            if colorful or name not in ("swapped-uv", "planar-as-interleaved", "interleaved-as-planar"):
                found = [(finding.fault, finding.fix) for finding in yk.diagnose(case.frame())]
                results[name].append((case.fault, case.fix) in found)
                if args.misses and not results[name][-1]:
                    print(source.stem, name, found)
        for treatment, frame in (_healthy(rgb, random) for _ in range(_HEALTHY_EACH)):
            findings = yk.diagnose(frame)
            results["healthy, and nothing said"].append(not findings)
            if args.misses and findings:
                print(source.stem, "healthy", treatment, frame, [(f.fault, f.fix) for f in findings])
    for name, verdicts in results.items():
        print(f"{name:28}{sum(verdicts):5} of {len(verdicts):<5}{np.mean(verdicts):7.1%}")


if __name__ == "__main__":
    main()
