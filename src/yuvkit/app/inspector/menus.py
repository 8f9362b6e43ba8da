"""The menus and the toolbar, with the keys of `keys.py`. They hold the choices of view."""

from collections.abc import Callable, Mapping
from functools import partial

from yuvkit.analysis.difference import GAINS
from yuvkit.app import color_keys, keys
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.content import gain_text
from yuvkit.app.inspector.document import SIDES
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets, Signal

_COMPONENTS = {"all_components": "Color", **{f"component_{n}": c for n, c in enumerate([*"YUV", "Alpha"])}}
_MODES = {"alone": "Alone", "side_by_side": "Side by side", "wipe": "Wipe", "difference": "Difference"}
# Each menu is groups of commands, with their titles.
_MENUS: dict[str, list[dict[str, str]]] = {
    "&File": [
        {"open": "Open…", "open_encode": "Compare with…", "reload": "Reload", "close_encode": "Close encode"},
        {"save_frame": "Save frame…", "save_view": "Save view…", "save_figures": "Save figures…"},
        {"copy_command": "Copy as a command", "copy_python": "Copy as Python", "copy_frame": "Copy frame"},
        {"quit": "Quit"},
    ],
    "&View": [
        _COMPONENTS,
        {"fit": "Fit", "actual_size": "1:1", "zoom_to_values": "Values"},
        {"zoom_in": "Zoom in", "zoom_out": "Zoom out", "filter": "Next scaling filter"},
        {"hexadecimal": "Hex", "pixel_grid": "Pixel grid", "block_grid": "Blocks"},
        {"color_bar": "Adjust", "description_panel": "Description panel", "analysis_panel": "Analysis panel"},
        {"fullscreen": "Full screen"},
    ],
    "&Picture": [
        {"swap_uv": "Swap U and V", "matrix": "Next matrix", "range": "Limited or full range"},
        {"mirror": "Mirror", "flip": "Flip", "rotation": "Turn clockwise"},
        {"tonemap": "Tone mapping", "levels": "Automatic levels", "colormap": "Next colour map"},
        {
            f"{way}_{name}": f"{way.capitalize()} {name}"
            for name in color_keys.CONTROLS
            for way in ("more", "less")
        },
        {"fields": "Next field", "effect": "Effect on or off"},
        {"reset": "As opened"},
    ],
    "&Compare": [
        {f"clip_{side}": f"Clip {side}" for side in SIDES},
        _MODES,
        {"more_gain": "More gain", "less_gain": "Less gain"},
        {"next_difference": "Next difference", "worst_frame": "Worst frame"},
    ],
    "&Go": [
        {"play": "Play or pause", "previous": "Previous frame", "next": "Next frame"},
        {"back_10": "Back ten frames", "forward_10": "On ten frames"},
        {"back_1s": "Back 1 s", "forward_1s": "On 1 s", "back_10s": "Back 10 s", "forward_10s": "On 10 s"},
        {"first": "First frame", "last": "Last frame"},
        {"slower": "Slower", "faster": "Faster", "loop": "Loop"},
        {"go_to_pixel": "Pixel…", "leave": "Leave the field or region"},
    ],
    "&Help": [{"help": "Keys and mouse"}],
}
_TOOLBAR = [
    ["open", "open_encode"],
    [*_COMPONENTS],
    ["fit", "actual_size", "zoom_to_values", "hexadecimal", "block_grid", "color_bar"],
    [*_MODES, "gain", "next_difference", "worst_frame"],
]
_SWITCHES = {
    "hexadecimal": False,
    "color_bar": False,
    "pixel_grid": True,
    "description_panel": True,
    "analysis_panel": True,
}
_NEED_A_CLIP = (
    "reload",
    "save_frame",
    "save_view",
    "copy_command",
    "copy_python",
    "copy_frame",
    "go_to_pixel",
)
_NEED_AN_ENCODE = ("close_encode", "next_difference", "worst_frame", "save_figures")
_MOUSE = (
    "Wheel: zoom about the cursor. Drag: pan, or move the wipe's line. Double click: fit or actual size.\n"
    "Drag with Shift or the right button: choose a region, for the scopes, the figures and saving.\n"
    "In a field of the description, Up and Down step the number at the text cursor, by 16 with Shift."
)


