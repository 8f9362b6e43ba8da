"""Qt tests run in a pytest process of their own: Qt cannot be unloaded, and a fault in it ends the process.

A file named `*_in_qt.py` holds them, and an ordinary test passes it to `run_apart`.
"""

import importlib.util
import os
import time

from support import needs, processes


def run_python(program, *arguments, modules=("PySide6",), env=None):
    """`processes.run_python` for a program that uses Qt."""
    for module in modules:
        if importlib.util.find_spec(module) is None:  # importing it would load Qt into this process
            needs.missing(f"{module} is not installed")
    settings = {"QT_QPA_PLATFORM": "xcb", "QT_ENABLE_HIGHDPI_SCALING": "0", "QT_NO_GLIB": "1"}
    return processes.run_python(program, *arguments, env=env, cwd=needs.ROOT, **settings)


def run_apart(path, *options, binding="PySide6", import_first=(), **variables):
    needs.program("Xvfb")
    modules = ", ".join([*import_first, f"{binding}.QtCore", "pytest"])
    start = f"import {modules}; raise SystemExit(pytest.main())"
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")} | variables
    # An exception in a slot is only printed, so nothing is captured and `run_python` looks for it.
    options += ("-qs", "--tb=short", "-p", "no:cacheprovider")
    options += ("-W", "error::pytest.PytestUnhandledThreadExceptionWarning")
    run_python(start, path, *options, modules=[*import_first, binding], env=env)


def application():
    from yuvkit.integrations.qt.binding import QtWidgets

    if not _APPLICATION:
        _APPLICATION.append(QtWidgets.QApplication([]))
    return _APPLICATION[0]


_APPLICATION = []


def spin_until(condition, timeout=60):
    """Handle events until `condition` is true. The timeout only ends a failure, so it is generous."""
    from yuvkit.integrations.qt.binding import QtCore

    deadline = time.monotonic() + timeout
    while True:
        application().processEvents()
        application().sendPostedEvents(None, QtCore.QEvent.Type.DeferredDelete.value)
        if result := condition():
            return result
        assert time.monotonic() < deadline, f"still not true after {timeout} s"
        time.sleep(0.02)


def on_screen(widget, x=0, y=0):
    """Where a point of a widget is on the X server, in its pixels."""
    from yuvkit.integrations.qt.binding import QtCore

    point, density = widget.mapToGlobal(QtCore.QPointF(x, y)), widget.devicePixelRatioF()
    return round(point.x() * density), round(point.y() * density)


def screenshot(screen, widget):
    density = widget.devicePixelRatioF()
    return screen.grab(
        (*on_screen(widget), round(widget.width() * density), round(widget.height() * density))
    )
