"""The examples for other libraries play a clip to its end. The notebook has a test of its own."""

import subprocess
import sys

import numpy as np
import pytest

from support import needs
from support.screen import wait_for
from support.windows import program

av = needs.module("av")


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A second of a red square on gray."""
    path, rgb = tmp_path_factory.mktemp("examples") / "clip.mp4", np.full((96, 160, 3), 90, np.uint8)
    rgb[20:70, 50:100] = (200, 30, 30)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=5, width=160, height=96)
        for _ in range(5):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("name", ["pyav_frames", "opencv_capture", "webrtc_window", "webrtc_qt"])
def test_example_plays_to_the_end(name, clip, screen):
    command = [sys.executable, needs.ROOT / "examples" / f"{name}.py", clip]
    env = screen.env | {"YUVKIT_BACKEND": "cpu", "QT_QPA_PLATFORM": "xcb"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


def last_picture(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))[-1].to_ndarray(format="rgb24").astype(int)


def test_the_detection_example_writes_masks_and_boxes_where_the_object_is(clip, screen, tmp_path):
    command = [sys.executable, needs.ROOT / "examples/detection_boxes.py", clip]
    with program(screen, command, "^Detections$", cwd=tmp_path) as running:
        assert running.finish() == ""
    rgb = last_picture(tmp_path / "detections.mp4")
    assert np.abs(rgb[45, 80] - (113, 107, 142)).max() < 16  # half the square, half the first mask colour
    assert np.abs(rgb[45, [40, 110]] - 90).max() < 16
    assert rgb[40:50, 48:54, :2].min(axis=2).max() > 180  # the box's yellow edge


def test_the_camera_wall_shows_no_signal_solos_and_records(screen, tmp_path):
    def banner(pixels):
        """How much of the middle of a black last tile is the red behind NO SIGNAL."""
        tile = pixels[-170:, -310:].astype(int)
        red = (np.abs(tile[75:95, 110:200] - (255, 0, 0)).max(axis=2) < 60).mean()
        return red * (tile[:50].max() < 20)

    def finished_file():
        files = list(tmp_path.glob("wall_*.mp4"))
        return files and b"moov" in files[0].read_bytes() and files[0]

    command = [sys.executable, needs.ROOT / "examples/camera_wall.py"]
    with program(screen, command, "^Camera wall$", cwd=tmp_path) as running:
        running.wait_until(
            lambda pixels: banner(pixels) > 0.3 and pixels[130, 20::320].max(axis=1).min() > 99
        )
        running.point_at(40, 14, "click", 1)
        running.point_at(800, 400, "click", "--repeat", 2, "--delay", 20, 1)
        running.wait_until(lambda pixels: not pixels[50:250].any())
        running.point_at(100, 100, "click", "--repeat", 2, "--delay", 20, 1)
        running.wait_until(lambda pixels: banner(pixels) > 0.3)
        running.point_at(40, 14, "click", 1)
        wait_for(lambda: finished_file() and banner(last_picture(finished_file())) > 0.3)
