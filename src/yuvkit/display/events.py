"""What `Window.on` hands to its callbacks. It knows no toolkit."""

from collections.abc import Hashable
from dataclasses import dataclass

from yuvkit.picture.pixel_format import Size

Point = tuple[float, float]

EVENT_TYPES = ("key", "text", "mouse", "wheel", "resize", "close")


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Event:
    """Something that happened in a window. Fields that do not apply to its `type` keep their default."""

    type: str
    modifiers: frozenset[str] = frozenset()  # of "shift", "ctrl", "alt" and "meta"

    key: str | None = None  # unshifted and in lower case: "a", "/", "space", "escape", "left", "pageup", "f1"
    repeat: bool = False  # the key is being held
    text: str | None = None  # what was typed, after the keyboard layout and input method

    action: str | None = None  # "press", "release" or "move"
    button: str | None = None  # "left", "middle", "right", "back" or "forward"; in a move, the one held
    clicks: int = 0  # 2 in a double click
    delta: Point | None = None  # notches of the wheel: to the right, and away from the user
    position: Point | None = None  # logical pixels from the window's top left
    tile: int | None = None  # the index of the tile under the pointer; a lone frame is tile 0
    stream: Hashable | None = None  # that tile's stream, if it was submitted
    picture_position: Point | None = None  # in pixels of `to_rgb(frame)`; None beside the picture

    size: Size | None = None  # the window's new size in logical pixels

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self.__slots__}
        set_fields = (f"{n}={v!r}" for n, v in values.items() if v != self.__dataclass_fields__[n].default)
        return f"Event({', '.join(set_fields)})"
