"""What a pane shows: a frame, one component or field of it, or a difference, with the values behind it."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from yuvkit.analysis.difference import difference, scaled, subtract
from yuvkit.analysis.probe import Cells, cells, upright_size
from yuvkit.errors import FrameError
from yuvkit.picture.frame import Frame, isolate
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import Rect
from yuvkit.scene.view import View


class ViewChoices(NamedTuple):
    mode: str  # "alone", "side_by_side", "wipe" or "difference"
    side: str  # the clip that is shown alone
    encode: str | None  # the clip that the wipe and the difference set against A
    component: int | None  # its index in the format; None shows all of them
    field: int | None  # the earlier (0) or the later (1); None shows both
    gain: float


class Region(NamedTuple):
    """A rectangle of the upright samples of a picture of `size`. In others it covers the same part."""

    rect: Rect
    size: Size

    def in_picture(self, size: Size) -> tuple[float, float, float, float]:
        (x, y, width, height), across, down = self.rect, size[0] / self.size[0], size[1] / self.size[1]
        return x * across, y * down, width * across, height * down

    def __str__(self) -> str:
        return "{2}x{3}+{0}+{1}".format(*self.rect)


def within(region: Region | None, frame: Frame) -> Frame:
    return frame if region is None else frame.region(region.in_picture(frame.display_size))


@dataclass(frozen=True)
class PaneContent:
    side: str
    caption: str
    frame: Frame
    choices: ViewChoices
    minus: Frame | None = None

    @cached_property
    def picture(self) -> Frame:
        """Raises `FrameError` where a difference's frames do not pair up."""
        frames = [self._alone(frame) for frame in (self.frame, self.minus) if frame]
        if self.choices.field is not None:
            frames = [frame.field(self.choices.field) for frame in frames]
        return frames[0] if self.minus is None else difference(frames[0], frames[1], self.choices.gain)

    @property
    def depth(self) -> int:
        """Of the `values`."""
        return max(frame.format.depth for frame in (self.frame, self.minus) if frame)

    def view(self, colors: View) -> View:
        """A difference takes no colour option, and a component alone no tone curve."""
        if self.minus is not None:
            return View()
        return colors if self.choices.component is None else colors.replace(tonemap=False)

    def values(self, rect: Rect, visible: Rect) -> Cells:
        """The stored codes, or their signed differences, under the components' own names."""
        frame = self._alone(self.frame)
        found = cells(frame, rect, visible)
        if self.minus is not None:
            minus = self._alone(self.minus)
            others = cells(minus, rect, visible).codes_under(found)
            found = found._replace(codes=subtract(frame, minus, found.codes, others))
        if (name := self._name_in(self.frame)) is not None:
            found = found._replace(codes={name: found.codes["y"]})
        return found

    def shows_row(self, stored_row: int) -> bool:
        """False for the rows of the other field, which are interpolated and so have no stored value."""
        row = self.frame.size[1] - 1 - stored_row if self.frame.flip else stored_row
        return self.choices.field in (None, row % 2 ^ (self.frame.field_order == "bff"))

    def _name_in(self, frame: Frame) -> str | None:
        index, components = self.choices.component, frame.format.components
        return None if index is None else components[min(index, len(components) - 1)].name

    def _alone(self, frame: Frame) -> Frame:
        return frame if (name := self._name_in(frame)) is None else isolate(frame, name)


def arrange(
    choices: ViewChoices, frames: dict[str, Frame], captions: dict[str, str]
) -> tuple[list[PaneContent], str]:
    """What a way of comparing shows, or what it falls back on with the reason."""
    sides = {"alone": [choices.side], "side_by_side": list(frames)}.get(choices.mode, ["A", choices.encode])
    contents = [PaneContent(side, captions[side], frames[side], choices) for side in frames if side in sides]
    if choices.mode != "difference" or len(contents) < 2:
        return contents, ""
    a, b = (content.frame for content in contents)
    unit = "16-bit steps" if a.format.limits else f"{max(a.format.depth, b.format.depth)}-bit codes"
    caption = f"A - {choices.encode}  {gain_text(choices.gain)}, in {unit}"
    caption += f", {choices.encode} scaled" if upright_size(a) != upright_size(b) else ""
    try:
        # Stored rows are set against each other, whatever the encode's own tag says of its fields.
        minus = scaled(b, upright_size(a)).replace(field_order=a.field_order)
        content = PaneContent("A", caption, a, choices, minus)
        content.picture  # noqa: B018
    except FrameError as why:
        return contents, textwrap.fill(f"No difference can be shown: {why}", 80)
    return [content], ""


def gain_text(gain: float) -> str:
    return f"×{gain:g}" if gain >= 1 else f"×1/{1 / gain:g}"


def code_text(code: float, depth: int, *, hexadecimal: bool, signed: bool = False) -> str:
    sign = "-" if code < 0 else "+" if signed and code else ""
    if isinstance(code, float):
        return f"{sign}{abs(code):.5g}"
    return sign + (f"{abs(code):0{(depth + 3) // 4}X}" if hexadecimal else str(abs(code)))
