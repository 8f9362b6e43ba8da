from pathlib import Path

import pytest

from support import backends, qt

IN_QT = Path(__file__).with_name("widget_in_qt.py")


def test_with_pyside6():
    qt.run_apart(IN_QT)


def test_with_pyqt6_after_opencv_at_a_pixel_ratio_of_two():
    names = [name for name in backends.NAMES if name in ("cpu", "vulkan", "gl")] or backends.NAMES
    qt.run_apart(
        IN_QT,
        "-k",
        "follows or dock or clicks or outlives or draw or signals",
        binding="PyQt6",
        import_first=["cv2"],
        QT_SCALE_FACTOR="2",
        YUVKIT_TEST_BACKENDS=" ".join(names),
    )


@pytest.mark.parametrize("backend", [name for name in backends.NAMES if name in ("cpu", "vulkan", "gl")])
def test_exiting_with_a_widget_shown_and_a_producer_running_is_clean(screen, backend):
    script = f"""
import threading, numpy, yuvkit.qt
from PySide6.QtWidgets import QApplication
app = QApplication([])
widget = yuvkit.qt.VideoWidget(backend="{backend}")
widget.show()
def produce():
    while True:
        widget.submit(numpy.zeros((8, 8), "u1"))
threading.Thread(target=produce, daemon=True).start()
while widget.stats.frames < 3:
    app.processEvents()
"""
    qt.run_python("-c", script, env=screen.env)


@pytest.mark.parametrize(
    ("setup", "advice"),
    [
        ("sys.modules.update(PySide6=None, PyQt6=None)", "pip install 'yuvkit[qt]'"),
        ("sys.modules['PyQt5.QtCore'] = sys", "Window.attach"),
        ("pass", "needs a QApplication"),
    ],
)
def test_what_is_missing_is_named(setup, advice):
    script = f"""
import sys, yuvkit
{setup}
try:
    yuvkit.qt.VideoWidget()
except yuvkit.Error as why:
    print(why)
"""
    assert advice in qt.run_python("-c", script)
