"""The menus, the toolbar and the keys. They hold the choices of view; the window acts on them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from yuvkit.app.inspector import exports
from yuvkit.integrations.qt.binding import Qt, QtGui, QtWidgets

if TYPE_CHECKING:
    from yuvkit.app.inspector.window import Inspector

MODES = {"A": "A", "B": "B", "Side by side": "S", "Wipe": "W", "Difference": "D"}  # each with its key
_COMPONENT_KEYS = ("Y", "U", "V", "T")
_GAINS = (1, 2, 4, 8, 16, 32, 64, 127)


class Controls:
    def __init__(self, window: "Inspector") -> None:
        self._window = window
        self.actions: dict[str, QtGui.QAction] = {}
        self._bar = window.addToolBar("Tools")
        self._bar.setMovable(False)
        self._bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._modes, self._components = QtGui.QActionGroup(window), QtGui.QActionGroup(window)
        self._gain = QtWidgets.QComboBox()
        self._file_menu()
        self._view_menu()
        self._compare_menu()
        self._go_menu()
        self._copy_menu()

    @property
    def mode(self) -> str:
        return self._modes.checkedAction().text()

    @property
    def component(self) -> int | None:
        index = self._components.actions().index(self._components.checkedAction())
        return index - 1 if index else None

    @property
    def gain(self) -> int:
        return _GAINS[self._gain.currentIndex()]

    def offer(self, components: list[str], clips: int) -> None:
        """Enable what there is something to act on, and leave no choice that no longer exists."""
        everything, *alone = self._components.actions()
        for index, action in enumerate(alone):
            if index < len(components):
                action.setText(components[index].upper().replace("A", "Alpha"))
            elif action.isChecked() and components:
                everything.setChecked(True)
            action.setVisible(index < (len(components) or 3))
        self._components.setEnabled(bool(components))
        if clips < 2:
            self.actions["A"].setChecked(True)
        self._modes.setEnabled(clips == 2)
        self._gain.setEnabled(self.mode == "Difference")
        for name in ("Close B", "Next difference"):
            self.actions[name].setEnabled(clips == 2)
        for name in ("Save frame…", "Save view…", "Reload", "As a command", "As Python", "The frame"):
            self.actions[name].setEnabled(clips > 0)

    def _file_menu(self) -> None:
        window, menu = self._window, self._window.menuBar().addMenu("&File")
        self._add(menu, "Open…", "Ctrl+O", lambda: window.ask_for_file("A"), on_bar=True)
        self._add(menu, "Compare with…", "Ctrl+Shift+O", lambda: window.ask_for_file("B"), on_bar=True)
        self._add(menu, "Reload", "F5", window.reload)
        self._add(menu, "Close B", "Ctrl+W", lambda: window.load("B", None))
        menu.addSeparator()
        self._add(menu, "Save frame…", "Ctrl+S", lambda: exports.ask_to_save_frame(window))
        self._add(menu, "Save view…", "Ctrl+Shift+S", lambda: exports.ask_to_save_view(window))
        menu.addSeparator()
        self._add(menu, "Quit", "Ctrl+Q", window.close)

    def _view_menu(self) -> None:
        window, canvas, menu = self._window, self._window.canvas, self._window.menuBar().addMenu("&View")
        self._bar.addSeparator()
        for name, key in zip(("Color", "Y", "U", "V", "Alpha"), ("C", *_COMPONENT_KEYS), strict=True):
            action = self._add(menu, name, key, window.refresh, on_bar=True, checked=name == "Color")
            action.setToolTip(f"{'All components' if name == 'Color' else 'This component alone'} ({key})")
            self._components.addAction(action)
        menu.addSeparator()
        self._bar.addSeparator()
        self._add(menu, "Fit", "F", canvas.fit, on_bar=True)
        self._add(menu, "1:1", "1", lambda: canvas.zoom_to(1), on_bar=True)
        self._add(menu, "Values", "Z", canvas.zoom_to_values, on_bar=True)
        self.actions["Values"].setToolTip("Zoom in until the stored values show (Z)")
        self._add(menu, "Zoom in", "+; =", lambda: canvas.zoom_by(1))
        self._add(menu, "Zoom out", "-", lambda: canvas.zoom_by(-1))
        menu.addSeparator()
        self._add(menu, "Hex", "H", window.refresh, on_bar=True, checked=False)
        self._add(menu, "Pixel grid", "G", window.refresh, checked=True)
        self._add(menu, "Smooth when enlarged", "I", window.refresh, checked=False)
        menu.addSeparator()
        self._add(menu, "Description panel", "F7", window.refresh, checked=True)
        self._add(menu, "Analysis panel", "F8", window.refresh, checked=True)
        self._add(menu, "Full screen", "F11", window.toggle_full_screen)

    def _compare_menu(self) -> None:
        window, menu = self._window, self._window.menuBar().addMenu("&Compare")
        self._bar.addSeparator()
        for name, key in MODES.items():
            self._modes.addAction(
                self._add(menu, name, key, window.refresh, on_bar=True, checked=name == "A")
            )
        self._gain.addItems([f"×{gain}" for gain in _GAINS])
        self._gain.setCurrentIndex(_GAINS.index(8))
        self._gain.setToolTip("Levels shown for one code of difference ([ and ])")
        self._gain.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._gain.currentIndexChanged.connect(lambda: window.refresh())
        self._bar.addWidget(self._gain)
        menu.addSeparator()
        self._add(menu, "Amplify more", "]", lambda: self._step_gain(1))
        self._add(menu, "Amplify less", "[", lambda: self._step_gain(-1))
        self._add(menu, "Next difference", "N", window.find_difference, on_bar=True)

    def _go_menu(self) -> None:
        timeline, menu = self._window.timeline, self._window.menuBar().addMenu("&Go")
        for action, keys in (
            (timeline.play, "Space"),
            (timeline.previous, "Left; ,"),
            (timeline.next, "Right; ."),
        ):
            _bind(action, keys)
            menu.addAction(action)
        self._add(menu, "Back ten frames", "Shift+Left", lambda: timeline.step(-10))
        self._add(menu, "On ten frames", "Shift+Right", lambda: timeline.step(10))
        self._add(menu, "First frame", "Home", lambda: timeline.seek(0))
        self._add(menu, "Last frame", "End", lambda: timeline.seek(timeline.last))
        self._add(menu, "Back to the picture", "Escape", self._window.canvas.setFocus)

    def _copy_menu(self) -> None:
        window, menu = self._window, self._window.menuBar().addMenu("Cop&y")
        self._add(menu, "As a command", "Ctrl+C", lambda: exports.copy_command(window))
        self._add(menu, "As Python", "Ctrl+Shift+C", lambda: exports.copy_python(window))
        self._add(menu, "The frame", "Ctrl+Alt+C", lambda: exports.copy_frame(window))

    def _step_gain(self, steps: int) -> None:
        self._gain.setCurrentIndex(min(max(self._gain.currentIndex() + steps, 0), len(_GAINS) - 1))

    def _add(
        self,
        menu: QtWidgets.QMenu,
        name: str,
        keys: str,
        act: Callable[[], object],
        *,
        on_bar: bool = False,
        checked: bool | None = None,
    ) -> QtGui.QAction:
        self.actions[name] = action = QtGui.QAction(name, self._window)
        _bind(action, keys)
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(lambda: act())
        menu.addAction(action)
        if on_bar:
            self._bar.addAction(action)
        return action


def _bind(action: QtGui.QAction, keys: str) -> None:
    sequences = [QtGui.QKeySequence(key) for key in keys.split("; ")]
    action.setShortcuts(sequences)
    shown = sequences[0].toString(QtGui.QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(f"{action.text()} ({shown})")
