"""YUV4MPEG2: a header line, then each frame after a line that starts with FRAME."""

import re
from array import array
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from yuvkit.errors import ContentError, FormatError, FrameError
from yuvkit.picture.buffers import BufferPool
from yuvkit.picture.format_names import find_format, known_format
from yuvkit.picture.frame import Frame
from yuvkit.picture.layout import buffer_layout
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.picture.spec import check_size, field_order_from
from yuvkit.sources.description import Description
from yuvkit.sources.files import File, Pipe
from yuvkit.sources.raw import cut_short, read_pipe, stored_frame, too_short
from yuvkit.sources.reader import Reader, SeekingReader

MAGIC = b"YUV4MPEG2"
MAX_LINE = 4096  # real headers are under 200 bytes

_MARKER = b"FRAME"
_SMALL_FILE = 1 << 20
_SITINGS = {"420jpeg": "center", "420": "center", "420mpeg2": "left", "420paldv": "topleft"}
_FIELD_ORDERS = {"p": "progressive", "t": "tff", "b": "bff"}
_OWN_FIELDS = re.compile(rb" I([tTbB])i")  # in the marker of a frame whose fields are from two moments
_CHROMA_TAGS = {
    **dict.fromkeys(_SITINGS, "yuv420p"),
    **{sampling: f"yuv{sampling}p" for sampling in ("411", "422", "444")},
    "444alpha": "yuva444p",
    "mono": "gray",
    **{f"{s}p{depth}": f"yuv{s}p{depth}le" for s in ("420", "422", "444") for depth in (9, 10, 12, 14, 16)},
    **{f"mono{depth}": f"gray{depth}le" for depth in (9, 10, 12, 16)},
}


class Y4mHeader(NamedTuple):
    format: PixelFormat
    size: Size
    tags: dict[str, Any]  # options of `open`
    mixed: bool  # each frame states its own field order


def read_header(line: bytes, name: str) -> Y4mHeader:
    """`line` is the start of the stream, up to and with its first newline."""

    def damaged(problem: str) -> ContentError:
        return ContentError(f"the Y4M header of {name!r} {problem}; the file is damaged or is not Y4M")

    if not line.endswith(b"\n"):
        raise damaged(f"is longer than {MAX_LINE:,} bytes" if len(line) >= MAX_LINE else "is cut off")
    words = [word.decode("ascii", "replace") for word in line.split()[1:]]
    fields = {word[0]: word[1:] for word in words}
    extensions = dict(word[1:].upper().partition("=")[::2] for word in words if word[0] == "X")

    def numbers(letter: str, what: str, pattern: str) -> list[int]:
        if not (match := re.fullmatch(pattern.replace("N", "([0-9]{1,18})"), fields.get(letter, ""))):
            got = f"has {(letter + fields[letter])[:40]!r} for its" if letter in fields else "has no"
            raise damaged(f"{got} {what}")
        return [int(digits or 1) for digits in match.groups()]

    def ratio(letter: str, what: str) -> Fraction | None:
        above, below = numbers(letter, what, "N(?::N)?") if letter in fields else (0, 0)
        return Fraction(above, below) if above and below else None

    try:
        size = check_size((*numbers("W", "width", "N"), *numbers("H", "height", "N")))
    except ContentError:
        raise
    except FrameError as why:
        raise ContentError(f"the Y4M header of {name!r} is refused: {why}") from None
    chroma = fields.get("C", extensions.get("YSCSS", "420jpeg")).lower()
    rate, aspect = ratio("F", "frame rate"), ratio("A", "pixel aspect")
    tags = {
        "fps": float(rate) if rate and 0.001 <= rate <= 1_000_000 else None,
        "pixel_aspect": aspect if aspect and Fraction(1, 256) <= aspect <= 256 else None,
        "siting": _SITINGS.get(chroma),
        "range": {"FULL": "full", "LIMITED": "limited"}.get(extensions.get("COLORRANGE", "")),
        "field_order": _FIELD_ORDERS.get(fields.get("I", "p")),
    }
    return Y4mHeader(_format_of(chroma, name), size, tags, fields.get("I") == "m")


