"""The controls for tone mapping, levels, the colour map, the picture controls and the field on show."""

from argparse import ArgumentTypeError
from functools import partial

from yuvkit.app import color_keys, values
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.form import Field
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import Qt, QtCore, QtWidgets, Signal
from yuvkit.scene.view import View

_SLIDER_STEPS = 100  # to one unit
_FIELDS = {"Both fields": None, "First field": 0, "Second field": 1}


class ColorBar(QtWidgets.QWidget):
    """It changes what is shown, and never a stored value. `view` holds its colour options."""

    changed = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = self._first = view
        self.tonemap, self.levels = QtWidgets.QCheckBox("Tone map"), Field()
        self.colormap, self.fields = QtWidgets.QComboBox(), QtWidgets.QComboBox()
        self.sliders = {name: QtWidgets.QSlider(Qt.Orientation.Horizontal) for name in color_keys.CONTROLS}
        self._captions = {name: theme.label(color=theme.FAINT) for name in self.sliders}
        self.tonemap.setToolTip("Off, HDR and wide gamut codes are shown as they are")
        self.tonemap.clicked.connect(lambda: self._set(tonemap=self.tonemap.isChecked()))
        self.levels.setPlaceholderText("Levels")
        self.levels.setToolTip("LOW:HIGH, the codes of black and white; or auto")
        self.levels.textEdited.connect(lambda: self._read_levels())
        for name in dict.fromkeys((*color_keys.COLOR_MAPS, view.colormap)):
            self.colormap.addItem(str(name or "No colour map"), name)
        self.colormap.activated.connect(lambda: self._set(colormap=self.colormap.currentData()))
        self.fields.addItems(list(_FIELDS))
        self.fields.currentIndexChanged.connect(lambda: self.changed.emit())

        grid = QtWidgets.QGridLayout(self)
        grid.setContentsMargins(10, 5, 10, 5)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(2)
        for column, widget in enumerate((self.tonemap, self.levels, self.colormap, self.fields)):
            grid.addWidget(widget, 0, column)
            grid.setColumnStretch(column, 1)
        for column, (name, slider) in enumerate(self.sliders.items()):
            least, most, _ = color_keys.CONTROLS[name]
            slider.setRange(round(least * _SLIDER_STEPS), round(most * _SLIDER_STEPS))
            slider.valueChanged.connect(partial(self._slide, name))
            grid.addWidget(self._captions[name], 1, column)
            grid.addWidget(slider, 2, column)
        for control in (self.tonemap, self.colormap, self.fields, *self.sliders.values()):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay with the picture
        self._show(view)

    @property
    def field(self) -> int | None:
        return _FIELDS[self.fields.currentText()]

    def next_field(self) -> None:
        self.fields.setCurrentIndex((self.fields.currentIndex() + 1) % len(_FIELDS))
        self.said.emit(self.fields.currentText())

    def adjust(self, command: str) -> None:
        view, message = color_keys.adjusted(self.view, command, self._first)
        self._show(view)
        self.said.emit(message)

    def reset(self) -> None:
        self.fields.setCurrentIndex(0)
        self._show(self._first)

    def _slide(self, name: str, position: int) -> None:
        self._set(**{name: position / _SLIDER_STEPS})

    def _read_levels(self) -> None:
        text = self.levels.text().strip()
        try:
            self._show(self.view.replace(levels=values.levels(text) if text else None), retype=False)
        except (ArgumentTypeError, Error) as why:
            self.levels.setStyleSheet(theme.MISTYPED)
            self.failed.emit(str(why))

    def _set(self, **options: object) -> None:
        self._show(self.view.replace(**options))

    def _show(self, view: View, retype: bool = True) -> None:
        self.view = view
        self.tonemap.setChecked(view.tonemap)
        self.levels.setStyleSheet("")
        if retype:
            self.levels.setText(color_keys.levels_text(view.levels))
        self.colormap.setCurrentIndex(max(0, self.colormap.findData(view.colormap)))
        for name, slider in self.sliders.items():
            self._captions[name].setText(f"{name.capitalize()} {getattr(view, name):g}")
            with QtCore.QSignalBlocker(slider):
                slider.setValue(round(getattr(view, name) * _SLIDER_STEPS))
        self.changed.emit()
