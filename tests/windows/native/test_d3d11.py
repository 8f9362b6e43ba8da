import pytest

import yuvkit as yk
from support.direct3d import CODES, FRAME, PICTURE, VIEW, com_device, inject, is_picture, once
from support.pictures import frame_of, noise
from support.screen import wait_for
from yuvkit.backends.d3d11 import adapters, api, dxgi
from yuvkit.backends.interface import Request, Stats
from yuvkit.backends.registry import start

# On a machine with no GPU, d3d11 says that it took WARP.
pytestmark = pytest.mark.filterwarnings("ignore:d3d11 is drawing with WARP")


def open_window():
    return yk.Window(size=(160, 64), backend="d3d11")


def swap_effect(window):
    window.draw(FRAME, view=VIEW)
    assert is_picture(window.read_pixels())
    return window.backend._device._swap_chain.effect


def test_warp_can_be_asked_for():
    with yk.Renderer("d3d11", adapter="WARP") as renderer:
        assert (renderer.backend.caps.adapter, renderer.backend.caps.hardware) == ("Microsoft WARP", False)
        assert is_picture(renderer.render(FRAME, view=VIEW))


def test_with_no_gpu_it_takes_warp_and_says_so_but_auto_does_not(monkeypatch):
    inject(monkeypatch, dxgi.IDXGIFactory1, "EnumAdapters1", lambda *_: "DXGI_ERROR_NOT_FOUND")
    with (
        pytest.warns(yk.Notice, match="WARP, in software: there is no GPU"),
        yk.Renderer("d3d11") as renderer,
    ):
        assert not renderer.backend.caps.hardware
        assert is_picture(renderer.render(FRAME, view=VIEW))
    with pytest.raises(yk.BackendError, match="there is no GPU"):
        start(Request("d3d11", Stats(), hardware_only=True))


def test_an_unknown_adapter_lists_the_known():
    with pytest.raises(yk.BackendError, match=r"no adapter matches 'voodoo'.*Microsoft WARP"):
        yk.Renderer("d3d11", adapter="voodoo")


def test_feature_level_10_is_enough(monkeypatch):
    monkeypatch.setattr(adapters, "_LEVELS", (api.D3D_FEATURE_LEVEL_10_0,))
    with yk.Renderer("d3d11") as renderer:
        assert "10.0" in renderer.backend.caps.driver
        assert renderer.backend.caps.max_texture == 8192
        for picture in (PICTURE, noise("nv12", (8200, 2))):
            assert is_picture(renderer.render(frame_of(picture), view=VIEW), picture)


def test_a_failure_names_the_call_the_code_and_the_systems_text():
    with yk.Renderer("d3d11") as renderer, pytest.raises(yk.BackendError) as caught:
        api.ID3D11Texture2D.out_of(
            com_device(renderer.backend).CreateTexture2D, api.D3D11_TEXTURE2D_DESC(), None
        )
    call, _, text = str(caught.value).partition(" (0x80070057): ")
    assert call == "ID3D11Device::CreateTexture2D failed with E_INVALIDARG"
    assert text


@pytest.mark.parametrize(
    ("refused", "taken"),
    [
        ((), dxgi.DXGI_SWAP_EFFECT_FLIP_DISCARD),
        (("DXGI_ERROR_INVALID_CALL",), dxgi.DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL),
        (("DXGI_ERROR_INVALID_CALL",) * 2, dxgi.DXGI_SWAP_EFFECT_DISCARD),
    ],
)
def test_the_newest_swap_effect_on_offer_is_taken(monkeypatch, refused, taken):
    inject(monkeypatch, dxgi.IDXGIFactory1, "CreateSwapChain", once(*refused))
    with open_window() as window:
        assert swap_effect(window) == taken


def test_an_occluded_window_is_only_asked_whether_it_still_is(monkeypatch):
    flags, status = [], once(*[dxgi.DXGI_STATUS_OCCLUDED] * 3)
    with open_window() as window:
        inject(monkeypatch, dxgi.IDXGISwapChain, "Present", lambda _, flag: flags.append(flag) or status())
        for _ in range(2):
            window.draw(FRAME, view=VIEW)
        assert is_picture(window.read_pixels())
        assert (window.visible, window.stats.frames) == (False, 0)
        wait_for(lambda: window.poll() and window.visible)
    assert flags == [0, *[dxgi.DXGI_PRESENT_TEST] * 3, 0]


@pytest.mark.parametrize(
    ("interface", "method"), [(dxgi.IDXGISwapChain, "Present"), (api.ID3D11DeviceContext, "Map")]
)
def test_a_removed_device_gives_its_reason_and_is_replaced(monkeypatch, caplog, interface, method):
    with open_window() as window:
        window.draw(FRAME)
        removed = com_device(window.backend)
        removed.GetDeviceRemovedReason = lambda: CODES["DXGI_ERROR_DEVICE_HUNG"]
        inject(monkeypatch, interface, method, once("DXGI_ERROR_DEVICE_REMOVED"))
        window.draw(FRAME, view=VIEW)
        assert is_picture(window.read_pixels())
        assert window.stats.recoveries == 1
        assert not removed.pointer
    assert f"{method} failed with DXGI_ERROR_DEVICE_REMOVED" in caplog.text
    assert "removed with DXGI_ERROR_DEVICE_HUNG" in caplog.text


def has_nv12():
    with yk.Renderer("d3d11") as renderer:
        about = api.D3D11_TEXTURE2D_DESC(4, 2, 1, 1, dxgi.DXGI_FORMAT_NV12, (1, 0))
        about.BindFlags = api.D3D11_BIND_SHADER_RESOURCE
        try:
            api.ID3D11Texture2D.out_of(com_device(renderer.backend).CreateTexture2D, about, None)
        except yk.BackendError:
            return False
    return True


def test_a_native_upload_takes_one_texture_or_is_refused():
    if not has_nv12():  # as under Wine
        with pytest.raises(yk.BackendError, match="has no NV12 textures; leave upload= out"):
            yk.Renderer("d3d11", upload="native")
        return
    with yk.Renderer("d3d11", upload="native") as renderer:
        for index, format in enumerate(("nv12", "i420", "yv12")):
            picture, before = noise(format, (70 + 2 * index, 38)), renderer.stats.textures_made
            assert is_picture(renderer.render(frame_of(picture, padding=3), view=VIEW), picture)
            assert renderer.stats.textures_made == before + 1


def test_a_driver_that_claims_nv12_and_cannot_make_it_fails_the_self_check(monkeypatch):
    def claim(format, uses):
        uses.value = api.D3D11_FORMAT_SUPPORT_TEXTURE2D
        return 0

    def refuse(about, *_):
        return "E_INVALIDARG" if about.Format == dxgi.DXGI_FORMAT_NV12 else None

    inject(monkeypatch, api.ID3D11Device, "CheckFormatSupport", claim)
    inject(monkeypatch, api.ID3D11Device, "CreateTexture2D", refuse)
    with pytest.raises(yk.BackendError, match=r"with NV12 textures, .*leave upload= out"):
        yk.Renderer("d3d11", upload="native")
