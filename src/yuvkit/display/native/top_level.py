"""A window of our own on the desktop, and its keyboard and mouse."""

import re
import sys
from collections.abc import Callable
from typing import Any

from yuvkit.backends.interface import Image
from yuvkit.display.events import Event, Point
from yuvkit.display.native import desktop, sdl
from yuvkit.display.native.platform_window import USUAL_REFRESH_RATE
from yuvkit.display.native.sdl_window import SdlWindow
from yuvkit.errors import ArgumentTypeError, DisplayError, OptionError
from yuvkit.options import fields, integer, switch
from yuvkit.picture.pixel_format import Size
from yuvkit.picture.spec import MAX_SIDE, check_size
from yuvkit.signals import signals_deferred

_LONGEST_TITLE = 500  # characters; a Wayland message over 4096 bytes ends the connection
_LARGEST_SIDE = 16384  # SDL's limit

_MODIFIER_BITS = {"shift": 0x3, "ctrl": 0xC0, "alt": 0x300, "meta": 0xC00}
_BUTTONS = {1: "left", 2: "middle", 3: "right", 4: "back", 5: "forward"}
_KEY_NAMES = {"return": "enter"}


class TopLevel(SdlWindow):
    top_level = True

    def __init__(self, title: str, size: Size, position: Any, fullscreen: bool, resizable: bool) -> None:
        title, size = _check_title(title), _check_size(size)
        position = None if position is None else _check_position(position)
        fullscreen, resizable = switch("fullscreen", fullscreen), switch("resizable", resizable)
        super().__init__(desktop.connect())
        self.title, self.size, self.fullscreen = title, size, fullscreen
        self.pixel_size = self._in_sdl_units(size)
        self._resizable = resizable
        self._windowed: tuple[tuple[int, int] | None, Size] = (position, size)  # outside fullscreen
        self._hidden = False
        self._changed = False
        self._input = InputReader(self._desktop.scale)

    def set_title(self, title: str) -> None:
        self.title = _check_title(title)
        self._apply(self._show_title)

    def set_size(self, size: Size) -> None:
        units = self._in_sdl_units(_check_size(size))
        self._apply(lambda: self._sdl.SDL_SetWindowSize(self._window, *units))

    def set_position(self, position: Any) -> None:
        units = self._in_sdl_units(_check_position(position))
        self._apply(lambda: self._sdl.SDL_SetWindowPosition(self._window, *units))

    def set_fullscreen(self, fullscreen: bool) -> None:
        flags = sdl.FULLSCREEN_DESKTOP if switch("fullscreen", fullscreen) else 0

        def change() -> None:
            if self._sdl.SDL_SetWindowFullscreen(self._window, flags) < 0:
                raise DisplayError(f"cannot switch fullscreen: {sdl.last_error()}")

        self._apply(change)

    def set_visible(self, visible: bool) -> None:
        self._hidden = not switch("visible", visible)

        def change() -> None:
            if self._hidden:
                self._sdl.SDL_HideWindow(self._window)
            else:
                self._sdl.SDL_ShowWindow(self._window)
                if self._sdl.SDL_GetWindowFlags(self._window) & sdl.MINIMIZED:
                    self._sdl.SDL_RestoreWindow(self._window)

        self._apply(change)

    def accept_text(self) -> None:
        self._apply(self._sdl.SDL_StartTextInput)

    def receive(self, raw: sdl.RawEvent) -> None:
        super().receive(raw)
        if raw.type == sdl.QUIT or (raw.type == sdl.WINDOW_EVENT and raw.window.kind == sdl.CLOSE):
            self.events.append(Event(type="close"))
        elif raw.type == sdl.WINDOW_EVENT:
            self._changed = True
        elif event := self._input.read(raw):
            self.events.append(event)

    def follow(self) -> None:
        if self._desktop.lost:
            self.visible = False
            self.events.append(Event(type="close"))
        elif self._changed and self._window:
            self._changed = False
            self._measure()
            if not self.visible and not self.exists():
                self.events.append(Event(type="close"))

    def exists(self) -> bool:
        x11 = self._desktop.x11  # only there can another program destroy our window
        if x11 and self._window:
            return x11.state(sdl.system_handles(self._window)[1]) is not None
        return not self._desktop.lost

    def screenshot(self) -> Image | None:
        if self._desktop.x11:
            return self._desktop.x11.screenshot(sdl.system_handles(self._window)[1])
        if sys.platform == "win32":
            from yuvkit.display.native.win32 import screenshot

            return screenshot(sdl.system_handles(self._window)[0], self.pixel_size)
        return None  # macOS would ask for permission, and give colours that it has converted

    def _apply(self, change: Callable[[], object]) -> None:
        """Unless the window has gone, for SDL would wait for ever to hear from it. It then closes soon."""
        with signals_deferred:
            if self.exists():
                self._change(change)
                self._measure()

    def _create(self, flags: int) -> int | None:
        position, size = self._windowed
        x, y = (sdl.POSITION_UNDEFINED,) * 2 if position is None else self._in_sdl_units(position)
        flags |= sdl.RESIZABLE * self._resizable | sdl.FULLSCREEN_DESKTOP * self.fullscreen
        window: int | None = self._sdl.SDL_CreateWindow(b"", x, y, *self._in_sdl_units(size), flags)
        return window

    def _show(self) -> None:
        self._show_title()
        if not self._hidden and self.exists():
            self._sdl.SDL_ShowWindow(self._window)
        self._changed = True

    def _show_title(self) -> None:
        if x11 := self._desktop.x11:
            x11.set_title(sdl.system_handles(self._window)[1], _title_bytes(self.title))
        else:
            self._sdl.SDL_SetWindowTitle(self._window, _title_bytes(self.title))

    def reveal(self) -> None:
        super().reveal()
        self._measure()
        self.events.clear()

    def _measure(self) -> None:
        flags, scale = self._sdl.SDL_GetWindowFlags(self._window), self._desktop.scale
        pixel_size = sdl.read_pair("SDL_GetWindowSizeInPixels", self._window)
        units = sdl.read_pair("SDL_GetWindowSize", self._window)
        # Both widths are whole numbers, so at a fractional density their ratio wavers as the size changes.
        density = scale * pixel_size[0] / max(1, units[0])
        if abs(density - self.density) * units[0] < 1:
            density = self.density
        self._measured(pixel_size, density, not flags & (sdl.HIDDEN | sdl.MINIMIZED))
        x, y = sdl.read_pair("SDL_GetWindowPosition", self._window)
        self.position = round(x / scale), round(y / scale)
        self.fullscreen = bool(flags & sdl.FULLSCREEN_DESKTOP)
        mode = sdl.DisplayMode()
        self._sdl.SDL_GetCurrentDisplayMode(self._sdl.SDL_GetWindowDisplayIndex(self._window), mode)
        self.refresh_rate = mode.refresh_rate or USUAL_REFRESH_RATE
        if not self.fullscreen:
            self._windowed = (self.position, self.size)

    def _in_sdl_units(self, pair: tuple[int, int]) -> tuple[int, int]:
        return round(pair[0] * self._desktop.scale), round(pair[1] * self._desktop.scale)


def _check_title(title: object) -> str:
    if not isinstance(title, str):
        raise ArgumentTypeError(f"the title must be a string, got {title!r}; the size comes second")
    return title


def _title_bytes(title: str) -> bytes:
    """Control codes, and the surrogates of an undecodable file name, show as the replacement character."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", title[:_LONGEST_TITLE]).encode()


def _check_size(size: Any) -> Size:
    width, height = check_size(size, "the window's size")
    if max(width, height) > _LARGEST_SIDE:
        raise OptionError(f"a window is at most {_LARGEST_SIDE:,} pixels a side, got {width}x{height}")
    return width, height


def _check_position(position: Any) -> tuple[int, int]:
    x, y = (integer("position", n) for n in fields("position", position, "x", "y"))
    if max(abs(x), abs(y)) >= MAX_SIDE:
        raise OptionError(
            f"position must be within {MAX_SIDE:,} pixels of the desktop's corner, got {(x, y)}"
        )
    return x, y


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
