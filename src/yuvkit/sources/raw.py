"""Raw frames, one after another, described by options and by the file's name."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import FormatError, FrameError, LengthError, SourceError, UndescribedError
from yuvkit.picture.buffers import BufferPool
from yuvkit.picture.format_names import ALL_FORMATS, find_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.layout import IN_FRAME, Layout, buffer_layout
from yuvkit.picture.memory import view_buffer
from yuvkit.picture.pixel_format import PixelFormat, Size, round_up
from yuvkit.picture.spec import check_size, describe
from yuvkit.sources.description import Description, listed, only
from yuvkit.sources.files import File, Pipe
from yuvkit.sources.named_formats import DEFAULT_FORMAT
from yuvkit.sources.names import other_meanings, other_packing, read_name
from yuvkit.sources.reader import ForwardReader, Reader, SeekingReader

Bytes = NDArray[np.uint8]
# Each step reads past whatever stands before a frame, and gives any options that are that frame's own.
Gaps = Iterator[dict[str, Any]]

_SPOKEN = {
    "size": "size {0[0]}x{0[1]}",
    "format": "format {0}",
    "strides": "stride {0}",
    "rows": "{0} stored rows",
    "fps": "{0:g} fps",
    "matrix": "{0}",
    "range": "{0} range",
}


def open_raw(data: File | Pipe, given: dict[str, Any]) -> Reader:
    description = Description(data.name, "raw", dict(given))
    add_name(description, data.content_name)
    options = description.options
    if "size" not in options:
        missing = "size=" if "format" in options or _is_yuv(data.content_name) else "size= and format="
        hint = ", or try `yuvkit guess`" if isinstance(data, File) else ""
        raise UndescribedError(
            f"nothing says how large the frames of {data.name!r} are; pass {missing}{hint}", options
        )
    if "format" not in options:
        description.assumed += ("format",)
        description.format_is_open = not _is_yuv(data.content_name)
        options["format"] = DEFAULT_FORMAT.name
    format, size = find_format(options["format"]), check_size(options["size"])
    if isinstance(data, File):
        length = data.length() - options.get("offset", 0)
        if "format" not in given and (words := other_packing(data.content_name, format)):
            format = _fit_packing(description, format, words, size, length)
        _fit_padding(description, format, size, length)
    description.layout = layout = _layout(format, size, options)
    period = options.get("frame_bytes", layout.stored)
    if period < layout.needs:
        raise FrameError(
            f"frame_bytes={period} is below the {layout.needs:,} bytes of one {format} {size[0]}x{size[1]} "
            "frame; it counts from the start of one frame to the start of the next"
        )
    description.settle(format, size, {})
    return read_frames(data, description, options.get("offset", 0), period)


def read_frames(data: File | Pipe, description: Description, offset: int, period: int) -> Reader:
    """Frames of the description's layout, the first at `offset` and then one every `period` bytes."""
    assert description.layout is not None
    if isinstance(data, Pipe):
        return read_pipe(data, description, _gaps(data, offset, period - description.layout.needs))
    return RawFile(data, description, description.layout, offset, period)


def _is_yuv(name: str) -> bool:
    return name.lower().endswith(".yuv")


def add_name(description: Description, name: str, default: PixelFormat = DEFAULT_FORMAT) -> None:
    """Take from `name` the options that were not given. `default` is as for `read_name`."""
    given = description.options
    if name.startswith("<") and name.endswith(">"):
        return
    try:
        named = read_name(name, format_known="format" in given, default=default)
    except FormatError as why:
        raise FormatError(f"cannot open {description.name!r}: {why}") from None
    if given.get("size", named.get("size")) != named.get("size"):  # the name's padding is for its own size
        named = {option: value for option, value in named.items() if option not in IN_FRAME}
    if "align" in given:
        named.pop("strides", None)
    if used := [option for option in _SPOKEN if option in named and option not in given]:
        spoken = [_SPOKEN[option].format(named[option]) for option in used]
        description.notes.append(f"Took {listed(spoken)} from the name.")
        description.notes += other_meanings(name) if "format" in used else []
        given.update(only(named, tuple(used)))


