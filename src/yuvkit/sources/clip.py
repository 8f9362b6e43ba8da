"""`Clip`: a sequence of frames that are read when they are asked for."""

import operator
import sys
from bisect import bisect_right
from collections.abc import Iterator
from types import TracebackType
from typing import Any, Self, SupportsIndex, Unpack, overload

from yuvkit.errors import ArgumentTypeError, NoSuchFrameError, OptionError, closed_error
from yuvkit.notebook_hooks import displays
from yuvkit.options import number
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.sources.description import Description, OpenOptions, check_options
from yuvkit.sources.opening import OnState, Openable, open_reader
from yuvkit.sources.reader import ForwardReader, Reader, SeekingReader

_ALL = range(sys.maxsize)


class Clip:
    """What `yuvkit.open` returns. Its frames stay valid, after `close` too.

    A slice is a clip over the same open source: it ends with the clip it came from, and closing it leaves
    that clip open.
    """

    def __init__(self, reader: Reader, indices: range = _ALL, *, is_slice: bool = False) -> None:
        self._reader = reader
        self._indices = indices  # the source's frames in this clip, of which the last may not exist
        self._is_slice = is_slice
        self._parent: Clip | None = None
        self._closed = False

    @property
    def name(self) -> str:
        """The path or URL, as given."""
        return self._reader.description.name

    @property
    def size(self) -> Size:
        """The first frame's stored (width, height)."""
        return self._description.spec.size

    @property
    def format(self) -> PixelFormat:
        return self._description.spec.format

    @property
    def fps(self) -> float:
        """The source's frames a second; 25 if nothing says."""
        return self._description.fps

    @property
    def duration(self) -> float | None:
        """Seconds from the start of the earliest frame to the end of the latest; None if not `seekable`."""
        if not self.seekable:
            return None
        if not (indices := self._ascending(self._present())):
            return 0.0
        return self._end_of(indices[-1]) - self._seeking_reader.time(indices[0])

    @property
    def seekable(self) -> bool:
        """False for pipes and live streams, which have no `len` and are read forward only."""
        return isinstance(self._reader, SeekingReader)

    @property
    def assumed(self) -> tuple[str, ...]:
        """The options that nothing stated, such as "format", "matrix" or "fps"."""
        return self._description.assumed

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that say what was assumed or noticed."""
        return tuple(self._description.notes)

    @property
    def options(self) -> dict[str, Any]:
        """Arguments for `open` that give the same frames: those passed, and those found in the name."""
        return dict(self._reader.description.options)

    @property
    def _description(self) -> Description:
        if isinstance(self._reader, ForwardReader):
            self._reader.wait_until_described()
        return self._reader.description

    @property
    def _open_reader(self) -> Reader:
        if self._closed or (self._parent is not None and self._parent._closed):
            raise closed_error(self.name)
        return self._reader

    @property
    def _seeking_reader(self) -> SeekingReader:
        reader = self._open_reader
        if not isinstance(reader, SeekingReader):
            # A TypeError, which `list` takes to mean that there is no length.
            raise ArgumentTypeError(
                f"{self.name!r} is a pipe or live stream, whose length is not known; iterate over it"
            )
        return reader

    def _present(self, enough: int | None = None) -> range:
        """The source's frames in this clip, or at least the first `enough` of them."""
        reader = self._seeking_reader
        return self._indices if self._is_slice else range(reader.count(enough))

    def __len__(self) -> int:
        return len(self._present())

    def __bool__(self) -> bool:
        return bool(self._indices)

    @overload
    def __getitem__(self, key: SupportsIndex) -> Frame: ...
    @overload
    def __getitem__(self, key: slice) -> "Clip": ...
    def __getitem__(self, key: SupportsIndex | slice) -> "Frame | Clip":
        if isinstance(key, slice):
            return self._slice(key)
        try:
            index = operator.index(key)
        except TypeError:
            raise ArgumentTypeError(f"a clip's index must be an integer or a slice, got {key!r}") from None
        indices, reader = self._present() if index < 0 else self._indices, self._open_reader
        if -len(indices) <= index < len(indices) and (frame := self._read(indices[index])) is not None:
            return frame
        if index < 0 and len(self) != len(indices):  # decoding has corrected the count
            return self[index]
        count = min(reader.passed, len(indices)) if isinstance(reader, ForwardReader) else len(self)
        raise NoSuchFrameError(
            f"{self.name!r} has no frame {index:,}; it has {count:,} frame{'s' * (count != 1)}, "
            "counted from 0"
        )

    def _read(self, index: int) -> Frame | None:
        frame = self._open_reader.read(index)
        self._reader.description.warn()
        return frame

    def _slice(self, key: slice) -> "Clip":
        try:
            backward = any(operator.index(n) < 0 for n in (key.start, key.stop, key.step) if n is not None)
        except TypeError:
            raise ArgumentTypeError(f"a clip is sliced by whole frame numbers, got {key!r}") from None
        if key.step == 0:
            raise OptionError("the step of a slice cannot be zero")
        indices = self._indices
        if backward or self.seekable:
            indices = self._present(None if backward else key.stop)
        part = Clip(self._open_reader, indices[key], is_slice=True)
        part._parent = self._parent if self._is_slice else self
        return part

    def at(self, seconds: float) -> Frame:
        """The frame on show at that time: the last whose `time` is not later."""
        seconds = number("seconds", seconds, -1e15, 1e15)
        index, indices = self._seeking_reader.index_at(seconds), self._ascending(self._indices)
        inside = bool(indices) and indices[0] <= index <= indices[-1]
        if inside and (frame := self._read(indices[bisect_right(indices, index) - 1])) is not None:
            return frame
        span = "it is empty"
        if indices:
            start = self._seeking_reader.time(indices[0])
            span = f"it runs from {start:g} s to just before {start + (self.duration or 0):g} s"
        raise NoSuchFrameError(f"{self.name!r} has no frame at {seconds:g} s; {span}")

    def _end_of(self, index: int) -> float:
        reader = self._seeking_reader
        has_next = reader.count(index + 2) > index + 1
        return reader.time(index + 1) if has_next else reader.time(index) + 1 / self.fps

    @staticmethod
    def _ascending(indices: range) -> range:
        return indices if indices.step > 0 else indices[::-1]

    def __iter__(self) -> Iterator[Frame]:
        reader, indices = self._open_reader, self._indices
        if isinstance(reader, ForwardReader):  # like a file, it goes on from where it stands
            indices = indices[len(range(indices.start, reader.position, indices.step)) :]
        return _Frames(self, indices)

    def close(self) -> None:
        """Release the source. Any thread may call this, and more than once."""
        self._closed = True
        if not self._is_slice:
            self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._reader.path is None:
            raise ArgumentTypeError(
                f"the clip {self.name!r} has no path that another process could open, so it cannot be "
                "pickled; pickle its frames instead"
            )
        indices = self._indices if self._is_slice else None
        return _unpickle, (self._reader.path, self.options, indices, self.assumed, self.notes)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = displays["clip"](self)
        return bundle

    def __repr__(self) -> str:
        if not self._reader.description.is_settled:
            return f"<Clip {self.name!r} with no frame yet>"
        return f"<Clip {self.name!r} {self.format} {self.size[0]}x{self.size[1]} {self.fps:g} fps>"


