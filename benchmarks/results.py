"""What a group measures."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

Wanted = Callable[[str], bool]


@dataclass
class Entry:
    """One contender's measurements, in its row's unit."""

    name: str
    samples: Sequence[float]
    error: float | None = None  # the worst distance from the equations, in 8-bit levels
    note: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def quartiles(self) -> tuple[float, float]:
        if len(self.samples) < 2:
            return self.median, self.median
        low, _, high = statistics.quantiles(self.samples, method="inclusive")
        return low, high


@dataclass
class Row:
    """One piece of work. In every unit, less is better."""

    title: str
    ours: Entry
    peers: Sequence[Entry] = ()
    floor: Entry | None = None
    _: KW_ONLY
    unit: str = "ms"
    note: str = ""
    against: str | None = None  # the peer that the ratio is to; by default, the fastest

    @property
    def rival(self) -> Entry | None:
        rivals = [peer for peer in self.peers if self.against in (None, peer.name)]
        return min(rivals, key=lambda peer: peer.median, default=None)

    @property
    def ratio(self) -> float | None:
        return self.rival.median / self.ours.median if self.rival and self.ours.median > 0 else None


class CannotRunError(Exception):
    """This machine lacks something that a group needs. The message says what to install."""


class WrongPictureError(Exception):
    """A contender drew something else, so its time means nothing."""
