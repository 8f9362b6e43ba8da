"""The inspector, driven as a user would. `test_inspector.py` runs this in a process of its own."""

import contextlib
import csv
import json
import os
import re
import shlex
import subprocess
import time

import numpy as np
import pytest
from PIL import Image
from PySide6.QtTest import QTest

import yuvkit as yk
from support import backends, needs, pictures, qt, reference
from support.landscape import landscape
from yuvkit.app import cli, inputs, keys
from yuvkit.app.effect_file import EffectFile
from yuvkit.app.inspector import theme
from yuvkit.app.inspector.background import BackgroundJobs
from yuvkit.app.inspector.document import Document
from yuvkit.app.inspector.window import Inspector
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets
from yuvkit.picture.format_names import find_format

pytestmark = pytest.mark.filterwarnings("ignore::yuvkit.Notice")

SIZE = (64, 48)
PICTURES = [pictures.noise("nv12", SIZE, seed) for seed in range(3)]
NO_KEYS = Qt.KeyboardModifier.NoModifier


def write(name, frames, padding=0):
    with open(name, "wb") as file:
        for picture in frames:
            file.writelines(plane.tobytes() for plane in pictures.pack(picture, padding))
    return name


@pytest.fixture
def window(screen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    qt.application()
    theme.apply()
    window = Inspector(backend="cpu")
    window.resize(1000, 640)
    window.show()
    window.activateWindow()
    qt.spin_until(window.isActiveWindow)
    yield window
    window.close()
    window.deleteLater()
    qt.spin_until(lambda: True)


@pytest.fixture
def no_guessing(monkeypatch):
    """It takes longer than anything else here."""
    monkeypatch.setattr("yuvkit.app.inspector.guesses.guess", lambda *_, **__: [])


@pytest.fixture
def one(window, no_guessing):
    window.open("A", write("one_64x48.nv12", PICTURES))
    settle(window)
    return window


@pytest.fixture
def two(one):
    """B is A, but for one luma sample in frame 2."""
    changed = pictures.noise("nv12", SIZE, 2)
    changed.codes["y"][20, 30] ^= 2
    one.open("B", write("two_64x48.nv12", [*PICTURES[:2], changed]))
    settle(one)
    return one


def settle(window):
    for _ in range(2):  # the second round draws what the first asked for
        qt.spin_until(lambda: not any(jobs.busy for jobs in window.findChildren(BackgroundJobs)))


def press(window, *names):
    for key in names:
        combination = QtGui.QKeySequence(key)[0]
        QTest.keyClick(window.canvas, combination.key(), combination.keyboardModifiers())
    settle(window)


def type_into(window, option, text):
    field = window.panels["A"].form.fields[option]
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)
    settle(window)
    return field


def shown(window, pane=0):
    """The colour at the centre of each picture pixel."""
    placement, pixels = window.canvas.panes[pane].placement, window.canvas.read_pixels()
    columns, rows = (np.arange(side) + 0.5 for side in placement.picture_size)
    x, y = np.moveaxis(placement.to_output(np.stack(np.meshgrid(columns, rows), -1)).astype(int), -1, 0)
    return pixels[y, x, :3]


def assert_shows(window, picture, pane=0, **options):
    picture = reference.Picture(picture.format, picture.size, picture.codes, options)
    top = 0 if len(window.documents) == 1 else 4  # below the caption
    errors = reference.errors(shown(window, pane), picture, filter="nearest")[top:]
    backends.assert_within_tolerance(errors, window.canvas.backend.name, "nearest")


