"""Bytes from a path, standard input or a file object: a `File` if it can seek, a `Pipe` if not."""

import io
import os
import re
import select
import stat
import sys
import threading
import weakref
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ArgumentTypeError, ContentError, SourceError, closed_error, failure
from yuvkit.picture.buffers import BufferPool

HEAD_BYTES = 12  # enough to know any kind of file by

_CHUNK = 1 << 20
_WORTH_MAPPING = 1 << 20  # bytes; a smaller frame is copied within the cache
_COMPRESSIONS = {  # by their first bytes
    "gzip": rb"\x1f\x8b\x08[\x00-\x1f]....[\x00\x02\x04][\x00-\x13\xff]",
    "xz": rb"\xfd7zXZ\x00",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "zstd": rb"\x28\xb5\x2f\xfd|P\x2aM\x18\x04",
}


class Address(NamedTuple):
    """A stream or device, which FFmpeg opens for itself."""

    name: str  # to show
    url: str
    device: str | None = None


class ProcessLock:
    """Call it for this process's lock. The one that a forked child inherits may be held for good."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def __call__(self) -> threading.Lock:
        return self._locks.get(os.getpid()) or self._locks.setdefault(os.getpid(), threading.Lock())

    def was_held_at_fork(self) -> bool:
        return any(lock.locked() for process, lock in self._locks.items() if process != os.getpid())


class _Opened:
    def __init__(self, file: Any, name: str, ours: bool) -> None:
        self.name = name
        self.content_name = without_compression(name)  # the name that describes what it holds
        self.path: str | None = None  # absolute, where opening it again gives the same bytes
        self.closed = False
        self._file = file
        self._ours = ours  # an unbuffered file that we opened; the caller's own is never closed
        self._release = weakref.finalize(self, file.close) if ours else None
        if self._release is not None:
            self._release.atexit = False

    def close(self) -> None:
        self.closed = True
        if self._release is not None:
            self._release()

    def _failure(self, why: Exception) -> SourceError:
        if self.closed:
            return closed_error(self.name)
        return why if isinstance(why, SourceError) else failure("read", self.name, why)


def _fill(file: Any, target: memoryview) -> int:
    """One read from the file's position; 0 at its end."""
    # On a buffered pipe, `readinto` would wait until the whole target is full.
    if isinstance(file, io.BufferedReader):
        count: int | None = file.readinto1(target)
    elif hasattr(file, "readinto"):
        count = file.readinto(target)
    elif (data := file.read(len(target))) is None:
        count = None
    else:
        count = len(data)
        target[:count] = data
    if count is None:
        raise OSError("it is non-blocking and has no data; pass a blocking file")
    return count


def _unbuffered(file: Any) -> Any:
    return file.raw if type(file) is io.BufferedReader else file


class File(_Opened):
    """Read at any position, from any thread. Position 0 is where the file stood when it was handed over."""

    def __init__(self, file: Any, name: str, ours: bool) -> None:
        super().__init__(file, name, ours)
        self.compression: str | None = None  # such as "gzip", if it was decompressed
        self.cut_off = False  # it was decompressed from data that ended early
        self._lock = ProcessLock()
        self._interrupted = False
        # Forked workers share one file position, which `preadv` does not use.
        self._positionless = type(_unbuffered(file)) is io.FileIO and hasattr(os, "preadv")
        self._mapping: Any = None
        self._earlier_faults = 0
        self._start: int = file.tell()
        self._length = self._measure()

    def length(self) -> int:
        """The length now. A caller's file is measured only once, as that may mean decompressing it."""
        return self._measure() if self._ours else self._length

    def has_shrunk(self) -> bool:
        return self.length() < self._length

    def _measure(self) -> int:
        try:
            with self._lock():
                self._file.seek(0, os.SEEK_END)
                return max(0, int(self._file.tell()) - self._start)
        except (OSError, ValueError, EOFError) as why:
            raise self._failure(why) from None

    def read_into(self, position: int, buffer: Any) -> int:
        """Fill `buffer` as far as the file goes, and say how far that was."""
        target, done = memoryview(buffer), 0
        try:
            while done < len(target) and (count := self._read_once(position + done, target[done:])):
                done += count
        except (OSError, ValueError, EOFError) as why:
            raise self._failure(why) from None
        return done

    def read_frame(self, position: int, pool: BufferPool) -> NDArray[np.uint8] | None:
        """As many bytes as the pool's buffers hold. None if they, or any mapped before, are gone."""
        if self._mapping is not None and pool.length >= _WORTH_MAPPING and not self.closed:
            if self._mapping.faults() > self._earlier_faults or self.length() < position + pool.length:
                return None
            if mapped := self._mapping.map_file(self._file.fileno(), self._start + position, pool.length):
                return np.frombuffer(mapped, np.uint8)
        data = pool.take()
        return data if self.read_into(position, data) == len(data) else None

    def map_frames(self) -> None:
        """Save a copy of each large frame. Its pixels then change if the file does, so it is for playing."""
        if self._ours and self._positionless:
            with suppress(ImportError):  # it is not built on Windows, or without a compiler
                # By name: the layer check sees no compiled modules, and would count the whole package.
                self._mapping = import_module("yuvkit._mapping")
                self._earlier_faults = self._mapping.faults()

    def _read_once(self, position: int, target: memoryview) -> int:
        if self.closed:
            raise closed_error(self.name)
        if self._positionless:
            return os.preadv(self._file.fileno(), [target[: 1 << 30]], self._start + position)
        if self._lock.was_held_at_fork() and type(self._file) is not io.BytesIO:  # it has locks of its own
            raise OSError("a thread was reading it when this process was forked; open it by its path")
        with self._lock():
            if self._interrupted:  # which may have left a decompressor astray until it starts over
                self._file.seek(0)
            self._interrupted = True
            self._file.seek(self._start + position)
            count = _fill(self._file, target)
            self._interrupted = False
            return count

    def peek(self, count: int, position: int = 0) -> bytes:
        data = bytearray(count)
        del data[self.read_into(position, data) :]
        return bytes(data)


