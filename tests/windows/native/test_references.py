"""COM references are released, and without the garbage collector's help."""

import gc
import os

import numpy as np
import pytest

import yuvkit as yk
from support.direct3d import FRAME, VIEW, com_device, references
from yuvkit.backends.com import IUnknown
from yuvkit.scene.plan import plan

# Wine takes long to start a device and to make a swap chain, so the run under Wine asks for fewer.
SIZE_CHANGES, ROUNDS = map(int, os.environ.get("YUVKIT_TEST_REPEATS", "1000 200").split())

pytestmark = [
    pytest.mark.parametrize(("backend", "upload"), [("d3d11", None), ("d3d9", None), ("d3d9", "surface")]),
    pytest.mark.filterwarnings("ignore:d3d11 is drawing with WARP"),
]


@pytest.fixture(autouse=True)
def no_collector():
    gc.disable()
    yield
    gc.enable()


def open_window(backend, upload):
    try:
        return yk.Window(size=(160, 64), backend=backend, upload=upload, vsync=False)
    except yk.BackendError as why:
        if "has no YUV surfaces" not in str(why):
            raise
        pytest.skip(str(why))


def test_counts_stay_level_over_size_changes(backend, upload):
    data, counts = np.zeros(4096, np.uint8), []
    with open_window(backend, upload) as window:
        for index in range(SIZE_CHANGES):
            frame = yk.Frame.from_buffer(data[: 24 * (6 + index % 2 * 4)], "nv12", (6 + index % 2 * 4, 16))
            scene = plan(frame, (50 + index % 37, 40 + index % 11), VIEW)
            window.backend.render(scene)
            window.backend.present(scene)
            counts.append(references(com_device(window.backend)))
    assert counts[0] > 1
    assert max(counts[SIZE_CHANGES // 2 :]) <= max(counts[:10])


def test_closing_releases_everything(backend, upload):
    for _ in range(ROUNDS):
        with open_window(backend, upload) as window:
            window.draw(FRAME, view=yk.View(filter="bicubic"), overlays=[yk.Box((2, 2, 9, 9), label="a")])
            window.read_pixels()
            device = com_device(window.backend).query(IUnknown)
            assert references(device) > 5
        assert device.release() == 0
