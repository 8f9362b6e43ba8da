"""Write frames back tightly packed, as raw video or Y4M, in any layout of the same subsampling and depth.

No sample changes. Padding is dropped, and flip, crop, rotation and mirror are applied.
"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np

from yuvkit.app import inputs, outputs, terminal, values
from yuvkit.app.baking import baked
from yuvkit.errors import FormatError, FrameError, OptionError
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.spec import describe
from yuvkit.sources import kinds
from yuvkit.sources.clip import Clip
from yuvkit.sources.description import DEFAULT_FPS
from yuvkit.sources.names import read_name
from yuvkit.sources.y4m_header import read_header, write_header, y4m_format

_TAGS = ("matrix", "range", "siting", "transfer", "primaries", "pixel_aspect")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="out.y4m, a raw file, or - for standard output"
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
    if kinds.is_encoded(args.output, b""):
        raise OptionError(
            f"convert does not compress, so it cannot write {args.output!r}; write .y4m or a raw file, or "
            "use `yuvkit render` for images"
        )
    as_y4m, format = _target(args.output, args.to)
    with (
        inputs.open_input(args.file, args, args.guess) as clip,
        outputs.replacing(args.output, [args.file]) as file,
    ):
        selected, total = inputs.select_frames(clip, args.frames)
        frames = (baked(frame) for _, frame in terminal.progress(selected, "Converting", total))
        first = next(frames)
        if as_y4m and format not in (None, y4m_format(first.format)):
            raise FormatError(f"Y4M holds {first.format} only as {y4m_format(first.format)}; leave out --to")
        like = first.repack(y4m_format(first.format) if as_y4m else format or first.format)
        fps = clip.fps / abs(args.frames.step or 1)
        header = write_header(like, fps, _interlacing(clip)) if as_y4m else b""
        file.write(header)
        marker = b"FRAME\n" if as_y4m else b""
        count = _write(file, marker, [first], like) + _write(file, marker, frames, like)
    if args.output != "-":
        command = inputs.command_line("play", args.output, _options_to_reopen(like, fps, header))
        terminal.note(f"Wrote {count:,} frame{'s' * (count != 1)} of {_shape(like)}; to see them: {command}")
    return 0


def _target(output: str, to: str | None) -> tuple[bool, PixelFormat | None]:
    """Whether to write Y4M, and the format that was asked for."""
    if (to or "").lower() == "y4m" or (to is None and output == "-"):
        return True, None
    as_y4m = output.lower().endswith(".y4m")
    if to is None and not as_y4m:
        to = read_name(os.path.join(os.sep, os.path.basename(output))).get("format")
    return as_y4m, None if to is None else find_format(to)


def _interlacing(clip: Clip) -> str:
    """The field order, or "?" where it varies or the rows may have moved."""
    stated, spec = clip._description.interlacing, clip._description.spec
    moved = spec.flip or spec.rotation or spec.crop[1] % 2
    return "?" if stated == "m" or (stated != "p" and moved) else stated


def _shape(frame: Frame) -> str:
    return f"{frame.format} {frame.size[0]}x{frame.size[1]}"


def _write(file: BinaryIO, marker: bytes, frames: Iterable[Frame], like: Frame) -> int:
    count = 0
    for count, frame in enumerate(frames, 1):  # noqa: B007
        if frame.size != like.size:
            raise FrameError(
                f"the frames change from {_shape(like)} to {_shape(frame)} at {frame.time:.2f} s, and one "
                "file holds one size; convert each part with --frames"
            )
        file.write(marker)
        for plane in (frame if frame.format == like.format else frame.repack(like.format)).planes:
            file.write(np.ascontiguousarray(plane).data)
    return count


def _options_to_reopen(frame: Frame, fps: float, header: bytes) -> dict[str, Any]:
    """What the output cannot say for itself."""
    options: dict[str, Any] = {}
    if not header:
        options = {
            "size": frame.size,
            "format": frame.format.name,
            "fps": None if fps == DEFAULT_FPS else fps,
        }
    tags = read_header(header, "").tags if header else {}
    unaided = describe(frame.format, frame.size, **{name: tags.get(name) for name in _TAGS})
    return options | {n: getattr(frame, n) for n in _TAGS if getattr(frame, n) != getattr(unaided, n)}
