"""SDL's keyboard and mouse events as ours."""

from yuvkit.display.events import Event, Point
from yuvkit.display.native import sdl

_MODIFIER_BITS = {"shift": 0x3, "ctrl": 0xC0, "alt": 0x300, "meta": 0xC00}
_BUTTONS = {1: "left", 2: "middle", 3: "right", 4: "back", 5: "forward"}
_KEY_NAMES = {"return": "enter"}


class InputReader:
    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._modifiers: frozenset[str] = frozenset()  # SDL gives them only with key events

    def read(self, raw: sdl.RawEvent) -> Event | None:
        if raw.type in (sdl.KEY_DOWN, sdl.KEY_UP):
            key = raw.key
            self._modifiers = frozenset(name for name, bits in _MODIFIER_BITS.items() if key.modifiers & bits)
            if raw.type == sdl.KEY_DOWN and (name := _key_name(key.code)):
                return Event(type="key", key=name, repeat=bool(key.repeat), modifiers=self._modifiers)
        elif raw.type == sdl.TEXT_INPUT:
            return Event(type="text", text=raw.text.text.decode(errors="replace"))
        elif raw.type == sdl.MOUSE_MOTION:
            held = next((name for n, name in _BUTTONS.items() if raw.motion.buttons >> (n - 1) & 1), None)
            return self._mouse("move", held, 0, self._logical(raw.motion.x, raw.motion.y))
        elif raw.type in (sdl.MOUSE_DOWN, sdl.MOUSE_UP) and raw.button.button in _BUTTONS:
            action, button = "press" if raw.type == sdl.MOUSE_DOWN else "release", raw.button
            return self._mouse(
                action, _BUTTONS[button.button], button.clicks, self._logical(button.x, button.y)
            )
        elif raw.type == sdl.MOUSE_WHEEL:
            delta, position = (raw.wheel.across, raw.wheel.away), self._logical(raw.wheel.x, raw.wheel.y)
            return Event(type="wheel", delta=delta, position=position, modifiers=self._modifiers)
        return None

    def _mouse(self, action: str, button: str | None, clicks: int, position: Point) -> Event:
        return Event(
            type="mouse",
            action=action,
            button=button,
            clicks=clicks,
            position=position,
            modifiers=self._modifiers,
        )

    def _logical(self, x: int, y: int) -> Point:
        return x / self._scale, y / self._scale


def _key_name(code: int) -> str:
    name: str = sdl.library().SDL_GetKeyName(code).decode(errors="replace").lower().removeprefix("keypad ")
    return _KEY_NAMES.get(name, name)
