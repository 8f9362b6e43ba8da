"""What the player shows beside the frames, for its input handlers to change and its panels to read."""

import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

_MESSAGE_S = 1.5


class TimedMessage(NamedTuple):
    text: str | None  # None: the position, and the timeline
    ends: float


@dataclass(slots=True)
class PlayerState:
    paused: bool = False
    open_panels: set[str] = field(default_factory=set)  # of "help", "statistics" and "values"
    message: TimedMessage | None = None
    stale: bool = False  # the window must be drawn again
    shown: int = 1  # frames so far
    show_times: deque[float] = field(default_factory=lambda: deque(maxlen=120))

    def show_message(self, text: str | None) -> None:
        self.message, self.stale = TimedMessage(text, time.perf_counter() + _MESSAGE_S), True

    def toggle_panel(self, name: str) -> None:
        self.open_panels ^= {name}
        self.stale = True
