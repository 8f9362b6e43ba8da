"""Measure PSNR and SSIM of encodes against their source, on the stored codes, and find the first difference.

The exit status is 0 if they are equal, 1 if they differ or were compared on luma alone or scaled, and 2 on an
error.
"""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from typing import Any

from yuvkit.analysis.compare import LETTERS, ClipScorer, ComparedClip, offset_in_words, open_alike
from yuvkit.app import inputs, outputs, terminal, values
from yuvkit.app.comparison import report
from yuvkit.app.flags import flag_name, in_flag_words
from yuvkit.errors import OptionError
from yuvkit.sources.clip import Clip


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help=inputs.FILE_HELP)
    parser.add_argument("b", metavar="B", nargs="+", help="the clips to set against it")
    parser.add_argument(
        "--frames", type=values.frames, default=slice(None), metavar="START:STOP", help="only these frames"
    )
    parser.add_argument(
        "--frames-b", type=values.frames, metavar="START:STOP", help="B's frames, where they are not A's"
    )
    inputs.add_offset_flags(parser)
    parser.add_argument("--scale", type=values.size, metavar="WxH", help="bring all clips to this size first")
    parser.add_argument(
        "--threads", type=values.count, metavar="N", help="for measuring (default: all that help)"
    )
    parser.add_argument("--per-frame", action="store_true", help="print a row for each frame too")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    parser.add_argument(
        "--csv", nargs="?", const="-", metavar="FILE", help="write a row for each frame, or print them"
    )
    parser.add_argument("--plot", metavar="IMAGE", help="draw PSNR and SSIM by frame")
    inputs.add_flags_by_side(parser)


def run(args: Namespace) -> int:
    paths = [args.a, *args.b]
    printers = args.json + [args.csv, args.plot].count("-")
    if len(paths) > len(LETTERS):
        raise OptionError(f"compare takes up to {len(LETTERS)} clips, got {len(paths)}")
    if paths.count("-") > 1:
        raise OptionError("only one clip can be standard input; name files for the others")
    if printers > 1:
        raise OptionError("only one result can go to standard output; give --csv and --plot a file each")
    for path in filter(None, (args.csv, args.plot)):
        outputs.InputFiles(paths).refuse_overwriting(path)
    if args.csv and args.plot and outputs.are_one_file(args.csv, args.plot):
        raise OptionError(f"--csv and --plot both name {args.plot!r}; give each a file of its own")
    if args.plot:
        outputs.image_type(args.plot)

    with ExitStack() as stack:
        source, *encodes = _open(paths, args, stack)
        scorer = ClipScorer(
            source, encodes, inputs.frame_offset(args), args.scale, threads=args.threads or None
        )
        for result in scorer.results:
            if args.auto_offset and result.frame_offset:
                terminal.note(f"Lined up: {offset_in_words(result.frame_offset, result)}.")
        for _ in terminal.progress(scorer.run(), "Comparing", source.facts.frames):
            pass
    results = scorer.results
    for result in results:
        result.notes = [in_flag_words(note) for note in result.notes]
        for note in result.notes:
            terminal.note(note)
    if args.json:
        terminal.print_json(report.as_json(results))
    elif not printers:
        report.print_text(results, args.per_frame)
    if args.csv:
        with outputs.replacing(args.csv, paths) as file:
            file.write(report.as_csv(results).encode())
    if args.plot:
        from yuvkit.app.comparison.plot import plot

        outputs.save_image(plot(results), args.plot, paths)
    return 0 if all(result.equal for result in results) else 1


def _open(paths: list[str], args: Namespace, stack: ExitStack) -> list[ComparedClip]:
    options = inputs.options_by_side(args, len(paths))
    clips, notes = open_alike(paths, options, inputs.open_quietly, stack)
    for index, clip in enumerate(clips):
        if note := notes.get(index) or _layout_note(clip, options[index], LETTERS[index].lower()):
            terminal.note(note)
    ranges = [args.frames, args.frames_b or args.frames, *[args.frames] * (len(clips) - 2)]
    return [_selected(clip, frames) for clip, frames in zip(clips, ranges, strict=True)]


def _selected(clip: Clip, frames: slice) -> ComparedClip:
    count = inputs.select_frames(clip, frames)[1]
    return ComparedClip(clip.name, count, lambda: inputs.select_frames(clip, frames)[0])


def _layout_note(clip: Clip, given: dict[str, Any], side: str) -> str | None:
    """Of what a raw file's name gave and what was assumed, only the size and format bear on its codes."""
    if clip._description.kind != "raw":
        return None
    values = {"size": "{}x{}".format(*clip.size), "format": clip.format.name}
    named = [value for name, value in values.items() if name not in given and name not in clip.assumed]
    parts = [f"took {' '.join(named)} from the name"] if named else []
    if "format" in clip.assumed:
        flag = flag_name("format") + (f"-{side}" if side in inputs.SIDES else "")
        parts.append(f"assumed {clip.format.name}; pass {flag} to change that")
    return f"For {clip.name!r}, {', and '.join(parts)}." if parts else None
