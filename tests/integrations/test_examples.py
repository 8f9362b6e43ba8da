"""The examples for other libraries play a clip to its end. The notebook has a test of its own."""

import subprocess
import sys

import numpy as np
import pytest

from support import needs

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


@pytest.mark.parametrize(
    "name", ["detection_boxes", "pyav_frames", "opencv_capture", "webrtc_window", "webrtc_qt"]
)
def test_example_plays_to_the_end(name, clip, screen):
    command = [sys.executable, needs.ROOT / "examples" / f"{name}.py", clip]
    env = screen.env | {"YUVKIT_BACKEND": "cpu", "QT_QPA_PLATFORM": "xcb"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
