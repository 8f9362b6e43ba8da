"""What the keys for tone mapping, levels, colour maps and the picture controls do to a view."""

from yuvkit.scene.view import View

COLOR_MAPS = (None, "inferno", "turbo", "viridis", "magma", "gray_r")
# The least and most that a key or a slider reaches, and one step.
CONTROLS = {
    "brightness": (-1.0, 1.0, 0.05),
    "contrast": (0.0, 4.0, 0.1),
    "saturation": (0.0, 4.0, 0.1),
    "gamma": (0.1, 4.0, 0.1),
}
COMMANDS = (
    "tonemap",
    "levels",
    "colormap",
    *(f"{way}_{name}" for name in CONTROLS for way in ("less", "more")),
)


def adjusted(view: View, command: str, first: View) -> tuple[View, str]:
    """The view after one of `COMMANDS`, and a message. The cycles include the values of the `first` view."""
    if command == "tonemap":
        return view.replace(tonemap=not view.tonemap), f"Tone mapping {'off' if view.tonemap else 'on'}"
    if command in ("levels", "colormap"):
        usual = (None, "auto") if command == "levels" else COLOR_MAPS
        values, current = list(dict.fromkeys((*usual, getattr(first, command)))), getattr(view, command)
        value = values[(values.index(current) + 1) % len(values) if current in values else 0]
        words = (
            f"Levels {levels_text(value) or 'off'}" if command == "levels" else f"Colour map {value or 'off'}"
        )
        return view.replace(**{command: value}), words
    way, name = command.split("_")
    (least, most, step), current = CONTROLS[name], getattr(view, name)
    value = round(min(max(current + (step if way == "more" else -step), least), max(most, current)), 4)
    return view.replace(**{name: value}), f"{name.capitalize()} {value:g}"


def levels_text(levels: tuple[float, float] | str | None) -> str:
    """As `--levels` takes them."""
    return "{:.10g}:{:.10g}".format(*levels) if isinstance(levels, tuple) else levels or ""
