"""Write frames as raw video, Y4M, MP4, MKV or WebM, in any format, size or colour encoding.

Padding is dropped, and flip, crop, rotation and mirror are applied. Where only the layout changes, no sample
does; otherwise it says what is lost.
"""

import io
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any, BinaryIO

from yuvkit.app import drawing, inputs, outputs, terminal, values
from yuvkit.errors import EncoderError, FormatError, OptionError
from yuvkit.output.convert import moved
from yuvkit.output.encoding import MUXERS
from yuvkit.output.results import color_model, losses
from yuvkit.output.video_file import CONTAINERS, VideoFile, container_of, own_name, untold_tags
from yuvkit.output.writer import CLOSEST_S, Writer
from yuvkit.picture.color import CO_SITED, MATRICES
from yuvkit.picture.deinterlace import deinterlaced
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.spec import FrameSpec
from yuvkit.scene.view import FILTERS, FITS, View
from yuvkit.sources.description import DEFAULT_FPS
from yuvkit.sources.names import read_name
from yuvkit.sources.sequences import has_number, with_number
from yuvkit.sources.y4m import y4m_format


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help=".y4m, .mp4, .mov, .mkv, .webm, a raw file, out_%%04d.yuv for a file to each frame, or - for "
        "standard output",
    )
    parser.add_argument(
        "--to",
        metavar="F",
        help="the format to write, or y4m, mp4, mkv or webm (default: the one in OUT's name, else the "
        "input's; y4m for -)",
    )
    parser.add_argument(
        "--frames",
        type=values.frames,
        default=slice(None),
        metavar="A:B[:STEP]",
        help="frames from A up to but not B (default: all)",
    )
    group = parser.add_argument_group("output")
    group.add_argument("--scale", type=values.size, metavar="WxH", help="its size (default: the input's)")
    group.add_argument("--fit", default="stretch", help=f"with --scale: {', '.join(FITS)} (default stretch)")
    group.add_argument(
        "--filter", default="bilinear", metavar="F", help=f"{', '.join(FILTERS)} (default bilinear)"
    )
    group.add_argument("--background", default="black", metavar="COLOR", help="for bars, and behind alpha")
    group.add_argument("--text", action="append", metavar="T", help="a caption; repeat it for more lines")
    group.add_argument("--to-matrix", metavar="M", help=", ".join(MATRICES))
    group.add_argument("--to-range", metavar="R", help="limited (tv) or full (pc)")
    group.add_argument("--to-siting", metavar="S", help=", ".join(CO_SITED))
    group.add_argument("--codec", metavar="C", help="FFmpeg's encoder, such as libx264, libx265 or ffv1")
    group.add_argument(
        "--codec-option",
        type=values.setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="for the encoder, such as crf=18; repeatable",
    )
    drawing.add_deinterlace_flag(parser)
    drawing.add_color_flags(parser)
    inputs.add_file(parser)


def run(args: Namespace) -> int:
    try:
        return _run(args)
    except (EncoderError, OptionError) as why:  # here size= is the output's, which --size is not
        message = re.sub(r"so pass size=\((\d+), (\d+)\)", r"so pass --scale \1x\2", str(why))
        raise type(why)(message.replace("codec_options", "--codec-option")) from None


def _run(args: Namespace) -> int:
    output, numbered = args.output, has_number(args.output)
    container, format = _target(output, args.to)
    sources = outputs.InputFiles([args.file])
    with inputs.open_input(args.file, args, args.guess) as clip, ExitStack() as stack:
        whole = None if numbered else stack.enter_context(outputs.replacing(output, [args.file]))
        selected, total = inputs.select_frames(clip, args.frames)
        frames = terminal.progress(selected, "Converting", total)
        start, first = next(frames)
        frames, fps = chain([(start, first)], frames), clip.fps / abs(args.frames.step or 1)
        drawing.note_if_progressive(first, args)
        if args.deinterlace != "off" and first.field_order != "progressive":
            each = 2 if args.deinterlace == "field" else 1
            pictures = deinterlaced((frame for _, frame in frames), rate=args.deinterlace)
            first, fps = next(pictures), each * fps
            frames = enumerate(chain([first], pictures), each * start)
        job = _Job(args, container, format, fps, first)
        if args.to is None and container not in MUXERS:
            _check_name(output, job.spec, container)
        if whole is not None:
            count = job.write(whole, (frame for _, frame in frames))
        else:
            outputs.make_folder_of(output)
            count = 0
            for index, frame in frames:
                sources.refuse_overwriting(with_number(output, index))
                with outputs.replacing(with_number(output, index)) as file:
                    count += job.write(file, [frame])
    if job.losses:
        terminal.note(f"This conversion is lossy: {'; '.join(job.losses)}.")
    if (options := job.options_to_reopen(output)) or output != "-":
        command = inputs.command_line("play", output, options)
        terminal.note(
            f"Wrote {count:,} frame{'s' * (count != 1)} of {_shape(job.spec)}; to see them: {command}"
        )
    return 0


