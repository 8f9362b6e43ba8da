"""YUV4MPEG2: a header line, then each frame after a line that starts with FRAME."""

import threading
from array import array
from collections.abc import Iterator
from typing import Any

from yuvkit.picture.frame import Frame
from yuvkit.picture.layout import buffer_layout
from yuvkit.sources.buffers import BufferPool
from yuvkit.sources.description import Description
from yuvkit.sources.faults import ContentError
from yuvkit.sources.files import File, Pipe
from yuvkit.sources.reader import Reader, SeekingReader
from yuvkit.sources.stored import PipeReader, cut_short, stored_frame, too_short
from yuvkit.sources.y4m_header import MAX_LINE, read_header

_MARKER = b"FRAME"
_SMALL_FILE = 1 << 20


def open_y4m(data: File | Pipe, given: dict[str, Any]) -> Reader:
    line = data.read_line(MAX_LINE) if isinstance(data, Pipe) else _line_at(data, 0)
    header = read_header(line, data.name)
    description = Description(data.name, "y4m", dict(given))
    description.settle_stated(header.format, header.size, header.tags)
    description.layout = buffer_layout(description.spec.format, header.size)
    if header.interlacing != "p":
        description.interlacing = header.interlacing
        description.notes.append("The video is interlaced; its fields are shown woven together.")
    if isinstance(data, Pipe):
        return PipeReader(data, description, _markers(data, description))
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


def _markers(pipe: Pipe, description: Description) -> Iterator[None]:
    index = 0
    while _is_marker(line := pipe.read_line(MAX_LINE)) and pipe.peek(1):
        yield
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
        self._lock = threading.Lock()
        first, length = _line_at(file, start), file.length()
        if not _is_marker(first) and not _is_end(first):
            raise _damaged(file.name, 0)
        self._period = len(first) + frame_bytes
        self._count = (length - start) // self._period
        if not self._count:
            raise too_short(description, length - start - len(first), "; the file is cut off")
        self._places: array[int] | None = None  # where each frame's pixels start, once walked
        self._walked_to = start
        # With tiny frames, a computed place can fall on another frame's marker by chance.
        if length <= _SMALL_FILE or self._computed_place(self._count - 1) is None:
            self._count = len(self._walk())
        self._report_tail(length)

    def _report_tail(self, length: int) -> None:
        end = self._start + self._count * self._period if self._places is None else self._walked_to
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

    def _walk(self) -> "array[int]":
        """Go on from the last frame found to the last whole one."""
        with self._lock:
            places, length = self._places or array("q"), self._file.length()
            while _is_marker(line := _line_at(self._file, self._walked_to)):
                place = self._walked_to + len(line)
                if place + self._frame_bytes > length:
                    break
                places.append(place)
                self._walked_to = place + self._frame_bytes
            self._places = places
            return places

    def count(self) -> int:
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
            places = self._places or self._walk()
            if index >= len(places):
                shrunk = self._file.length() < self._start + (index + 1) * self._period
                raise cut_short(self.description, index) if shrunk else _damaged(self._file.name, len(places))
            place = places[index]
        data = self._pool.take()
        if self._file.read_into(place, data) < len(data):
            raise cut_short(self.description, index)
        return stored_frame(self.description, data, index)

    def close(self) -> None:
        self._file.close()
        self._pool.clear()