class Pipe(_Opened):
    """Read once, from start to end. Closing it from another thread ends a read that is waiting."""

    def __init__(self, file: Any, name: str, ours: bool) -> None:
        super().__init__(file, name, ours)
        # A thread that waits inside a buffered file holds its lock, which hangs `close` and aborts Python's
        # exit. So the buffer is emptied here, and then passed by.
        self._raw = _unbuffered(file)
        self._ahead: bytes = b"" if self._raw is file else file.read1()  # taken in and not yet read
        self._selectable = type(self._raw) is io.FileIO and sys.platform != "win32"
        if ours and self._selectable and sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # the default of 64 kB takes 200 wake-ups to pass a 4K frame
                fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, _CHUNK)

    def peek(self, count: int) -> bytes:
        """The next `count` bytes, or fewer at the end, which stay to be read."""
        while len(self._ahead) < count and self._read_ahead(count - len(self._ahead)):
            pass
        return self._ahead[:count]

    def read_line(self, limit: int) -> bytes:
        """Up to and with the next newline; without one only at the end, or after `limit` bytes."""
        while b"\n" not in self._ahead and len(self._ahead) < limit and self._read_ahead(1):
            pass
        end = self._ahead.find(b"\n", 0, limit) + 1 or limit
        line, self._ahead = self._ahead[:end], self._ahead[end:]
        return line

    def read(self, count: int) -> bytes:
        """Whatever comes next, up to `count` bytes; empty only at the end."""
        if not self._ahead:
            self._read_ahead(count)
        data, self._ahead = self._ahead[:count], self._ahead[count:]
        return data

    def read_into(self, buffer: Any) -> int:
        target = memoryview(buffer)
        done = min(len(target), len(self._ahead))
        target[:done], self._ahead = self._ahead[:done], self._ahead[done:]
        while done < len(target) and (count := self._read_once(target[done:])):
            done += count
        return done

    def skip(self, count: int) -> None:
        while count > 0 and (data := self.read(min(count, _CHUNK))):
            count -= len(data)

    def _read_ahead(self, count: int) -> int:
        data = bytearray(count)
        count = self._read_once(memoryview(data))
        self._ahead += data[:count]
        return count

    def _read_once(self, target: memoryview) -> int:
        try:
            with suppress(ValueError):  # closed, or numbered too high for select: the read will tell
                while self._selectable and not self.closed and not select.select([self._raw], [], [], 0.1)[0]:
                    pass
            if self.closed:
                raise closed_error(self.name)
            return _fill(self._raw, target)
        except (OSError, ValueError, EOFError) as why:
            raise self._failure(why) from None


class Cursor:
    """A `File` or a `Pipe` with a position of its own, for libraries that read from start to end."""

    def __init__(self, data: File | Pipe) -> None:
        self.data, self.position = data, 0

    def read(self, count: int) -> bytes:
        data = self.data
        read = data.peek(count, self.position) if isinstance(data, File) else data.read(count)
        self.position += len(read)
        return read


def without_compression(name: str) -> str:
    return re.sub(r"(?i)\.(gz|xz|bz2|zstd?)\Z", "", name)


def is_windows_pipe(path: str) -> bool:
    """Such a name is only ever opened: even a `stat` of it uses up the pipe's one connection."""
    spelled = path.replace("/", "\\") if sys.platform == "win32" else path
    return re.match(r"(?i)\\\\[^\\]+\\pipe\\", spelled) is not None


