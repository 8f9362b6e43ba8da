"""How often `guess` is right, on dumps of random layout made from real pictures.

Usage: python -m benchmarks.guess_accuracy CACHE_FOLDER [--set tuning] [--count 1000] [--misses]
"""

import argparse
import time
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

import yuvkit as yk
from benchmarks.guess_habits import habitual_dump
from benchmarks.guess_pictures import SETS, fetch
from support.dumps import Dump, judge, random_dump

GENERATORS = {"first": random_dump, "second": habitual_dump}


def make_dump(sources: list[Path], seed: int, generator: str, largest: int = 4096) -> Dump:
    pictures = [Image.fromarray(frame) for frame in np.load(sources[seed % len(sources)])]
    return GENERATORS[generator](pictures, seed, largest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path, help="where the pictures are kept, outside the checkout")
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--generator", choices=GENERATORS, default="first")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first dump")
    parser.add_argument("--largest", type=int, default=4096, help="the widest dump, in pixels")
    parser.add_argument("--misses", action="store_true", help="print each dump that is guessed wrongly")
    args = parser.parse_args()
    warnings.simplefilter("ignore", yk.Notice)

    sources, results, slowest = fetch(args.set, args.cache), defaultdict(list), (0.0, "")
    for seed in range(args.seed, args.seed + args.count):
        source = sources[seed % len(sources)]
        dump = make_dump(sources, seed, args.generator, args.largest)
        started = time.process_time()
        candidates = yk.guess(dump.data)
        slowest = max(slowest, (time.process_time() - started, "{format} {size}".format(**dump.options)))
        verdict = judge(dump, candidates)
        confidence = candidates[0].confidence if candidates else 0
        sureness = "confidence of 50% or more" if confidence >= 0.5 else "confidence under 50%"
        for trait in ("all", *dump.traits, sureness):
            results[trait].append(verdict)
        if args.misses and not all(verdict):
            print(seed, verdict, source.stem, dump.traits, dump.frames, dump.options, flush=True)
            for candidate in candidates[:3]:
                print("     ", candidate.confidence, candidate.frames, candidate.options)

    print(f"{len(sources)} pictures and videos; slowest guess {slowest[0]:.2f} s of CPU time ({slowest[1]})")
    print(f"{'':28}{'dumps':>6}{'layout first':>14}{'exact in three':>16}")
    for trait, verdicts in sorted(results.items(), key=lambda item: (item[0] != "all", item[0])):
        layout, exact = np.mean(verdicts, axis=0)
        print(f"{trait:28}{len(verdicts):6}{layout:14.1%}{exact:16.1%}")


if __name__ == "__main__":
    main()
