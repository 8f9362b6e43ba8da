"""URLs, cameras and compressed video in a pipe: decoded ahead of the reader, and read once."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

from yuvkit.errors import SourceError
from yuvkit.picture.frame import Frame
from yuvkit.sources.ahead import Ahead
from yuvkit.sources.decoded import as_described, describe_decoded, no_frames
from yuvkit.sources.decoder import DEFAULT_TIMEOUT, Decoder, stalled
from yuvkit.sources.description import Description
from yuvkit.sources.faults import closed
from yuvkit.sources.files import Pipe
from yuvkit.sources.kinds import Address
from yuvkit.sources.reader import ForwardReader


class Stream(ForwardReader):
    def __init__(self, source: Pipe | Address, given: dict[str, Any]) -> None:
        self._source, self._closed = source, False
        timeout = given.get("timeout", DEFAULT_TIMEOUT)
        # FFmpeg times out first where it can: in connecting, probing or reading. Camera drivers it cannot.
        patience = 3 * timeout + 2 if isinstance(source, Address) else None
        self._ahead = Ahead(_live_frames(source, given))
        try:
            if (taken := _take(self._ahead, source.name, patience)) is None:
                raise no_frames(source.name)
            self.description = describe_decoded(*taken, given)
        except BaseException:
            self.close()
            raise
        super().__init__(_rest(self._ahead, taken[1], self.description, patience))

    def read(self, index: int) -> Frame | None:
        frame = super().read(index)
        if frame is None and self._closed:
            raise closed(self._source.name)
        return frame

    def close(self) -> None:
        self._closed = True
        if isinstance(self._source, Pipe):
            self._source.close()
        self._ahead.stop()


def _take(
    ahead: Ahead[tuple[Decoder, Frame]], name: str, patience: float | None
) -> tuple[Decoder, Frame] | None:
    try:
        return ahead.take(patience)
    except SourceError:
        raise
    except TimeoutError:
        raise stalled(name, patience or 0) from None


def _rest(
    ahead: Ahead[tuple[Decoder, Frame]], first: Frame, description: Description, patience: float | None
) -> Iterator[Frame]:
    yield as_described(first, first, description)
    while (taken := _take(ahead, description.name, patience)) is not None:
        yield as_described(taken[1], first, description)


def _live_frames(source: Pipe | Address, given: dict[str, Any]) -> Generator[tuple[Decoder, Frame]]:
    with closing(Decoder(source, given)) as decoder:
        clock = decoder.clock()
        for picture in decoder.decode(decoder.packets()):
            yield decoder, decoder.frame(picture, clock.next(picture.pts))
