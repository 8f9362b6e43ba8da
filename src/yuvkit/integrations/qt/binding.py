"""The Qt binding in use: PyQt6 if the host imported it, else PySide6, else whichever is installed."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from yuvkit.errors import MissingExtraError

__all__ = ["Qt", "QtCore", "QtGui", "QtWidgets", "Signal"]

_PACKAGES = {"PySide6": "PySide6-Essentials", "PyQt6": "PyQt6"}


def _choose() -> str:
    names = tuple(_PACKAGES)
    if loaded := [name for name in names if sys.modules.get(f"{name}.QtCore")]:
        return loaded[0]
    if older := [name for name in ("PyQt5", "PySide2") if sys.modules.get(f"{name}.QtCore")]:
        raise MissingExtraError(
            f"this program uses {older[0]}, and yuvkit.qt needs Qt 6; move to PySide6 or PyQt6, "
            "or draw into a widget with yuvkit.Window.attach(int(widget.winId()))"
        )
    for name in sorted(names, key=lambda name: not sys.modules.get(name)):
        if sys.modules.get(name) or find_spec(name):
            return name
    raise MissingExtraError("this needs Qt; install it with: pip install PySide6-Essentials")


if TYPE_CHECKING:
    from PySide6 import QtCore, QtGui, QtWidgets
    from PySide6.QtCore import Qt, Signal
else:
    _name = _choose()
    try:
        QtCore, QtGui, QtWidgets = (import_module(f"{_name}.Qt{part}") for part in ("Core", "Gui", "Widgets"))
    except ImportError as why:
        raise MissingExtraError(
            f"{_name} is installed but does not load ({why}); install the library that it names, "
            f"or reinstall Qt with: pip install --force-reinstall {_PACKAGES[_name]}"
        ) from why
    Qt = QtCore.Qt
    Signal = QtCore.Signal if _name == "PySide6" else QtCore.pyqtSignal
