import subprocess
import sys
from pathlib import Path

import pytest

from support import backends, needs, qt
from support.screen import wait_for

IN_QT = Path(__file__).with_name("widget_in_qt.py")

# The widget treats every OpenGL dialect alike, so one of them takes all the cases.
test_with_pyside6 = qt.cases_apart(IN_QT, "-k", "follows or not (gles2 or gles3)")

test_with_pyqt6_after_opencv_at_a_pixel_ratio_of_two = qt.cases_apart(
    IN_QT,
    "-k",
    "dock or clicks or deleteLater or draw or signals",
    binding="PyQt6",
    import_first=["cv2"],
    QT_SCALE_FACTOR="2",
    YUVKIT_TEST_BACKENDS=" ".join(
        [n for n in backends.NAMES if n in ("cpu", "vulkan", "gl")] or backends.NAMES
    ),
)


@pytest.mark.parametrize("backend", [name for name in backends.NAMES if name in ("vulkan", "gl")])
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
    qt.run_python(script, env=screen.env)


@pytest.mark.parametrize("binding", ["PySide6", "PyQt6"])
@pytest.mark.parametrize(
    "ending",
    [
        "widget.deleteLater()",
        "parent.deleteLater()",
        "widget.close(); del widget, parent",
        "app = None",
        "pass",
    ],
)
def test_the_program_ends_cleanly_however_it_leaves_its_widgets(screen, binding, ending):
    script = f"""
import sys, numpy
from {binding} import QtCore, QtWidgets
from yuvkit.qt import VideoWidget
app = QtWidgets.QApplication([])
widgets = []
for backend in sys.argv[1:]:
    parent = QtWidgets.QWidget()
    for widget in (VideoWidget(backend=backend), VideoWidget(parent, backend=backend)):
        widget.submit(numpy.zeros((8, 8), "u1"))
        widget.window().show()
        widgets.append((widget, parent))
timer = QtCore.QTimer()
timer.timeout.connect(lambda: all(widget.stats.frames for widget, _ in widgets) and app.exit())
timer.start(10)
app.exec()
while widgets:
    widget, parent = widgets.pop()
    {ending}
"""
    names = [name for name in ("vulkan", "gl") if name in backends.NAMES]
    qt.run_python(script, *names, modules=[binding], env=screen.env)


def test_with_no_screen_gpu_back_ends_are_refused_and_cpu_draws(screen):
    script = """
import numpy, yuvkit.qt
from PySide6.QtWidgets import QApplication
app = QApplication(["test", "-platform", "offscreen"])
for backend in ("gles3", "cpu"):
    try:
        widget = yuvkit.qt.VideoWidget(backend=backend)
        widget.submit(numpy.full((3, 4), 77, "u1"))
        print(widget.read_pixels()[:, :, :3].max())
    except yuvkit.BackendError as why:
        print(why)
"""
    refusal, level = qt.run_python(script, env=screen.env).splitlines()
    assert (refusal.endswith("use cpu"), level) == (True, "77")


def test_the_example_plays_a_file(screen, tmp_path):
    clip = tmp_path / "red.y4m"
    clip.write_bytes(b"YUV4MPEG2 W16 H9 F25:1 C444\nFRAME\n" + bytes([81] * 144 + [90] * 144 + [240] * 144))
    with subprocess.Popen(
        [sys.executable, needs.ROOT / "examples/qt_widget.py", clip], env=screen.env
    ) as example:
        try:
            wait_for(
                lambda: example.poll() is not None or (screen.grab() == (254, 0, 0)).all(axis=2).sum() > 9999
            )
            assert example.poll() is None
            wait_for(lambda: screen.xdotool("search", "--name", "^16x9$", check=False))
        finally:
            example.kill()


@pytest.mark.parametrize(
    ("setup", "advice"),
    [
        ("sys.modules.update(PySide6=None, PyQt6=None)", "pip install PySide6-Essentials"),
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
    assert advice in qt.run_python(script)
