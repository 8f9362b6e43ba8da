"""How a pixel format is described. The formats themselves are the rows of `formats.py`."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

import numpy as np

Size = tuple[int, int]


def divide_up(count: int, divisor: int) -> int:
    return -(-count // divisor)


class Component(NamedTuple):
    """Where the samples of one of Y, U, V, R, G, B or A lie. Distances count the plane's words.

    A row repeats every `step` words, and `places` gives the (word, lowest bit) of each sample in one repeat.
    Only bit-packed formats have more than one place. A sample that overruns its word goes on in the low bits
    of the next. Bits outside `depth` are ignored.
    """

    name: str
    plane: int
    depth: int
    step: int = 1
    places: tuple[tuple[int, int], ...] = ((0, 0),)
    subsampling: Size = (1, 1)

    @property
    def bit_packed(self) -> bool:
        return len(self.places) > 1

    def size(self, picture: Size) -> Size:
        """Samples across and down."""
        return divide_up(picture[0], self.subsampling[0]), divide_up(picture[1], self.subsampling[1])


class Plane(NamedTuple):
    """A row takes `bits` for every `pixels` of the picture's width, and serves `lines` of its height."""

    bits: int
    pixels: int = 1
    lines: int = 1

    def row_bytes(self, width: int) -> int:
        return divide_up(divide_up(width, self.pixels) * self.bits, 8)

    def rows(self, height: int) -> int:
        return divide_up(height, self.lines)


@dataclass(frozen=True, repr=False)
class PixelFormat:
    """Storage only: what the codes mean as colour belongs to the frame."""

    name: str
    aliases: tuple[str, ...] = field(compare=False)
    word: np.dtype[Any]  # what every plane is an array of, with its byte order
    planes: tuple[Plane, ...]
    components: tuple[Component, ...]  # Y, U, V or R, G, B or Y alone; then A, if any
    jpeg: bool = False  # full range with centred chroma, unless told otherwise
    # The values of black and white, where the depth does not give them: in floats, signed and 32-bit words.
    limits: tuple[float, float] | None = None

    @property
    def sample_type(self) -> Literal["unsigned", "signed", "float"]:
        return "float" if self.word.kind == "f" else "signed" if self.word.kind == "i" else "unsigned"

    @property
    def model(self) -> Literal["yuv", "rgb", "gray"]:
        names = {component.name for component in self.components}
        return "yuv" if "u" in names else "rgb" if "r" in names else "gray"

    @property
    def color(self) -> tuple[Component, ...]:
        return tuple(component for component in self.components if component.name != "a")

    @property
    def alpha(self) -> Component | None:
        return self.components[-1] if self.components[-1].name == "a" else None

    @property
    def depth(self) -> int:
        return max(component.depth for component in self.components)

    @property
    def subsampling(self) -> Size:
        """Pixels per chroma sample, across and down."""
        return max(component.subsampling for component in self.components)

    @property
    def samples(self) -> tuple[tuple[str, int, Size], ...]:
        """Each component's name, depth and subsampling. Formats alike in these differ only in layout."""
        return tuple(
            (component.name, component.depth, component.subsampling) for component in self.components
        )

    def plane_name(self, plane: int) -> str:
        """The plane's components in storage order, such as 'y' or 'vu'."""
        inside = [component for component in self.components if component.plane == plane]
        return "".join(component.name for component in sorted(inside, key=lambda c: c.places))

    def plane_shapes(self, size: Size) -> tuple[tuple[int, int], ...]:
        """Each plane's (rows, words in a row)."""
        return tuple((p.rows(size[1]), p.row_bytes(size[0]) // self.word.itemsize) for p in self.planes)

    def frame_bytes(self, size: Size) -> int:
        """The length of a frame with no padding."""
        return sum(plane.rows(size[1]) * plane.row_bytes(size[0]) for plane in self.planes)

    def __setstate__(self, state: dict[str, Any] | list[Any]) -> None:
        if isinstance(state, list):  # release 0.1.0 pickled the first fields alone, without their names
            state = {each.name: value for each, value in zip(fields(self), state, strict=False)}
        self.__dict__.update(state)

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<PixelFormat {self.name}>"
