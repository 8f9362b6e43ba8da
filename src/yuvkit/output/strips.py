"""Working through a target a few rows of R'G'B' at a time, so that nothing frame-sized is allocated."""

from collections.abc import Iterator

from yuvkit.picture.memory import Planes
from yuvkit.picture.spec import Rect, describe
from yuvkit.scene.quad import Shading
from yuvkit.scene.shading import picture_shading

_STRIP_PIXELS = 1 << 17
_FEWEST_ROWS = 32  # a multiple of this holds whole rows of chroma, in both fields


def field_of(planes: Planes, parity: int | None) -> Planes:
    return planes if parity is None else tuple(plane[parity::2] for plane in planes)


def strips(
    top: int, bottom: int, width: int, lines: int, fields: int = 1
) -> Iterator[tuple[int, int, int, int]]:
    """Rows to make, and the rows of R'G'B' that their chroma may draw on."""
    step = max(1, _STRIP_PIXELS // width // _FEWEST_ROWS) * _FEWEST_ROWS
    margin = 2 * lines * fields * (lines > 1)
    for row in range(top // step * step, bottom, step):
        yield row, row + step, max(top, row - margin), min(bottom, row + step + margin)


def unscaled(format: str, rect: Rect) -> Shading:
    return picture_shading(describe(format, rect[2:]), rect, rect, "nearest", 1.0, False)
