"""Starting and running Qt as a command should: failures are one line, and Ctrl-C ends it."""

import os
import signal
import sys
from typing import Any

from yuvkit.app import terminal
from yuvkit.app.inspector import theme
from yuvkit.integrations.qt.binding import QtCore, QtWidgets

_FAILED = 2
_SIGNAL_CHECK_MS = 200

_started: list[QtWidgets.QApplication] = []


def start() -> None:
    if QtWidgets.QApplication.instance() is None:
        previous = QtCore.qInstallMessageHandler(_exit_if_fatal)
        _started.append(QtWidgets.QApplication(["yuvkit"]))
        QtCore.qInstallMessageHandler(previous)
    theme.apply()


def run() -> int:
    def stop(number: int, _: object) -> None:
        QtCore.QCoreApplication.exit(128 + number)

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    timer = QtCore.QTimer()  # Python sees a signal only while it runs
    timer.timeout.connect(lambda: None)
    timer.start(_SIGNAL_CHECK_MS)
    try:
        return QtWidgets.QApplication.exec()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _exit_if_fatal(kind: QtCore.QtMsgType, context: Any, message: str) -> None:
    """Qt aborts, past any `except`, as soon as this returns from a fatal message."""
    if kind != QtCore.QtMsgType.QtFatalMsg:
        if os.environ.get("QT_DEBUG_PLUGINS"):
            terminal.note(message)
        return
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        cause = "there is no display"
    else:
        cause = (
            "Qt cannot open the display; check DISPLAY, and on X11 install libxcb-cursor0, "
            "libxkbcommon-x11-0, libxcb-icccm4 and libxcb-keysyms1 (QT_DEBUG_PLUGINS=1 names what is missing)"
        )
    terminal.note(f"error: {cause}; `yuvkit info`, `guess`, `render` and `compare` need none")
    os._exit(_FAILED)
