import numpy as np
import pytest

import yuvkit as yk
from support import reference
from support.direct3d import FRAME, VIEW, com_device, inject, is_picture, once
from support.pictures import frame_of, noise
from yuvkit.backends.com import Function
from yuvkit.backends.d3d9 import api

LABEL = yk.Image(np.full((4, 4, 4), (200, 10, 90, 255), np.uint8), (2, 2))


@pytest.fixture
def without_9ex(monkeypatch):
    monkeypatch.setattr(api, "Direct3DCreate9Ex", Function("d3d9.dll", "NoSuchFunction"))


def open_window(**options):
    return yk.Window(size=(160, 64), backend="d3d9", **options)


def test_9ex_is_taken_where_it_exists():
    with yk.Renderer("d3d9") as renderer:
        assert "9Ex" in renderer.backend.caps.driver


@pytest.mark.parametrize("upload", [None, "surface"])
def test_a_reset_brings_back_what_was_uploaded_only_once(without_9ex, upload):
    with open_window(upload=upload) as window:
        assert "9Ex" not in window.backend.caps.driver
        window.draw(FRAME, view=VIEW, overlays=[LABEL])
        before, device = window.read_pixels(), com_device(window.backend)
        # A reset that fails, as it must while textures are held, leaves the device truly lost.
        with pytest.raises(yk.BackendError, match="Reset failed"):
            window.backend._card.reset()
        with pytest.raises(yk.BackendError, match="D3DERR_DEVICENOTRESET"):
            device.TestCooperativeLevel()
        window.draw(FRAME, view=VIEW, overlays=[LABEL])
        assert com_device(window.backend) is device
        assert window.stats.recoveries == 1
        assert (window.read_pixels() == before).all()
        assert tuple(before[3, 3]) == (200, 10, 90, 255)


def test_frames_are_dropped_for_as_long_as_the_device_is_lost(without_9ex, monkeypatch):
    with open_window() as window:
        window.draw(FRAME)
        device = com_device(window.backend)
        inject(monkeypatch, api.IDirect3DSwapChain9, "Present", once("D3DERR_DEVICELOST"))
        states = once(None, *["D3DERR_DEVICELOST"] * 9, "D3DERR_DEVICENOTRESET")
        inject(monkeypatch, api.IDirect3DDevice9, "TestCooperativeLevel", states)
        for _ in range(11):
            assert window.draw(FRAME, view=VIEW)
        assert (window.stats.dropped, window.stats.recoveries) == (10, 1)
        assert com_device(window.backend) is device
        assert is_picture(window.read_pixels())


def test_a_hung_device_is_replaced(monkeypatch, caplog):
    with open_window() as window:
        hung = com_device(window.backend)
        inject(monkeypatch, api.IDirect3DSwapChain9, "Present", once("D3DERR_DEVICEHUNG"))
        window.draw(FRAME, view=VIEW)
        assert is_picture(window.read_pixels())
        assert not hung.pointer
    assert "IDirect3DSwapChain9::Present failed with D3DERR_DEVICEHUNG" in caplog.text


def test_a_card_that_cannot_draw_says_what_it_lacks(monkeypatch):
    inject(monkeypatch, api.IDirect3D9, "CheckDeviceFormat", lambda *_: "D3DERR_NOTAVAILABLE")
    with pytest.raises(yk.BackendError, match=r"lacks dynamic L8.*backend='cpu'"):
        yk.Renderer("d3d9")


@pytest.fixture(scope="module")
def stretcher():
    try:
        with yk.Renderer("d3d9", upload="surface") as renderer:
            yield renderer
    except yk.BackendError as why:
        if "has no YUV surfaces" not in str(why):
            raise
        pytest.skip(str(why))


@pytest.fixture
def stretches(monkeypatch):
    calls = []
    inject(monkeypatch, api.IDirect3DDevice9, "StretchRect", lambda *arguments: calls.append(arguments))
    return calls


def blocks(format, **options):
    """Blocks of 16 pixels in mild colours, on which drivers' matrices and filters nearly agree."""
    picture, random = noise(format, (64, 48), **options), np.random.default_rng(1)
    for name, codes in picture.codes.items():
        levels = random.integers(40, 220, (3, 4)) if name == "y" else random.choice([108, 148], (3, 4))
        codes[:] = np.kron(levels, np.ones((len(codes) // 3, codes.shape[1] // 4), int))
    return picture


@pytest.mark.parametrize("format", ["i420", "yv12", "nv12", "yuyv", "uyvy"])
def test_yuv_surfaces_are_stretched_by_the_driver(stretcher, stretches, format):
    picture = blocks(format, crop=(16, 0, 48, 48))
    view = {"fit": "contain", "background": (0, 0, 200)}
    drawn = stretcher.render(frame_of(picture, padding=6), (160, 96), view=yk.View(**view), overlays=[LABEL])
    if not stretches and len(stretcher.backend._yuv._formats) < 4:
        pytest.skip(f"the driver has no surface for {format}")
    assert len(stretches) == 1
    expected = reference.render(picture, (160, 96), **view)
    # The driver chooses the matrix and the range, so this only tells planes and places apart.
    assert np.abs(drawn[16::32, 16::32].astype(int) - expected[16::32, 16::32]).max() <= 20
    assert (drawn[..., :3] == (200, 10, 90)).all(axis=2).sum() > 0


@pytest.mark.parametrize(
    "picture",
    [
        noise("nv12", (32, 24), rotation=90),
        noise("nv12", (32, 24), mirror=True),
        noise("nv12", (32, 24), crop=(1, 0, 30, 24)),
        noise("nv12", (33, 24)),
        noise("nv21", (32, 24)),
        noise("p010", (32, 24)),
        noise("rgb24", (32, 24)),
    ],
)
def test_what_no_surface_can_hold_is_drawn_by_the_shaders(stretcher, stretches, picture):
    assert is_picture(stretcher.render(frame_of(picture), view=VIEW), picture)
    assert not stretches
