"""The description of a conversion's result, and what is lost on the way to it."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from yuvkit.errors import FormatError, FrameError
from yuvkit.picture.baking import chroma_problem, is_plain
from yuvkit.picture.format_names import find_format
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import FrameSpec, check_size, describe
from yuvkit.scene.look import Look
from yuvkit.scene.tone_mapping import tone_stages
from yuvkit.scene.view import View, look_of


def result_spec(
    source: FrameSpec, format: str | PixelFormat, size: Size | None, view: View, **given: str | None
) -> FrameSpec:
    """The description of what `convert` gives. `given` holds any of `matrix`, `range` and `siting`."""
    format = check_target_format(format)
    if source.interlaced and source.rotation % 180:
        raise FrameError(
            "an interlaced frame cannot be given a quarter turn, which would make columns of its fields; "
            "deinterlace it first, or pass rotation=0"
        )
    options: dict[str, Any] = {"field_order": source.shown_field_order}
    if size is None:
        size, options["pixel_aspect"] = own_grid(source)
    model = "rgb" if view.colormap is not None else color_model(source.format)
    if tone_maps(source, format, view):
        options.update(transfer="bt709", primaries="bt709", matrix="bt709")
    elif view.colormap is None:
        options.update(transfer=source.transfer, primaries=source.primaries, peak=source.peak)
        options["matrix"] = source.matrix if model == "yuv" else None
    if not format.jpeg and (model == "rgb") == (format.model == "rgb") and view.colormap is None:
        options.update(range=source.range, siting=source.siting)
    if format.model != "yuv":
        options.update(matrix=None, siting=None)
    options |= {name: value for name, value in given.items() if value is not None}
    spec = describe(format, check_size(size, "the output size"), **options)
    return describe(
        format, spec.size, **spec.options() | {name: getattr(spec, name) for name in spec.assumed}
    )


def drawn_format(format: PixelFormat) -> PixelFormat:
    """What passes write on the way to it: the format itself, unless it is tiled or has codes in pieces."""
    return (
        format
        if format.decoder is None or all(c.places for c in format.components)
        else format.decoder.format
    )


def is_target_format(format: PixelFormat) -> bool:
    """Codes of a picture in any layout, or native floats of 16 or 32 bits."""
    floats = format.word in (np.dtype(np.float16), np.dtype(np.float32))
    return format.model != "bayer" and (floats or not format.limits)


def check_target_format(name: str | PixelFormat) -> PixelFormat:
    format = find_format(name)
    if not is_target_format(format):
        raise FormatError(
            f"frames can be read from {format}, but not converted to it; choose a format such as nv12, "
            "yuv420p10le, gray16le or rgb24"
        )
    return format


def color_model(format: PixelFormat) -> str:
    """Once it is decoded: "yuv", "gray" or "rgb"."""
    return format.model if format.model in ("yuv", "gray") else "rgb"


def own_grid(source: FrameSpec) -> tuple[Size, Fraction]:
    """The sample counts and pixel aspect, after crop and rotation."""
    size, aspect = source.crop[2:], source.pixel_aspect
    return (size[::-1], 1 / aspect) if source.rotation % 180 else (size, aspect)


def tone_maps(source: FrameSpec, format: PixelFormat, view: View) -> bool:
    """A colour map's entries are SDR, so its index is the picture as it is shown."""
    to_sdr = format.depth <= 8 < source.format.depth or view.colormap is not None
    return view.tonemap and to_sdr and bool(tone_stages(source))


def adjusts_colors(view: View) -> bool:
    """Whether it has levels, a control or a colour map."""
    return look_of(view)._replace(tonemap=True) != Look()


@lru_cache(maxsize=16)
def losses(source: FrameSpec, result: FrameSpec, view: View) -> tuple[str, ...]:
    """What a conversion gives up, in words."""
    before, after = source.format, result.format
    (width, height), _ = own_grid(source)
    own = before.subsampling[:: -1 if source.rotation % 180 else 1]
    both_yuv, room_for_rounding = before.model == after.model == "yuv", after.depth >= before.depth + 2
    shifted = not is_plain(source) and (source.mirror or source.rotation or chroma_problem(source))
    found = {
        f"{width}x{height} is scaled to {result.size[0]}x{result.size[1]}": (width, height) != result.size,
        "it is tone mapped to SDR BT.709": bool(tone_stages(source)) and not tone_stages(result),
        "its levels or colours are adjusted": adjusts_colors(view),
        f"{before.depth} bits are reduced to {after.depth}": after.depth < before.depth,
        "colour is dropped": after.model == "gray" != before.model,
        "alpha is blended over the background": bool(before.alpha and not after.alpha),
        "chroma is subsampled": before.model != "gray" and any(map(int.__gt__, after.subsampling, own)),
        "chroma is resampled": both_yuv
        and own == after.subsampling != (1, 1)
        and bool(shifted or source.siting != result.siting),
        "colours outside RGB are clipped": (before.model, after.model) == ("yuv", "rgb"),
        "codes are rounded to another matrix or range": not room_for_rounding
        and (
            (color_model(before), after.model) == ("rgb", "yuv")
            or (both_yuv and source.matrix != result.matrix)
            or (before.model == after.model and source.range != result.range)
        ),
    }
    return tuple(loss for loss, happens in found.items() if happens)
