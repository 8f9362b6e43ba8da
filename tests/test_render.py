import subprocess
import sys

import numpy as np
import pytest

import yuvkit as yk
from support import needs, reference
from support.pictures import flat, frame_of, noise


@pytest.mark.parametrize("order", ["rgb", "BGR", "rgba", "bgra"])
@pytest.mark.parametrize("format", ["i420", "yuva420p", "bgra"])
def test_to_rgb_letterboxes_and_passes_alpha_through(format, order):
    picture = noise(format, (40, 22))
    drawn = yk.to_rgb(frame_of(picture), (64, 64), fit="contain", background=(114, 20, 3), order=order)
    as_rgba = drawn[..., [order.lower().index(name) for name in "rgba"[: len(order)]]]
    assert reference.errors(as_rgba, picture, (64, 64), background=(114, 20, 3), opaque=False).max() <= 2


def test_to_rgb_stretches_by_default_and_takes_the_display_size():
    picture = noise("nv12", (20, 10), pixel_aspect=1.5, rotation=90)
    assert yk.to_rgb(frame_of(picture)).shape == (30, 10, 3)
    assert reference.errors(yk.to_rgb(frame_of(picture), [9, 9]), picture, (9, 9), fit="stretch").max() <= 2


@pytest.mark.parametrize("direction", [1, -1])
def test_out_may_have_any_row_stride(direction):
    picture, canvas = noise("nv12", (33, 8)), np.full((10, 40, 3), 7, np.uint8)
    out = canvas[1:9, 2:35][::direction]
    assert yk.to_rgb(frame_of(picture), out=out) is out
    assert reference.errors(out, picture).max() <= 2
    out[...] = 7
    assert (canvas == 7).all()


def test_one_white_column_stays_straight():
    picture = flat("i420", (6, 4), y=16, u=128, v=128)
    picture.codes["y"][:, 2] = 235
    assert yk.to_rgb(frame_of(picture))[..., 0].tolist() == [[0, 0, 255, 0, 0, 0]] * 4


def test_opencv_agrees_on_bt601():
    cv2 = needs.module("cv2")
    stacked = np.random.default_rng(0).integers(16, 236, (48, 64), np.uint8)
    ours = yk.to_rgb(yk.Frame.from_buffer(stacked, "nv12", (64, 32)), filter="nearest")
    assert np.abs(ours.astype(int) - cv2.cvtColor(stacked, cv2.COLOR_YUV2RGB_NV12)).max() <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": np.empty((4, 4, 4), np.uint8)}, r"shape \(4, 4, 3\)"),
        ({"out": np.empty((4, 4, 3), np.float32)}, "got float32"),
        ({"out": bytearray(48)}, "got bytearray"),
        ({"out": np.empty((4, 4, 3), np.uint8)[..., ::-1]}, "only the row stride is free"),
        ({"out": np.frombuffer(bytes(48), np.uint8).reshape(4, 4, 3)}, "read-only"),
        ({"size": (100000, 100000)}, "past the limit"),
        ({"order": "argb"}, "rgb, bgr, rgba, bgra"),
        ({"filter": "cubic"}, "nearest, bilinear, bicubic, lanczos"),
        ({"fit": "fill"}, "contain, cover, stretch, none"),
        ({"background": "blurple"}, "#rrggbb"),
        ({"background": (0.5, 0.5, 0.5)}, "0 to 255"),
        ({"threads": 0}, "at least 1"),
    ],
)
def test_bad_options_name_the_fix(options, message):
    with pytest.raises(yk.Error, match=message):
        yk.to_rgb(frame_of(noise("i420", (4, 4))), **options)


def test_a_closed_renderer_says_so():
    with yk.Renderer("NumPy") as renderer:
        assert renderer.backend.name == "numpy"
    renderer.close()
    with pytest.raises(yk.BackendError, match="closed"):
        renderer.render(frame_of(noise("i420", (4, 4))))


def test_frames_and_conversion_load_no_toolkit():
    program = """if True:
        import io, sys, yuvkit as yk
        yk.to_rgb(yk.open(io.BytesIO(bytes(24)), size=(4, 4), format="nv12")[0]), yk.guess(bytes(24))
        print(*{name.partition(".")[0] for name in sys.modules})
    """
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "numpy" in loaded.split()
    assert not {"wgpu", "sdl2dll", "av", "PySide6", "PIL", "rich", "cv2"} & set(loaded.split())
