"""The player's keys: one table for what they do, the help overlay and `--help`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from yuvkit.app.player.lens import Lens
from yuvkit.app.player.viewport import Viewport
from yuvkit.display.events import Event

if TYPE_CHECKING:
    from yuvkit.app.player.player import Player

Action = Callable[["Player"], object]


class Row(NamedTuple):
    label: str
    meaning: str
    actions: dict[str, Action]  # by the names of keys, separated by spaces
    repeats: bool = False  # while the key is held


def _component(index: int) -> Action:
    return lambda player: player.adjust(lambda lens, frame: lens.show_only(frame, index))


def _view(change: Callable[[Viewport], str]) -> Action:
    return lambda player: player.tell(change(player.viewport))


def _zoom(factor: float) -> Action:
    return _view(lambda viewport: viewport.zoom(factor))


ROWS = (
    Row("Space", "pause or play", {"space": lambda p: p.toggle_pause()}),
    Row("Left Right", "step a frame", {"left ,": lambda p: p.step(-1), "right .": lambda p: p.step(1)}, True),
    Row("Down Up", "seek 1 s", {"down": lambda p: p.skip(-1), "up": lambda p: p.skip(1)}, True),
    Row("PgDn PgUp", "seek 10 s", {"pagedown": lambda p: p.skip(-10), "pageup": lambda p: p.skip(10)}, True),
    Row("Home End", "first, last frame", {"home": lambda p: p.seek(0), "end": lambda p: p.seek_end()}),
    Row("[ ]", "slower, faster", {"[": lambda p: p.change_speed(0.5), "]": lambda p: p.change_speed(2)}),
    Row("L", "loop or stop at the end", {"l": lambda p: p.toggle_loop()}),
    Row("- +", "zoom; or wheel and drag", {"-": _zoom(0.5), "= +": _zoom(2)}, True),
    Row("0 1", "fit, actual size", {"0": _view(Viewport.fit), "1": _view(Viewport.actual_size)}),
    Row("N", "next scaling filter", {"n": _view(Viewport.next_filter)}),
    Row("F", "fullscreen", {"f f11": lambda p: p.toggle_fullscreen()}),
    Row("X", "swap U and V", {"x": lambda p: p.adjust(Lens.swap_uv)}),
    Row("M", "next matrix", {"m": lambda p: p.adjust(Lens.next_matrix)}),
    Row("R", "limited or full range", {"r": lambda p: p.adjust(Lens.next_range)}),
    Row("D", "flip upside down", {"d": lambda p: p.adjust(Lens.flip)}),
    Row("E", "mirror", {"e": lambda p: p.adjust(Lens.mirror)}),
    Row("T", "turn clockwise", {"t": lambda p: p.adjust(Lens.turn)}),
    Row("Y U V A", "one component alone", {key: _component(index) for index, key in enumerate("yuva")}),
    Row("Backspace", "undo all these changes", {"backspace": lambda p: p.reset()}),
    Row("P", "values under the pointer", {"p": lambda p: p.toggle_panel("values")}),
    Row("I", "statistics", {"i": lambda p: p.toggle_panel("statistics")}),
    Row("S", "save the frame as PNG", {"s": lambda p: p.save_frame()}),
    Row("W", "save the window as PNG", {"w": lambda p: p.save_window()}),
    Row("H", "this help", {"h f1 / ?": lambda p: p.toggle_panel("help")}),
    Row("Esc Q", "quit", {"escape q": lambda p: p.window.close()}),
)

_BY_KEY = {key: (action, row) for row in ROWS for keys, action in row.actions.items() for key in keys.split()}


def action_for(event: Event) -> Action | None:
    """Shift is let through, since some layouts need it for digits and signs."""
    if event.key not in _BY_KEY or event.modifiers - {"shift"}:
        return None
    action, row = _BY_KEY[event.key]
    return action if row.repeats or not event.repeat else None


def help_lines() -> list[str]:
    return [f"{row.label:<11} {row.meaning}" for row in ROWS]
