"""Telling raw video from what FFmpeg must open: by address, by extension and by the first bytes."""

import os
import re
from typing import NamedTuple

HEAD_BYTES = 12

_DEVICES = ("v4l2", "avfoundation", "dshow", "lavfi", "x11grab", "gdigrab")
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_EXTENSIONS = frozenset(
    """264 265 266 3gp apng asf av1 avc avi avif bmp dpx dv exr flv gif h263 h264 h265 h266 hevc ivf jpeg jpg
    m2t m2ts m2v m4v mjpeg mjpg mkv mov mp4 mpeg mpg mts mxf nut obu ogv pgm png ppm tif tiff ts vob
    vvc webm webp wmv""".split()  # noqa: SIM905
)
_SIGNATURES = re.compile(
    rb"....(?:ftyp|moov|moof|styp)|\x1a\x45\xdf\xa3|RIFF....(?:AVI |WEBP)|FLV\x01|OggS\x00|DKIF|nut/multi"
    rb"|\x89PNG|GIF8[79]a|\x06\x0e\x2b\x34|\x30\x26\xb2\x75",
    re.DOTALL,
)
# Start codes, JPEG and transport streams, whose few bytes a picture may also begin with.
_WEAK_SIGNATURES = re.compile(
    rb"\x00\x00\x00?\x01[\x06\x09\x27\x40\x46\x67\xb3\xba]|\xff\xd8\xff[\xdb\xe0\xe1\xfe]|G\x40[\x00\x11]"
)


class Address(NamedTuple):
    """A stream or device, in FFmpeg's terms."""

    name: str  # to show
    url: str
    device: str | None = None


def address_of(source: object) -> Address | None:
    """None for anything that is opened as a file."""
    if not isinstance(source, str | os.PathLike):
        return None
    text = os.fsdecode(source)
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


def is_encoded(name: str, head: bytes) -> bool:
    return os.path.splitext(name)[1][1:].lower() in _EXTENSIONS or bool(_SIGNATURES.match(head))


def may_be_encoded(head: bytes) -> bool:
    return bool(_WEAK_SIGNATURES.match(head))
