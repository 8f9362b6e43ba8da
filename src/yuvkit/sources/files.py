"""Bytes from a path, standard input or a file object: a `File` if it can seek, a `Pipe` if not.

Nothing is memory-mapped, since a mapped file that shrinks ends the process.
"""

import io
import os
import select
import stat
import sys
import threading
import weakref
from contextlib import suppress
from typing import Any

from yuvkit.errors import ArgumentTypeError, SourceError
from yuvkit.sources.faults import failure

_CHUNK = 1 << 20


class _Opened:
    def __init__(self, file: Any, name: str, ours: bool) -> None:
        self.name = name
        self.path: str | None = None  # absolute, where opening it again gives the same bytes
        self._file = file
        self._ours = ours  # an unbuffered file that we opened; the caller's own is never closed
        if ours:
            weakref.finalize(self, file.close).atexit = False

    def close(self) -> None:
        if self._ours:
            self._file.close()

    def _fill(self, target: memoryview) -> int:
        """One read from the file's position; 0 at its end."""
        # On a buffered pipe, `readinto` would wait until the whole target is full.
        if isinstance(self._file, io.BufferedReader):
            count: int | None = self._file.readinto1(target)
        elif hasattr(self._file, "readinto"):
            count = self._file.readinto(target)
        elif (data := self._file.read(len(target))) is None:
            count = None
        else:
            count = len(data)
            target[:count] = data
        if count is None:
            raise OSError("it is non-blocking and has no data; pass a blocking file")
        return count


class File(_Opened):
    """Read at any position, from any thread. Position 0 is where the file stood when it was handed over."""

    def __init__(self, file: Any, name: str, ours: bool) -> None:
        super().__init__(file, name, ours)
        self._lock = threading.Lock()
        self._start: int = file.tell()
        self._length = self._measure()

    def length(self) -> int:
        """The length now. A caller's file is measured only once, as that may mean decompressing it."""
        return self._measure() if self._ours else self._length

    def _measure(self) -> int:
        try:
            with self._lock:
                self._file.seek(0, os.SEEK_END)
                return max(0, int(self._file.tell()) - self._start)
        except (OSError, ValueError, EOFError) as why:
            raise failure("read", self.name, why) from None

    def read_into(self, position: int, buffer: Any) -> int:
        """Fill `buffer` as far as the file goes, and say how far that was."""
        target, done = memoryview(buffer), 0
        try:
            while done < len(target) and (count := self._read_once(position + done, target[done:])):
                done += count
        except (OSError, ValueError, EOFError) as why:
            raise failure("read", self.name, why) from None
        return done

    def _read_once(self, position: int, target: memoryview) -> int:
        # Forked workers share one file position, which `preadv` does not use.
        if self._ours and hasattr(os, "preadv"):
            return os.preadv(self._file.fileno(), [target[: 1 << 30]], self._start + position)
        with self._lock:
            self._file.seek(self._start + position)
            return self._fill(target)

    def peek(self, count: int, position: int = 0) -> bytes:
        data = bytearray(count)
        return bytes(data[: self.read_into(position, data)])


class Pipe(_Opened):
    """Read once, from start to end. Closing it from another thread ends a read that is waiting."""

    def __init__(self, file: Any, name: str, ours: bool) -> None:
        super().__init__(file, name, ours)
        self._ahead = b""  # peeked at and not yet read
        if ours and sys.platform == "linux":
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
            if self._ours and sys.platform != "win32":
                with suppress(ValueError):  # closed, or numbered too high for select: the read will tell
                    while not select.select([self._file], [], [], 0.1)[0]:
                        pass
            return self._fill(target)
        except (OSError, ValueError, EOFError) as why:
            raise failure("read", self.name, why) from None


def open_bytes(source: Any) -> File | Pipe:
    """`source` is a path, "-" for standard input, a binary file object, or the bytes themselves."""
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
        # Unbuffered, since Python aborts at exit if a thread is waiting inside `sys.stdin.buffer`.
        file = io.FileIO(sys.stdin.fileno(), closefd=False)
    except (AttributeError, OSError, ValueError):
        if not hasattr(sys.stdin, "buffer"):
            raise SourceError("there is no standard input to read; name a file instead of '-'") from None
        return _wrap(sys.stdin.buffer, "<stdin>", ours=False)
    if file.isatty():
        raise SourceError("standard input is a terminal; pipe video into it, or name a file instead of '-'")
    return _wrap(file, "<stdin>", ours=True)


def _path(path: str) -> File | Pipe:
    if os.path.isdir(path):
        raise SourceError(f"cannot open {path!r}: it is a folder; name a file in it")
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
        if ours:  # a character device, or a pipe on Windows, lets a seek succeed and ignores it
            mode = os.fstat(file.fileno()).st_mode
            seekable = stat.S_ISREG(mode) or stat.S_ISBLK(mode)
        else:
            seekable = hasattr(file, "seekable") and file.seekable()
        return File(file, name, ours) if seekable else Pipe(file, name, ours)
    except SourceError:
        raise
    except (OSError, ValueError) as why:
        raise failure("read", name, why) from None
