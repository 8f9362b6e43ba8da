"""Where a frame's planes lie in memory: strides, padded rows and offsets, as numbers only."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict

from yuvkit.errors import FrameError, OptionError
from yuvkit.options import integer, remembered, squash
from yuvkit.picture.pixel_format import PixelFormat, Size, divide_up, round_up

PerPlane = int | Sequence[int] | Mapping[str, int] | None
Align = int | str | None

ROW_RULES = ("gstreamer", "android")

_MAX_STRIDE = 1 << 31
_MAX_ALIGN = 1 << 16


class LayoutOptions(TypedDict, total=False):
    """How one buffer holds a frame: the arguments of `buffer_layout`."""

    strides: PerPlane
    rows: int | None
    offset: int | None
    plane_offsets: PerPlane
    pixel_strides: PerPlane
    align: Align


# Those that apply within each frame of a file, whose `offset` counts only once.
IN_FRAME = ("strides", "rows", "plane_offsets", "pixel_strides", "align")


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


def check_align(align: Any) -> int | str:
    if isinstance(align, str) and squash(align) in ROW_RULES:
        return squash(align)
    with suppress(OptionError):
        if 1 <= (count := integer("align", align)) <= _MAX_ALIGN:
            return count
    raise OptionError(
        "align must be 'gstreamer', 'android', or the bytes that each row is rounded up to, which are at "
        f"most {_MAX_ALIGN:,}; got {align!r}"
    )


def _aligned_strides(format: PixelFormat, size: Size, align: int | str) -> list[int]:
    width, first = size[0], format.planes[0]
    if align == "android":  # chroma follows from luma's stride, not from the width
        width = round_up(first.row_bytes(width), 16) * 8 * first.pixels // first.bits
        align = 16
    elif align == "gstreamer":
        align = 4
        if format.word.itemsize == 1 and first.bits == 10 and not format.tiles:  # in groups of five bytes
            return [round_up(plane.row_bytes(width), 5) for plane in format.planes]
    assert isinstance(align, int)
    if format.tiles:
        shapes = zip(format.tiles, format.plane_shapes(size), strict=True)
        return [round_up(shape[1] // tiles.height, align) for tiles, shape in shapes]
    return [round_up(plane.row_bytes(width), align) for plane in format.planes]


def _gstreamer_rows(format: PixelFormat, size: Size, interlaced: bool) -> list[int]:
    """The rows that GStreamer 1.22 allocates for each plane, as its video-info.c has them."""
    if format.tiles:
        rows = [shape[0] for shape in format.plane_shapes(size)]
        luma, chroma = format.tiles
        return [rows[0], rows[1] * luma.height // chroma.height]  # MM21's chroma gets tiles as tall as luma's
    deep_planar_422 = format.subsampling == (2, 1) and len(format.planes) > 2 and format.depth > 8
    gray_10le32 = format.model == "gray" and format.planes[0].pixels == 3
    height = round_up(size[1], 2 if format.subsampling[1] == 2 or deep_planar_422 or gray_10le32 else 1)
    return [round_up(p.rows(height), 2 if interlaced and p.lines > 1 else 1) for p in format.planes]


def _tiled_spans(format: PixelFormat, size: Size, given: list[int]) -> Iterator[Span]:
    """A stride is what V4L2 calls bytesperline: that of the untiled plane, or the rows in a column."""
    for index, (tiles, shape) in enumerate(zip(format.tiles, format.plane_shapes(size), strict=True)):
        unit = tiles.width if tiles.order == "columns" else tiles.height
        least = shape[1] // unit
        stride = given[min(index, len(given) - 1)] if given else least
        fits, rule = {
            "linear": (stride % tiles.width == 0, f"a multiple of {tiles.width} bytes, from {least:,}"),
            "zigzag": (stride == least, f"{least:,}; for more, give the padded size and crop="),
            "columns": (True, f"the rows in a column, from {least:,}"),
        }[tiles.order]
        if not (fits and least <= stride < _MAX_STRIDE // unit):
            raise FrameError(f"{format} {size[0]}x{size[1]} cannot have a stride of {stride:,}: it is {rule}")
        yield Span(shape, (stride * unit, 1), 0, (shape[0] - 1) * stride * unit + shape[1])


@remembered
def plane_spans(
    format: PixelFormat, size: Size, strides: PerPlane, pixel_strides: PerPlane, align: Align = None
) -> tuple[Span, ...]:
    """Each plane as it would lie in a buffer of its own."""
    word = format.word.itemsize
    if align is not None and (strides is not None or pixel_strides is not None):
        raise OptionError("align= works out the strides, so pass either it or them")
    given = [] if strides is None else _per_plane(format, "strides", strides)
    if align is not None and (rule := check_align(align)) and not _has_columns(format):
        given = _aligned_strides(format, size, rule)
    if format.decoder and pixel_strides is not None:
        raise FrameError(f"{format} is packed or tiled, so it cannot have pixel_strides")
    if format.tiles:
        return tuple(_tiled_spans(format, size, given))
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
            stride = round_up(shape[1] * step, format.row_alignment)
        if not row_bytes <= abs(stride) < _MAX_STRIDE:
            problem = "is below" if abs(stride) < row_bytes else "is far too large for"
            raise FrameError(
                f"a stride of {stride:,} {problem} the {row_bytes:,} bytes in a row of the "
                f"{format.plane_name(index)} plane of {format} {size[0]}x{size[1]}; strides count bytes, "
                "not pixels"
            )
        spans.append(Span(shape, (stride, step), 0, (shape[0] - 1) * abs(stride) + row_bytes))
    return tuple(spans)


def _has_columns(format: PixelFormat) -> bool:
    return any(tiles.order == "columns" for tiles in format.tiles)


@remembered
def buffer_layout(
    format: PixelFormat,
    size: Size,
    strides: PerPlane = None,
    rows: int | None = None,
    offset: int = 0,
    plane_offsets: PerPlane = None,
    pixel_strides: PerPlane = None,
    align: Align = None,
    interlaced: bool = False,
) -> Layout:
    """All planes in one buffer: one after another from `offset`, or at `plane_offsets` beyond it."""
    offset = integer("offset", offset, least=0)
    stored_rows = _stored_rows(format, size, rows, None if align is None else check_align(align), interlaced)
    if _has_columns(format) and plane_offsets is None:
        strides, plane_offsets = _shared_columns(format, size, strides, rows)
        align = None
    starts = None
    if plane_offsets is not None:
        starts = in_storage_order(format, "plane_offsets", _per_plane(format, "plane_offsets", plane_offsets))
    spans, end, stored = [], offset, 0
    for index, span in enumerate(plane_spans(format, size, strides, pixel_strides, align)):
        start = end if starts is None else offset + integer("plane_offsets", starts[index], least=0)
        spans.append(span._replace(start=start))
        end = start + abs(span.strides[0]) * stored_rows[index]
        stored = max(stored, start + span.length if index and _has_columns(format) else end)
    views = tuple((span.shape, span.top_row, span.strides) for span in spans)
    return Layout(tuple(spans), max(span.start + span.length for span in spans), stored, views)


def _stored_rows(
    format: PixelFormat, size: Size, rows: int | None, align: Align, interlaced: bool
) -> list[int]:
    """The rows of each plane's array, with those of padding."""
    if rows is None and align == "gstreamer":
        return _gstreamer_rows(format, size, interlaced)
    rows = size[1] if rows is None else integer("rows", rows)
    if rows < size[1]:
        raise FrameError(
            f"rows={rows} is below the height of {size[1]}; it counts the luma rows stored, padding included"
        )
    shapes = format.plane_shapes((size[0], rows))
    if format.tiles and format.tiles[0].order == "zigzag" and shapes != format.plane_shapes(size):
        raise FrameError(
            f"the order of {format}'s tiles depends on their number, so it cannot have rows={rows}; give the "
            "padded size, and crop="
        )
    return [shape[0] for shape in shapes]


def _shared_columns(
    format: PixelFormat, size: Size, strides: PerPlane, rows: int | None
) -> tuple[PerPlane, PerPlane]:
    """The strides and offsets of planes that share their columns, with chroma below luma in each."""
    luma = round_up(size[1] if rows is None else integer("rows", rows), 2)
    least = luma + format.planes[1].rows(size[1])
    if strides is not None and min(_per_plane(format, "strides", strides)) < least:
        raise FrameError(
            f"the stride of {format} counts the rows in a column, which needs {least:,} for luma and chroma"
        )
    return luma * 3 // 2 if strides is None else strides, (0, luma * format.tiles[0].width)
