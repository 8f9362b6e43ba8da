"""How often `guess` is right, and whether its confidence can be believed, on dumps of random layout.

Usage: python -m benchmarks.guess_accuracy CACHE_FOLDER [--generator NAME...] [--count 200] [--misses]
"""

import argparse
import time
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

import yuvkit as yk
from benchmarks.guess_habits import habitual_dump, round_dump
from benchmarks.guess_pictures import SETS, fetch, is_screenshot
from support import sensors, written
from support.dumps import Dump, judge, layout_confidence, random_dump

_WRITTEN = [f"{writer}-{kind}" for writer in written.WRITERS for kind in ("moving", "screen", "pattern")]
_OTHERS = {
    "first": random_dump,
    "second": habitual_dump,
    "third": round_dump,
    "sensor": sensors.random_dump,
    "tiled": written.tiled_dump,
    "unknown": written.unknown_dump,
}
GENERATORS = [*_WRITTEN, *_OTHERS]
_SURE = 0.9


def make_dump(sources: list[Path], seed: int, generator: str, largest: int = 4096) -> Dump:
    writer, _, kind = generator.partition("-")
    if kind in ("moving", "screen"):
        sources = [source for source in sources if is_screenshot(source) == (kind == "screen")]
    source = sources[seed % len(sources)]
    pictures = [] if kind == "pattern" else [Image.fromarray(frame) for frame in np.load(source)]
    if generator in _OTHERS:
        return _OTHERS[generator](pictures, seed, largest)
    seed = 8 * seed + 2 + _WRITTEN.index(generator)  # so that they do not all draw the same sizes and formats
    tuning = source.parent.name == "tuning"
    return written.random_dump(writer, kind, pictures, seed, largest, fitted_only=tuning)


def _row(name: str, results: list[tuple[bool, bool, bool]]) -> str:
    right, exact, sure = np.array(results).T
    both = (right & sure).sum()
    believed = f"{both} of {sure.sum()}"
    shares = f"{right.mean():13.1%}{exact.mean():16.1%}{believed:>17}{both / max(1, right.sum()):17.0%}"
    return f"{name:32}{len(results):6}{shares}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path, help="where the pictures are kept, outside the checkout")
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--generator", choices=GENERATORS, nargs="+", default=GENERATORS)
    parser.add_argument("--count", type=int, default=200, help="of dumps from each generator")
    parser.add_argument("--seed", type=int, default=100_000, help="of the first dump; the fit starts at 0")
    parser.add_argument("--largest", type=int, default=4096, help="the widest dump, in pixels")
    parser.add_argument("--traits", action="store_true", help="give a row to each kind of size, padding...")
    parser.add_argument("--misses", action="store_true", help="print each dump that is guessed wrongly")
    args = parser.parse_args()
    warnings.simplefilter("ignore", yk.Notice)

    sources, everything, slowest = fetch(args.set, args.cache), [], (0.0, "")
    print(f"{'':32}{'dumps':>6}  right first  exact in three  right when sure  sure when right")
    for generator in args.generator:
        results = defaultdict(list)
        for seed in range(args.seed, args.seed + args.count):
            dump = make_dump(sources, seed, generator, args.largest)
            started = time.process_time()
            candidates = yk.guess(dump.data)
            slowest = max(slowest, (time.process_time() - started, f"{generator}, seed {seed}"))
            result = (*judge(dump, candidates), layout_confidence(candidates) >= _SURE)
            if dump.frames:  # an unknown format has no right answer; its row only shows misplaced confidence
                everything.append(result)
            for name in (generator, *(f"  {trait}" for trait in dump.traits if args.traits)):
                results[name].append(result)
            if args.misses and not result[0]:
                print(generator, seed, dump.traits, dump.frames, dump.options)
                for candidate in candidates[:3]:
                    print("     ", candidate.confidence, candidate.frames, candidate.options)
        for name in sorted(results, key=lambda name: (name != generator, name)):
            print(_row(name, results[name]), flush=True)
    if everything:
        print(_row("all", everything))
    print(f"{len(sources)} pictures and videos; slowest guess {slowest[0]:.2f} s of CPU time ({slowest[1]})")


if __name__ == "__main__":
    main()