class _Job:
    """What is to be written, as the flags and the first frame settle it."""

    def __init__(
        self, args: Namespace, container: str, format: PixelFormat | None, fps: float, first: Frame
    ) -> None:
        view = View(
            fit=args.fit, filter=args.filter, background=args.background, **drawing.color_options(args)
        )
        view = view if args.scale else view.replace(fit="contain")
        self._view, self._overlays = None if view == View() else view, drawing.overlays_from(args) or None
        self._fps, self._container = fps, container
        if format is None and container == "raw" and args.output.lower().endswith(".yuv"):
            is_rgb = color_model(first.format) == "rgb" or view.colormap is not None
            format = find_format("yuv420p") if is_rgb else None
        tags = {"matrix": args.to_matrix, "range": args.to_range, "siting": args.to_siting}
        how = (fps, args.scale, format, args.codec, dict(args.codec_option))
        self._writer: Callable[[BinaryIO], Writer] = lambda file: Writer(
            file, *how, container=container, **tags
        )
        self._file = VideoFile(io.BytesIO(), *how, container, tags)
        self._moves = False
        if self._view is None and args.scale is None and (plain := moved(first)) is not None:
            self.spec = self._file.spec_for(spec_of(plain), view)
            self._moves = not losses(spec_of(plain), self.spec, view)
        if not self._moves:
            self.spec = self._file.spec_for(spec_of(first), view)
        self.losses: dict[str, None] = {}

    def write(self, file: BinaryIO, frames: Iterable[Frame]) -> int:
        with self._writer(file) as writer:
            for frame, time in _timed(frames, self._fps):
                writer.write(self._prepared(frame), self._view, self._overlays, time=time)
        if self._file.compression:
            self.losses[f"{self._file.compression} compresses it (--codec ffv1 in .mkv does not)"] = None
        return writer.frames

    def _prepared(self, frame: Frame) -> Frame:
        if self._moves and (plain := moved(frame)) is not None:
            frame = plain
            if frame.field_order != self.spec.field_order:
                self.losses["the field order changes on the way, and the output states only the first"] = None
                frame = frame.replace(field_order=self.spec.field_order)
        self.losses |= dict.fromkeys(losses(spec_of(frame), self.spec, self._view or View()))
        return frame

    def options_to_reopen(self, output: str) -> dict[str, Any]:
        """What the output cannot say for itself, and what its name or its folder's says wrongly."""
        spec = self.spec
        if self._container in MUXERS:
            return {}
        if self._container == "y4m":
            return untold_tags(spec, self._file.header_tags(spec))
        tags = read_name(output, format_known=True) if outputs.is_plain_path(output) else {}
        options: dict[str, Any] = {"size": spec.size, "format": spec.format.name}
        if tags.get("fps", DEFAULT_FPS) != self._fps:
            options["fps"] = self._fps
        tight = {"strides": spec.format.planes[0].row_bytes(spec.size[0]), "rows": spec.size[1]}
        options |= {name: value for name, value in tight.items() if tags.get(name, value) != value}
        return options | untold_tags(spec, tags)


def _timed(frames: Iterable[Frame], fps: float) -> Iterator[tuple[Frame, float]]:
    """Each with its own time, counted from the first, wherever those times move on."""
    before, seconds = None, 0.0
    for count, frame in enumerate(frames):
        if count:
            step = 0 if frame.time is None or before is None else abs(frame.time - before)
            seconds += step if step >= CLOSEST_S else 1 / fps
        before = frame.time
        yield frame, seconds


def _target(output: str, to: str | None) -> tuple[str, PixelFormat | None]:
    """The container, and the format that was asked for."""
    container = container_of(output)
    if to is not None and to.lower() in CONTAINERS:
        return to.lower(), None
    if to is None and output == "-":
        return "y4m", None
    if to is None and container not in MUXERS:
        try:
            to = read_name(own_name(output)).get("format")
        except FormatError:  # an ambiguous name, which a header makes up for
            if container == "raw":
                raise
        return container, None if to is None else find_format(to) if container == "raw" else y4m_format(
            find_format(to)
        )
    format = None if to is None else find_format(to)
    if container == "y4m" and format is not None and format != y4m_format(format):
        raise FormatError(f"Y4M holds {format} only as {y4m_format(format)}; leave out --to")
    return container, format


def _check_name(output: str, spec: FrameSpec, container: str) -> None:
    if (named := read_name(own_name(output), format_known=True).get("size", spec.size)) != spec.size:
        size = "{}x{}".format(*named)
        raise OptionError(
            f"the name {output!r} says {size}, but the frames are {_shape(spec)}; pass --scale {size}, "
            f"choose another name, or insist with --to {'y4m' if container == 'y4m' else spec.format}"
        )


def _shape(spec: FrameSpec) -> str:
    return f"{spec.format} {spec.size[0]}x{spec.size[1]}"
