"""Fitting any picture to the one description that all the frames of a file or a track share."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from yuvkit.backends.host import host
from yuvkit.errors import OptionError
from yuvkit.output.convert import ConversionJob, make_job, run_job
from yuvkit.output.layers import draw_quads
from yuvkit.output.results import check_target_format, drawn_format, own_grid
from yuvkit.output.targets import frame_target
from yuvkit.picture.baking import is_plain
from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.color import HDR_TRANSFERS
from yuvkit.picture.frame import Frame, blank_frame, spec_of
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import FrameSpec, describe, with_format
from yuvkit.render import Renderer
from yuvkit.scene.overlay import Overlay, check_overlays
from yuvkit.scene.plan import natural_size, plan
from yuvkit.scene.tiles import Content
from yuvkit.scene.tone_mapping import tone_stages
from yuvkit.scene.view import View, place

_AS_IT_IS = View()


def content_spec(content: Content, size: Size | None) -> FrameSpec:
    """Tiles are drawn as RGB, at `size` or else their own."""
    return (
        spec_of(content) if isinstance(content, Frame) else describe("rgb24", size or natural_size(content))
    )


def draw_as(
    spec: FrameSpec,
    content: Content,
    view: View | None = None,
    overlays: Iterable[Overlay] | None = None,
    renderer: Callable[[], Renderer] | None = None,
) -> Frame:
    """The content as a frame of exactly this description, in memory of its own. Effects need `renderer`."""
    if isinstance(content, Frame) and not (view and view.effect):
        if view is None and overlays is None and _only_repacks(spec_of(content), spec):
            return content.repack(spec.format)
        frame = content.replace(field_order=None) if _stays_woven(spec_of(content), spec) else content
        if job := _job_for(spec_of(frame), spec, view or _AS_IT_IS):
            planes = reused_planes(spec.format, spec.size)
            run_job(job, frame, overlays, planes, None)
            return Frame(spec, planes, frame.time, True)
    painted = _painted(content, spec.size, view, overlays, renderer)
    if not tone_stages(spec):
        return draw_as(spec, painted, View(fit="stretch"))
    result = blank_frame(with_format(spec, drawn_format(check_target_format(spec.format))))
    draw_quads(plan(painted, spec.size).quads, frame_target(spec_of(result)), result.planes, None)
    return result if result.format == spec.format else result.repack(spec.format)


def _painted(
    content: Content,
    size: Size,
    view: View | None,
    overlays: Iterable[Overlay] | None,
    renderer: Callable[[], Renderer] | None,
) -> Frame:
    """As a window would show it."""
    spec, overlays = describe("rgb0", size), check_overlays(overlays)
    planes = reused_planes(spec.format, size)
    image, planned = planes[0].reshape(size[1], size[0], 4), plan(content, size, view, overlays)
    if not planned.effects:
        host().paint(planned.quads, image, "rgba", None)
    elif renderer is not None:
        renderer().render(content, size, view=view, overlays=overlays, out=image)
    else:
        raise OptionError("an effect needs a GPU; draw it with a yuvkit.Renderer, and pass on the result")
    return Frame(spec, planes, None, False)


@lru_cache(maxsize=64)
def _job_for(source: FrameSpec, spec: FrameSpec, view: View) -> ConversionJob | None:
    """None where the picture can reach the stream's transfer and gamut only by way of sRGB."""
    check_target_format(spec.format)
    area = (0, 0, *spec.size)
    alike = view.colormap is None and _color_space(source) == _color_space(spec)
    if tone_stages(spec) and not alike:
        return None
    if own_grid(source) == (spec.size, spec.pixel_aspect):
        shown = spec.size
    else:
        shown = (max(1, round(source.display_size[0] / spec.pixel_aspect)), source.display_size[1])
    return make_job(
        source, spec, view.replace(tonemap=view.tonemap and not alike), place(shown, area, view).rect
    )


@lru_cache(maxsize=64)
def _only_repacks(source: FrameSpec, spec: FrameSpec) -> bool:
    """Mosaics and signed words cannot be converted to, and floats would lose their NaNs."""
    irregular = spec.format.model == "bayer" or spec.format.limits is not None
    alike = (source.format.samples, source.format.limits) == (spec.format.samples, spec.format.limits)
    return irregular and alike and is_plain(source) and source.size == spec.size


def _stays_woven(source: FrameSpec, spec: FrameSpec) -> bool:
    """Whether interlaced rows can go into a progressive stream as they are."""
    same_grid = (source.size, source.format.subsampling) == (spec.size, spec.format.subsampling)
    return source.interlaced and not spec.interlaced and same_grid


def _color_space(spec: FrameSpec) -> tuple[str | None, str]:
    return spec.transfer if spec.transfer in (*HDR_TRANSFERS, "linear") else None, spec.gamut