class Menus(QtCore.QObject):
    """`commands` says what each command does, but for those that only change a choice held here."""

    changed = Signal()

    def __init__(self, window: QtWidgets.QMainWindow, commands: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(window)
        self.actions: dict[str, QtGui.QAction] = {}
        self._window = window
        self._modes, self._components = QtGui.QActionGroup(window), QtGui.QActionGroup(window)
        self._gain = QtWidgets.QComboBox()
        self._gain.addItems([gain_text(gain) for gain in GAINS])
        self._gain.setCurrentIndex(GAINS.index(8))
        self._gain.setToolTip("Levels shown for a difference of one code, at the greater depth")
        self._gain.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._gain.currentIndexChanged.connect(lambda: self.changed.emit())
        own: dict[str, Callable[[], object]] = {
            **dict.fromkeys((*_COMPONENTS, *_MODES, *_SWITCHES), lambda: self.changed.emit()),
            "more_gain": partial(self._step_gain, 1),
            "less_gain": partial(self._step_gain, -1),
            "help": self._show_help,
        }
        self._add_menus({**own, **commands})
        self._add_toolbar()
        for group, names in ((self._components, _COMPONENTS), (self._modes, _MODES)):
            for name in names:
                self.actions[name].setCheckable(True)
                group.addAction(self.actions[name])
            group.actions()[0].setChecked(True)
        for name, on in (_SWITCHES | {"loop": True}).items():
            self.actions[name].setCheckable(True)
            self.actions[name].setChecked(on)

    @property
    def mode(self) -> str:
        return next(name for name in _MODES if self.is_on(name))

    @property
    def component(self) -> int | None:
        index = self._components.actions().index(self._components.checkedAction())
        return index - 1 if index else None

    @property
    def gain(self) -> float:
        return GAINS[self._gain.currentIndex()]

    def set_gain(self, gain: float) -> None:
        with QtCore.QSignalBlocker(self._gain):
            self._gain.setCurrentIndex(GAINS.index(gain))

    def is_on(self, command: str) -> bool:
        return self.actions[command].isChecked()

    def keep_vertical_keys_to(self, picture: QtWidgets.QWidget) -> None:
        """Fields and lists need Up and Down for themselves, and do not claim them from a shortcut."""
        for name in ("back_1s", "forward_1s", "back_10s", "forward_10s", "less_gain", "more_gain"):
            self.actions[name].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            picture.addAction(self.actions[name])

    def offer(self, components: list[str], sides: list[str]) -> None:
        """Enable what there is something to act on, and leave no choice that no longer exists."""
        everything, *alone = self._components.actions()
        for index, action in enumerate(alone):
            if index < len(components):
                action.setText("Alpha" if components[index] == "a" else components[index].upper())
            elif action.isChecked() and components:
                everything.setChecked(True)
            action.setVisible(index < (len(components) or 3))
        self._components.setEnabled(bool(components))
        for side in SIDES:
            self.actions[f"clip_{side}"].setEnabled(side in sides)
        if (clips := len(sides)) < 2:
            self.actions["alone"].setChecked(True)
        self._modes.setEnabled(clips > 1)
        self._gain.setEnabled(self.mode == "difference")
        for least, names in ((1, _NEED_A_CLIP), (2, _NEED_AN_ENCODE)):
            for name in names:
                self.actions[name].setEnabled(clips >= least)

    def _add_menus(self, commands: Mapping[str, Callable[[], object]]) -> None:
        keys_of = keys.keys_of(keys.INSPECTOR)
        for heading, groups in _MENUS.items():
            menu = self._window.menuBar().addMenu(heading)
            for group in groups:
                for name, title in group.items():
                    self.actions[name] = action = menu.addAction(title)
                    action.setShortcuts([QtGui.QKeySequence(key) for key in keys_of.get(name, ())])
                    action.setToolTip(f"{title} ({keys_of[name][0]})" if name in keys_of else title)
                    action.triggered.connect(lambda _=False, act=commands[name]: act())
                menu.addSeparator()

    def _add_toolbar(self) -> None:
        bar = self._window.addToolBar("Tools")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for group in _TOOLBAR:
            if bar.actions():
                bar.addSeparator()
            for name in group:
                if name == "gain":
                    bar.addWidget(self._gain)
                else:
                    bar.addAction(self.actions[name])

    def _step_gain(self, steps: int) -> None:
        self._gain.setCurrentIndex(min(max(self._gain.currentIndex() + steps, 0), len(GAINS) - 1))

    def _show_help(self) -> None:
        dialog = QtWidgets.QDialog(self._window)
        dialog.setWindowTitle("Keys and mouse")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        table, rows = QtWidgets.QGridLayout(dialog), keys.rows_of(keys.INSPECTOR)
        table.setHorizontalSpacing(18)
        table.setVerticalSpacing(3)
        half = (len(rows) + 1) // 2
        for index, row in enumerate(rows):
            column, line = divmod(index, half)
            table.addWidget(theme.label(row.label.replace(" ", "   "), theme.ACCENT), line, 2 * column)
            table.addWidget(theme.label(row.meaning), line, 2 * column + 1)
        table.addWidget(theme.label(f"\n{_MOUSE}", theme.FAINT), half, 0, 1, 4)
        dialog.show()
