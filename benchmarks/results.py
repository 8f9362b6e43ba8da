"""What a group measures, and whether that meets its target."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Wanted = Callable[[str], bool]

NEAR_FLOOR = 1.15  # a row that is this close to its floor passes whatever its peers do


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


@dataclass(frozen=True)
class Faster:
    """So many times the speed of the fastest peer, or of the one named."""

    times: float
    than: str | None = None

    def met(self, row: "Row") -> bool | None:
        if row.floor and row.ours.median <= NEAR_FLOOR * row.floor.median:
            return True
        return None if row.ratio is None else row.ratio >= self.times

    def describe(self, unit: str) -> str:
        return f"{self.times:g}x"


@dataclass(frozen=True)
class Under:
    """Our own figure is below this."""

    limit: float

    def met(self, row: "Row") -> bool | None:
        return row.ours.median < self.limit

    def describe(self, unit: str) -> str:
        return f"< {self.limit:g} {unit}"


@dataclass(frozen=True)
class Above:
    """Our own figure is less than this above the floor."""

    limit: float

    def met(self, row: "Row") -> bool | None:
        return None if row.floor is None else row.ours.median - row.floor.median < self.limit

    def describe(self, unit: str) -> str:
        return f"< floor + {self.limit:g} {unit}"


@dataclass
class Row:
    """One piece of work. In every unit, less is better."""

    title: str
    ours: Entry
    peers: Sequence[Entry] = ()
    floor: Entry | None = None
    target: Faster | Under | Above | None = None
    unit: str = "ms"
    note: str = ""
    against: str | None = None  # the peer that the ratio is to; by default, the fastest

    @property
    def rival(self) -> Entry | None:
        named = self.target.than if isinstance(self.target, Faster) else self.against
        rivals = [peer for peer in self.peers if named in (None, peer.name)]
        return min(rivals, key=lambda peer: peer.median, default=None)

    @property
    def ratio(self) -> float | None:
        return self.rival.median / self.ours.median if self.rival and self.ours.median > 0 else None

    @property
    def met(self) -> bool | None:
        return self.target.met(self) if self.target else None


class CannotRunError(Exception):
    """This machine lacks something that a group needs. The message says what to install."""


class WrongPictureError(Exception):
    """A contender drew something else, so its time means nothing."""
