"""The fields that describe a file. They take what the command line's flags take, and apply as typed."""

import re
from argparse import ArgumentTypeError
from typing import Any

from yuvkit.app.flags import INPUT_FLAGS, option_flags
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.document import Document
from yuvkit.errors import Error
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets, Signal
from yuvkit.picture import color
from yuvkit.picture.format_names import ALL_FORMATS, find_format, with_uv_swapped
from yuvkit.picture.spec import FrameSpec
from yuvkit.scene.tone_mapping import USUAL_PEAK
from yuvkit.sources.description import STORAGE_OPTIONS

_LABELS = {
    "size": "Size",
    "format": "Format",
    "strides": "Stride",
    "rows": "Rows",
    "offset": "Offset",
    "matrix": "Matrix",
    "range": "Range",
    "transfer": "Transfer",
    "primaries": "Primaries",
    "peak": "Peak nits",
    "black_level": "Black level",
    "white_balance": "White balance",
    "rotation": "Rotate",
    "frame_bytes": "Frame bytes",
    "align": "Row rule",
    "plane_offsets": "Plane offsets",
    "pixel_strides": "Pixel stride",
    "crop": "Crop",
    "pixel_aspect": "Pixel aspect",
    "siting": "Siting",
    "field_order": "Field order",
    "fps": "Frame rate",
}
_FIRST_RARE = "frame_bytes"
_CHOICES: dict[str, tuple[Any, ...]] = {
    "matrix": color.MATRICES,
    "transfer": color.TRANSFERS,
    "primaries": color.PRIMARIES,
    "field_order": ("progressive", "tff", "bff"),
    "range": color.RANGES,
    "siting": tuple(color.CO_SITED),
    "rotation": (0, 90, 180, 270),
}
_BAYER_OPTIONS = ("black_level", "white_balance")
_BIG_STEP = 16


class Field(QtWidgets.QLineEdit):
    """Up and Down step the number at the cursor, which is how a slanted picture is straightened."""

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        step = {Qt.Key.Key_Up.value: 1, Qt.Key.Key_Down.value: -1}.get(event.key())
        if step is None:
            super().keyPressEvent(event)
            return
        step *= _BIG_STEP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        text = self.text() or self.placeholderText()
        numbers = list(re.finditer(r"(?<![0-9])0x[0-9a-fA-F]{1,15}|[0-9]{1,18}", text))
        if found := next((match for match in numbers if match.end() >= self.cursorPosition()), None):
            is_hex = "x" in found[0]
            value = max(0, int(found[0], 16 if is_hex else 10) + step)
            start = text[: found.start()] + (hex(value) if is_hex else str(value))
            self.setText(start + text[found.end() :])
            self.setCursorPosition(len(start))
            self.textEdited.emit(self.text())


