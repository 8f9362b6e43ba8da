import subprocess
import sys
import threading

import numpy as np
import pytest

import yuvkit as yk
from support import backends, needs, qt
from support.processes import run_python
from support.videos import digests_by_ffmpeg
from yuvkit.output import recording as module
from yuvkit.output.recording import Recording
from yuvkit.output.video_file import VideoFile


def shown(level, size=(16, 8)):
    return yk.Frame.from_array(np.full((size[1], size[0], 4), level, np.uint8), "bgr0")


def levels(path):
    return [round(yk.to_rgb(frame)[4, 8, 0] / 10) * 10 for frame in yk.open(path)]


class Clock:
    now = 0.0

    def perf_counter(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(module, "time", Clock())
    return module.time


def test_jitter_loses_no_picture_and_a_still_screen_is_repeated(tmp_path, clock):
    with Recording(tmp_path / "a.y4m", shown(0), 10) as recording:
        for level, clock.now in zip(
            range(10, 70, 10), (0.101, 0.199, 0.301, 0.399, 0.499, 0.601), strict=True
        ):
            recording.add(shown(level))
        clock.now = 0.95
    assert levels(tmp_path / "a.y4m") == [0, 10, 20, 30, 40, 50, 60, 60, 60, 60]
    assert (recording.frames, recording.dropped, recording.closed) == (10, 0, True)


def test_a_burst_ends_on_its_last_picture_and_other_sizes_are_fitted(tmp_path, clock):
    with Recording(tmp_path / "a.y4m", shown(0, (17, 9)), 10) as recording:
        for level in range(10, 100, 10):
            recording.add(shown(level, (8, 8)))
    clip = yk.open(tmp_path / "a.y4m")
    assert (levels(tmp_path / "a.y4m"), clip[1].size, yk.to_rgb(clip[1])[0, 0, 0]) == ([80, 90], (16, 8), 0)


def test_a_stalled_disk_costs_counted_frames_and_never_the_display(tmp_path, clock, monkeypatch):
    needs.module("av")
    stalled, moving, write = threading.Event(), threading.Event(), VideoFile.write
    monkeypatch.setattr(
        VideoFile, "write", lambda *arguments: (stalled.set(), moving.wait(), write(*arguments))
    )
    with Recording(tmp_path / "a.mkv", shown(0), 10, codec="ffv1") as recording:
        clock.now = 0.15
        stalled.wait()
        for slot in range(1, 100):
            clock.now = slot / 10 + 0.05
            recording.add(shown(slot))
        moving.set()
    assert (recording.frames, recording.dropped) == (22, 78)
    assert [round(frame.time * 10) for frame in yk.open(tmp_path / "a.mkv")] == [0, *range(79, 100)]


def test_a_refused_recording_leaves_the_old_file(tmp_path):
    needs.module("av")
    (tmp_path / "a.mp4").write_bytes(b"old")
    with pytest.raises(yk.Error, match="must be even"):
        Recording(tmp_path / "a.mp4", shown(0), size=(33, 33))
    assert (tmp_path / "a.mp4").read_bytes() == b"old"


SHOWN = """
import time, numpy as np, yuvkit as yk
gray, red = np.full((30, 40), 100, np.uint8), yk.Frame.from_buffer(bytes([200, 30, 30]), "rgb24", (1, 1))
{open}
recording = target.record("a.y4m", format="yuv444p")
target.submit(gray, "left")
target.submit(red, "right", overlays=[yk.Text("CAM", (4, 4))])
while recording.frames < 8:
    {poll}
    time.sleep(0.01)
shown = target.read_pixels()[..., :3].astype(int)
recording.close()
target.close()
clip = yk.open("a.y4m")
assert (recording.closed, recording.frames, clip.fps) == (True, len(clip), 25)
assert {{(100, 100, 100), (200, 30, 30), (255, 255, 255)}} <= set(map(tuple, shown.reshape(-1, 3).tolist()))
assert np.abs(yk.to_rgb(clip[-1]) - shown).max() <= 2
"""


@pytest.mark.parametrize("backend", [name for name in ("cpu", "gles3") if name in backends.NAMES])
def test_a_window_records_its_tiles_and_overlays(tmp_path, screen, backend):
    opening = f"target = yk.Window('test', (160, 90), backend={backend!r})"
    run_python(SHOWN.format(open=opening, poll="target.poll()"), env=screen.env, cwd=tmp_path)


def test_a_widget_records_its_tiles_and_overlays(tmp_path, screen):
    opening = (
        f"import os; os.chdir({str(tmp_path)!r}); from PySide6.QtWidgets import QApplication\n"
        "app = QApplication([]); target = yk.qt.VideoWidget(backend='cpu')\n"
        "target.resize(160, 90); target.show(); app.processEvents()"
    )
    qt.run_python(SHOWN.format(open=opening, poll="app.processEvents()"), env=screen.env)


RECORD = """
import sys, time, numpy as np, yuvkit as yk
from yuvkit.output.recording import Recording
if len(sys.argv) > 1:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
noise = lambda: yk.Frame.from_array(np.random.randint(0, 256, (48, 64, 4), np.uint8), "bgr0")
recordings = [Recording(f"a.{ending}", noise()) for ending in ("mp4", "mkv", "webm", "y4m")]
while not all(each.closed for each in recordings):
    for each in recordings:
        each.add(noise())
    time.sleep(0.04)
    print(*(each.frames for each in recordings), flush=True)
for each in recordings:
    try:
        each.close()
    except yk.SourceError as why:
        print(why, file=sys.stderr)
"""


def assert_play_to_their_last_second(folder, counts):
    for ending, count in zip(("mp4", "mkv", "webm", "y4m"), map(int, counts.split()), strict=True):
        assert len(digests_by_ffmpeg(folder / f"a.{ending}")) >= max(1, count - 25), ending
        assert sum(1 for _ in yk.open(folder / f"a.{ending}")) >= max(1, count - 25), ending


@pytest.mark.filterwarnings("ignore::yuvkit.Notice")
def test_a_killed_recording_plays(tmp_path):
    needs.module("av")
    with subprocess.Popen([sys.executable, "-c", RECORD], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        counts = next(line for line in process.stdout if min(map(int, line.split())) >= 45)
        process.kill()
    assert_play_to_their_last_second(tmp_path, counts)


@pytest.mark.filterwarnings("ignore::yuvkit.Notice")
@pytest.mark.skipif(sys.platform == "win32", reason="a limit on file size stands in for a full disk")
def test_a_recording_that_runs_out_of_room_plays_and_says_so(tmp_path):
    needs.module("av")
    done = subprocess.run(
        [sys.executable, "-c", RECORD, "50000"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (
        done.returncode,
        done.stderr.count("the recording has stopped"),
        done.stderr.count("\ncannot write"),
    ) == (0, 4, 4), done.stderr
    assert_play_to_their_last_second(tmp_path, done.stdout.splitlines()[-1])