def _format_of(chroma: str, name: str) -> PixelFormat:
    if chroma in _CHROMA_TAGS:
        return find_format(_CHROMA_TAGS[chroma])
    # Tags that FFmpeg does not write and other tools do, such as 440, 410, 400 and 420p8.
    if (match := re.fullmatch(r"(4[0-4]{2})(?:p8)?", chroma)) and (format := known_format(f"yuv{match[1]}p")):
        return format
    raise FormatError(
        f"{name!r} has the Y4M chroma tag {'C' + chroma[:40]!r}, which is unknown; known are 420jpeg, "
        "420mpeg2, 420paldv, 411, 422, 444, 444alpha, mono, and deep forms such as 420p10 and mono16"
    )


def y4m_format(format: PixelFormat) -> PixelFormat:
    """The layout in which Y4M holds the components of `format`."""
    for row in map(find_format, _CHROMA_TAGS.values()):
        if row.samples == format.samples:
            return row
    raise FormatError(
        f"Y4M cannot hold {format}; write raw frames instead, to a name that does not end in .y4m"
    )


def write_header(frame: Frame, fps: float) -> bytes:
    """The header for frames like this one, which is in a `y4m_format`."""
    tags = [tag for tag, name in _CHROMA_TAGS.items() if find_format(name) == frame.format]
    chroma = next((tag for tag in tags if _SITINGS.get(tag) == frame.siting), tags[0])
    rate, aspect = Fraction(fps).limit_denominator(100_000), frame.pixel_aspect
    return (
        f"{MAGIC.decode()} W{frame.size[0]} H{frame.size[1]} F{rate.numerator}:{rate.denominator} "
        f"I{frame.field_order[0]} A{aspect.numerator}:{aspect.denominator} C{chroma} "
        f"XCOLORRANGE={frame.range.upper()}\n"
    ).encode()


def open_y4m(data: File | Pipe, given: dict[str, Any]) -> Reader:
    line = data.read_line(MAX_LINE) if isinstance(data, Pipe) else _line_at(data, 0)
    header = read_header(line, data.name)
    description = Description(data.name, "y4m", dict(given))
    if given.get("flip") and header.tags["field_order"]:
        header.tags["field_order"] = field_order_from(header.tags["field_order"], header.size[1] - 1)
    description.settle_stated(header.format, header.size, header.tags)
    description.layout = buffer_layout(description.spec.format, header.size)
    if header.mixed and "field_order" not in given:
        description.mixed_fields = True
        description.notes.append("Some frames may be interlaced; each one says whether it is.")
    if isinstance(data, Pipe):
        return read_pipe(data, description, _markers(data, description))
    return Y4mFile(data, description, len(line), description.layout.needs)


def _line_at(file: File, position: int) -> bytes:
    for limit in (64, MAX_LINE):
        text, newline, _ = file.peek(limit, position).partition(b"\n")
        if newline:
            break
    return text + newline


def _is_marker(line: bytes) -> bool:
    return line.startswith(_MARKER) and line.endswith(b"\n")


def _is_end(line: bytes) -> bool:
    """Nothing, a stray newline, or the start of a marker that was cut off."""
    cut_off = _MARKER.startswith(line[: len(_MARKER)]) and not line.endswith(b"\n") and len(line) < MAX_LINE
    return cut_off or not line.strip()


def _damaged(name: str, index: int) -> ContentError:
    return ContentError(
        f"frame {index:,} of {name!r} does not start with FRAME; the file is damaged, or its header has the "
        "wrong size or chroma tag"
    )


def _own_options(marker: bytes, description: Description) -> dict[str, Any]:
    if not description.mixed_fields or not (match := _OWN_FIELDS.search(marker)):
        return {}
    order, spec = _FIELD_ORDERS[match[1].decode().lower()], description.spec
    return {"field_order": field_order_from(order, spec.size[1] - 1 if spec.flip else 0)}