def _layout(format: PixelFormat, size: Size, options: dict[str, Any]) -> Layout:
    interlaced = describe(format, size, **only(options, ("field_order",))).interlaced
    return buffer_layout(format, size, **only(options, IN_FRAME), interlaced=interlaced)


def _fit_packing(
    description: Description, packed: PixelFormat, words: PixelFormat, size: Size, length: int
) -> PixelFormat:
    """Of two formats that a name may mean, the one that explains the length; if both do, the packed one."""

    def fits(format: PixelFormat) -> bool:
        with suppress(FrameError):
            layout = _layout(format, size, description.options)
            return length > 0 and _left_over(layout, layout.stored, length) <= 0
        return False

    if "frame_bytes" in description.options or not fits(words):
        return packed
    chosen, other = (packed, words) if fits(packed) else (words, packed)
    description.options["format"] = chosen.name
    description.assumed += ("format",)
    description.notice(
        f"The name of {description.name!r} does not say whether samples are packed. Its length fits "
        f"{chosen}, so that is used{f', but it fits {other} too' if chosen is packed else ''}; pass format= "
        "to change it."
    )
    return chosen


def _fit_padding(description: Description, format: PixelFormat, size: Size, length: int) -> None:
    """Where only a usual padding explains the length, use it."""
    options = description.options
    if options.keys() & {"plane_offsets", "frame_bytes"} or length <= 0:
        return
    layout = _layout(format, size, options)
    if _left_over(layout, layout.stored, length) <= 0:
        return
    fitting: dict[Layout, tuple[str, Any, str]] = {}
    for option, value, padding in _usual_paddings(format, size, options):
        if option == "align" and description.format_is_open:
            continue  # another format is likelier
        with suppress(FrameError):
            if length % (padded := _layout(format, size, options | {option: value})).stored == 0:
                fitting.setdefault(padded, (option, value, padding))
    if fitting:
        (option, options[option], padding), *others = fitting.values()
        description.assumed += (option,)
        description.notice(
            f"The length of {description.name!r} does not fit {size[0]}x{size[1]}, but fits {padding} "
            f"exactly, so that is used; pass {option}= to change it."
            + "".join(f" {other}={value!r} would fit too." for other, value, _ in others)
        )


def _usual_paddings(
    format: PixelFormat, size: Size, options: dict[str, Any]
) -> Iterator[tuple[str, Any, str]]:
    """Each as an option, its value, and in words. The likeliest come first."""
    rows_open = not options.keys() & {"strides", "pixel_strides", "align"}
    if rows_open:
        yield "align", "gstreamer", "GStreamer's padded rows (align='gstreamer')"
        if len(format.planes) == 3 and (format.depth, format.subsampling) == (8, (2, 2)):
            yield "align", "android", "Android's padded rows (align='android')"
    for rows in () if "rows" in options else (round_up(size[1], block) for block in (8, 16, 32, 64)):
        if rows - size[1] <= size[1] // 4:  # decoders store whole blocks of rows
            yield "rows", rows, f"a height padded to {rows} rows"
    for align in (8, 16, 32, 64, 128, 256) if rows_open else ():
        if 4 * align <= format.planes[0].row_bytes(size[0]):
            yield "align", align, f"rows padded to a multiple of {align} bytes"


def _likeliest_first(format: PixelFormat) -> list[PixelFormat]:
    """Every row, but first those that hold the same samples."""
    return sorted(ALL_FORMATS, key=lambda row: (row.samples, row.mosaic) != (format.samples, format.mosaic))


