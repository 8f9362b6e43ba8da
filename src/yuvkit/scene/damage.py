"""What differs from one plan to the next, for a target that keeps its picture."""

from collections.abc import Hashable

from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.quad import Plan, Quad
from yuvkit.scene.rects import intersect

_MOST_AREAS = 64  # with more changes than this, sorting them out costs more than painting between them
_NEARLY_ALL = 0.9

# All that decides a quad's pixels, starting with its rect. It holds no reference to the pixels' memory.
_Mark = tuple[Rect, Hashable]


class Damage:
    """Remembers the last plan that it was shown."""

    def __init__(self) -> None:
        self._size: Size | None = None
        self._marks: list[_Mark] = []

    def forget(self) -> None:
        self._size, self._marks = None, []

    def areas(self, plan: Plan) -> list[Rect]:
        """Rectangles that do not overlap, outside which this plan draws what the last one did."""
        whole = (0, 0, *plan.size)
        if any(_afresh(quad) and _nearly_all([quad.rect], whole) for quad in plan.quads[:3]):
            self.forget()  # a lone video, which follows at most two bars of background: nothing to save
            return [whole]
        size, before = self._size, self._marks
        self._size, self._marks = plan.size, [_mark(quad) for quad in plan.quads]
        if size != plan.size:
            return [whole]
        kept = set(before).intersection(self._marks)
        if [mark for mark in before if mark in kept] != [mark for mark in self._marks if mark in kept]:
            return [whole]  # the same quads in another order
        areas = _merged({mark[0] for mark in (*before, *self._marks) if mark not in kept})
        return [whole] if _nearly_all(areas, whole) else areas


def clip(quad: Quad, areas: list[Rect]) -> list[Quad]:
    """The parts of a quad inside these areas."""
    return [Quad(part, *quad[1:]) for area in areas if (part := intersect(quad.rect, area))]


def _afresh(quad: Quad) -> bool:
    return quad.pixels is not None and quad.pixels.version is None


def _mark(quad: Quad) -> _Mark:
    rect, anchor, shading, pixels = quad
    if pixels is None:
        return rect, shading
    return rect, object() if pixels.version is None else (shading, anchor, pixels.slot, pixels.version)


def _nearly_all(areas: list[Rect], whole: Rect) -> bool:
    return sum(width * height for _, _, width, height in areas) >= _NEARLY_ALL * whole[2] * whole[3]


def _bounds(rects: list[Rect]) -> Rect:
    left, top = min([rect[0] for rect in rects]), min([rect[1] for rect in rects])
    right, bottom = (
        max([x + width for x, _, width, _ in rects]),
        max([y + height for _, y, _, height in rects]),
    )
    return left, top, right - left, bottom - top


def _merged(rects: set[Rect]) -> list[Rect]:
    if len(rects) > _MOST_AREAS:
        return [_bounds(list(rects))]
    areas: list[Rect] = []
    for rect in sorted(rects):
        while touched := [area for area in areas if intersect(area, rect)]:
            areas = [area for area in areas if area not in touched]
            rect = _bounds([rect, *touched])
        areas.append(rect)
    return areas
