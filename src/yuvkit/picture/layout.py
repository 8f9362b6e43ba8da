"""Where a frame's planes lie in memory: strides, padded rows and offsets, as numbers only."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple, TypedDict

from yuvkit.errors import FrameError
from yuvkit.options import integer, remembered
from yuvkit.picture.pixel_format import PixelFormat, Size, divide_up

PerPlane = int | Sequence[int] | Mapping[str, int] | None

_MAX_STRIDE = 1 << 31


class LayoutOptions(TypedDict, total=False):
    """How one buffer holds a frame: the arguments of `buffer_layout`."""

    strides: PerPlane
    rows: int | None
    offset: int | None
    plane_offsets: PerPlane
    pixel_strides: PerPlane


# Those that apply within each frame of a file, whose `offset` counts only once.
IN_FRAME = ("strides", "rows", "plane_offsets", "pixel_strides")


class Span(NamedTuple):
    """One plane, in bytes. `start` is its lowest address: its last row when the stride is negative."""

    shape: tuple[int, int]  # rows, words in a row
    strides: tuple[int, int]  # from row to row, from word to word
    start: int
    length: int  # to the end of the last word; the last row needs no padding

    @property
    def top_row(self) -> int:
        return self.start + max(0, -self.strides[0]) * (self.shape[0] - 1)


class Layout(NamedTuple):
    spans: tuple[Span, ...]
    needs: int  # the shortest buffer that holds every pixel
    stored: int  # the same with all its padding, as a file holds it
    views: tuple[tuple[tuple[int, int], int, tuple[int, int]], ...]  # each span's shape, top row and strides


def in_storage_order(format: PixelFormat, what: str, values: Any) -> list[Any]:
    """One value for each plane, from a list in storage order or a dict keyed by components."""
    if type(values) in (list, tuple) and len(values) == len(format.planes):
        return list(values)
    names = [format.plane_name(index) for index in range(len(format.planes))]
    if isinstance(values, Mapping):
        by_letters = {frozenset(str(key).lower()): value for key, value in values.items()}
        if len(values) == len(names) and by_letters.keys() == set(map(frozenset, names)):
            return [by_letters[frozenset(name)] for name in names]
        got = ", ".join(map(str, values)) or "none"
    elif hasattr(values, "__len__") and not isinstance(values, str | bytes | bytearray | Set):
        if len(values) == len(names):
            return list(values)
        got = str(len(values))
    else:
        got = f"one {type(values).__name__}"
    raise FrameError(f"{format} takes {len(names)} {what} ({', '.join(names)}), got {got}")


def _per_plane(format: PixelFormat, what: str, value: Any) -> list[int]:
    """Numbers for every plane, or a list of one where a single number was given."""
    if isinstance(value, str) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0:
        return [integer(what, value)]
    single = len(value) == 1 and not isinstance(value, Mapping)
    return [integer(what, n) for n in (value if single else in_storage_order(format, what, value))]


def _word_strides(format: PixelFormat, pixel_strides: PerPlane) -> list[int]:
    word = format.word.itemsize
    if pixel_strides is None:
        return [word] * len(format.planes)
    given = _per_plane(format, "pixel_strides", pixel_strides)
    if len(given) < len(format.planes):  # one number is chroma's, as Android reports it
        given = [given[0] if plane.pixels > 1 or i else word for i, plane in enumerate(format.planes)]
    strides = []
    for index, (plane, stride) in enumerate(zip(format.planes, given, strict=True)):
        if stride * 8 == plane.bits:
            strides.append(word)
        elif plane.bits == word * 8 and word < stride <= 64:
            strides.append(stride)
        else:
            raise FrameError(
                f"the {format.plane_name(index)} plane of {format} cannot have a pixel stride of {stride}; "
                "Android's three buffers are 'i420' with pixel_strides=(1, 2, 2)"
            )
    return strides


@remembered
def plane_spans(
    format: PixelFormat, size: Size, strides: PerPlane, pixel_strides: PerPlane
) -> tuple[Span, ...]:
    """Each plane as it would lie in a buffer of its own."""
    word = format.word.itemsize
    given = [] if strides is None else _per_plane(format, "strides", strides)
    steps = _word_strides(format, pixel_strides)
    first, spans = format.planes[0], []
    for index, (plane, shape, step) in enumerate(
        zip(format.planes, format.plane_shapes(size), steps, strict=True)
    ):
        row_bytes = (shape[1] - 1) * step + word
        if index < len(given):
            stride = given[index]
        elif given:  # in proportion to the first plane's
            words = divide_up(abs(given[0]) * plane.bits * first.pixels, first.bits * plane.pixels * steps[0])
            stride = max(words, shape[1]) * step * (-1 if given[0] < 0 else 1)
        else:
            stride = shape[1] * step
        if not row_bytes <= abs(stride) < _MAX_STRIDE:
            problem = "is below" if abs(stride) < row_bytes else "is far too large for"
            raise FrameError(
                f"a stride of {stride:,} {problem} the {row_bytes:,} bytes in a row of the "
                f"{format.plane_name(index)} plane of {format} {size[0]}x{size[1]}; strides count bytes, "
                "not pixels"
            )
        spans.append(Span(shape, (stride, step), 0, (shape[0] - 1) * abs(stride) + row_bytes))
    return tuple(spans)


@remembered
def buffer_layout(
    format: PixelFormat,
    size: Size,
    strides: PerPlane = None,
    rows: int | None = None,
    offset: int = 0,
    plane_offsets: PerPlane = None,
    pixel_strides: PerPlane = None,
) -> Layout:
    """All planes in one buffer: one after another from `offset`, or at `plane_offsets` beyond it."""
    offset = integer("offset", offset, least=0)
    rows = size[1] if rows is None else integer("rows", rows)
    if rows < size[1]:
        raise FrameError(
            f"rows={rows} is below the height of {size[1]}; it counts the luma rows stored, padding included"
        )
    starts = None
    if plane_offsets is not None:
        starts = in_storage_order(format, "plane_offsets", _per_plane(format, "plane_offsets", plane_offsets))
    spans, end, stored = [], offset, 0
    for index, span in enumerate(plane_spans(format, size, strides, pixel_strides)):
        start = end if starts is None else offset + integer("plane_offsets", starts[index], least=0)
        spans.append(span._replace(start=start))
        end = start + abs(span.strides[0]) * format.planes[index].rows(rows)
        stored = max(stored, end)
    views = tuple((span.shape, span.top_row, span.strides) for span in spans)
    return Layout(tuple(spans), max(span.start + span.length for span in spans), stored, views)
