"""`Viewport`: how the wheel and dragging change a view's zoom and pan. All in device pixels."""

import math
from dataclasses import replace

from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.view import View, place

Point = tuple[float, float]

ZOOM_PER_NOTCH = 2**0.25  # of a mouse wheel
_CENTER = (0.5, 0.5)
_STOPS = [factor * 2.0**power for power in range(-6, 9) for factor in (1, 1.5)][:-1]


class Viewport:
    """Each change takes the picture's display size and the area that it is drawn in.

    An edge of the picture stops at the edge of the area, and a picture that fits stays centred. With
    `overscroll`, any point of the picture can be brought to the middle instead.
    """

    def __init__(
        self,
        view: View | None = None,
        *,
        zoom_range: tuple[float, float] = (1 / 16, 1024),
        overscroll: bool = False,
    ) -> None:
        self.view = self._initial = view or View()
        self._zoom_range = zoom_range
        self._overscroll = overscroll
        # The last zoom's picture point, and the position, area and view for which it holds.
        self._anchor: tuple[Point, tuple[Point, Rect, View]] | None = None

    def apply(self, view: View) -> View:
        """Another view with this one's fit, zoom and pan."""
        return replace(view, fit=self.view.fit, zoom=self.view.zoom, pan=self.view.pan)

    def magnification(self, picture: Size, area: Rect) -> float:
        """Device pixels to a picture pixel, across."""
        if self.view.fit == "none":
            return self.view.zoom
        return place(picture, area, self.view).rect[2] / picture[0]

    def zoom_by(self, factor: float, picture: Size, area: Rect, about: Point | None = None) -> None:
        """The picture point at `about`, by default the area's centre, stays where it is."""
        self._zoom(self.view.fit, self.view.zoom * factor, picture, area, about)

    def zoom_to(self, magnification: float, picture: Size, area: Rect, about: Point | None = None) -> None:
        """As `zoom_by`, to a magnification that then holds whatever the area's size."""
        self._zoom("none", magnification, picture, area, about)

    def drag(self, by: Point, picture: Size, area: Rect) -> None:
        (x, y), (width, height) = self.view.pan, place(picture, area, self.view).rect[2:]
        self.center_on((x - by[0] / width, y - by[1] / height), picture, area)

    def center_on(self, point: Point, picture: Size, area: Rect) -> None:
        """Bring a point of the picture, from (0, 0) to (1, 1), as near to the middle as it can be."""
        sides = place(picture, area, self.view).rect[2:]
        margins = [0 if self._overscroll else min(0.5, area[2 + axis] / 2 / sides[axis]) for axis in (0, 1)]
        x, y = (min(max(at, margin), 1 - margin) for at, margin in zip(point, margins, strict=True))
        self.view = replace(self.view, pan=(x, y))

    def fit(self) -> None:
        """Show the whole picture."""
        fit = "contain" if self._initial.fit == "none" else self._initial.fit
        self.view = replace(self.view, fit=fit, zoom=1, pan=_CENTER)

    def reset(self) -> None:
        self.view = self._initial

    def _zoom(self, fit: str, zoom: float, picture: Size, area: Rect, about: Point | None) -> None:
        middle = (area[0] + area[2] / 2, area[1] + area[3] / 2)
        if about is None:
            about, point = middle, self.view.pan
        elif self._anchor and self._anchor[1] == (about, area, self.view):
            point = self._anchor[0]  # placements are rounded, so finding it afresh would let it drift
        else:
            x, y, width, height = place(picture, area, self.view).rect
            point = (about[0] - x) / width, (about[1] - y) / height
        least, most = self._zoom_range
        self.view = replace(self.view, fit=fit, zoom=min(max(zoom, least), most))
        sides = place(picture, area, self.view).rect[2:]
        across, down = (point[axis] - (about[axis] - middle[axis]) / sides[axis] for axis in (0, 1))
        self.center_on((across, down), picture, area)
        self._anchor = (point, (about, area, self.view)) if self.view.pan == (across, down) else None


def next_stop(magnification: float, steps: int) -> float:
    """The magnification so many stops on. Stops are 1, 1.5, 2, 3, 4, 6 and so on, so pixels stay even."""
    beyond = [s for s in _STOPS if not math.isclose(s, magnification) and (s > magnification) == (steps > 0)]
    ahead = (beyond if steps > 0 else beyond[::-1])[: abs(steps)]
    return ahead[-1] if ahead else magnification