def open_bytes(source: Any) -> File | Pipe:
    """`source` is a path, "-" for standard input, a binary file object, or the bytes themselves.

    What is compressed is decompressed.
    """
    data = _open(source)
    try:
        head = data.peek(HEAD_BYTES)
        for kind, signature in _COMPRESSIONS.items():
            if re.match(signature, head, re.DOTALL):
                stream = _Decompressor(data, kind)
                return (
                    Pipe(stream, data.name, ours=True) if isinstance(data, Pipe) else _unpacked(stream, data)
                )
    except BaseException:
        data.close()
        raise
    return data


def _open(source: Any) -> File | Pipe:
    if isinstance(source, str) and source == "-":
        return _standard_input()
    if isinstance(source, str | os.PathLike):
        return _path(os.fsdecode(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return File(io.BytesIO(source), "<bytes>", ours=False)
    if isinstance(source, io.TextIOBase):
        raise ArgumentTypeError("the file is open in text mode; open it with 'rb', or pass its .buffer")
    if not hasattr(source, "read"):
        raise ArgumentTypeError(
            f"a source must be a path, a URL, '-', bytes or a binary file, got {type(source).__name__}"
        )
    name = getattr(source, "name", None)
    return _wrap(source, os.fsdecode(name) if isinstance(name, str | bytes) else "<file>", ours=False)


def _standard_input() -> File | Pipe:
    try:
        file = io.FileIO(sys.stdin.fileno(), closefd=False)
    except (AttributeError, OSError, ValueError):
        if not hasattr(sys.stdin, "buffer"):
            raise SourceError("there is no standard input to read; name a file instead of '-'") from None
        return _wrap(sys.stdin.buffer, "<stdin>", ours=False)
    if file.isatty():
        raise SourceError("standard input is a terminal; pipe video into it, or name a file instead of '-'")
    return _wrap(file, "<stdin>", ours=True)


def _path(path: str) -> File | Pipe:
    try:
        file = io.FileIO(path)
    except (OSError, ValueError) as why:
        raise failure("open", path, why) from None
    opened = _wrap(file, path, ours=True)
    if isinstance(opened, File):
        opened.path = os.path.abspath(path)
    return opened


def _wrap(file: Any, name: str, ours: bool) -> File | Pipe:
    try:
        return File(file, name, ours) if _can_seek(file) else Pipe(file, name, ours)
    except SourceError:
        raise
    except (OSError, ValueError) as why:
        raise failure("read", name, why) from None


def _can_seek(file: Any) -> bool:
    """A character device, a pipe on Windows and `gzip.open` of a pipe all claim that they can."""
    with suppress(AttributeError, OSError):  # it has no descriptor
        mode = os.fstat(file.fileno()).st_mode
        if not stat.S_ISREG(mode) and not stat.S_ISBLK(mode):
            return False
    return hasattr(file, "seekable") and bool(file.seekable())


def _library(kind: str) -> Any:
    """Each is named in an import statement, where PyInstaller finds it."""
    if kind == "gzip":
        import gzip

        return gzip
    if kind == "xz":
        import lzma

        return lzma
    if kind == "bzip2":
        import bz2

        return bz2
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


class _CutOffError(ContentError):
    """Compressed data ends early."""


class _Decompressor:
    def __init__(self, data: File | Pipe, kind: str) -> None:
        self._data, self.kind = data, kind
        self._stream = _library(kind).open(Cursor(data))

    def read(self, count: int) -> bytes:
        name = self._data.name
        try:
            return bytes(self._stream.read1(count))
        except (SourceError, MemoryError):
            raise
        except EOFError:
            raise _CutOffError(f"{name!r} is cut off: its compressed data ends early") from None
        except Exception as why:  # each library has an error class of its own
            raise ContentError(f"cannot decompress {name!r}: {why}; the file is damaged") from None

    def close(self) -> None:
        self._data.close()


def _unpacked(stream: _Decompressor, packed: File) -> File:
    """A temporary file of all that `stream` holds. Seeking in the stream would start over each time."""
    import shutil
    import tempfile

    with closing(stream), ExitStack() as on_failure:
        try:
            room, cut_off = shutil.disk_usage(tempfile.gettempdir()).free * 0.9, False
            temporary = on_failure.enter_context(tempfile.TemporaryFile(buffering=0))
            while chunk := memoryview(stream.read(_CHUNK)):
                if (room := room - len(chunk)) < 0:
                    raise OSError("it would fill the disk")
                while chunk:
                    chunk = chunk[temporary.write(chunk) :]
        except _CutOffError:
            if not temporary.tell():
                raise
            cut_off = True
        except SourceError:
            raise
        except OSError as why:
            raise SourceError(
                f"cannot decompress {packed.name!r} to a temporary file: {why.strerror or why}; set TMPDIR "
                "to a folder with more room, or pipe the file in"
            ) from None
        temporary.seek(0)
        file = File(temporary, packed.name, ours=True)
        file.path, file.compression, file.cut_off = packed.path, stream.kind, cut_off
        on_failure.pop_all()
        return file
