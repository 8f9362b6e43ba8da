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
    deinterlace: str = "field"  # as the flag has it
    later_field: bool = False  # is on screen
    open_panels: set[str] = field(default_factory=set)  # of "help", "statistics" and "values"
    message: TimedMessage | None = None
    stale: bool = False  # the window must be drawn again
    shown: int = 1  # frames so far
    show_times: deque[float] = field(default_factory=lambda: deque(maxlen=120))

    def show_message(self, text: str | None) -> None:
        seconds = _MESSAGE_S * max(1, len(text or "") / 30)
        self.message, self.stale = TimedMessage(text, time.perf_counter() + seconds), True

    def toggle_panel(self, name: str) -> None:
        self.open_panels ^= {name}
        self.stale = True
