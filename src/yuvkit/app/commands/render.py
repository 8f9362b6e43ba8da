"""Write one frame as an image, or a range of frames as numbered images. Needs no display."""

import os
from argparse import ArgumentParser, Namespace

from yuvkit.app import drawing, inputs, outputs, terminal, values
from yuvkit.errors import OptionError
from yuvkit.picture.deinterlace import deinterlaced_field
from yuvkit.picture.frame import Frame
from yuvkit.render import Renderer
from yuvkit.sources.sequences import has_number, with_number


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="IMAGE",
        help="out.png (or .jpg, .bmp, .tiff, .webp), out_%%04d.png for numbered images, or - for PNG on "
        "standard output",
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--frame", type=values.integer, metavar="N", help="the frame, from 0 (the default); -1 is the last"
    )
    which.add_argument(
        "--frames", type=values.frames, metavar="A:B[:STEP]", help="frames from A up to but not B, or all"
    )
    parser.add_argument("--scale", type=values.size, metavar="WxH", help="image size (default: the frame's)")
    inputs.add_file(parser)
    drawing.add_deinterlace_flag(parser)
    drawing.add_drawing_flags(parser)


def run(args: Namespace) -> int:
    is_range = args.frames is not None or (args.frame is None and has_number(args.output))
    output = _as_pattern(args.output) if is_range else args.output
    outputs.image_type(output)
    view, overlays = drawing.view_from(args), drawing.overlays_from(args)
    if effect_file := drawing.effect_from(args):
        view = view.replace(effect=effect_file.effect)
    with (
        inputs.open_input(args.file, args, args.guess) as clip,
        Renderer(**drawing.backend_options(args)) as renderer,
    ):
        if is_range:
            selected, total = inputs.select_frames(clip, args.frames or slice(None))
            frames = terminal.progress(selected, "Rendering", total)
            outputs.make_folder_of(output)
        else:
            index = args.frame or 0
            frame = clip[index]
            frames = iter([(index + len(clip) if index < 0 else index, frame)])
        names, sources = [], outputs.InputFiles([args.file])
        previous: dict[int, Frame] = {}
        for index, frame in frames:
            drawing.note_if_progressive(frame, args)
            shown = frame
            if args.deinterlace != "off" and frame.field_order != "progressive":
                before = previous.get(index - 1) or (clip[index - 1] if index and clip.seekable else None)
                shown, previous = deinterlaced_field(frame, before, 0), {index: frame}
            image = renderer.render(shown, args.scale, view=view, overlays=overlays)
            names.append(with_number(output, index))
            sources.refuse_overwriting(names[-1])
            outputs.save_image(image, names[-1])
    if output != "-":
        more = f" to {names[-1]!r}: {len(names):,} images" if len(names) > 1 else ""
        terminal.note(f"Wrote {names[0]!r}{more}.")
    return 0


def _as_pattern(output: str) -> str:
    """A place for the number, if the name has none: in a folder, or before the extension."""
    if not outputs.is_plain_path(output):
        raise OptionError("a range of frames needs numbered files; write -o out_%04d.png")
    if has_number(output):
        return output
    if os.path.isdir(output) or not os.path.basename(output):
        return os.path.join(output, "%06d.png")
    stem, extension = os.path.splitext(output)
    return f"{stem}_%06d{extension}"
