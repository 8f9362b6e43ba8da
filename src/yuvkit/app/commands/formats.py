"""List the pixel formats, each under its FFmpeg, FourCC, GStreamer, V4L2 and GenICam names."""

from argparse import ArgumentParser, Namespace
from typing import Any

from yuvkit.app import terminal
from yuvkit.options import squash
from yuvkit.picture.format_names import ALL_FORMATS, find_format
from yuvkit.picture.pixel_format import PixelFormat

HEADERS = ("Format", "Sampling", "Depth", "Planes", "Bits a pixel", "Other names")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="", metavar="NAME", help="only names that contain this")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> int:
    wanted = squash(args.name)
    rows = [row for row in ALL_FORMATS if any(wanted in squash(name) for name in (row.name, *row.aliases))]
    rows = rows or [find_format(args.name)]  # a FourCC or a prefixed name; or else it fails with the nearest
    if args.json:
        terminal.print_json({"formats": [_facts(row) for row in rows]})
    else:
        terminal.print_table(HEADERS, map(cells, rows))
    return 0


def _facts(format: PixelFormat) -> dict[str, Any]:
    return {
        "name": format.name,
        "aliases": format.aliases,
        "model": format.model,
        "subsampling": format.subsampling,
        "depth": format.depth,
        "sample_type": format.sample_type,
        "tiled": bool(format.tiles),
        "alpha": format.alpha is not None,
        "planes": [format.plane_name(index) for index in range(len(format.planes))],
        "bits_per_pixel": round(sum(p.bits / p.pixels / p.lines for p in format.planes), 2),
    }


def cells(format: PixelFormat) -> tuple[str, ...]:
    """One row of the table, under `HEADERS`."""
    facts, (across, down) = _facts(format), format.subsampling
    sampling = f"4:{4 // across}:{4 // across if down == 1 else 0}"
    return (
        format.name,
        {"yuv": sampling, "rgb": "RGB", "gray": "gray", "bayer": "Bayer"}[format.model],
        f"{format.depth}{' float' * (format.sample_type == 'float')}",
        ", ".join(facts["planes"]).upper(),
        f"{facts['bits_per_pixel']:g}",
        " ".join(format.aliases),
    )
