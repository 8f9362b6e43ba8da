"""`convert`: any frame to any regular format."""

from collections.abc import Iterable
from itertools import product, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from yuvkit.errors import ArgumentTypeError, OptionError
from yuvkit.options import integer, remembered
from yuvkit.output.drawing import Drawing
from yuvkit.output.layers import draw_quads
from yuvkit.output.results import drawn_format, result_spec, tone_maps
from yuvkit.output.targets import frame_target
from yuvkit.picture.baking import bake, chroma_problem, is_plain
from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.frame import Frame, blank_frame, spec_of
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.memory import Planes, view_buffer
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.samples import write_codes
from yuvkit.picture.spec import FrameSpec, Rect, describe, field_order_from, with_format
from yuvkit.scene.colors import Color
from yuvkit.scene.overlay import Overlay, TileGeometry, check_overlays
from yuvkit.scene.plan import overlay_quads
from yuvkit.scene.view import Placement, View, place, view_of

_COLOR_TAGS = ("matrix", "range", "siting")


class ConversionJob(NamedTuple):
    spec: FrameSpec  # the result's
    regular: FrameSpec  # the same in the planes that are drawn
    drawing: Drawing
    padded: tuple[int, ...]  # planes with bits that no pass writes


def convert(
    frame: Any,
    format: str | PixelFormat,
    size: Size | None = None,
    *,
    fit: str = "stretch",
    filter: str = "bilinear",
    background: Color = "black",
    matrix: str | None = None,
    range: str | None = None,
    siting: str | None = None,
    overlays: Iterable[Overlay] | None = None,
    out: Any = None,
    threads: int | None = None,
    tonemap: bool = True,
    levels: tuple[float, float] | str | None = None,
    colormap: str | ArrayLike | None = None,
    brightness: float = 0,
    contrast: float = 1,
    saturation: float = 1,
    gamma: float = 1,
) -> Frame:
    """The picture in another format, size or colour encoding, with its crop and orientation applied.

    `matrix`, `range` and `siting` describe the result, and default to the frame's. `out` is a frame of the
    result's format and size, or a buffer of its length. The options from `tonemap` on are those of `View`.
    """
    if type(frame) is not Frame:
        frame = as_frame(frame)
    look = (tonemap, levels, colormap, brightness, contrast, saturation, gamma)
    like = spec_of(out) if isinstance(out, Frame) else None
    job = _prepare(spec_of(frame), format, size, fit, filter, background, (matrix, range, siting), like, look)
    planes = reused_planes(job.spec.format, job.spec.size) if out is None else _planes_of(out, job.spec)
    if threads is not None:
        threads = integer("threads", threads, 1)
    if out is not None and shares_memory(frame.planes, planes):
        frame = frame.copy()
    run_job(job, frame, overlays, planes, threads)
    if like is job.spec and out.time == frame.time:
        return out  # type: ignore[no-any-return]
    return Frame(job.spec, planes, frame.time, False)  # not owned: it may be the `out` of the next call


def moved(frame: Frame) -> Frame | None:
    """The frame with its crop and orientation applied by moving samples. None if that cannot be done.

    Unlike `convert` it changes no sample, and so may leave chroma half a pixel from where its siting says.
    """
    spec = spec_of(frame)
    if is_plain(spec):
        return frame
    if chroma_problem(spec) or spec.format.model == "bayer":
        return None
    spec = with_format(spec, drawn_format(spec.format))
    spec, codes = bake(spec, {part.name: frame.component(part.name) for part in spec.format.components})
    result = blank_frame(spec, frame.time)
    for part in spec.format.components:
        write_codes(result.planes[part.plane], part, codes[part.name])
    return result if result.format == frame.format else result.repack(frame.format)


def shares_memory(ones: Planes, others: Planes) -> bool:
    return True in starmap(np.may_share_memory, product(ones, others))


