"""`View`: how a picture is fitted into an area, and `placement`, which says where it lands."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yuvkit.errors import ArgumentTypeError, OptionError
from yuvkit.options import choice, fields, number
from yuvkit.picture.coerce import as_frame
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect, check_size
from yuvkit.scene.colors import Color, parse_color
from yuvkit.scene.effect import Effect
from yuvkit.scene.look import Look, check_look
from yuvkit.scene.rects import round_half_up
from yuvkit.scene.tensors import numeric_array

FITS = ("contain", "cover", "stretch", "none")
FILTERS = ("nearest", "bilinear", "bicubic", "lanczos", "auto")


@dataclass(frozen=True, slots=True)
class View:
    """`pan` is the picture point at the view's centre, from (0, 0) at its top left to (1, 1).

    The filter "auto" is `bicubic` where the picture is reduced enough to shimmer, and `bilinear` elsewhere.
    `levels` is the codes of black and white, or "auto". `colormap` is a name, or an (N, 3) array.
    """

    _: KW_ONLY
    fit: str = "contain"
    filter: str = "bilinear"
    zoom: float = 1
    pan: tuple[float, float] = (0.5, 0.5)
    background: Color = "black"
    tonemap: bool = True
    levels: tuple[float, float] | str | None = None
    colormap: str | ArrayLike | None = None
    brightness: float = 0
    contrast: float = 1
    saturation: float = 1
    gamma: float = 1
    effect: Effect | None = None

    def __post_init__(self) -> None:
        parse_color(self.background, "background")
        if not isinstance(self.effect, Effect | None):
            raise ArgumentTypeError(f"effect must be a yuvkit.Effect or None, got {self.effect!r}")
        checked = {
            "fit": choice("fit", self.fit, FITS),
            "filter": choice("filter", self.filter, FILTERS),
            "zoom": number("zoom", self.zoom, 1 / 4096, 4096),
            "pan": tuple(number("pan", n, -4096, 4096) for n in fields("pan", self.pan, "x", "y")),
            **check_look(*self._look)._asdict(),
        }
        if not isinstance(self.background, str | tuple):  # a view is a cache key, and a list has no hash
            checked["background"] = parse_color(self.background)
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def replace(self, **changes: Any) -> Self:
        """A view like this one, with some options changed."""
        if unknown := changes.keys() - self.__dataclass_fields__.keys():
            known = ", ".join(self.__dataclass_fields__)
            raise ArgumentTypeError(f"unknown view option {min(unknown)!r}; the options are {known}")
        return replace(self, **changes)

    @property
    def _look(self) -> Look:
        return Look(*(getattr(self, name) for name in Look._fields))


def look_of(view: View) -> Look:
    return view._look


def view_of(look: tuple[Any, ...], fit: str, filter: str, background: Color) -> View:
    """From a call's own arguments. `look` is those from `tonemap` on, in `Look`'s order."""
    return View(fit=fit, filter=filter, background=background, **dict(zip(Look._fields, look, strict=True)))


def check_view(view: object) -> View | None:
    if view is None or isinstance(view, View):
        return view
    raise ArgumentTypeError(f"view must be a yuvkit.View or None, got {view!r}")


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a picture lies in an output. Points are continuous: pixel (0, 0) spans 0 to 1."""

    rect: Rect  # may reach past the output
    picture_size: Size

    def to_output(self, points: ArrayLike) -> NDArray[np.float64]:
        """Picture positions as output positions. The last axis is x, y, or x1, y1, x2, y2 and so on."""
        pairs, shape = _pairs(points)
        return (pairs * self._scale + self.rect[:2]).reshape(shape)

    def to_picture(self, points: ArrayLike) -> NDArray[np.float64]:
        """The inverse of `to_output`."""
        pairs, shape = _pairs(points)
        return ((pairs - self.rect[:2]) / self._scale).reshape(shape)

    def boxes_to_picture(self, rows: ArrayLike) -> NDArray[np.float64]:
        """A detector's rows, with x1, y1, x2, y2 as picture positions. Later columns stay as they are."""
        return self._columns_to_picture(rows, "x1", "y1", "x2", "y2")

    def keypoints_to_picture(self, rows: ArrayLike) -> NDArray[np.float64]:
        """Rows of x, y and perhaps more, such as (people, joints, 3), with x and y as picture positions."""
        return self._columns_to_picture(rows, "x", "y")

    def _columns_to_picture(self, rows: ArrayLike, *names: str) -> NDArray[np.float64]:
        array, count = numeric_array("rows", rows).astype(np.float64), len(names)
        if array.ndim == 0 or array.shape[-1] < count:
            if not array.size:
                return np.empty((0, count))
            raise OptionError(
                f"each row must start with {', '.join(names)}, as in the shape (count, {count}); "
                f"got {array.shape}"
            )
        array[..., :count] = self.to_picture(array[..., :count])
        return array

    @property
    def _scale(self) -> NDArray[np.float64]:
        return np.array(self.rect[2:], np.float64) / self.picture_size


def _pairs(points: ArrayLike) -> tuple[NDArray[np.float64], tuple[int, ...]]:
    try:
        array = np.asarray(points, np.float64)
    except (TypeError, ValueError):
        array = np.zeros(())
    if array.ndim == 0 or array.shape[-1] % 2:
        raise OptionError("points must be numbers in (x, y) pairs along their last axis")
    return array.reshape(-1, 2), array.shape


def place(picture: Size, area: Rect, view: View) -> Placement:
    """Fit, then zoom, then pan."""
    (width, height), (x, y, room_across, room_down) = picture, area
    if view.fit == "stretch":
        width, height = room_across, room_down
    elif view.fit != "none":
        # In integers, so that a side of exactly n + 1/2 rounds up.
        if (width * room_down >= height * room_across) == (view.fit == "contain"):
            width, height = room_across, (2 * height * room_across + width) // (2 * width)
        else:
            width, height = (2 * width * room_down + height) // (2 * height), room_down
    width, height = (max(1, round_half_up(max(1, side) * view.zoom)) for side in (width, height))
    # The nudge keeps a product such as 0.55 * 100 from falling just past its whole number.
    x += math.floor(room_across / 2 - view.pan[0] * width + 1e-6)
    y += math.floor(room_down / 2 - view.pan[1] * height + 1e-6)
    return Placement((x, y, width, height), picture)


def placement(
    frame: Any, size: Size, *, fit: str = "contain", zoom: float = 1, pan: tuple[float, float] = (0.5, 0.5)
) -> Placement:
    """Where `frame` lands in an output of `size`; picture positions are pixels of `to_rgb(frame)`."""
    return place(as_frame(frame).display_size, (0, 0, *check_size(size)), View(fit=fit, zoom=zoom, pan=pan))
