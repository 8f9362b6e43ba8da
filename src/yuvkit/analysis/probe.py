"""The stored values behind what is shown, through flip, crop, pixel aspect, rotation and mirror."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Component
from yuvkit.picture.samples import read_codes
from yuvkit.picture.spec import Rect
from yuvkit.scene.filters import taps
from yuvkit.scene.quad import Axis
from yuvkit.scene.shading import picture_shading


class PixelValues(NamedTuple):
    """One pixel. `position` indexes `frame.component`: it is (column, row) as stored, before any turning."""

    position: tuple[int, int]
    codes: dict[str, int]
    rgb: tuple[int, int, int]

    def __str__(self) -> str:
        codes = " ".join(f"{name.upper()} {code}" for name, code in self.codes.items())
        return f"{self.position}  {codes}  RGB {self.rgb}"


class Cells(NamedTuple):
    """The pixels of an enlarged picture. Cell (row, column) spans from its edges to the next ones."""

    x_edges: NDArray[np.intp]
    y_edges: NDArray[np.intp]
    codes: dict[str, NDArray[Any]]


def probe(frame: Frame, point: tuple[float, float]) -> PixelValues | None:
    """The pixel that `nearest` shows at a position in `to_rgb(frame)`, or None outside the picture."""
    whole = (0, 0, *frame.display_size)
    if not (0 <= point[0] < whole[2] and 0 <= point[1] < whole[3]):
        return None
    shading = picture_shading(spec_of(frame), whole, whole, "nearest", 1.0, False)
    along, down = point[::-1] if shading.transposed else point

    def index(axis: Axis, position: float) -> NDArray[np.intp]:
        return taps("nearest", axis._replace(start=axis.start + (position - 0.5) * axis.step), 1).first

    codes, positions = {}, []
    for component, x, y in shading.channels:
        columns, rows = index(x, along), _stored_rows(frame, component, index(y, down))
        codes[component.name] = int(_read(frame, component, columns, rows)[0, 0])
        positions.append((int(columns[0]), int(rows[0])))
    color = [codes[component.name] for component in frame.format.color]
    levels = np.clip(np.array(shading.transform) @ [*(*color, 0, 0)[:3], 1], 0, 1)
    red, green, blue = (int(255 * level + 0.5) for level in levels)
    return PixelValues(positions[0], codes, (red, green, blue))


def cells(frame: Frame, rect: Rect, visible: Rect) -> Cells:
    """The pixels in the `visible` part of a picture that `nearest` draws over `rect`, as they lie there."""
    shading = picture_shading(spec_of(frame), rect, visible, "nearest", 1.0, False)
    counts = visible[2:][::-1] if shading.transposed else visible[2:]
    finest = shading.channels[0]
    starts = [
        np.flatnonzero(np.diff(taps("nearest", axis, count).first, prepend=-1))
        for axis, count in zip((finest.x, finest.y), counts, strict=True)
    ]
    codes = {}
    for component, x, y in shading.channels:
        columns = taps("nearest", x, counts[0]).first[starts[0]]
        rows = _stored_rows(frame, component, taps("nearest", y, counts[1]).first[starts[1]])
        stored = _read(frame, component, columns, rows)
        codes[component.name] = stored.T if shading.transposed else stored
    across, down = starts[::-1] if shading.transposed else starts
    return Cells(np.append(across, visible[2]) + visible[0], np.append(down, visible[3]) + visible[1], codes)


def upright(frame: Frame, component: Component) -> NDArray[Any]:
    """A component's codes after flip, crop, rotation and mirror: a view wherever `frame.component` is one."""
    whole = (0, 0, *frame.display_size)
    shading = picture_shading(spec_of(frame), whole, whole, "nearest", 1.0, False)
    _, x, y = next(channel for channel in shading.channels if channel.component == component)
    codes = frame.component(component.name)[:: -1 if frame.flip else 1]
    codes = codes[y.first : y.last + 1, x.first : x.last + 1]
    codes = codes[:: 1 if y.step > 0 else -1, :: 1 if x.step > 0 else -1]
    return codes.T if shading.transposed else codes


def _stored_rows(frame: Frame, component: Component, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    return len(frame.planes[component.plane]) - 1 - rows if frame.flip else rows


def _read(
    frame: Frame, component: Component, columns: NDArray[np.intp], rows: NDArray[np.intp]
) -> NDArray[Any]:
    return read_codes(frame.planes[component.plane][rows], component, int(columns.max()) + 1)[:, columns]
