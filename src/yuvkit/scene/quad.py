"""The plan: all that a back end is told. It is numbers and memory, with no format name or colour science.

For the output pixel (X, Y) of a quad, let (i, j) = (X, Y) - anchor, swapped if the shading is transposed.
Each channel is sampled at (x.start + i * x.step, y.start + j * y.step), where sample n spans n to n + 1, and
taps are clamped to first..last. `nearest` takes the sample that the position falls in (the rule's bias is
already in `start`); the other filters are in `filters.py`. Then

    rgb = clip(stages(transform @ (codes of the colour channels, 1)))
    a = opacity * clip(code of the alpha channel / its largest code)

A component of depth 32 holds floats, whose largest code is 1. Its NaN taps are dropped, and a pixel whose
nearest sample is NaN has the `missing` colour.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from yuvkit.picture.color import Transform
from yuvkit.picture.memory import Planes
from yuvkit.picture.pixel_format import Component, Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.colors import RGBA
from yuvkit.scene.effect import EffectCall
from yuvkit.scene.rects import intersect
from yuvkit.scene.stages import Stage

_T = TypeVar("_T")

Filter = Literal["nearest", "bilinear", "bicubic", "lanczos"]

FLOAT_DEPTH = 32
HUGE_SAMPLE = 1e30  # stands in for infinity, which a weight of zero would turn to NaN
NEAREST_BIAS = 1 / 128  # settles ties, which 4K to 1080p has at every pixel
# The bits that filtered samples must keep: for the bare matrix, for any further step, and for a steep one.
PLAIN_BITS, STAGE_BITS, FLOAT_BITS = 8, 14, 24


class Axis(NamedTuple):
    start: float  # the position of the centre of output pixel 0, in this channel's samples
    step: float  # samples per output pixel; negative runs backwards
    first: int
    last: int


class Channel(NamedTuple):
    component: Component
    x: Axis  # along the plane's rows
    y: Axis

    @property
    def floats(self) -> bool:
        return self.component.depth == FLOAT_DEPTH

    @property
    def largest_code(self) -> int:
        return 1 if self.floats else (1 << self.component.depth) - 1


@dataclass(frozen=True, slots=True, eq=False)
class Shading:
    """How a quad's pixels are computed, wherever it stands. The planner reuses these from frame to frame."""

    transform: Transform
    color: tuple[Channel, ...] = ()  # three, one for gray, or none for the transform's constant alone
    alpha: Channel | None = None
    size: Size = (0, 0)  # the output pixels that it may be asked for, from the anchor; any, with no channels
    transposed: bool = False
    filter: Filter = "nearest"
    opacity: float = 1.0
    blend: bool = False  # True: a * rgb + (1 - a) * below. False: store rgb, and a if the target has room
    stages: tuple[Stage, ...] = ()
    sample_bits: int = PLAIN_BITS
    missing: RGBA = (0, 0, 0, 0)
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def derive(self, work_out: "Callable[[Shading], _T]") -> _T:
        """`work_out(self)`, computed once: how a back end keeps its weights and constants with a shading."""
        try:
            result: _T = self._derived[work_out]
        except KeyError:
            result = self._derived[work_out] = work_out(self)
        return result

    @property
    def channels(self) -> tuple[Channel, ...]:
        return self.color if self.alpha is None else (*self.color, self.alpha)

    def nearest(self, axis: Axis) -> Axis:
        """The axis on which `nearest` finds the sample that decides whether a float pixel is missing."""
        return axis if self.filter == "nearest" else axis._replace(start=axis.start + NEAREST_BIAS)


class Pixels(NamedTuple):
    """Memory to sample. It is only valid during the call that was given the plan."""

    planes: Planes  # top row first; strides may be negative, zero or unaligned
    slot: Hashable  # the same from one plan to the next for the same stream, so that its textures are reused
    version: Hashable | None = None  # a slot's pixels are unchanged while this is; None: read them afresh


class Quad(NamedTuple):
    rect: Rect  # the output pixels to write: inside the target, and never empty
    anchor: tuple[int, int]
    shading: Shading
    pixels: Pixels | None = None  # None when the shading has no channels


def cut_out(quads: Iterable[Quad], area: Rect) -> list[Quad]:
    """The parts of quads in an area, counted from its corner."""
    left, top = area[:2]
    return [
        Quad((part[0] - left, part[1] - top, *part[2:]), (anchor[0] - left, anchor[1] - top), shading, pixels)
        for rect, anchor, shading, pixels in quads
        if (part := intersect(rect, area))
    ]


class Plan(NamedTuple):
    """Quads in drawing order. Those that do not blend cover the target, so it needs no clearing."""

    size: Size
    quads: list[Quad]
    # By the slot of a quad's pixels. Such a quad is drawn aside, and the effect's result takes its place.
    effects: Mapping[Hashable, EffectCall] = {}
