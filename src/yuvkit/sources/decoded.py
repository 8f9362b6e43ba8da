"""What compressed files and streams share: the first frame describes them."""

from typing import Any

from yuvkit.picture.frame import Frame
from yuvkit.sources.decoder import Decoder
from yuvkit.sources.description import Description
from yuvkit.sources.faults import ContentError


def describe_decoded(decoder: Decoder, first: Frame, given: dict[str, Any]) -> Description:
    description = Description(decoder.name, decoder.kind, dict(given))
    description.settle_stated(first.format, first.size, {**first._spec.options(), "fps": decoder.fps})
    return description


def as_described(frame: Frame, first: Frame, description: Description) -> Frame:
    swapped = frame.format == first.format != description.spec.format
    return frame.swap_uv() if swapped else frame


def no_frames(name: str) -> ContentError:
    return ContentError(f"no frame of {name!r} could be decoded; it is damaged, or ends before a key frame")
