"""The stored values behind what is shown, through flip, crop, pixel aspect, rotation and mirror."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.decode import decoded, decoded_spec, unpacked
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Component, Size, divide_up
from yuvkit.picture.samples import read_codes
from yuvkit.picture.spec import Rect
from yuvkit.scene.filters import taps
from yuvkit.scene.look import AS_STORED, PLAIN, Look, color_steps, settled
from yuvkit.scene.quad import Axis, Shading
from yuvkit.scene.shading import picture_shading
from yuvkit.scene.stages import apply_stages

Indices = NDArray[np.intp]
_Samples = list[tuple[Indices, Indices]]  # the columns and rows of each decoded component, after flip


class PixelValues(NamedTuple):
    """One pixel. `position` indexes `frame.component`: it is (column, row) as stored, before any turning."""

    position: tuple[int, int]
    codes: dict[str, float]  # integers but for floats
    rgb: tuple[int, int, int]
    site: str = ""  # the colour that a mosaic has there

    def __str__(self) -> str:
        codes = " ".join(f"{(self.site or name).upper()} {code:.7g}" for name, code in self.codes.items())
        return f"{self.position}  {codes}  RGB {self.rgb}"


class Cells(NamedTuple):
    """The pixels of an enlarged picture. Cell (row, column) spans from its edges to the next ones."""

    x_edges: Indices
    y_edges: Indices
    codes: dict[str, NDArray[Any]]
    columns: Indices  # of each cell, as stored
    rows: Indices

    def codes_under(self, other: "Cells") -> dict[str, NDArray[Any]]:
        """At the middle of each of the other's cells, which may be of another size."""
        rows, columns = (
            np.searchsorted(ours, (theirs[:-1] + theirs[1:] - 1) // 2, "right") - 1
            for ours, theirs in ((self.y_edges, other.y_edges), (self.x_edges, other.x_edges))
        )
        return {name: codes[np.ix_(rows, columns)] for name, codes in self.codes.items()}


def probe(frame: Frame, point: tuple[float, float], look: Look = PLAIN) -> PixelValues | None:
    """The pixel that `nearest` shows at a position in `to_rgb(frame)`, or None outside the picture."""
    whole = (0, 0, *frame.display_size)
    if not (0 <= point[0] < whole[2] and 0 <= point[1] < whole[3]):
        return None
    shading = _nearest(frame, whole, whole)
    along, down = point[::-1] if shading.transposed else point

    def index(axis: Axis, position: float) -> Indices:
        return taps("nearest", axis._replace(start=axis.start + (position - 0.5) * axis.step), 1).first

    samples = [(index(x, along), index(y, down)) for _, x, y in shading.channels]
    codes = {name: found.item() for name, found in _stored_codes(frame, samples).items()}
    column = int(samples[0][0][0])
    row = int(_stored_rows(frame, frame.format.components[0], samples[0][1])[0])
    red, green, blue = _colors(frame, samples, look)[:, 0, 0].tolist()
    return PixelValues((column, row), codes, (red, green, blue), site_of(frame, column, row))


def cells(frame: Frame, rect: Rect, visible: Rect) -> Cells:
    """The pixels in the `visible` part of a picture that `nearest` draws over `rect`, as they lie there."""
    samples, (across, down), transposed = _cell_samples(frame, rect, visible)
    stored_rows = _stored_rows(frame, frame.format.components[0], samples[0][1])
    columns, rows = np.meshgrid(samples[0][0], stored_rows)
    codes = _stored_codes(frame, samples)
    if transposed:
        codes, columns, rows = {name: found.T for name, found in codes.items()}, columns.T, rows.T
    x_edges, y_edges = np.append(across, visible[2]) + visible[0], np.append(down, visible[3]) + visible[1]
    return Cells(x_edges, y_edges, codes, columns, rows)


def cell_colors(frame: Frame, rect: Rect, visible: Rect, look: Look) -> Cells:
    """As `cells`, with the "r", "g" and "b" that are shown in place of the stored codes."""
    samples, _, transposed = _cell_samples(frame, rect, visible)
    colors = _colors(frame, samples, look)
    planes = colors.transpose(0, 2, 1) if transposed else colors
    return cells(frame, rect, visible)._replace(codes=dict(zip("rgb", planes, strict=True)))


def site_of(frame: Frame, column: int, row: int) -> str:
    """The colour of a mosaic at a stored position; empty for any other format."""
    return frame.format.mosaic[row % 2 * 2 + column % 2].lower() if frame.format.mosaic else ""


def upright_size(frame: Frame) -> Size:
    """Samples across and down after crop and rotation, whatever their shape."""
    width, height = frame.crop[2:]
    return (height, width) if frame.rotation % 180 else (width, height)


def upright(frame: Frame, component: Component) -> NDArray[Any]:
    """A component's codes after flip, crop, rotation and mirror: a view wherever `frame.component` is one."""
    return _placed(frame, component.subsampling, frame.component(component.name))


def upright_words(frame: Frame, component: Component) -> tuple[NDArray[Any], int]:
    """As `upright`, but where it saves a copy, the words that hold the codes, and the codes' lowest bit.

    The frame must be `unpacked`.
    """
    plane, (word, shift) = frame.planes[component.plane], component.places[0]
    is_simple = plane.dtype in (np.uint8, np.uint16) and not component.bit_packed
    if not is_simple or shift + component.depth > 8 * plane.itemsize:
        return upright(frame, component), 0
    return _placed(frame, component.subsampling, plane[:, word :: component.step]), shift


def stored_axes(frame: Frame) -> tuple[Indices, Indices]:
    """The stored column or row of each upright sample: along the top edge, and down the left."""
    (width, height), turned = frame.size, bool(frame.rotation % 180)
    columns, rows = (
        _placed(frame, (1, 1), np.broadcast_to(numbers, (height, width)))
        for numbers in (np.arange(width), np.arange(height)[:, None])
    )
    return (rows[0], columns[:, 0]) if turned else (columns[0], rows[:, 0])


def upright_position(frame: Frame, stored: tuple[int, int]) -> tuple[int, int] | None:
    """Where a stored (column, row) is among the upright samples; None if it is not in the picture."""
    wanted = stored[::-1] if frame.rotation % 180 else stored
    x, y = (np.flatnonzero(axis == at) for axis, at in zip(stored_axes(frame), wanted, strict=True))
    return (int(x[0]), int(y[0])) if len(x) and len(y) else None


def _nearest(frame: Frame, rect: Rect, visible: Rect) -> Shading:
    return picture_shading(decoded_spec(spec_of(frame)), rect, visible, "nearest", 1.0, False, AS_STORED)


def _cell_samples(frame: Frame, rect: Rect, visible: Rect) -> tuple[_Samples, list[Indices], bool]:
    """The samples, the output pixels at which cells start across and down, and whether it is transposed."""
    shading = _nearest(frame, rect, visible)
    counts = visible[2:][::-1] if shading.transposed else visible[2:]
    finest = shading.channels[0]
    starts = [
        np.flatnonzero(np.diff(taps("nearest", axis, count).first, prepend=-1))
        for axis, count in zip((finest.x, finest.y), counts, strict=True)
    ]
    samples = [
        (taps("nearest", x, counts[0]).first[starts[0]], taps("nearest", y, counts[1]).first[starts[1]])
        for _, x, y in shading.channels
    ]
    return samples, starts[::-1] if shading.transposed else starts, shading.transposed


def _stored_codes(frame: Frame, samples: _Samples) -> dict[str, NDArray[Any]]:
    frame, codes = unpacked(frame), {}
    for component, (columns, rows) in zip(frame.format.components, samples, strict=False):
        if spec_of(frame).interlaced and (lines := component.subsampling[1]) > 1:
            # These are luma's rows, and each takes a chroma row of its own field.
            count = len(frame.planes[component.plane])
            rows = rows // (2 * lines) * 2 + rows % 2
            rows = np.maximum(0, np.where(rows < count, rows, rows - 2))
        codes[component.name] = _read(frame, component, columns, rows)
    return codes


@np.errstate(invalid="ignore", over="ignore")  # floats may hold any bits
def _colors(frame: Frame, samples: _Samples, look: Look) -> NDArray[np.intp]:
    regular = decoded(frame)
    transform, stages = color_steps(spec_of(regular), settled(look, regular))
    planes = [_read(regular, part, *at) for part, at in zip(regular.format.color, samples, strict=False)]
    codes = np.nan_to_num(np.array(planes, np.float64), posinf=1e30, neginf=-1e30)
    matrix = np.array(transform)
    rgb = np.tensordot(matrix[:, : len(codes)], codes, 1) + matrix[:, 3, None, None]
    return np.asarray(255 * np.clip(apply_stages(rgb, stages), 0, 1) + 0.5, np.intp)


def _placed(frame: Frame, subsampling: Size, stored: NDArray[Any]) -> NDArray[Any]:
    (x, y, width, height), (across, down) = frame.crop, subsampling
    codes = stored[::-1] if frame.flip else stored
    codes = codes[y // down : divide_up(y + height, down), x // across : divide_up(x + width, across)]
    codes = np.rot90(codes, -frame.rotation // 90) if frame.rotation else codes
    return codes[:, ::-1] if frame.mirror else codes


def _stored_rows(frame: Frame, component: Component, rows: Indices) -> Indices:
    return component.size(frame.size)[1] - 1 - rows if frame.flip else rows


def _read(frame: Frame, component: Component, columns: Indices, rows: Indices) -> NDArray[Any]:
    words = frame.planes[component.plane][_stored_rows(frame, component, rows)]
    return read_codes(words, component, int(columns.max()) + 1)[:, columns]
