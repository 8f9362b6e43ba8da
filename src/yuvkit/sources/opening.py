"""Choosing the reader for a source: by its address, its extension and its first bytes."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from yuvkit.errors import ContentError, LengthError, UndescribedError
from yuvkit.sources import npy, y4m
from yuvkit.sources.files import HEAD_BYTES, Address, File, Pipe, is_windows_pipe, open_bytes
from yuvkit.sources.raw import open_raw
from yuvkit.sources.reader import Reader
from yuvkit.sources.sequences import FileSequence, list_files

Openable = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO
OnState = Callable[[Any], object]  # takes a `State` of `compressed.streams`

_DEVICES = ("v4l2", "avfoundation", "dshow", "lavfi", "x11grab", "gdigrab")
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_ARCHIVES = (".7z", ".npz", ".rar", ".tar", ".tgz", ".zip")
_EXTENSIONS = frozenset(
    """264 265 266 3gp apng asf av1 avc avi avif bmp dpx dv exr flv gif h263 h264 h265 h266 heic heif hevc ivf
    jpeg jpg m1v m2t m2ts m2v m4v mjpeg mjpg mkv mov mp4 mpeg mpg mts mxf nut obu ogv pgm png ppm tif tiff ts
    vob vvc webm webp wmv""".split()  # noqa: SIM905
)
_SIGNATURES = re.compile(
    rb"....(?:ftyp|moov|moof|styp)|\x1a\x45\xdf\xa3|RIFF....(?:AVI |WEBP)|FLV\x01|OggS\x00|DKIF|nut/multi"
    rb"|\x89PNG|GIF8[79]a|\x06\x0e\x2b\x34|\x30\x26\xb2\x75",
    re.DOTALL,
)
# Start codes, JPEG, transport streams and AV1, whose few bytes a picture may also begin with.
_WEAK_SIGNATURES = (
    rb"\x00\x00\x00?\x01[\x06\x09\x27\x40\x46\x67\xb0\xb3\xba]|\xff\xd8\xff[\xdb\xe0\xe1\xfe]|G\x40[\x00\x11]"
    rb"|\x12\x00\x0a"
)


def open_reader(source: Openable, given: dict[str, Any], on_state: OnState | None = None) -> Reader:
    if "hwaccel" in given:  # now, or a stream that reconnects would wait for the device for ever
        from yuvkit.sources.compressed.hardware import accelerator

        accelerator(given["hwaccel"])
    if address := address_of(source):
        from yuvkit.sources.compressed.streams import open_address

        return open_address(address, given, on_state)
    if listing := list_files(source):
        return FileSequence(listing, given, _open_data)
    return _open_data(open_bytes(source), given)


def _open_data(data: File | Pipe, given: dict[str, Any]) -> Reader:
    try:
        reader = _reader_for(data, given)
    except BaseException:
        data.close()
        raise
    if isinstance(data, File) and data.cut_off:
        reader.description.notice(f"{data.name!r} is cut off; only the frames before the break are read.")
    return reader


def _reader_for(data: File | Pipe, given: dict[str, Any]) -> Reader:
    head, name = data.peek(HEAD_BYTES), data.content_name.lower()
    if not head:
        cause = "check what writes to it" if isinstance(data, Pipe) else "it holds 0 bytes"
        raise LengthError(f"{data.name!r} is empty; {cause}")
    if not given.get("offset"):  # which asks for the bytes beyond some header, whatever that is
        if head.startswith(y4m.MAGIC):
            return y4m.open_y4m(data, given)
        if head.startswith(npy.MAGIC):
            return npy.open_npy(data, given)
        if is_encoded(name, head):
            return _open_encoded(data, given)
        if name.endswith(_ARCHIVES):
            raise ContentError(f"{data.name!r} is an archive of files; unpack it, and open what it holds")
    try:
        return open_raw(data, given)
    except UndescribedError:
        if name.endswith(".y4m"):
            raise ContentError(
                f"{data.name!r} does not start with YUV4MPEG2, so it is not Y4M; if it holds raw frames, "
                "pass size= and format="
            ) from None
        if re.match(_WEAK_SIGNATURES, head):
            with suppress(ContentError):  # then it was a picture that began with those bytes
                return _open_encoded(data, given)
        raise


def _open_encoded(data: File | Pipe, given: dict[str, Any]) -> Reader:
    if isinstance(data, Pipe):
        from yuvkit.sources.compressed.streams import open_pipe

        return open_pipe(data, given)
    from yuvkit.sources.compressed import containers, heif

    return heif.open_still(data, given) or containers.ContainerFile(data, given)


def is_encoded(name: str, head: bytes) -> bool:
    return os.path.splitext(name)[1][1:].lower() in _EXTENSIONS or bool(_SIGNATURES.match(head))


def address_of(source: object) -> Address | None:
    """None for anything that is opened as a file."""
    if not isinstance(source, str | os.PathLike) or is_windows_pipe(text := os.fsdecode(source)):
        return None
    if re.fullmatch(r"/dev/(video[0-9]+|v4l/.+)", text):
        return Address(text, text, "v4l2")
    if text.lower().endswith((".m3u8", ".sdp")) and os.path.isfile(text):  # these only name a stream
        return Address(text, f"file:{text}")
    if not isinstance(source, str) or os.path.exists(text):
        return None
    device, colon, name = text.removeprefix("av://").partition(":")  # mpv writes av://v4l2:/dev/video0
    if colon and device in _DEVICES:
        return Address(text, name, device)
    return Address(_without_password(text), text) if _URL.match(text) else None


def _without_password(url: str) -> str:
    """Camera URLs carry passwords, which must not reach a title or a log."""
    return re.sub(r"(?<=://)([^/:]*):[^/]*@", r"\1:***@", url, count=1)


def files_of(source: str | os.PathLike[str]) -> list[str]:
    """The regular files that opening a path would read."""
    if source == "-" or is_windows_pipe(path := os.fsdecode(source)) or address_of(source):
        return []
    if listing := list_files(path):
        return listing.paths()
    return [path] if os.path.isfile(path) else []