class Form(QtWidgets.QWidget):
    """An empty field shows, faintly, the value that is in force."""

    edited = Signal(object)  # the options of `open`
    mistyped = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._options: dict[str, Any] = {}
        self._in_force: dict[str, Any] = {}
        self.fields: dict[str, QtWidgets.QLineEdit] = {}
        self.choices: dict[str, QtWidgets.QComboBox] = {}
        self.switches = {"flip": QtWidgets.QCheckBox("Flip"), "mirror": QtWidgets.QCheckBox("Mirror")}
        self.swap = QtWidgets.QPushButton("Swap U, V")
        self.more = QtWidgets.QToolButton()
        self._editors: dict[str, QtWidgets.QWidget] = {}
        self._rows = QtWidgets.QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setVerticalSpacing(5)
        self._rows.setFieldGrowthPolicy(QtWidgets.QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for option, name in _LABELS.items():
            if option == _FIRST_RARE:
                self._add_switches()
            self._editors[option] = editor = self._editor(option)
            editor.setToolTip(INPUT_FLAGS[option].help.replace("`", ""))
            self._rows.addRow(theme.label(name, theme.FAINT), editor)
        self._show_more(False)
        for option in ("peak", *_BAYER_OPTIONS):
            self._rows.setRowVisible(self._editors[option], False)

    def fill(self, document: Document) -> None:
        """Show a document's options, in place of whatever was typed."""
        self._options = dict(document.options)
        for option, field in self.fields.items():
            field.setText(_as_text(option, self._options.get(option)))
            _mark(field, wrong=False)
        if any(option in self._options for option in self._rare() if option != "fps"):
            self.more.setChecked(True)
        self.follow(document)

    def follow(self, document: Document, spec: FrameSpec | None = None) -> None:
        """Show what is in force, without touching the text that is being typed. `spec` is the frame's."""
        self._in_force = in_force = _in_force(document, spec)
        self.swap.setEnabled(bool(document.clip and document.clip.format.model == "yuv"))
        for option, editor in self._editors.items():
            editor.setEnabled(document.is_raw or option not in STORAGE_OPTIONS)
        is_mosaic = bool(document.clip and document.clip.format.mosaic)
        applies = {"peak": in_force.get("transfer") == "pq", **dict.fromkeys(_BAYER_OPTIONS, is_mosaic)}
        for option, shown in applies.items():
            self._rows.setRowVisible(self._editors[option], shown or option in self._options)
        for option, field in self.fields.items():
            field.setPlaceholderText(_as_text(option, in_force.get(option)))
        for option, box in self.choices.items():
            given, value = option in self._options, in_force.get(option)
            box.setItemText(0, "auto" if given or value is None else f"auto ({value})")
            box.setCurrentIndex(max(0, box.findData(value)) if given else 0)
        for option, switch in self.switches.items():
            switch.setChecked(bool(in_force.get(option, self._options.get(option))))

    def cycle(self, option: str) -> None:
        """Set a choice or a switch to the value after the one in force."""
        values = [value for value in _CHOICES.get(option, (False, True)) if value != "derived"]
        current = self._in_force.get(option)
        self._set(option, values[(values.index(current) + 1) % len(values) if current in values else 0])

    def _editor(self, option: str) -> QtWidgets.QWidget:
        if option in _CHOICES:
            self.choices[option] = box = QtWidgets.QComboBox()
            for value in (None, *_CHOICES[option]):
                box.addItem("auto" if value is None else str(value), value)
            box.activated.connect(lambda: self._set(option, box.currentData()))
            return box
        if option != "format":
            self.fields[option] = field = Field()
            field.textEdited.connect(lambda: self._read(option))
            return field
        box = QtWidgets.QComboBox()
        box.setEditable(True)
        box.setInsertPolicy(QtWidgets.QComboBox.InsertPolicy.NoInsert)
        box.setMaxVisibleItems(20)
        box.addItems([format.name for format in ALL_FORMATS])
        box.setCurrentIndex(-1)
        completer = QtWidgets.QCompleter(
            [name for row in ALL_FORMATS for name in (row.name, *row.aliases)], box
        )
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        box.setCompleter(completer)
        line = box.lineEdit()
        assert line is not None
        self.fields[option] = line
        for signal in (line.textEdited, box.activated, completer.activated):
            signal.connect(lambda: QtCore.QTimer.singleShot(0, lambda: self._read(option)))
        return box

    def _add_switches(self) -> None:
        row = QtWidgets.QHBoxLayout()
        for option, switch in self.switches.items():
            switch.setToolTip(INPUT_FLAGS[option].help)
            switch.clicked.connect(lambda _=False, o=option, s=switch: self._set(o, s.isChecked()))
            row.addWidget(switch)
        self.swap.clicked.connect(self._swap_uv)
        row.addWidget(self.swap)
        self._rows.addRow(row)
        self.more.setCheckable(True)
        self.more.setStyleSheet(f"background: none; color: {theme.ACCENT}; padding: 0")
        self.more.toggled.connect(self._show_more)
        self._rows.addRow(self.more)

    def _rare(self) -> list[str]:
        return list(_LABELS)[list(_LABELS).index(_FIRST_RARE) :]

    def _show_more(self, shown: bool) -> None:
        self.more.setText("Fewer options" if shown else "More options")
        for option in self._rare():
            self._rows.setRowVisible(self._editors[option], shown)

    def _swap_uv(self) -> None:
        self.fields["format"].setText(with_uv_swapped(find_format(self._in_force["format"])).name)
        self._read("format")

    def _read(self, option: str) -> None:
        field = self.fields[option]
        text = field.text().strip()
        try:
            value = INPUT_FLAGS[option].parse(text) if text else None
            if option == "format" and text:
                value = find_format(text).name
        except (ArgumentTypeError, Error, ValueError) as why:
            _mark(field, wrong=True)
            self.mistyped.emit(str(why))
            return
        _mark(field, wrong=False)
        self._set(option, value)

    def _set(self, option: str, value: Any) -> None:
        self._options = {k: v for k, v in (self._options | {option: value}).items() if v is not None}
        if option == "format" and value and not find_format(value).mosaic:
            for name in _BAYER_OPTIONS:
                self._options.pop(name, None)
                self.fields[name].clear()
        self.edited.emit(self._options)


def _in_force(document: Document, spec: FrameSpec | None) -> dict[str, Any]:
    if document.clip is None:
        return {}
    description = document.clip._description
    spec, layout, options = spec or description.spec, description.layout, description.options
    values = {
        name: getattr(spec, name)
        for name in (
            *_CHOICES,
            "size",
            "crop",
            "pixel_aspect",
            "flip",
            "mirror",
            "black_level",
            "white_balance",
        )
    }
    values |= {"format": spec.format.name, "fps": description.fps, "peak": spec.peak or USUAL_PEAK}
    if document.is_raw and layout is not None:
        values |= {
            "strides": layout.spans[0].strides[0],
            "rows": options.get("rows", spec.size[1]),
            "offset": 0,
            "frame_bytes": layout.stored,
            "plane_offsets": tuple(span.start for span in layout.spans),
        }
    return values


def _as_text(option: str, value: Any) -> str:
    return "" if value is None else option_flags({option: value})[1]


def _mark(field: QtWidgets.QLineEdit, *, wrong: bool) -> None:
    field.setStyleSheet(theme.MISTYPED if wrong else "")
