"""Opening files to write, so that a failure does not cost the one that was there."""

import os
import stat
from contextlib import suppress
from typing import BinaryIO

from yuvkit.errors import SourceError
from yuvkit.sources.files import is_windows_pipe

_MOST_LINKS = 40


def is_plain_path(name: str) -> bool:
    """False for a pipe, a device or a descriptor that is already open, which cannot be replaced."""
    if name == "-" or is_windows_pipe(name) or _descriptor(name) is not None:
        return False
    return not os.path.exists(name) or os.path.isfile(name) or os.path.isdir(name)


def _descriptor(name: str) -> int | None:
    """The one that /dev/stdout or /dev/fd/3 stands for. Opening that anew would truncate a log."""
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        if (
            last.isdecimal()
            and "\0" not in folder
            and os.path.realpath(folder) == os.path.realpath("/dev/fd")
        ):
            return int(last[:9])
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


def open_special(name: str) -> BinaryIO:
    """For a name that is not a plain path."""
    descriptor = None if is_windows_pipe(name) else _descriptor(name)
    return open(name, "wb") if descriptor is None else open(descriptor, "wb", closefd=False)


class Draft:
    """A hidden file beside `name`, which takes its place when it is whole."""

    def __init__(self, name: str) -> None:
        if "\0" in name or not os.path.basename(name) or os.path.isdir(name):
            raise SourceError(f"cannot write {name!r}: it is not the name of a file")
        self.replaces = os.path.exists(name)
        if self.replaces and not os.access(name, os.W_OK):
            raise PermissionError("it is read-only")
        self.target = os.path.realpath(name)
        self.path = os.path.join(os.path.dirname(self.target), f".yuvkit-{os.urandom(6).hex()}.part")

    def open(self) -> BinaryIO:
        return open(self.path, "xb")

    def settle(self, file: BinaryIO) -> None:
        """A crash must not leave the new name on unwritten blocks, with the old file gone."""
        if self.replaces:
            file.flush()
            os.fsync(file.fileno())
            with suppress(OSError):
                os.chmod(self.path, stat.S_IMODE(os.stat(self.target).st_mode))

    def commit(self) -> None:
        os.replace(self.path, self.target)

    def discard(self) -> None:
        with suppress(OSError):
            os.unlink(self.path)
