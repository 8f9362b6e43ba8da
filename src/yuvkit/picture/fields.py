"""The two fields of an interlaced picture. In every plane, rows alternate between them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.buffers import reused_planes
from yuvkit.picture.format_names import variant_of
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import PixelFormat
from yuvkit.picture.spec import FrameSpec


def with_chroma_on_every_row(format: PixelFormat) -> PixelFormat:
    """4:2:2 for 4:2:0, and so on."""
    return variant_of(
        format,
        "fields",
        planes=tuple(plane._replace(lines=1) for plane in format.planes),
        components=tuple(c._replace(subsampling=(c.subsampling[0], 1)) for c in format.components),
    )


def repeat_chroma(planes: Planes, spec: FrameSpec, format: PixelFormat, threads: int | None) -> Planes:
    """Give each luma row the chroma row of its own field, so that sampling has no need to know of fields."""
    result, rows = list(reused_planes(format, spec.size)), slice(None, None, -1 if spec.flip else 1)
    for index, plane in enumerate(spec.format.planes):
        if plane.lines == 1:
            result[index] = planes[index]
            continue
        source, target = planes[index][rows], result[index][rows]
        for parity in (0, 1):
            field = source[parity::2] if len(source) > 1 else source
            for line in range(plane.lines):
                repeats = target[parity + 2 * line :: 2 * plane.lines]
                repeats[: len(field)] = field[: len(repeats)]
                repeats[len(field) :] = field[-1]
    return tuple(result)


def fill_other_field(codes: NDArray[Any], parity: int) -> NDArray[Any]:
    """A copy that keeps the rows of one parity, with the mean of their neighbours in the rows between."""
    filled = codes.copy()
    if len(codes) > 1:
        kept = codes[parity::2]
        above, below = kept[:-1], kept[1:]
        filled[0], filled[-1] = kept[0], kept[-1]
        filled[parity + 1 : -1 : 2] = _mean(above, below)
    return filled


def _mean(above: NDArray[Any], below: NDArray[Any]) -> Any:
    if above.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            return above / 2 + below / 2
    return (above | below) - ((above ^ below) >> 1)  # rounded up, with no wider type
