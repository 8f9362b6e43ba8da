"""Writing files whole or not at all: a full disk or Ctrl-C leaves what was there before."""

import io
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from yuvkit.errors import Error, OptionError, SourceError
from yuvkit.sources.faults import failure

Path = str | os.PathLike[str]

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
    refuse_overwriting(name, inputs)
    try:
        with _standard_output() if name == "-" else _file(name) as file:
            yield file
    except (Error, BrokenPipeError):
        raise
    except OSError as why:
        raise failure("write", name, why) from None


def refuse_overwriting(path: Path, inputs: Iterable[Path]) -> None:
    """Files are compared, not names, so links and redirections count too."""
    output = _regular_file(path, sys.stdout)
    for source in inputs:
        if output and (found := _regular_file(source, sys.stdin)) and os.path.samestat(output, found):
            raise SourceError(f"the output {os.fsdecode(path)!r} is the input; write to another path")


def _regular_file(path: Path, standard: Any) -> os.stat_result | None:
    try:
        status = os.fstat(standard.fileno()) if path == "-" else os.stat(path)
    except (OSError, ValueError, AttributeError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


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
    if "\0" in name or not os.path.basename(name) or os.path.isdir(name):
        raise SourceError(f"cannot write {name!r}: it is not the name of a file")
    exists = os.path.exists(name)
    if exists and not os.path.isfile(name):  # a device or a pipe, which must not be replaced
        with open(name, "wb") as file:
            yield file
        return
    if exists and not os.access(name, os.W_OK):
        raise PermissionError("it is read-only")
    target = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(target), f".yuvkit-{os.urandom(6).hex()}.part")
    try:
        with _termination_as_exit(), open(draft, "xb") as file:
            yield file
            if exists:  # a crash must not leave the new name on unwritten blocks, with the old file gone
                file.flush()
                os.fsync(file.fileno())
                with suppress(OSError):
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


@contextmanager
def _termination_as_exit() -> Iterator[None]:
    """Let `kill` unwind the stack as Ctrl-C does, so that no half-written file stays behind."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
    ):
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def image_type(path: Path) -> str:
    """Pillow's name for the kind of image that the extension asks for. Standard output takes PNG."""
    from PIL import Image

    name = os.fsdecode(path)
    extension = ".png" if name == "-" else os.path.splitext(name)[1].lower()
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
