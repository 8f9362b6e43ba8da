"""Write frames back tightly packed, as raw video or Y4M, in any layout of the same subsampling and depth.

No sample changes. Padding is dropped, and flip, crop, rotation and mirror are applied.
"""

import os
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from itertools import chain
from typing import Any

import numpy as np

from yuvkit.app import inputs, outputs, terminal, values
from yuvkit.app.baking import baked
from yuvkit.errors import FormatError, FrameError, OptionError
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.spec import describe
from yuvkit.sources.clip import Clip
from yuvkit.sources.description import DEFAULT_FPS, only
from yuvkit.sources.files import without_compression
from yuvkit.sources.names import read_name
from yuvkit.sources.opening import is_encoded
from yuvkit.sources.sequences import has_number, with_number
from yuvkit.sources.y4m import read_header, write_header, y4m_format

_TAGS = ("matrix", "range", "siting", "transfer", "primaries", "pixel_aspect")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="out.y4m, a raw file, out_%%04d.yuv for a file to each frame, or - for standard output",
    )
    parser.add_argument(
        "--to",
        metavar="F",
        help="the format to write, or y4m (default: the one in OUT's name, else the input's; y4m for -)",
    )
    parser.add_argument(
        "--frames",
        type=values.frames,
        default=slice(None),
        metavar="A:B[:STEP]",
        help="frames from A up to but not B (default: all)",
    )
    inputs.add_file(parser)


def run(args: Namespace) -> int:
    output, numbered = args.output, has_number(args.output)
    if is_encoded(output, b"") or without_compression(output) != output or output.lower().endswith(".npy"):
        raise OptionError(
            f"convert does not compress or wrap its frames, so it cannot write {output!r}; write .y4m or a "
            "raw file, or use `yuvkit render` for images"
        )
    as_y4m, format = _target(output, args.to)
    sources = outputs.InputFiles([args.file])
    with inputs.open_input(args.file, args, args.guess) as clip, ExitStack() as stack:
        whole = None if numbered else stack.enter_context(outputs.replacing(output, [args.file]))
        selected, total = inputs.select_frames(clip, args.frames)
        frames = ((index, baked(frame)) for index, frame in terminal.progress(selected, "Converting", total))
        start, first = next(frames)
        if as_y4m and format not in (None, y4m_format(first.format)):
            raise FormatError(f"Y4M holds {first.format} only as {y4m_format(first.format)}; leave out --to")
        like = first.repack(y4m_format(first.format) if as_y4m else format or first.format)
        if args.to is None:
            _check_name(output, like, as_y4m)
        fps = clip.fps / abs(args.frames.step or 1)
        header = write_header(like, fps, _interlacing(clip)) if as_y4m else b""
        if numbered:
            outputs.make_folder_of(output)
        for count, (index, frame) in enumerate(chain([(start, first)], frames), 1):
            parts: list[Any] = [header * (numbered or count == 1), b"FRAME\n" * as_y4m, *_planes(frame, like)]
            if whole is not None:
                whole.writelines(parts)
                continue
            sources.refuse_overwriting(with_number(output, index))
            with outputs.replacing(with_number(output, index)) as file:
                file.writelines(parts)
    if (options := _options_to_reopen(output, like, fps, header)) or output != "-":
        command = inputs.command_line("play", output, options)
        terminal.note(f"Wrote {count:,} frame{'s' * (count != 1)} of {_shape(like)}; to see them: {command}")
    return 0


def _target(output: str, to: str | None) -> tuple[bool, PixelFormat | None]:
    """Whether to write Y4M, and the format that was asked for."""
    if (to or "").lower() == "y4m" or (to is None and output == "-"):
        return True, None
    as_y4m = output.lower().endswith(".y4m")
    if to is None and not as_y4m:
        to = read_name(_own_name(output)).get("format")
    return as_y4m, None if to is None else find_format(to)


def _own_name(output: str) -> str:
    """Without its folder, which would count too."""
    return os.path.join(os.sep, os.path.basename(output))


def _check_name(output: str, frame: Frame, as_y4m: bool) -> None:
    named = read_name(_own_name(output), format_known=True)
    with suppress(FormatError):  # only a Y4M file's name can still be ambiguous, and it has a header
        named = read_name(_own_name(output))
    stated = None
    if named.get("size", frame.size) != frame.size:
        stated = "{}x{}".format(*named["size"])
    elif "format" in named and find_format(named["format"]).samples != frame.format.samples:
        stated = named["format"]
    elif "format" not in named and output.lower().endswith(".yuv") and frame.format.model == "rgb":
        stated = "YUV"
    if stated is not None:
        raise OptionError(
            f"the name {output!r} says {stated}, but the frames are {_shape(frame)}, and convert changes no "
            f"sample; choose another name, or insist with --to {'y4m' if as_y4m else frame.format}"
        )


def _interlacing(clip: Clip) -> str:
    """The field order, or "?" where it varies or the rows may have moved."""
    stated, spec = clip._description.interlacing, clip._description.spec
    moved = spec.flip or spec.rotation or spec.crop[1] % 2
    return "?" if stated == "m" or (stated != "p" and moved) else stated


def _shape(frame: Frame) -> str:
    return f"{frame.format} {frame.size[0]}x{frame.size[1]}"


def _planes(frame: Frame, like: Frame) -> list[memoryview]:
    if frame.size != like.size:
        raise FrameError(
            f"the frames change from {_shape(like)} to {_shape(frame)} at {frame.time:.2f} s, and one "
            "output holds one size; convert each part with --frames"
        )
    planes = (frame if frame.format == like.format else frame.repack(like.format)).planes
    return [np.ascontiguousarray(plane).data for plane in planes]


def _options_to_reopen(output: str, frame: Frame, fps: float, header: bytes) -> dict[str, Any]:
    """What the output cannot say for itself, and what its name or its folder's says wrongly."""
    options: dict[str, Any] = {}
    if header:
        tags = read_header(header, "").tags
    else:
        tags = read_name(output, format_known=True) if outputs.is_plain_path(output) else {}
        options = {"size": frame.size, "format": frame.format.name}
        if tags.get("fps", DEFAULT_FPS) != fps:
            options["fps"] = fps
        tight = {"strides": frame.planes[0].strides[0], "rows": frame.size[1]}
        options |= {name: value for name, value in tight.items() if tags.get(name, value) != value}
    unaided = describe(frame.format, frame.size, **only(tags, _TAGS))
    return options | {n: getattr(frame, n) for n in _TAGS if getattr(frame, n) != getattr(unaided, n)}
