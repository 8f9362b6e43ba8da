"""Measure PSNR and SSIM between two clips, on their stored codes, and find the first difference.

The exit status is 0 if they are equal, 1 if they differ, and 2 on an error.
"""

import itertools
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from yuvkit.analysis.compare import compare
from yuvkit.app import outputs, terminal, values
from yuvkit.app.comparison import report
from yuvkit.app.inputs import (
    FILE_HELP,
    add_flags_by_side,
    borrowed_options,
    open_input,
    select_frames,
    side_options,
)
from yuvkit.errors import FrameError, OptionError, UndescribedError
from yuvkit.opening import can_guess
from yuvkit.sources.clip import Clip


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help=FILE_HELP)
    parser.add_argument("b", metavar="B", help="the clip to set against it")
    parser.add_argument(
        "--frames", type=values.frames, default=slice(None), metavar="START:STOP", help="only these frames"
    )
    parser.add_argument(
        "--frames-b", type=values.frames, metavar="START:STOP", help="B's frames, where they are not A's"
    )
    parser.add_argument("--per-frame", action="store_true", help="print a row for each frame too")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    parser.add_argument(
        "--csv", nargs="?", const="-", metavar="FILE", help="write a row for each frame, or print them"
    )
    parser.add_argument("--plot", metavar="IMAGE", help="draw PSNR and SSIM by frame")
    add_flags_by_side(parser, "ab")


def run(args: Namespace) -> int:
    inputs = [args.a, args.b]
    printers = args.json + [args.csv, args.plot].count("-")
    if inputs == ["-", "-"]:
        raise OptionError("only one of A and B can be standard input; name a file for the other")
    if printers > 1:
        raise OptionError("only one result can go to standard output; give --csv and --plot a file each")
    for path in filter(None, (args.csv, args.plot)):
        outputs.InputFiles(inputs).refuse_overwriting(path)
    if args.csv and args.plot and outputs.are_one_file(args.csv, args.plot):
        raise OptionError(f"--csv and --plot both name {args.plot!r}; give each a file of its own")
    if args.plot:
        outputs.image_type(args.plot)

    with ExitStack() as stack:
        a, b = _open_both(args, stack)
        result = _measure(a, b, args.frames, args.frames_b or args.frames)
    if args.json:
        terminal.print_json(report.as_json(result))
    elif not printers:
        report.print_text(result, args.per_frame)
    if args.csv:
        with outputs.replacing(args.csv, inputs) as file:
            file.write(report.as_csv(result).encode())
    if args.plot:
        from yuvkit.app.comparison.plot import plot

        outputs.save_image(plot(result), args.plot, inputs)
    return 0 if result.equal else 1


def _open_both(args: Namespace, stack: ExitStack) -> tuple[Clip, Clip]:
    clips: dict[str, Clip] = {}
    undescribed: dict[str, UndescribedError] = {}
    for side in "ab":
        path = getattr(args, side)
        try:
            clips[side] = stack.enter_context(open_input(path, Namespace(**side_options(args, side))))
        except UndescribedError as error:
            if undescribed or not can_guess(path):  # a pipe's first bytes are already read
                raise
            undescribed[side] = error
    for side, why in undescribed.items():
        path, (other,) = getattr(args, side), clips.values()
        options = borrowed_options(other, why.known)
        clips[side] = stack.enter_context(open_input(path, Namespace(**options)))
        terminal.note(f"Took what {path!r} leaves unsaid of its size and format from {other.name!r}.")
    a, b = clips["a"], clips["b"]
    if a.format.depth != b.format.depth:
        terminal.note(
            f"A has {a.format.depth} bits and B {b.format.depth}; the fewer are shifted left to match."
        )
    if (a.format.alpha is None) != (b.format.alpha is None):
        terminal.note("Only one of the two has alpha, so alpha is left out.")
    return a, b


def _measure(a: Clip, b: Clip, frames_a: slice, frames_b: slice) -> report.Result:
    (from_a, count_a), (from_b, count_b) = select_frames(a, frames_a), select_frames(b, frames_b)
    total = min((count for count in (count_a, count_b) if count is not None), default=None)
    pairs = itertools.zip_longest(from_a, from_b)
    scored, longer = {}, None
    for left, right in terminal.progress(pairs, "Comparing", total):
        if left is None or right is None:
            longer = "b" if left is None else "a"
            break
        try:
            scored[left[0]] = compare(left[1], right[1])
        except FrameError as why:
            raise type(why)(f"cannot compare frame {left[0]:,}: {why}") from None
    return report.Result(
        report.Input(a.name, a.format.name, a.size, count_a),
        report.Input(b.name, b.format.name, b.size, count_b),
        scored,
        longer,
    )
