"""`VideoWidget` on a real X server. `test_widget.py` runs each case in a child process."""

import gc
import threading
from unittest import mock

import numpy as np
import pytest

import yuvkit as yk
from support import backends, needs, pictures, qt, walls, windows
from yuvkit.errors import DeviceLostError
from yuvkit.integrations.qt.binding import Qt, QtCore, QtWidgets
from yuvkit.qt import VideoWidget

PICTURE = pictures.noise("nv12", (48, 32))
OTHER = pictures.noise("yuv422p10le", (20, 30), seed=1, rotation=90)
NAMES = list(dict.fromkeys(name.partition(":")[0] for name in backends.NAMES))
software = pytest.mark.parametrize("backend", [name for name in ("cpu", "numpy") if name in NAMES][:1])


@pytest.fixture(params=[name for name in NAMES if name != "numpy"] or NAMES)
def backend(request):
    return request.param


@pytest.fixture
def make(screen, backend):
    """Makes widgets, and deletes every window afterwards."""

    def make(parent=None, **options):
        try:
            widget = VideoWidget(parent, backend=backend, **options)
        except yk.BackendError as why:
            needs.missing(str(why))
        widget.resize(120, 90)
        return widget

    qt.application()
    yield make
    for window in QtWidgets.QApplication.topLevelWidgets():
        window.deleteLater()
    qt.spin_until(lambda: True)


@pytest.fixture
def shows(screen):
    def shows(widget, picture, **view):
        """Wait until the server holds the reference picture; `read_pixels` must then say the same."""
        qt.spin_until(
            lambda: windows.shows(qt.screenshot(screen, widget), picture, widget.backend.name, **view)
        )
        assert np.array_equal(widget.read_pixels()[..., :3], qt.screenshot(screen, widget))

    return shows


class Producer(threading.Thread):
    """Submits flat frames from one buffer, which it scribbles over, until the widget closes."""

    def __init__(self, widget):
        super().__init__(daemon=True)
        self.submit, self.count = widget.submit, 0
        self.start()

    def run(self):
        pixels = np.zeros((36, 48), np.uint8)
        while self.submit(yk.Frame.from_array(pixels, "gray")):
            self.count += 1
            pixels[:] = self.count % 256
            threading.Event().wait(0.002)

    def has_ended(self):
        return not self.is_alive()


def test_it_follows_frames_sizes_hiding_and_closing(make, shows, backend):
    widget = make()
    assert widget.backend.name == backend
    widget.submit(pictures.frame_of(PICTURE))
    assert windows.shows(widget.read_pixels(), PICTURE, backend)
    widget.show()
    shows(widget, PICTURE)
    widget.resize(77, 131)
    shows(widget, PICTURE)

    widget.hide()
    widget.submit(pictures.frame_of(OTHER), view=yk.View(fit="cover", zoom=2))
    widget.show()
    shows(widget, OTHER, fit="cover", zoom=2)

    frames = widget.stats.frames
    widget.close()
    assert widget.closed
    assert not widget.submit(pictures.frame_of(PICTURE))
    assert not widget.draw(pictures.frame_of(PICTURE))
    qt.spin_until(lambda: True)
    widget.show()
    shows(widget, OTHER, fit="cover", zoom=2)
    assert not widget.closed
    assert widget.stats.frames > frames


def test_it_survives_tabs_and_a_floating_dock(make, shows):
    window, tabs, dock, widget = (
        QtWidgets.QMainWindow(),
        QtWidgets.QTabWidget(),
        QtWidgets.QDockWidget(),
        make(),
    )
    window.setCentralWidget(tabs)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
    tabs.addTab(QtWidgets.QLabel("first"), "first")
    tabs.addTab(widget, "video")
    window.resize(260, 160)
    window.show()
    for picture in (PICTURE, OTHER):
        tabs.setCurrentIndex(0)
        widget.submit(pictures.frame_of(picture))
        qt.spin_until(lambda: True)
        tabs.setCurrentIndex(1)
        shows(widget, picture)

    dock.setWidget(widget)
    widget.show()
    shows(widget, OTHER)
    dock.setFloating(True)
    dock.setGeometry(300, 20, 150, 120)
    shows(widget, OTHER)
    dock.setFloating(False)
    widget.submit(pictures.frame_of(PICTURE))
    shows(widget, PICTURE)

    widget.setParent(None)  # and its old window goes
    window.deleteLater()
    widget.setGeometry(10, 10, 90, 70)
    widget.show()
    shows(widget, PICTURE)