def point_at(window, x, y, pane=0):
    at = QtCore.QPointF(*window.canvas.panes[pane].placement.to_output((x + 0.5, y + 0.5)) // 1)
    kind, button = QtCore.QEvent.Type.MouseMove, Qt.MouseButton.NoButton
    qt.application().sendEvent(window.canvas, QtGui.QMouseEvent(kind, at, at, button, button, NO_KEYS))
    return at


def readout(window):
    return {name: cells for name, *cells in window.analysis.pixel.rows}


def drop(window, *names):
    data = QtCore.QMimeData()
    data.setUrls([QtCore.QUrl.fromLocalFile(os.path.abspath(name)) for name in names])
    for kind in (QtGui.QDragEnterEvent, QtGui.QDropEvent):
        event = kind(
            QtCore.QPoint(500, 300), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, NO_KEYS
        )
        qt.application().sendEvent(window, event)
        assert event.isAccepted()
    settle(window)


def test_the_timeline_steps_seeks_and_plays(one):
    assert_shows(one, PICTURES[0])
    for key, index in (("Right", 1), ("End", 2), ("Right", 2), ("Left", 1), ("Home", 0)):
        press(one, key)
        assert_shows(one, PICTURES[index])
    seen = set()
    one.timeline.moved.connect(lambda: seen.add(one.timeline.index))
    one.timeline.play.trigger()
    qt.spin_until(lambda: len(seen) == 3)
    press(one, "Space")
    assert not one.timeline.playing
    assert_shows(one, PICTURES[one.timeline.index])


def test_playing_follows_timestamps(window):
    """The second frame lasts forty times as long as the rate says."""
    write("raw.bin", [*PICTURES, *PICTURES])
    source = ["-f", "rawvideo", "-pix_fmt", "nv12", "-s", "64x48", "-r", "50", "-i", "raw.bin"]
    stall = ["-vf", "setpts=PTS+gt(N\\,1)*0.8/TB", "-fps_mode", "passthrough", "-c:v", "ffv1"]
    subprocess.run([needs.program("ffmpeg"), "-v", "error", *source, *stall, "clip.mkv"], check=True)
    window.open("A", "clip.mkv")
    settle(window)
    press(window, "L")
    start = time.perf_counter()
    window.timeline.set_playing(True)
    qt.spin_until(lambda: window.timeline.index >= 2)
    assert time.perf_counter() - start >= 0.83
    qt.spin_until(lambda: not window.timeline.playing)
    assert (window.timeline.index, window.timeline._clock.text()[-8:]) == (5, "0:00.900")


def test_every_key_has_a_menu_entry_and_is_in_the_help(two):
    for command, names in keys.keys_of(keys.INSPECTOR).items():
        assert [key.toString() for key in two.menus.actions[command].shortcuts()] == names
    press(two, "H")
    shown = {label.text() for label in two.findChild(QtWidgets.QDialog).findChildren(QtWidgets.QLabel)}
    assert {row.meaning for row in keys.rows_of(keys.INSPECTOR)} <= shown


def test_the_players_keys_change_the_description(one):
    press(one, "M", "R", "T", "Shift+E")
    assert_shows(one, PICTURES[0], matrix="bt709", range="full", rotation=90, flip=True)
    press(one, "Backspace")
    assert_shows(one, PICTURES[0])


def test_a_container_is_counted_aside_and_says_its_own_layout(window):
    write("raw.bin", PICTURES)
    source = ["-f", "rawvideo", "-pix_fmt", "nv12", "-s", "64x48", "-i", "raw.bin"]
    subprocess.run([needs.program("ffmpeg"), "-v", "error", *source, "-c:v", "ffv1", "clip.mkv"], check=True)
    window.open("A", "clip.mkv")
    settle(window)
    assert window.panels["A"].summary.text().startswith("3 frames")
    assert not window.panels["A"].form.fields["size"].isEnabled()
    press(window, "End")
    assert_shows(window, PICTURES[2])


def test_a_description_applies_as_it_is_typed(window, no_guessing):
    window.load("A", Document(write("dump.bin", PICTURES, padding=16), {"size": (8, 8), "format": "gray"}))
    for option, text in (("size", "64X48"), ("format", "NV12"), ("strides", "79")):
        field = type_into(window, option, text)
    QTest.keyClick(field, Qt.Key.Key_Up)
    settle(window)
    assert (field.text(), window.timeline.last) == ("80", 2)
    assert_shows(window, PICTURES[0])

    form = window.panels["A"].form
    for option in ("matrix", "range", "rotation") * 2:  # from auto to the second choice
        QTest.keyClick(form.choices[option], Qt.Key.Key_Down)
    form.switches["flip"].click()
    type_into(window, "offset", hex(80 * 72))
    assert_shows(window, PICTURES[1], matrix="bt709", range="full", rotation=90, flip=True)
    form.swap.click()
    assert window.document.clip.format.name == "nv21"


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("size", "64x", "not one size"),
        ("format", "nv13", "did you mean"),
        ("strides", "9", "below the 64 bytes"),
    ],
)
def test_a_wrong_description_says_why_and_keeps_the_picture(one, option, text, message):
    type_into(one, option, text)
    assert message in one.panels["A"].problem.text()
    assert_shows(one, PICTURES[0])
    type_into(one, option, "")
    assert one.panels["A"].problem.isHidden()