def run_job(
    job: ConversionJob, frame: Frame, overlays: Iterable[Overlay] | None, planes: Planes, threads: int | None
) -> None:
    quads = None
    if overlays is not None:  # a mistake in these must leave `out` as it was
        area, picture = (0, 0, *job.spec.size), Placement(job.drawing.rect, frame.display_size)
        quads = overlay_quads(check_overlays(overlays), TileGeometry(area, area, 1.0, picture))
    drawn = planes if job.regular is job.spec else reused_planes(job.regular.format, job.spec.size)
    for index in job.padded:
        drawn[index][...] = 0
    job.drawing.draw(frame, drawn, threads)
    if quads:
        draw_quads(quads, job.drawing.target, drawn, threads)
    if drawn is not planes:
        packed = Frame(job.regular, drawn, None, False).repack(job.spec.format)
        for plane, words in zip(planes, packed.planes, strict=True):
            plane[...] = words


@remembered
def _prepare(
    source: FrameSpec,
    format: str | PixelFormat,
    size: Size | None,
    fit: str,
    filter: str,
    background: Color,
    tags: tuple[str | None, ...],
    like: FrameSpec | None,
    look: tuple[Any, ...],
) -> ConversionJob:
    view = view_of(look, fit, filter, background)
    given = dict(zip(_COLOR_TAGS, tags, strict=True))
    if like is not None:  # what `out` says of its colours stays true
        given = {name: value or like.options().get(name) for name, value in given.items()}
    spec = result_spec(source, format, size, view, **given)
    if like is not None:
        _check_out(like, spec)
    rect = (0, 0, *spec.size) if size is None else place(source.display_size, (0, 0, *spec.size), view).rect
    if spec.interlaced:
        order = field_order_from(spec.field_order, rect[1])
        spec = describe(spec.format, spec.size, **spec.options() | {"field_order": order})
    view = view.replace(tonemap=tone_maps(source, spec.format, view))
    return make_job(source, spec, view, rect)


def make_job(source: FrameSpec, spec: FrameSpec, view: View, rect: Rect) -> ConversionJob:
    format, padded = drawn_format(spec.format), []
    regular = spec if format is spec.format else with_format(spec, format)
    for index, shape in enumerate(format.plane_shapes(spec.size)):
        inside = [component for component in format.components if component.plane == index]
        used = sum(component.size(spec.size)[0] * component.depth for component in inside)
        whole_words = len({c.subsampling for c in inside}) == 1 and not inside[0].bit_packed
        rewritten = whole_words and inside[0].step * format.word.itemsize <= 4 and format.word != ">u4"
        if used < 8 * shape[1] * format.word.itemsize and not rewritten:
            padded.append(index)
    return ConversionJob(
        spec, regular, Drawing(source, view, rect, frame_target(regular, source.matrix)), tuple(padded)
    )


def _check_out(own: FrameSpec, spec: FrameSpec) -> None:
    if (own.size, own.format) != (spec.size, spec.format):
        raise OptionError(
            f"out must be {spec.format} {spec.size[0]}x{spec.size[1]}, got {own.format} "
            f"{own.size[0]}x{own.size[1]}; check the format and size="
        )
    if not is_plain(own):
        raise OptionError("out has a flip, crop, rotation or mirror; pass a frame with none of them")


def _planes_of(out: Any, spec: FrameSpec) -> Planes:
    if isinstance(out, Frame):
        planes = out.planes
    else:
        format, size = spec.format, spec.size
        layout = buffer_layout(format, size)
        try:
            memory = memoryview(out)
        except (TypeError, ValueError):
            raise ArgumentTypeError(
                f"out must be a Frame, a bytearray, an array or another buffer, got {type(out).__name__}"
            ) from None
        if memory.nbytes != layout.stored or not memory.c_contiguous:
            raise OptionError(
                f"out must be {layout.stored:,} contiguous bytes for {format} {size[0]}x{size[1]}, got "
                f"{memory.nbytes:,}{'' if memory.c_contiguous else ' with gaps'}; "
                "for padded rows, pass a Frame"
            )
        planes = view_buffer(out, format, size, layout)
    for plane in planes:
        if not plane.flags.writeable:
            raise OptionError("out is read-only; pass a bytearray, an array, or a frame over one")
    return planes
