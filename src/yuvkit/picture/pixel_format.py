"""How a pixel format is described. The formats are the rows of `formats.py` and `decoded_formats.py`."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

import numpy as np

Size = tuple[int, int]


def divide_up(count: int, divisor: int) -> int:
    return -(-count // divisor)


def round_up(count: int, multiple: int) -> int:
    return divide_up(count, multiple) * multiple


class Component(NamedTuple):
    """Where the samples of one of Y, U, V, R, G, B or A lie. Distances count the plane's words.

    A row repeats every `step` words, and `places` gives the (word, lowest bit) of each sample in one repeat.
    Only bit-packed formats have more than one place. A sample that overruns its word goes on in the low bits
    of the next. Bits outside `depth` are ignored. In a format with a `decoder` there are no places.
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


class Tiles(NamedTuple):
    """A plane cut into tiles of `width` bytes by `height` rows, each of which is stored whole.

    "linear" tiles go row by row. A "zigzag" visits each two rows of them as a Z and then as its mirror image.
    "columns" are as tall as the picture, in a multiple of `height` rows.
    """

    width: int
    height: int
    order: Literal["linear", "zigzag", "columns"] = "linear"

    def shape(self, rows: int, row_bytes: int) -> tuple[int, int]:
        """The stored plane as an array of bytes, with a row for each row of tiles, or for each column."""
        across, down = divide_up(row_bytes, self.width), divide_up(rows, self.height)
        across += across % 2 if self.order == "zigzag" else 0
        tile = self.width * self.height
        return (across, down * tile) if self.order == "columns" else (down, across * tile)


class Packing(NamedTuple):
    """Where the words of an unpacked plane come from: every `length` bytes of a row hold these `samples`.

    A sample is a list of its bits, the highest first. Bit 8 * n is the lowest of byte n.
    """

    length: int
    samples: tuple[tuple[int, ...], ...]
    plane: int = 0


class Unpacking(NamedTuple):
    """How planes that `places` cannot spell become those of a `format` that they can, with the same codes."""

    format: "PixelFormat"
    packings: tuple[Packing, ...] = ()  # one for each of its planes; a sample goes to its word's top bits
    tiles: tuple[Tiles, ...] = ()  # one for each stored plane
    inverted: bool = False  # every bit is stored inverted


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
    decoder: Unpacking | None = None
    mosaic: str | None = None  # the colours of a Bayer sensor's first two pixels in its first two rows
    width_multiple: int = 1
    row_alignment: int = 1  # bytes that a stride is rounded up to, unless told otherwise
    code_scale: float = 1  # the size of a source's code in its own, where a decoder added fraction bits

    @property
    def sample_type(self) -> Literal["unsigned", "signed", "float"]:
        return "float" if self.word.kind == "f" else "signed" if self.word.kind == "i" else "unsigned"

    @property
    def model(self) -> Literal["yuv", "rgb", "gray", "bayer"]:
        if self.mosaic:
            return "bayer"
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
        if self.decoder and len(self.decoder.format.planes) == len(self.planes):
            return self.decoder.format.plane_name(plane)
        inside = [component for component in self.components if component.plane == plane]
        return "".join(component.name for component in sorted(inside, key=lambda c: c.places))

    @property
    def tiles(self) -> tuple[Tiles, ...]:
        return self.decoder.tiles if self.decoder else ()

    def plane_shapes(self, size: Size) -> tuple[tuple[int, int], ...]:
        """Each plane's (rows, words in a row)."""
        shapes = tuple((p.rows(size[1]), p.row_bytes(size[0]) // self.word.itemsize) for p in self.planes)
        return tuple(tiles.shape(*shapes[index]) for index, tiles in enumerate(self.tiles)) or shapes

    def frame_bytes(self, size: Size) -> int:
        """The length of a frame with no padding but the format's own."""
        word, shapes = self.word.itemsize, self.plane_shapes(size)
        return sum(rows * round_up(words * word, self.row_alignment) for rows, words in shapes)

    def in_words_of(self, word: np.dtype[Any], **changes: Any) -> "PixelFormat":
        """The same layout in another sample type, for a format whose samples fill their words."""
        old, new = 8 * self.word.itemsize, 8 * word.itemsize
        limits = (0, 1) if word.kind == "f" else (int(np.iinfo(word).min), int(np.iinfo(word).max))
        return replace(
            self,
            word=word,
            planes=tuple(plane._replace(bits=plane.bits // old * new) for plane in self.planes),
            components=tuple(component._replace(depth=new) for component in self.components),
            limits=None if word.kind == "u" and new <= 16 else limits,
            **changes,
        )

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
