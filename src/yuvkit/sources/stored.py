"""What raw video and Y4M share: frames of one layout, stored as they are."""

from collections.abc import Iterator

from yuvkit.errors import SourceError
from yuvkit.picture.frame import Frame
from yuvkit.picture.memory import view_buffer
from yuvkit.sources.buffers import BufferPool, Bytes
from yuvkit.sources.description import Description
from yuvkit.sources.faults import LengthError
from yuvkit.sources.files import Pipe
from yuvkit.sources.reader import ForwardReader


def stored_frame(description: Description, data: Bytes, index: int) -> Frame:
    spec = description.spec
    assert description.layout is not None
    planes = view_buffer(data, spec.format, spec.size, description.layout)
    return Frame(spec, planes, description.options.get("time", 0) + index / description.fps, True)


def too_short(description: Description, length: int, hint: str) -> LengthError:
    spec = description.spec
    assert description.layout is not None
    return LengthError(
        f"{description.name!r} is shorter than one frame: {spec.format} {spec.size[0]}x{spec.size[1]} needs "
        f"{description.layout.needs:,} bytes, got {length:,}{hint}"
    )


def cut_short(description: Description, index: int) -> SourceError:
    return SourceError(
        f"{description.name!r} was cut short while it was open, and frame {index:,} is gone; open it again"
    )


class PipeReader(ForwardReader):
    """Each step of `gaps` reads past whatever stands before a frame, or ends if no frame follows."""

    def __init__(self, pipe: Pipe, description: Description, gaps: Iterator[None]) -> None:
        super().__init__(_frames(pipe, description, gaps))
        self.description = description
        self._pipe = pipe

    def close(self) -> None:
        self._pipe.close()


def _frames(pipe: Pipe, description: Description, gaps: Iterator[None]) -> Iterator[Frame]:
    assert description.layout is not None
    pool, count, length = BufferPool(description.layout.needs), 0, 0
    for _ in gaps:
        data = pool.take()
        if (length := pipe.read_into(data)) < len(data):
            break
        yield stored_frame(description, data, count)
        count, length = count + 1, 0
    if not count:
        raise too_short(description, length, "; check what writes to the pipe")
    if length:
        description.notice_partial_frame(count, length)