def test_a_dropped_dump_is_guessed_and_a_fault_is_fixed(window):
    picture = landscape()
    drop(window, write("dump.bin", [picture], padding=32))
    panel = window.panels["A"]
    assert "guessed" in panel.summary.text()
    assert (window.document.options["size"], window.document.options["strides"]) == ((160, 120), 192)
    assert panel.guesses.list.currentRow() == 0

    type_into(window, "strides", "190")
    assert "192" in panel.advice.text()
    panel.apply_fix.click()
    assert panel.form.fields["strides"].text() == "192"

    type_into(window, "size", "100x100")
    right = next(item for item in panel.guesses.list.findItems("nv12", Qt.MatchFlag.MatchStartsWith))
    panel.guesses.list.setCurrentItem(right)
    settle(window)
    assert_shows(window, picture)


def test_what_cannot_be_opened_is_said_in_the_window(one):
    one.open("A", "missing.yuv")
    assert "missing.yuv" in one.statusBar().currentMessage()
    assert_shows(one, PICTURES[0])
    os.truncate("one_64x48.nv12", 5000)
    press(one, "End")
    assert "cut short" in one.canvas.message

    with open("noise.bin", "wb") as file:
        file.write(bytes(range(48)))
    drop(one, "noise.bin")
    assert "does not look like raw video" in one.panels["A"].problem.text()
    press(one, "Y", "Z", "+", "Space", "Ctrl+C")
    type_into(one, "size", "8x4")
    assert one.document.length == 1


def test_the_wheel_zooms_about_the_cursor_down_to_the_stored_values(one):
    at, codes = point_at(one, 41, 13), PICTURES[0].codes
    stored = {"Y": codes["y"][13, 41], "U": codes["u"][6, 20], "V": codes["v"][6, 20]}
    for _ in range(7):
        up, button, phase = QtCore.QPoint(0, 120), Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        event = QtGui.QWheelEvent(at, at, QtCore.QPoint(), up, button, NO_KEYS, phase, False)
        qt.application().sendEvent(one.canvas, event)
    settle(one)
    assert one.canvas.viewport.view.zoom == 64
    assert readout(one).items() >= ({"x,y": ["41,13"]} | {k: [str(v)] for k, v in stored.items()}).items()

    def cell():
        left, top = one.canvas.panes[0].placement.to_output((41, 13)).astype(int)
        return one.canvas.read_pixels()[top + 2 : top + 62, left + 2 : left + 62]

    decimal = cell()
    press(one, "Shift+H")
    assert readout(one)["Y"] == [f"{stored['Y']:02X}"]
    assert not np.array_equal(cell(), decimal)
    press(one, "G")
    assert len(np.unique(cell().reshape(-1, 4), axis=0)) == 1