def _markers(pipe: Pipe, description: Description) -> Iterator[dict[str, Any]]:
    index = 0
    while _is_marker(line := pipe.read_line(MAX_LINE)) and pipe.peek(1):
        yield _own_options(line, description)
        index += 1
    if not _is_marker(line) and not _is_end(line):
        raise _damaged(pipe.name, index)
    if index and line.strip():
        description.notice_partial_frame(index, 0)


class Y4mFile(SeekingReader):
    """Markers nearly always have one length, so a frame's place is computed, and checked when it is read.

    Where that check fails the file is walked once, and each frame's place remembered.
    """

    def __init__(self, file: File, description: Description, start: int, frame_bytes: int) -> None:
        self.description, self.path = description, file.path
        self._file, self._start, self._frame_bytes = file, start, frame_bytes
        self._pool = BufferPool(frame_bytes)
        first, length = _line_at(file, start), file.length()
        if not _is_marker(first) and not _is_end(first):
            raise _damaged(file.name, 0)
        self._period = len(first) + frame_bytes
        self._count = (length - start) // self._period
        if not self._count:
            raise too_short(description, length - start - len(first), "; the file is cut off")
        self._places: array[int] | None = None  # where each frame's pixels start, once walked
        # With tiny frames, a computed place can fall on another frame's marker by chance.
        if length <= _SMALL_FILE or self._computed_place(self._count - 1) is None:
            self._count = len(self._walk())
        self._report_tail(length)

    def _report_tail(self, length: int) -> None:
        end = self._start + self._count * self._period if self._places is None else self._end_of(self._places)
        line = _line_at(self._file, end)
        if _is_marker(line) or (_is_end(line) and line.strip()):
            self.description.notice_partial_frame(self._count, length - end - len(line))
        elif length - end > len(line) or line.strip():
            reason = _damaged(self._file.name, self._count)
            self.description.notice(f"Only the frames before it are read, as {reason}.")

    def _computed_place(self, index: int) -> int | None:
        position = self._start + index * self._period
        line = _line_at(self._file, position)
        fits = _is_marker(line) and len(line) + self._frame_bytes == self._period
        return position + len(line) if fits else None

    def _end_of(self, places: "array[int]") -> int:
        return places[-1] + self._frame_bytes if places else self._start

    def _walk(self) -> "array[int]":
        """Go on from the last frame found to the last whole one. Only the finished result is shared."""
        known, found = self._places or array("q"), array("q")
        position, length = self._end_of(known), self._file.length()
        while _is_marker(line := _line_at(self._file, position)):
            position += len(line) + self._frame_bytes
            if position > length:
                break
            found.append(position - self._frame_bytes)
        self._places = places = known + found if found else known
        return places

    def count(self, enough: int | None = None) -> int:
        """Follows a file that grows. Frames that a truncation took away are an error to read."""
        now = (self._file.length() - self._start) // self._period
        if self._places is not None or (now > self._count and self._computed_place(now - 1) is None):
            now = len(self._walk())
        self._count = max(self._count, now)
        return self._count

    def read(self, index: int) -> Frame | None:
        if index >= self._count and index >= self.count():
            return None
        place = self._computed_place(index) if self._places is None else None
        if place is None:
            places = self._places if self._places and index < len(self._places) else self._walk()
            if index >= len(places):
                shrunk = self._file.length() < self._start + (index + 1) * self._period
                raise cut_short(self.description, index) if shrunk else _damaged(self._file.name, len(places))
            place = places[index]
        if (data := self._file.read_frame(place, self._pool)) is None:
            raise cut_short(self.description, index)
        frame = stored_frame(self.description, data, index)
        if self.description.mixed_fields:
            return frame.replace(**_own_options(self._marker_of(index), self.description))
        return frame

    def _marker_of(self, index: int) -> bytes:
        if self._places is None or not index:
            return _line_at(self._file, self._start + index * self._period)
        return _line_at(self._file, self._places[index - 1] + self._frame_bytes)

    def map_frames(self) -> None:
        self._file.map_frames()

    def close(self) -> None:
        self._file.close()
        self._pool.clear()