def test_clicks_arrive_in_frame_coordinates(make, shows, screen):
    widget, clicks = make(), []
    widget.clicked.connect(lambda *click: clicks.append(click))
    widget.resize(192, 100)
    widget.show()
    widget.submit(pictures.frame_of(PICTURE), "left")
    shows(widget, PICTURE)
    widget.submit(pictures.frame_of(PICTURE), "right")
    widget.read_pixels()
    # Each picture is twice its size and starts 18 pixels down, so the first two clicks are not on one.
    for x, y, button in ((20, 5, 1), (30, 50, 3), (96 + 21, 18 + 41, 1)):
        screen.xdotool("mousemove", *qt.on_screen(widget, x, y), "click", button)
    qt.spin_until(lambda: clicks)
    assert [(int(x), int(y), stream) for x, y, stream in clicks] == [(10, 20, "right")]


@pytest.fixture
def wall(make, screen):
    widget = make(zoomable=True)
    widget.resize(*walls.SIZE)
    widget.show()
    return walls.Wall(
        widget,
        until=qt.spin_until,
        grab=lambda: qt.screenshot(screen, widget),
        point_at=lambda x, y, *then: screen.xdotool("mousemove", *qt.on_screen(widget, x, y), *then),
        resize=lambda size: widget.resize(*size),
    )


@software
def test_a_cleared_tile_keeps_its_cell_and_can_be_hit(wall):
    walls.a_cleared_tile_keeps_its_cell_and_can_be_hit(wall)
    assert wall.target.hit(QtCore.QPoint(100, 71)) == wall.target.hit((100, 71))


def test_solo_keeps_up_with_resizing_and_uploads_nothing_hidden(wall):
    walls.solo_follows_resizing_and_uploads_nothing_hidden(wall)


def test_the_mouse_zooms_pans_and_solos(wall):
    walls.the_mouse_zooms_pans_and_solos(wall)


@pytest.mark.parametrize("ending", ["deleteLater", "parent", "collected parent", "close"])
def test_a_producer_outlives_it_quietly(make, ending):
    parent = QtWidgets.QWidget()
    widget = make(parent)
    parent.show()
    producer = Producer(widget)
    qt.spin_until(lambda: widget.stats.frames > 3 and producer.count > 3)
    assert len(np.unique(widget.read_pixels()[..., :3])) == 1, "a torn frame"
    if ending == "collected parent":
        del parent
        gc.collect()
    elif ending == "parent":
        parent.deleteLater()
    else:
        getattr(widget, ending)()
    qt.spin_until(producer.has_ended)
    assert widget.closed
    assert not widget.draw(pictures.frame_of(PICTURE))
    if ending != "close":
        with pytest.raises(yk.DisplayError, match="deleted"):
            widget.read_pixels()


