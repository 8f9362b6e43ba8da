"""What a pane shows: a frame, one component of it, or a difference, with the values behind it. No Qt here."""

import textwrap
from dataclasses import dataclass
from functools import cached_property

from yuvkit.analysis.difference import difference, subtract
from yuvkit.analysis.probe import Cells, cells
from yuvkit.errors import FrameError
from yuvkit.picture.frame import Frame, isolate
from yuvkit.picture.spec import Rect

_LONGEST_NAME = 40


@dataclass(frozen=True)
class PaneContent:
    caption: str
    frame: Frame
    component: int | None = None  # its index in the format; None shows all of them
    minus: Frame | None = None
    gain: int = 1

    @cached_property
    def picture(self) -> Frame:
        """Raises `FrameError` where a difference's frames do not pair up."""
        frame = self._alone(self.frame)
        return frame if self.minus is None else difference(frame, self._alone(self.minus), self.gain)

    def values(self, rect: Rect, visible: Rect) -> Cells:
        """The stored codes, or their signed differences, under the components' own names."""
        frame = self._alone(self.frame)
        found = cells(frame, rect, visible)
        if self.minus is not None:
            minus = self._alone(self.minus)
            found = found._replace(
                codes=subtract(frame, minus, found.codes, cells(minus, rect, visible).codes)
            )
        if (name := self._name_in(self.frame)) is not None:
            found = found._replace(codes={name: found.codes["y"]})
        return found

    def _name_in(self, frame: Frame) -> str | None:
        components = frame.format.components
        return None if self.component is None else components[min(self.component, len(components) - 1)].name

    def _alone(self, frame: Frame) -> Frame:
        return frame if (name := self._name_in(frame)) is None else isolate(frame, name)


def arrange(
    mode: str, side: str, frames: dict[str, Frame], names: dict[str, str], component: int | None, gain: int
) -> tuple[list[PaneContent], str]:
    """What a way of comparing shows, or what it falls back on with the reason. `side` is the open tab."""
    contents = [
        PaneContent(f"{each}  {names[each][:_LONGEST_NAME]}" if len(names) > 1 else "", frame, component)
        for each, frame in frames.items()
        if each == side or mode != "alone"
    ]
    if mode != "difference" or len(frames) < 2:
        return contents, ""
    content = PaneContent(f"A - B  ×{gain}", frames["A"], component, frames["B"], gain)
    try:
        content.picture  # noqa: B018
    except FrameError as why:
        return contents, textwrap.fill(f"No difference can be shown: {why}", 80)
    return [content], ""


def code_text(code: int, depth: int, *, hexadecimal: bool, signed: bool = False) -> str:
    sign = ("-" if code < 0 else "+") if signed and code else ""
    return sign + (f"{abs(code):0{(depth + 3) // 4}X}" if hexadecimal else str(abs(code)))