def _whole_frames(layout: Layout, period: int, length: int) -> int:
    """The last frame needs no padding after its last pixel."""
    return max(0, (length - layout.needs) // period + 1)


def _left_over(layout: Layout, period: int, length: int) -> int:
    return length - _whole_frames(layout, period, length) * period


def _gaps(pipe: Pipe, offset: int, between: int) -> Gaps:
    pipe.skip(offset)
    while True:
        yield {}
        pipe.skip(between)


class RawFile(SeekingReader):
    def __init__(
        self, file: File, description: Description, layout: Layout, offset: int, period: int
    ) -> None:
        self.description, self.path = description, file.path
        self._file, self._layout, self._offset, self._period = file, layout, offset, period
        self._pool = BufferPool(layout.needs)
        length = max(0, file.length() - self._offset)
        self._count = _whole_frames(layout, period, length)
        if (left_over := _left_over(layout, period, length)) > 0 or not self._count:
            self._report_misfit(length, left_over)

    def _report_misfit(self, length: int, left_over: int) -> None:
        description, spec = self.description, self.description.spec
        if description.format_is_open and length:
            known = {name: value for name, value in description.options.items() if name != "format"}
            length_fault = (
                f"its {length:,} bytes are not a whole number of {self._period:,}-byte frames"
                if self._count
                else f"a frame needs {self._layout.needs:,} bytes, got {length:,}"
            )
            raise UndescribedError(
                f"nothing says what format {description.name!r} has, and it does not fit {spec.format} "
                f"{spec.size[0]}x{spec.size[1]}: {length_fault}; "
                "check size= and pass format=, or try `yuvkit guess`",
                known,
            )
        fits = next(
            (
                row
                for row in _likeliest_first(spec.format)
                if length and length % row.frame_bytes(spec.size) == 0
            ),
            None,
        )
        hint = "; check size= and format=" + (f" (the length would fit {fits})" if fits else "")
        if not self._count:
            after = f" after an offset of {self._offset:,}" if self._offset else ""
            raise too_short(description, length, after + hint)
        description.misfit = True
        description.notice_partial_frame(self._count, left_over, hint)

    def count(self, enough: int | None = None) -> int:
        """Follows a file that grows. Frames that a truncation took away are an error to read."""
        now = _whole_frames(self._layout, self._period, self._file.length() - self._offset)
        self._count = max(self._count, now)
        return self._count

    def read(self, index: int) -> Frame | None:
        if index >= self._count and index >= self.count():
            return None
        if (data := self._file.read_frame(self._offset + index * self._period, self._pool)) is None:
            raise cut_short(self.description, index)
        return stored_frame(self.description, data, index)

    def map_frames(self) -> None:
        self._file.map_frames()

    def close(self) -> None:
        self._file.close()
        self._pool.clear()


def stored_frame(description: Description, data: Bytes, index: int) -> Frame:
    spec = description.spec
    assert description.layout is not None
    planes = view_buffer(data, spec.format, spec.size, description.layout)
    return Frame(spec, planes, description.time_of(index), True)


def too_short(description: Description, length: int, hint: str) -> LengthError:
    spec = description.spec
    assert description.layout is not None
    return LengthError(
        f"{description.name!r} is shorter than one frame: {spec.format} {spec.size[0]}x{spec.size[1]} needs "
        f"{description.layout.needs:,} bytes, got {length:,}{hint}"
    )


def cut_short(description: Description, index: int) -> SourceError:
    return SourceError(
        f"{description.name!r} was cut short while it was open, and frame {index:,} is gone; open it again"
    )


def read_pipe(pipe: Pipe, description: Description, gaps: Gaps) -> Reader:
    return ForwardReader(description, _piped_frames(pipe, description, gaps), pipe.close)


def _piped_frames(pipe: Pipe, description: Description, gaps: Gaps) -> Generator[Frame]:
    assert description.layout is not None
    pool, count, length = BufferPool(description.layout.needs), 0, 0
    for own in gaps:
        data = pool.take()
        if (length := pipe.read_into(data)) < len(data):
            break
        frame = stored_frame(description, data, count)
        yield frame.replace(**own) if own else frame
        count, length = count + 1, 0
    if not count:
        raise too_short(description, length, "; check what writes to the pipe")
    if length:
        description.notice_partial_frame(count, length)
