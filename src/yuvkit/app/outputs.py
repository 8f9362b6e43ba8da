"""Writing files whole or not at all: a full disk or Ctrl-C leaves what was there before.

A pipe, a device or a descriptor that is already open cannot be replaced, and is written in place.
"""

import io
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any, BinaryIO

from yuvkit.app import terminal
from yuvkit.errors import Error, OptionError, SourceError, failure
from yuvkit.output.files import Draft, open_special
from yuvkit.output.files import is_plain_path as is_plain_path
from yuvkit.sources.files import is_windows_pipe
from yuvkit.sources.opening import files_of

Path = str | os.PathLike[str]

_TERMINATIONS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK") if hasattr(signal, name)
]

# Pillow's defaults blur JPEG's colour and make WebP lossy, and the point of these images is their pixels.
_IMAGE_SETTINGS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
}


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends well. "-" is standard output."""
    name = os.fsdecode(path)
    InputFiles(inputs).refuse_overwriting(name)
    try:
        with _output(name) as file:
            yield file
    except OSError as why:
        if isinstance(why, Error) or (terminal.is_closed_pipe(why) and not is_plain_path(name)):
            raise
        raise failure("write", name, why) from None


class InputFiles:
    """The files of some sources. They are compared, not their names, so links and redirections count too."""

    def __init__(self, sources: Iterable[Path]) -> None:
        self._sources = sources

    @cached_property
    def _identities(self) -> set[tuple[int, int] | None]:
        paths = (path for source in self._sources for path in (["-"] if source == "-" else files_of(source)))
        return {_identity(path, sys.stdin) for path in paths}

    def refuse_overwriting(self, path: Path) -> None:
        if (output := _identity(path, sys.stdout)) and output in self._identities:
            raise SourceError(f"the output {os.fsdecode(path)!r} is the input; write to another path")


def are_one_file(first: str, second: str) -> bool:
    """Whether writing one of these outputs would replace the other."""
    if not is_plain_path(first) and not is_plain_path(second):
        return False
    one, other = (
        _identity(path, sys.stdout) or os.path.normcase(os.path.realpath(path)) for path in (first, second)
    )
    return one == other


def _identity(path: Path, standard: Any) -> tuple[int, int] | None:
    """Of a regular file."""
    if is_windows_pipe(os.fsdecode(path)):
        return None
    try:
        status = os.fstat(standard.fileno()) if path == "-" else os.stat(path)
    except (OSError, ValueError, AttributeError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _output(name: str) -> AbstractContextManager[BinaryIO]:
    if name == "-":
        return _standard_output()
    if is_plain_path(name):
        return _file(name)
    terminal.flush()  # what has been printed may be going to the same place
    return open_special(name)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    if sys.stdout is None or sys.stdout.isatty():
        raise SourceError(
            "standard output is not a pipe or a file; redirect it, or name a file instead of '-'"
        )
    yield sys.stdout.buffer
    sys.stdout.buffer.flush()


@contextmanager
def _file(name: str) -> Iterator[BinaryIO]:
    draft = Draft(name)
    try:
        with _termination_as_exit(), draft.open() as file:
            yield file
            draft.settle(file)
        draft.commit()
    except BaseException:
        draft.discard()
        raise


@contextmanager
def _termination_as_exit() -> Iterator[None]:
    """Let `kill` and a closed terminal unwind the stack as Ctrl-C does, so that no draft stays behind."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [n for n in _TERMINATIONS if on_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    try:
        for number in numbers:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def make_folder_of(path: str) -> None:
    folder = os.path.dirname(path) or os.curdir
    try:
        os.makedirs(folder, exist_ok=True)
    except (OSError, ValueError) as why:
        raise failure("make the folder", folder, why) from None


def image_type(path: Path) -> str:
    """Pillow's name for the kind of image that the extension asks for. A pipe with none takes PNG."""
    from PIL import Image

    name = os.fsdecode(path)
    extension = os.path.splitext(name)[1].lower() or ("" if is_plain_path(name) else ".png")
    Image.preinit()  # the common kinds; loading all the others takes a tenth of a second
    kind = Image.EXTENSION.get(extension) or Image.registered_extensions().get(extension)
    if kind is None or kind not in Image.SAVE:
        raise OptionError(
            f"cannot tell what kind of image {name!r} should be; end it in .png, .jpg, .bmp, .tiff, .webp or "
            ".ppm, or use `yuvkit convert` for raw video and Y4M"
        )
    return kind


def save_image(image: Any, path: Path, inputs: Iterable[Path] = ()) -> None:
    """Write a Pillow image, or an opaque RGB or RGBA array."""
    from PIL import Image

    kind = image_type(path)
    if not isinstance(image, Image.Image):
        image = Image.fromarray(image).convert("RGB")
    encoded = io.BytesIO()  # some encoders seek, and some take a short write for success
    try:
        image.save(encoded, kind, **_IMAGE_SETTINGS.get(kind, {}))
    except (OSError, ValueError) as why:
        raise SourceError(f"cannot write {os.fsdecode(path)!r} as {kind}: {why}; try .png") from None
    with replacing(path, inputs) as file:
        file.write(encoded.getbuffer())
