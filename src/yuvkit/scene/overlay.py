"""What every overlay is to the planner: something that turns into quads on a tile."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from yuvkit.errors import ArgumentTypeError
from yuvkit.picture.spec import Rect
from yuvkit.scene.quad import Quad
from yuvkit.scene.view import Placement


class TileGeometry(NamedTuple):
    """The tile that an overlay is drawn on, in device pixels of the whole target."""

    area: Rect  # "view" space starts at its corner
    clip: Rect  # the part of it that is inside the target
    density: float  # device pixels per logical pixel
    picture: Placement | None  # "picture" space; None where the tile has no frame


class Overlay(ABC):
    """Base of `Text`, `Box` and the rest, which are immutable and safe to share among threads."""

    __slots__ = ()

    @abstractmethod
    def _quads(self, tile: TileGeometry) -> Iterable[Quad]:
        """Quads inside `tile.clip`, in drawing order."""


def check_overlays(overlays: "Iterable[Overlay] | Overlay | None") -> tuple[Overlay, ...]:
    if overlays is None:
        return ()
    several = isinstance(overlays, Iterable) and not isinstance(overlays, str)
    items = tuple(overlays) if several else (overlays,)  # type: ignore[arg-type]
    for item in items:
        if not isinstance(item, Overlay):
            raise ArgumentTypeError(
                "overlays must be a list of yuvkit.Text, Box, Polyline, Polygon, Points, Mask or Image, "
                f"got {type(item).__name__}"
            )
    return items  # type: ignore[return-value]