class _Frames(Iterator[Frame]):
    """Not a generator, which after Ctrl-C or an error would go on as if the clip had ended."""

    def __init__(self, clip: Clip, indices: range) -> None:
        self._clip, self._indices = clip, indices

    def __next__(self) -> Frame:
        clip, indices = self._clip, self._indices
        if not indices or (frame := clip._read(indices[0])) is None:
            self._indices = range(0)
            raise StopIteration
        if isinstance(clip._reader, ForwardReader):
            clip._reader.position = indices[0] + 1
        self._indices = indices[1:]
        return frame


def open_clip(source: Openable, on_state: OnState | None = None, **options: Unpack[OpenOptions]) -> Clip:
    """`yuvkit.open` without its guessing."""
    if on_state is not None and not callable(on_state):
        raise ArgumentTypeError(f"on_state must be a function of one argument, got {on_state!r}")
    reader = open_reader(source, check_options(options), on_state)
    try:
        reader.description.warn()
    except BaseException:
        reader.close()
        raise
    return Clip(reader)


def map_frames(clip: Clip) -> None:
    """As `File.map_frames`."""
    clip._reader.map_frames()


def _unpickle(
    path: str,
    options: dict[str, Any],
    indices: range | None,
    assumed: tuple[str, ...],
    notes: tuple[str, ...],
) -> Clip:
    """Stored pickles name this function."""
    reader = open_reader(path, options)
    reader.description.assumed, reader.description.notes = assumed, list(notes)
    reader.description.warnings.clear()  # they were given when it was first opened
    return Clip(reader) if indices is None else Clip(reader, indices, is_slice=True)
