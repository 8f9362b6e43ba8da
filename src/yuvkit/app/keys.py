"""The one key map of the player and the inspector. A key that both have does the same in both."""

from typing import NamedTuple

PLAYER, INSPECTOR = "player", "inspector"


class KeyRow(NamedTuple):
    """One line of the help. It shows each command's first key, spelled as Qt does."""

    meaning: str
    commands: dict[str, str]  # each with its keys, separated by spaces
    only_in: str | None = None
    repeats: bool = False  # while the key is held

    @property
    def label(self) -> str:
        return " ".join(keys.split()[0] for keys in self.commands.values())


ROWS = (
    KeyRow("pause or play", {"play": "Space"}),
    KeyRow("step a frame", {"previous": "Left ,", "next": "Right ."}, repeats=True),
    KeyRow("step ten frames", {"back_10": "Shift+Left", "forward_10": "Shift+Right"}, repeats=True),
    KeyRow("seek 1 s", {"back_1s": "Down", "forward_1s": "Up"}, repeats=True),
    KeyRow("seek 10 s", {"back_10s": "PgDown", "forward_10s": "PgUp"}, repeats=True),
    KeyRow("first, last frame", {"first": "Home", "last": "End"}),
    KeyRow("slower, faster", {"slower": "[", "faster": "]"}),
    KeyRow("loop or stop at the end", {"loop": "L"}),
    KeyRow("zoom; or wheel and drag", {"zoom_out": "-", "zoom_in": "+ ="}, repeats=True),
    KeyRow("fit, actual size", {"fit": "0", "actual_size": "1"}),
    KeyRow("next scaling filter", {"filter": "N"}),
    KeyRow("full screen", {"fullscreen": "F F11"}),
    KeyRow("swap U and V", {"swap_uv": "X"}),
    KeyRow("next matrix", {"matrix": "M"}),
    KeyRow("limited or full range", {"range": "R"}),
    KeyRow("mirror, flip", {"mirror": "E", "flip": "Shift+E"}),
    KeyRow("turn clockwise", {"rotation": "T"}),
    KeyRow("one component alone", {f"component_{index}": key for index, key in enumerate("YUVA")}),
    KeyRow("all components", {"all_components": "C"}),
    KeyRow("tone mapping on or off", {"tonemap": "Shift+T"}),
    KeyRow("automatic levels", {"levels": "Shift+L"}),
    KeyRow("next colour map", {"colormap": "Shift+C"}),
    KeyRow("less, more contrast", {"less_contrast": "2", "more_contrast": "3"}, repeats=True),
    KeyRow("less, more brightness", {"less_brightness": "4", "more_brightness": "5"}, repeats=True),
    KeyRow("less, more gamma", {"less_gamma": "6", "more_gamma": "7"}, repeats=True),
    KeyRow("less, more saturation", {"less_saturation": "8", "more_saturation": "9"}, repeats=True),
    KeyRow("effect on or off", {"effect": "Shift+X"}),
    KeyRow("deinterlace, or one field alone", {"fields": "Shift+D"}),
    KeyRow("undo all these changes", {"reset": "Backspace"}),
    KeyRow("values under the pointer", {"values_panel": "P"}, PLAYER),
    KeyRow("statistics", {"statistics": "I"}, PLAYER),
    KeyRow("zoom in to the stored values", {"zoom_to_values": "Z"}, INSPECTOR),
    KeyRow("pixel grid, hexadecimal", {"pixel_grid": "G", "hexadecimal": "Shift+H"}, INSPECTOR),
    KeyRow("grid of 16 or 64 blocks", {"block_grid": "B"}, INSPECTOR),
    KeyRow("go to a pixel", {"go_to_pixel": "Ctrl+G"}, INSPECTOR),
    KeyRow(
        "choose clip A to D", {f"clip_{side}": f"Ctrl+{n}" for n, side in enumerate("ABCD", 1)}, INSPECTOR
    ),
    KeyRow("one clip alone, then the next", {"alone": "O"}, INSPECTOR),
    KeyRow(
        "side by side, wipe, difference", {"side_by_side": "S", "wipe": "W", "difference": "D"}, INSPECTOR
    ),
    KeyRow(
        "less, more gain on the difference", {"less_gain": "Shift+Down", "more_gain": "Shift+Up"}, INSPECTOR
    ),
    KeyRow(
        "next differing sample, worst frame", {"next_difference": "J", "worst_frame": "Shift+J"}, INSPECTOR
    ),
    KeyRow("open, open to compare", {"open": "Ctrl+O", "open_encode": "Ctrl+Shift+O"}, INSPECTOR),
    KeyRow("close the compared clip, reload", {"close_encode": "Ctrl+W", "reload": "F5"}, INSPECTOR),
    KeyRow(
        "copy a command, Python, the frame",
        {"copy_command": "Ctrl+C", "copy_python": "Ctrl+Shift+C", "copy_frame": "Ctrl+Alt+C"},
        INSPECTOR,
    ),
    KeyRow(
        "colour controls, description, analysis",
        {"color_bar": "F6", "description_panel": "F7", "analysis_panel": "F8"},
        INSPECTOR,
    ),
    KeyRow("save the frame", {"save_frame": "Ctrl+S"}),
    KeyRow("save the view", {"save_view": "Ctrl+Shift+S"}),
    KeyRow("help", {"help": "H F1 ? /"}),
    KeyRow("leave the player, a text box or a region", {"leave": "Esc"}),
    KeyRow("quit", {"quit": "Q Ctrl+Q"}),
)


def rows_of(program: str) -> list[KeyRow]:
    return [row for row in ROWS if row.only_in in (None, program)]


def keys_of(program: str) -> dict[str, list[str]]:
    """Each command of the program, with its keys."""
    return {command: keys.split() for row in rows_of(program) for command, keys in row.commands.items()}


def help_lines(program: str) -> list[str]:
    rows = rows_of(program)
    width = max(len(row.label) for row in rows)
    return [f"{row.label:<{width}}  {row.meaning}" for row in rows]


def player_command(key: str, modifiers: frozenset[str], repeat: bool) -> str | None:
    """The command of a window's key event."""
    if len(key) == 1 and not key.isalpha():  # some layouts need Shift for digits and signs
        modifiers -= {"shift"}
    command, repeats = _PLAYER_KEYS.get((key, modifiers), (None, False))
    return command if repeats or not repeat else None


def _as_event(key: str) -> tuple[str, frozenset[str]]:
    *modifiers, name = key.lower().split("+") if len(key) > 1 else [key.lower()]
    return {"esc": "escape", "pgup": "pageup", "pgdown": "pagedown"}.get(name, name), frozenset(modifiers)


_PLAYER_KEYS = {
    _as_event(key): (command, row.repeats)
    for row in rows_of(PLAYER)
    for command, keys in row.commands.items()
    for key in keys.split()
}