def test_a_component_alone_is_its_codes_in_gray(one):
    for name, codes in PICTURES[0].codes.items():
        press(one, name.upper())
        assert np.array_equal(shown(one)[:: 48 // len(codes), :: 48 // len(codes), 1], codes)
        assert one.analysis.scopes["Waveform"].data.waveform_of.name == name


def test_the_scopes_follow_the_frame(one, screen):
    press(one, "Right")
    counts = one.analysis.scopes["Histogram"].data.counts
    assert np.array_equal(counts["u"], np.bincount(PICTURES[1].codes["u"].ravel(), minlength=256))
    for name in ("Waveform", "Vectorscope"):
        scope = one.analysis.scopes[name]
        qt.spin_until(
            lambda s=scope: (np.diff(qt.screenshot(screen, s)[..., :2].astype(int)) > 10).mean() > 0.01
        )


def test_two_clips_side_by_side_and_under_a_wipe(two):
    two.panels["B"].form.switches["mirror"].click()
    settle(two)
    assert_shows(two, PICTURES[0])
    assert_shows(two, PICTURES[0], pane=1, mirror=True)

    press(two, "W")
    middle = two.canvas.rect().center()
    quarter = QtCore.QPoint(two.canvas.width() // 4, middle.y())
    QTest.mousePress(two.canvas, Qt.MouseButton.LeftButton, pos=middle)
    QTest.mouseMove(two.canvas, quarter)
    QTest.mouseRelease(two.canvas, Qt.MouseButton.LeftButton, pos=quarter)
    settle(two)
    a, wiped = reference.render(PICTURES[0], filter="nearest")[..., :3].astype(int), shown(two)
    assert np.abs(wiped - a)[:, :15].max() <= 1
    assert np.abs(wiped - a[:, ::-1])[:, 17:].max() <= 1


def test_the_difference_is_signed_amplified_and_found(two):
    press(two, "D", "Y")
    assert (shown(two) == 128).all()
    press(two, "J")
    a = PICTURES[2].codes["y"][20, 30]
    gap = a - (a ^ 2)
    assert (two.timeline.index, readout(two)["x,y"][0], readout(two)["Y"][2]) == (2, "30,20", f"{gap:+}")
    assert ["Y", "76.98", "1.0000", "2"] in two.analysis.scores.rows  # 10 log10(255^2 * 64 * 48 / 4)
    assert two.menus.gain == 16  # chosen at the first frame that differs
    press(two, "0", "Shift+Up")
    assert np.argwhere(shown(two)[..., 0] != 128).tolist() == [[20, 30]]
    assert shown(two)[20, 30, 0] == 128 + 32 * gap
    press(two, "J")
    assert "No difference" in two.statusBar().currentMessage()

    type_into(two, "format", "rgb565")
    press(two, "Home")
    two.menus.actions["all_components"].trigger()
    assert "No difference can be shown" in two.canvas.message
    two.menus.actions["close_encode"].trigger()
    assert (two.menus.mode, two.canvas.message) == ("alone", "")


def test_a_frame_is_saved_and_never_over_an_input(one):
    press(one, "Right")
    one.exports.save_frame("frame.png", one.selection())
    one.exports.save_frame("frame.yuv", one.selection())
    one.exports.save_view("view.png", one.selection())
    assert reference.errors(np.asarray(Image.open("frame.png")), PICTURES[1]).max() <= 2
    assert np.array_equal(np.fromfile("frame.yuv", np.uint8), np.vstack(pictures.pack(PICTURES[1])).ravel())
    assert Image.open("view.png").size == (one.canvas.width(), one.canvas.height())
    one.load("A", Document("frame.yuv", {"size": SIZE}))
    with pytest.raises(yk.Error, match="is the input"):
        one.exports.save_frame("frame.yuv", one.selection())


def test_the_dialogs_open_and_save(one):
    def answer(name):
        dialog = QtWidgets.QApplication.activeModalWidget()
        dialog.findChild(QtWidgets.QLineEdit, "fileNameEdit").setText(os.path.abspath(name))
        dialog.accept()

    qt.application().setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    for action, name in (("save_frame", "saved_64x48.nv12.yuv"), ("open_encode", "saved_64x48.nv12.yuv")):
        QtCore.QTimer.singleShot(0, lambda name=name: answer(name))
        one.menus.actions[action].trigger()
    settle(one)
    assert one.analysis.scores.rows[-1][:2] == ["all", "equal"]


def test_copied_settings_open_the_same_frame_and_a_name_stays_text(window, no_guessing):
    name = "<b>[*]&%1 it's\x1b[31m片.bin"
    options = {"size": SIZE, "format": "nv12", "strides": 80, "crop": (2, 4, 20, 10), "mirror": True}
    window.load("A", Document(write(name, PICTURES, padding=16), options))
    assert window.windowHandle().title() == r"<b>[*]&%1 it's\x1b[31m片.bin - yuvkit"
    label = window.panels["A"].name
    assert (label.text()[:3], label.textFormat()) == ("<b>", Qt.TextFormat.PlainText)
    assert "<b>" not in label.toolTip()

    press(window, "Right", "Ctrl+Shift+C")
    names = {}
    exec(QtWidgets.QApplication.clipboard().text(), names)
    assert np.array_equal(yk.to_rgb(names["frame"]), yk.to_rgb(window.selection().content.frame))

    window.load("A", Document(write("a dump.bin", PICTURES, padding=16), options))
    press(window, "Ctrl+C")
    _, command, path, *flags = shlex.split(QtWidgets.QApplication.clipboard().text())
    assert path == "a dump.bin"
    assert inputs.input_options(cli.command_parser(command).parse_args([path, *flags])) == options


def test_a_folder_and_a_compressed_dump_open_as_clips(one):
    os.mkdir("frames")
    for index, picture in enumerate(PICTURES):
        write(f"frames/{index}.bin", [picture])
    subprocess.run(["gzip", "-k", "one_64x48.nv12"], check=True)
    for side, path in (("A", "one_64x48.nv12.gz"), ("B", "frames/")):  # B takes its size from A
        one.open(side, path)
    one.timeline.seek(2)
    settle(one)
    a, b = one.documents.values()
    assert (a.length, b.length, b.name) == (3, 3, "frames")
    assert all(np.array_equal(each.frame(2).component("u"), PICTURES[2].codes["u"]) for each in (a, b))


def ffmpeg(*arguments):
    command = [needs.program("ffmpeg"), "-hide_banner", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


@pytest.fixture
def encodes(window):
    """A source, two qualities of x264, and a half-size encode that lacks the first two frames."""
    ffmpeg("-f", "lavfi", "-i", "testsrc2=size=128x96:duration=1", "-pix_fmt", "yuv420p", "source.y4m")
    ffmpeg("-i", "source.y4m", "-crf", "20", "good.mp4", "-crf", "40", "poor.mp4")
    ffmpeg("-i", "source.y4m", "-vf", "trim=start_frame=2,setpts=PTS-STARTPTS,scale=64:48", "late.mp4")
    drop(window, "source.y4m", "good.mp4", "poor.mp4", "late.mp4")
    measured(window)
    return window


def measured(window):
    settle(window)
    qt.spin_until(lambda: not window._progress.isActive())


def ffmpeg_psnr(encode, crop="iw:ih:0:0"):
    graph = f"[0]crop={crop}[a];[1]crop={crop}[b];[a][b]psnr=stats_file=psnr.log"
    log = ffmpeg("-i", "source.y4m", "-i", encode, "-lavfi", graph, "-f", "null", "-")
    with open("psnr.log") as file:
        by_frame = [float(value) for value in re.findall(r"psnr_avg:(\S+)", file.read())]
    return float(re.search(r"average:(\S+)", log)[1]), by_frame


def test_whole_clips_are_measured_and_drawn_and_the_worst_frame_is_found(encodes, screen):
    assert [content.side for content in encodes.canvas.contents] == list("ABCD")
    for key, side, name in (("Ctrl+2", "B", "good.mp4"), ("Ctrl+3", "C", "poor.mp4")):
        average, by_frame = ffmpeg_psnr(name)
        assert encodes.qualities[side].summary().startswith(f"{average:.2f} dB  SSIM 0.")
        assert encodes.qualities[side].curve("PSNR")[1] == pytest.approx(by_frame, abs=0.01)
        press(encodes, key, "Shift+J")
        assert by_frame[encodes.timeline.index] == min(by_frame)
        color = QtGui.QColor(theme.CLIP_COLORS[side]).getRgb()[:3]
        curves = qt.screenshot(screen, encodes.graph)[
            30:130, slice(*map(int, encodes.timeline.track())), :3
        ].astype(int)
        assert (np.abs(curves - color).max(axis=2) < 90).any(axis=0).mean() > 0.8
    press(encodes, "W")
    assert [content.side for content in encodes.canvas.contents] == list("AC")
    press(encodes, "O", "O")
    assert [content.side for content in encodes.canvas.contents] == ["D"]


def test_an_encode_that_is_out_of_step_is_lined_up(encodes):
    panel = encodes.panels["D"]
    before = encodes.qualities["D"].curve("PSNR")[1].mean()
    assert (
        "frame 0 of D is frame 2 of A" in panel.caveats.text()
        and "scaled" in encodes.qualities["D"].summary()
    )
    assert encodes.panels["B"].line_up.isHidden()
    panel.line_up.click()
    measured(encodes)
    numbers, psnr = encodes.qualities["D"].curve("PSNR")
    assert (panel.offset.value(), numbers[0], panel.line_up.isHidden()) == (-2, 2, True)
    assert psnr.mean() > before + 1 and "starts 2 frames later" in encodes.canvas.message
    encodes.timeline.seek(5)
    assert encodes.canvas.contents[3].frame.time == pytest.approx(3 / 25)


def test_the_command_lines_up_its_clips(window, no_guessing, monkeypatch):
    def offsets():
        windows = [each for each in qt.application().topLevelWidgets() if isinstance(each, Inspector)]
        opened = next(each for each in windows if each.documents)
        found.extend(document.frame_offset for document in opened.documents.values())
        return 0

    frames, found = [pictures.noise("nv12", SIZE, seed) for seed in range(6)], []
    clips = write("a_64x48.nv12", frames), write("b_64x48.nv12", frames[2:]), write("c_64x48.nv12", frames)
    monkeypatch.setattr("yuvkit.app.inspector.application.run", offsets)
    assert (cli.main(["inspect", *clips, "--auto-offset", "--backend", "cpu"]), found) == (0, [0, -2, 0])


def test_each_frames_type_and_size_are_ffprobes(encodes):
    entries = ["-show_entries", "frame=pict_type,pkt_size", "-of", "json", "good.mp4"]
    listed = json.loads(subprocess.check_output([needs.program("ffprobe"), "-v", "error", *entries]))[
        "frames"
    ]
    expected = [(frame["pict_type"], int(frame["pkt_size"])) for frame in listed]
    assert encodes.documents["B"].coded == expected and {kind for kind, _ in expected} == set("IPB")
    assert encodes.canvas.contents[1].caption == f"B  good.mp4  I frame, {expected[0][1]:,} bytes"


def test_a_region_has_its_own_figures_and_is_what_is_saved(encodes):
    start, end = (point_at(encodes, *at, pane=1).toPoint() for at in ((33, 17), (94, 63)))
    shift = Qt.KeyboardModifier.ShiftModifier
    QTest.mousePress(encodes.canvas, Qt.MouseButton.LeftButton, shift, start)
    point_at(encodes, 94, 63, pane=1)
    QTest.mouseRelease(encodes.canvas, Qt.MouseButton.LeftButton, shift, end)
    press(encodes, "Ctrl+3")
    measured(encodes)
    assert str(encodes.canvas.region) == "64x48+32+16"
    average, by_frame = ffmpeg_psnr("poor.mp4", "64:48:32:16")
    assert encodes.qualities["C"].summary().startswith(f"{average:.2f} dB")
    assert encodes.analysis.scores.rows[-1][1] == f"{by_frame[0]:.2f}"

    encodes.exports.save_figures("figures.csv", encodes.selection())
    encodes.exports.save_frame("region.yuv", encodes.selection())
    with open("figures.csv") as file:
        saved = [float(row["psnr_all"]) for row in csv.DictReader(file) if row["clip"] == "C"]
    assert saved == pytest.approx(by_frame, abs=0.01)
    ffmpeg("-i", "poor.mp4", "-vf", "crop=64:48:32:16", "-frames:v", "1", "expected.yuv")
    assert np.array_equal(*(np.fromfile(name, np.uint8) for name in ("region.yuv", "expected.yuv")))
    encodes.canvas.setFocus()
    press(encodes, "Esc")
    assert encodes.canvas.region is None


def test_blocks_and_pixels_count_from_the_stored_origin(window, no_guessing):
    flat = pictures.flat("gray", SIZE, y=0)
    options = {"size": SIZE, "format": "gray", "crop": (6, 0, 58, 48), "mirror": True}
    window.load("A", Document(write("flat.bin", [flat]), options))
    press(window, "G", "B")
    placement = window.canvas.panes[0].placement
    row = window.canvas.read_pixels()[int(placement.to_output((0, 5.5))[1]), :, 0]
    lines = [placement.to_picture((x, 0))[0] for x in np.flatnonzero(row > 60)]
    assert lines == pytest.approx([16, 32, 48], abs=0.1)  # the stored columns 48, 32 and 16

    window.go_to_pixel("40, 7")
    settle(window)
    assert readout(window)["x,y"] == ["40,7"]
    for text, words in (("3,3", "not in the picture"), ("here", "not a pixel")):
        window.go_to_pixel(text)
        assert words in window.statusBar().currentMessage()


def test_the_size_shown_follows_the_frame(window):
    for name, size in (("a.h264", "64x48"), ("b.h264", "32x32")):
        ffmpeg("-f", "lavfi", "-i", f"testsrc2=size={size}", "-frames:v", "2", name)
    with open("both.h264", "wb") as file:
        subprocess.run(["cat", "a.h264", "b.h264"], stdout=file, check=True)
    drop(window, "both.h264")
    press(window, "End")
    assert window.panels["A"].form.fields["size"].placeholderText() == "32x32"


def test_a_difference_counts_in_the_deeper_codes(window, no_guessing):
    window.open("A", write("a_8x8_gray.yuv", [pictures.flat("gray", (8, 8), y=100)]))
    window.open("B", write("b_8x8_gray10le.yuv", [pictures.flat("gray10le", (8, 8), y=390)]))
    press(window, "D", "G")
    point_at(window, 4, 4)
    assert (readout(window)["Y"], window.analysis.scores.rows[1][3]) == (["100", "390", "+10"], "10")
    assert window.canvas.contents[0].caption == "A - B  ×2, in 10-bit codes"
    assert shown(window)[4, 4].tolist() == [148] * 3


def test_colour_controls_and_hdr_tags_change_the_picture_and_no_stored_value(window, no_guessing):
    """The RGB of this PQ colour is worked out in the manual's pixel rules."""
    picture = pictures.flat("yuv444p10le", (8, 8), y=450, u=480, v=540)
    window.open("A", write("hdr_8x8_yuv444p10le.yuv", [picture]))
    form = window.panels["A"].form
    form.choices["transfer"].setCurrentText("pq")
    form.choices["transfer"].activated.emit(0)
    press(window, "G")
    point_at(window, 4, 4)
    assert np.abs(shown(window)[4, 4] - np.array([191, 122, 91])).max() <= 2
    assert (readout(window)["Y"], readout(window)["RGB"]) == (["450"], ["#BF7A5B"])
    assert form.fields["peak"].isVisible()

    window.color_bar.tonemap.click()
    window.color_bar.sliders["saturation"].setValue(0)
    QTest.keyClicks(window.color_bar.levels, "400:500")
    press(window, "5")
    look = {"tonemap": False, "saturation": 0, "levels": (400, 500), "brightness": 0.05}
    tagged = reference.Picture(picture.format, picture.size, picture.codes, {"transfer": "pq"})
    assert reference.errors(shown(window), tagged, filter="nearest", **look).max() <= 2
    assert readout(window)["Y"] == ["450"]


def test_one_field_is_shown_alone(window, no_guessing):
    picture = pictures.flat("gray", (8, 8), y=40)
    picture.codes["y"][1::2] = 200
    window.load(
        "A", Document(write("f.bin", [picture]), {"size": (8, 8), "format": "gray", "field_order": "bff"})
    )
    press(window, "G")
    assert window.color_bar.isVisible()
    for expected in ({200}, {40}, {40, 200}):
        press(window, "Shift+D")
        assert set(shown(window).ravel().tolist()) == expected


def test_an_effect_is_reloaded_and_a_broken_one_leaves_the_last(screen, tmp_path):
    def save(color):
        path.write_text(f"void mainImage(out vec4 color, in vec2 at) {{\n color = vec4({color}, 1);\n}}")

    def middle():
        return window.canvas.read_pixels()[100, 100, :3].tolist()

    path = tmp_path / "effect.glsl"
    save("1, 0, 0")
    qt.application()
    with contextlib.closing(Inspector(effect=EffectFile(str(path), {}))) as window:
        window.show()
        window.load("A", Document(write(str(tmp_path / "a.nv12"), PICTURES), {"size": SIZE}))
        window.canvas.zoom_to(100)
        window.menus.actions["pixel_grid"].trigger()
        qt.spin_until(lambda: middle() == [255, 0, 0])
        save("0, 1.0, 0")
        qt.spin_until(lambda: middle() == [0, 255, 0])
        save("nothing")
        qt.spin_until(lambda: "line 2" in window.statusBar().currentMessage())
        assert middle() == [0, 255, 0]
        window.exports.save_frame(str(tmp_path / "frame.png"), window.selection())
        assert np.asarray(Image.open(tmp_path / "frame.png"))[0, 0].tolist() == [0, 255, 0]


def test_every_kind_of_format_can_be_read_out_compared_and_saved(window, no_guessing):
    data = np.random.default_rng(0).integers(0, 256, 1 << 17, np.uint8)
    errors = []
    window.canvas.failed.connect(errors.append)
    for format in ("grayf32le", "BayerRG12p", "mm21"):
        length = find_format(format).frame_bytes((64, 64))
        for side, part in (("A", data[:length]), ("B", data[-length:])):
            part.tofile(f"{side}{format}.bin")
            window.load(side, Document(f"{side}{format}.bin", {"size": (64, 64), "format": format}))
        press(window, "S", "D")
        window.go_to_pixel("10,11")
        settle(window)
        frame = window.documents["A"].frame(0)
        name = frame.format.components[0].name
        assert float(readout(window)[name.upper()][0].split()[-1]) == pytest.approx(
            frame.component(name)[11, 10], rel=1e-4
        )
        assert (errors, window.canvas.message) == ([], "") and window.analysis.scores.isVisible()
        window.exports.save_frame("saved.raw", window.selection())
        with yk.open("saved.raw", size=(64, 64), format=format) as saved:
            assert np.array_equal(saved[0].component(name), frame.component(name), equal_nan=True)
