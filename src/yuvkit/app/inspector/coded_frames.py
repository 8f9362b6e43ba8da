"""The type and size of each frame of a compressed file. No Qt here."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from yuvkit.sources.files import File, open_bytes

_TYPES = {1: "I", 2: "P", 3: "B", 4: "S", 5: "SI", 6: "SP", 7: "BI"}  # AVPictureType


class CodedFrame(NamedTuple):
    type: str  # empty where the decoder does not say
    size: int  # bytes in its packet

    def __str__(self) -> str:
        return f"{self.type and f'{self.type} frame, '}{self.size:,} bytes"


def coded_frames(path: str, options: dict[str, Any]) -> Iterator[CodedFrame]:
    """In display order. Only a decoder knows either that or the type, so this decodes the whole file."""
    from yuvkit.sources.compressed.decoder import Decoder

    with closing(open_bytes(path)) as file:
        if isinstance(file, File):
            with closing(Decoder(file, options)) as decoder:
                for picture in decoder.decode(decoder.packets()):
                    yield CodedFrame(_TYPES.get(int(picture.pixels.pict_type), ""), picture.packet.size)
