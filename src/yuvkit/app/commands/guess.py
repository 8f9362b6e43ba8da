"""Find a raw dump's size, format, stride and padding from its pixels. Flags that you give are held fixed.

Exits with 1 if the file does not look like raw video in a format that can be guessed.
"""

import warnings
from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import Any

import yuvkit as yk
from yuvkit.analysis.guess import Candidate, guess
from yuvkit.analysis.guess.dump import open_dump
from yuvkit.analysis.guess.signatures import other_content
from yuvkit.app import inputs, outputs, terminal
from yuvkit.app.flags import option_flags
from yuvkit.scene.tiles import grid_shape
from yuvkit.sources.files import Cursor, open_bytes

_NOT_VIDEO = 1
_LEAST_CONFIDENCE = 0.1  # of all the candidates together
_MOST_PIPED = 256 << 20
_CELL = (480, 330)
_GAP = 6


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a raw dump, a folder or pattern of them, or - for standard input"
    )
    parser.add_argument("--json", action="store_true", help="print the candidates as JSON")
    parser.add_argument(
        "--sheet", metavar="IMAGE", help="also draw the candidates side by side in this image"
    )
    inputs.add_input_flags(parser)


def run(args: Namespace) -> int:
    if args.sheet:
        outputs.image_type(args.sheet)
    source = _standard_input() if args.file == "-" else args.file
    candidates = guess(source, **inputs.input_options(args))
    if args.sheet and candidates:
        outputs.save_image(_sheet(source, candidates), args.sheet, [args.file])
    unread = sum(candidate.confidence for candidate in candidates) < _LEAST_CONFIDENCE
    if args.json:
        terminal.print_json({"candidates": [_as_json(candidate) for candidate in candidates]})
    elif not unread:
        _print(args.file, candidates)
    elif candidates:
        _print_table(candidates)
    if unread:
        name = "standard input" if args.file == "-" else repr(args.file)
        terminal.note(f"{name} {_why_unread(source, candidates, bool(inputs.input_options(args)))}")
    return _NOT_VIDEO if unread else 0


def _why_unread(source: Any, candidates: list[Candidate], has_flags: bool) -> str:
    with open_dump(source) as dump:
        if not dump.length:
            return "is empty"
        content = other_content(dump)
    held = " with those flags" if has_flags else ""
    unpacked = f", once decompressed with {dump.compression}," if dump.compression else ""
    if candidates:
        return (
            f"could not be read{held}: none of these readings is likely. It may be too plain a picture, or "
            "in a format that is not guessed; pass what you know, such as --format or --size"
        )
    if content:
        return f"is{unpacked} not raw video: {content}"
    return (
        f"is{unpacked} not raw video{held}: no reading of it looks like a picture. It may be noise, or "
        "compressed, in which case try `yuvkit info`"
    )


def _standard_input() -> bytes:
    with closing(open_bytes("-")) as data:
        cursor, read = Cursor(data), bytearray()
        while len(read) < _MOST_PIPED and (more := cursor.read(1 << 20)):
            read += more
    return bytes(read)


def _as_json(candidate: Candidate) -> dict[str, Any]:
    return {name: getattr(candidate, name) for name in ("confidence", "options", "frames", "evidence")}


def _title(candidate: Candidate) -> str:
    width, height = candidate.options["size"]
    return f"{candidate.options['format']} {width}x{height}"


def _other_flags(candidate: Candidate) -> str:
    return " ".join(option_flags({k: v for k, v in candidate.options.items() if k not in ("format", "size")}))


def _print(path: str, candidates: list[Candidate]) -> None:
    best = candidates[0]
    terminal.say(f"Best guess: {_title(best)}, with {best.confidence:.0%} confidence")
    for sentence in best.evidence:
        terminal.say(f"  {sentence}")
    terminal.say(f"\n{terminal.plain(inputs.command_line('play', path, best.options))}")
    if len(candidates) > 1:
        terminal.say()
        _print_table(candidates)


def _print_table(candidates: list[Candidate]) -> None:
    rows = [(f"{c.confidence:.0%}", _title(c), f"{c.frames:,}", _other_flags(c)) for c in candidates]
    terminal.print_table(("Confidence", "Reading", "Frames", "Other flags"), rows)


def _sheet(source: Any, candidates: list[Candidate]) -> Any:
    tiles = []
    for rank, candidate in enumerate(candidates, 1):
        quietly = warnings.catch_warnings(action="ignore", category=yk.Notice)
        with quietly, yk.open(source, **candidate.options) as clip:
            frame = clip[len(clip) // 2]
        label = f"{rank}. {_title(candidate)}  {candidate.confidence:.0%}\n{_other_flags(candidate)}".strip()
        tiles.append(yk.Tile(frame, overlays=[yk.Text(label, anchor="bottomleft", size=14, background=True)]))
    columns, rows = grid_shape(len(tiles))
    size = (columns * (_CELL[0] + _GAP) - _GAP, rows * (_CELL[1] + _GAP) - _GAP)
    with yk.Renderer() as renderer:
        return renderer.render(yk.grid(tiles, size, gap=_GAP), size)
