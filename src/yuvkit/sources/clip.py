"""`Clip`: a sequence of frames that are read when they are asked for."""

import operator
import sys
from collections.abc import Iterator
from contextvars import copy_context
from types import TracebackType
from typing import Any, Self, SupportsIndex, overload

from yuvkit.errors import ArgumentTypeError, OptionError
from yuvkit.picture.frame import Frame
from yuvkit.picture.pixel_format import PixelFormat, Size
from yuvkit.sources.description import reopening
from yuvkit.sources.faults import NoSuchFrameError, closed
from yuvkit.sources.reader import ForwardReader, Reader, SeekingReader

_ALL = range(sys.maxsize)


class Clip:
    """What `yuvkit.open` returns. Its frames stay valid, after `close` too.

    A slice is a clip over the same open source: it ends with the clip it came from, and closing it leaves
    that clip open.
    """

    def __init__(self, reader: Reader, indices: range = _ALL, *, is_slice: bool = False) -> None:
        self._open_reader: Reader | None = reader
        self._description = reader.description
        self._path = reader.path
        self._seekable = isinstance(reader, SeekingReader)
        self._indices = indices  # the source's frames in this clip, of which the last may not exist
        self._is_slice = is_slice
        self._parent: Clip | None = None

    @property
    def name(self) -> str:
        """The path or URL, as given."""
        return self._description.name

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
    def seekable(self) -> bool:
        """False for pipes and live streams, which have no `len` and are read forward only."""
        return self._seekable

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
        return dict(self._description.options)

    @property
    def _reader(self) -> Reader:
        if self._open_reader is None or (self._parent is not None and self._parent._open_reader is None):
            raise closed(self.name)
        return self._open_reader

    def _present(self) -> range:
        reader = self._reader
        if not isinstance(reader, SeekingReader):
            # A TypeError, which `list` takes to mean that there is no length.
            raise ArgumentTypeError(
                f"{self.name!r} is a pipe or live stream, whose length is not known; iterate over it"
            )
        return self._indices if self._is_slice else range(reader.count())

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
        indices, reader = self._present() if index < 0 else self._indices, self._reader
        if -len(indices) <= index < len(indices) and (frame := reader.read(indices[index])) is not None:
            return frame
        count = min(reader.passed, len(indices)) if isinstance(reader, ForwardReader) else len(self)
        raise NoSuchFrameError(
            f"{self.name!r} has no frame {index:,}; it has {count:,} frame{'s' * (count != 1)}, "
            "counted from 0"
        )

    def _slice(self, key: slice) -> "Clip":
        try:
            backward = any(operator.index(n) < 0 for n in (key.start, key.stop, key.step) if n is not None)
        except TypeError:
            raise ArgumentTypeError(f"a clip is sliced by whole frame numbers, got {key!r}") from None
        if key.step == 0:
            raise OptionError("the step of a slice cannot be zero")
        indices = self._present() if backward or self._seekable else self._indices
        part = Clip(self._reader, indices[key], is_slice=True)
        part._parent = self._parent if self._is_slice else self
        return part

    def __iter__(self) -> Iterator[Frame]:
        reader, indices = self._reader, self._indices
        if isinstance(reader, ForwardReader):  # like a file, it goes on from where it stands
            indices = indices[len(range(indices.start, reader.position, indices.step)) :]
        return self._frames(indices)

    def _frames(self, indices: range) -> Iterator[Frame]:
        for index in indices:
            reader = self._reader
            if (frame := reader.read(index)) is None:
                return
            if isinstance(reader, ForwardReader):
                reader.position = index + 1
            yield frame

    def close(self) -> None:
        """Release the source. Any thread may call this, and more than once."""
        reader, self._open_reader = self._open_reader, None
        if reader is not None and not self._is_slice:
            reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._path is None:
            raise ArgumentTypeError(
                f"the clip {self.name!r} has no path that another process could open, so it cannot be "
                "pickled; pickle its frames instead"
            )
        indices = self._indices if self._is_slice else None
        return _unpickle, (self._path, self.options, indices, self.assumed, self.notes)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from yuvkit.integrations.jupyter.cells import clip_bundle  # a notebook calls this, from above

        return clip_bundle(self)

    def __repr__(self) -> str:
        return f"<Clip {self.name!r} {self.format} {self.size[0]}x{self.size[1]} {self.fps:g} fps>"


def _unpickle(
    path: str,
    options: dict[str, Any],
    indices: range | None,
    assumed: tuple[str, ...],
    notes: tuple[str, ...],
) -> Clip:
    from yuvkit.sources.opening import open_reader

    context = copy_context()
    context.run(reopening.set, True)
    reader = context.run(open_reader, path, options)
    reader.description.assumed, reader.description.notes = assumed, list(notes)
    return Clip(reader) if indices is None else Clip(reader, indices, is_slice=True)
