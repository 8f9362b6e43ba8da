"""Time yuvkit beside its peers, on the same frames, and check that each drew the same picture."""

import argparse
import pkgutil
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from benchmarks import groups, report
from benchmarks.results import CannotRunError, WrongPictureError

GROUPS = [module.name for module in pkgutil.iter_modules(groups.__path__) if not module.name.startswith("_")]


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; default: all"
    )
    parser.add_argument(
        "-k", default="", metavar="WORDS", help="only the rows whose title has all these words"
    )
    parser.add_argument(
        "-o", type=Path, default=Path("build/benchmarks"), metavar="FOLDER", help="default: %(default)s"
    )
    args = parser.parse_args(arguments)
    if unknown := set(args.groups) - set(GROUPS):
        parser.error(f"unknown group {', '.join(sorted(unknown))}; use any of {', '.join(GROUPS)}")

    def wanted(title: str) -> bool:
        return all(word in title.lower() for word in args.k.lower().split())

    print(", ".join(f"{name}: {value}" for name, value in report.machine().items()))
    print("Each cell: the median, ± half the distance between its quartiles, [the worst error in levels].")
    results: report.Results = {}
    pages, status = [], 0
    for name in args.groups or GROUPS:
        heading, rows = name, []
        try:
            group = import_module(f"{groups.__name__}.{name}")
            heading = group.__doc__.splitlines()[0].rstrip(".")
            for row in group.run(wanted):
                rows += [row] if wanted(row.title) else []
        except (CannotRunError, ImportError) as why:
            print(f"\n{name} cannot run here: {why}", file=sys.stderr)
            status = status or int(name in args.groups)
        except WrongPictureError as why:
            print(f"\n{name} stopped: {why}", file=sys.stderr)
            status = 1
        if rows:
            results[heading] = rows
            pages.append(f"\n### {heading}\n\n{report.table(rows)}\n")
            print(pages[-1], end="", flush=True)

    args.o.mkdir(parents=True, exist_ok=True)
    (args.o / "results.md").write_text("".join(pages), encoding="utf-8")
    report.write_json(results, args.o / "results.json")
    charted = find_spec("matplotlib") and report.write_chart(results, args.o / "chart.png")
    chart = ", chart.png" if charted else ""
    print(f"\nWrote results.md, results.json{chart} in {args.o}")
    return status


if __name__ == "__main__":
    sys.exit(main())
