"""FFmpeg's deinterlacing filters, through PyAV, at the field rate and on one thread."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain

import av

FILTERS = ("bwdif", "yadif")


def filtered(name: str, frames: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """The frames have their top field first, and count up in `pts`."""
    frames = iter(frames)
    first, graph = next(frames), av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_buffer(
            width=first.width, height=first.height, format=first.format, time_base=Fraction(1, 25)
        ),
        graph.add(name, "mode=send_field:parity=tff"),
        graph.add("buffersink"),
    ).configure()
    for frame in chain([first], frames, [None]):
        graph.push(frame)
        try:
            while True:
                yield graph.pull()
        except (av.BlockingIOError, av.EOFError):
            pass