def test_sixteen_work_in_one_application(make, screen):
    wall = QtWidgets.QWidget()
    widgets = [make(wall) for _ in range(16)]
    for index, widget in enumerate(widgets):
        widget.setGeometry(index % 4 * 40, index // 4 * 30, 40, 30)
    wall.show()
    for offset in (0, 7):
        levels = np.arange(16, dtype=np.uint8) * 15 + offset
        for widget, level in zip(widgets, levels, strict=True):
            widget.submit(np.full((3, 4), level))
        density = int(wall.devicePixelRatioF())
        expected = levels.reshape(4, 4, 1).repeat(30 * density, axis=0).repeat(40 * density, axis=1)
        qt.spin_until(lambda expected=expected: (qt.screenshot(screen, wall) == expected).all())


def test_a_lost_device_brings_the_picture_back(make, shows):
    widget = make()
    widget.show()
    widget.submit(pictures.frame_of(PICTURE))
    shows(widget, PICTURE)

    def lose(plan):
        raise DeviceLostError("injected")

    widget.backend.present = lose
    widget.submit(pictures.frame_of(OTHER))
    shows(widget, OTHER)
    assert widget.stats.recoveries == 1


def test_a_refused_picture_is_tried_again_until_it_shows(make, shows):
    widget = make()
    widget.show()
    widget.submit(pictures.frame_of(PICTURE))
    shows(widget, PICTURE)
    for hand_over, picture in ((widget.submit, OTHER), (widget.draw, PICTURE)):
        with mock.patch.object(widget.backend, "present", return_value=False) as present:
            frames = widget.stats.frames
            hand_over(pictures.frame_of(picture))
            qt.spin_until(lambda: present.call_count >= 3)
            assert widget.stats.frames == frames
        shows(widget, picture)


def test_gpu_back_ends_present_without_reading_back(make, screen):
    widget = make()
    widget.backend.read_pixels = widget.backend.render = lambda *_: pytest.fail("read back")
    widget.show()
    widget.submit(np.full((3, 4), 99, np.uint8))
    qt.spin_until(lambda: (qt.screenshot(screen, widget) == 99).all())


@software
def test_draw_keeps_tiles_and_overlays_but_not_the_callers_memory(make, screen):
    widget, pixels = make(), np.full((4, 4), 200, np.uint8)
    tiles = [yk.Tile(pixels, (10, 10, 20, 20)), yk.Tile(None, (40, 0, 10, 10), yk.View(background="blue"))]
    assert widget.draw(tiles, overlays=[yk.Box((60, 60, 8, 8), color="red", fill="red", space="view")])
    pixels[:] = 0
    widget.show()
    density = int(widget.devicePixelRatioF())
    expected = {(10, 10): [200] * 3, (9, 9): [0] * 3, (45, 5): [0, 0, 255], (64, 64): [255, 0, 0]}

    def colors():
        shot = qt.screenshot(screen, widget)
        return {(x, y): shot[y * density, x * density].tolist() for x, y in expected}

    qt.spin_until(lambda: colors() == expected)


@software
def test_streams_take_a_layout_and_can_be_removed(make):
    widget = make()
    widget.stream_layout = {"inset": (0, 0, 40, 30)}
    widget.submit(np.full((3, 4), 50, np.uint8), "inset")
    widget.submit(np.full((3, 4), 100, np.uint8), "main")
    assert widget.read_pixels()[[0, -1], 0, 0].tolist() == [50, 100]
    widget.remove("inset")
    assert widget.read_pixels()[[0, -1], 0, 0].tolist() == [100, 100]


@software
def test_signals_tell_of_first_frames_and_new_sizes_even_while_hidden(make):
    widget, heard = make(), []
    widget.first_frame.connect(lambda: heard.append("first"))
    widget.size_changed.connect(lambda width, height: heard.append((width, height)))
    for picture, count in ((PICTURE, 2), (PICTURE, 2), (OTHER, 3)):
        widget.submit(pictures.frame_of(picture))
        qt.spin_until(lambda count=count: len(heard) >= count)
    assert heard == ["first", (48, 32), (30, 20)]
    for _ in range(3):
        widget.submit(pictures.frame_of(OTHER))
    assert widget.stats.dropped == 2


@software
def test_a_failure_to_draw_is_one_signal_and_no_exception(make):
    widget, failures = make(), []
    widget.failed.connect(failures.append)

    def fail(plan):
        raise yk.BackendError("injected")

    widget.backend.present = fail
    widget.show()
    qt.spin_until(lambda: failures)
    widget.repaint()
    assert failures == ["injected"]


@software
def test_misuse_gets_an_error_that_says_what_to_do(make):
    widget, errors = make(), []

    def elsewhere():
        for call in (lambda: widget.draw(pictures.frame_of(PICTURE)), widget.read_pixels, VideoWidget):
            with pytest.raises(yk.DisplayError, match="GUI thread") as caught:
                call()
            errors.append(caught)

    thread = threading.Thread(target=elsewhere)
    thread.start()
    thread.join()
    assert len(errors) == 3
    with pytest.raises(yk.Error, match="unknown back end"):
        VideoWidget(widget, backend="crayon")
    assert not widget.findChildren(VideoWidget)
    with pytest.raises(yk.Error, match="expected a Frame"):
        widget.submit(b"bytes")


@software
def test_the_end_of_the_application_stops_producers(make):
    parent = QtWidgets.QWidget()
    widget = make(parent)
    producer = Producer(widget)
    widget.first_frame.connect(lambda: QtCore.QCoreApplication.exit())
    qt.application().exec()
    qt.spin_until(producer.has_ended)
    assert widget.read_pixels().shape[2] == 4
