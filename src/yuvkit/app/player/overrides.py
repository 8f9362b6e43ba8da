"""What the player's keys have changed in how frames are read: matrix, range, geometry and components."""

from dataclasses import dataclass, field
from typing import Any

from yuvkit.picture.color import LUMA_WEIGHTS, RANGES
from yuvkit.picture.frame import Frame, isolate


@dataclass(slots=True)
class Overrides:
    """Each switch takes a frame as its source gave it, and returns a message with the new state."""

    options: dict[str, Any] = field(default_factory=dict)  # for `Frame.replace`
    swapped: bool = False
    component: int | None = None  # the only one shown, counted in the format's order

    def applied(self, frame: Frame) -> Frame:
        """With all its components."""
        if self.swapped and frame.format.model == "yuv":
            frame = frame.swap_uv()
        return frame.replace(**self.options) if self.options else frame

    def shown(self, frame: Frame) -> Frame:
        frame = self.applied(frame)
        if self.component is None or self.component >= len(frame.format.components):
            return frame
        return isolate(frame, frame.format.components[self.component].name)

    def swap_uv(self, frame: Frame) -> str:
        if frame.format.model != "yuv":
            return f"{frame.format} has no U and V"
        self.swapped = not self.swapped
        return f"U and V {'swapped' if self.swapped else 'as stored'}: {self.applied(frame).format}"

    def next_matrix(self, frame: Frame) -> str:
        if frame.format.model != "yuv":
            return f"{frame.format} has no matrix"
        return f"Matrix {self._cycle(frame, 'matrix', (*LUMA_WEIGHTS, 'ycgco'))}"

    def next_range(self, frame: Frame) -> str:
        return f"Range {self._cycle(frame, 'range', RANGES)}"

    def flip(self, frame: Frame) -> str:
        return f"Flip {'on' if self._cycle(frame, 'flip', (False, True)) else 'off'}"

    def mirror(self, frame: Frame) -> str:
        return f"Mirror {'on' if self._cycle(frame, 'mirror', (False, True)) else 'off'}"

    def turn(self, frame: Frame) -> str:
        return f"Rotation {self._cycle(frame, 'rotation', (0, 90, 180, 270))}"

    def show_only(self, frame: Frame, component: int) -> str:
        if component >= len(frame.format.components):
            return f"{frame.format} has no such component"
        self.component = None if self.component == component else component
        name = frame.format.components[component].name.upper()
        return "All components" if self.component is None else f"{name} alone"

    def show_all(self, frame: Frame) -> str:
        self.component = None
        return "All components"

    def _cycle(self, frame: Frame, option: str, values: tuple[Any, ...]) -> Any:
        current = getattr(self.applied(frame), option)
        value = values[(values.index(current) + 1) % len(values) if current in values else 0]
        self.options[option] = value
        if value == getattr(frame, option):  # back where it began: let each source have its own again
            del self.options[option]
        return value
