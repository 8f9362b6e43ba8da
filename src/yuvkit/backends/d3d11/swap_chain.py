"""A DXGI swap chain on a window."""

from contextlib import suppress
from ctypes import byref, sizeof

from yuvkit.backends.com import BOOL, IUnknown
from yuvkit.backends.d3d11 import api, dxgi
from yuvkit.backends.hresult import CallError, LostCallError
from yuvkit.backends.interface import NativeWindow
from yuvkit.picture.pixel_format import Size

COLOR_FORMAT = dxgi.DXGI_FORMAT_R8G8B8A8_UNORM  # never an sRGB one, which would encode a second time
# Windows 10, and 8.
_FLIP_MODELS = (
    dxgi.DXGI_SWAP_EFFECT_FLIP_DISCARD,
    dxgi.DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL,
)


class DxgiSwapChain:
    """`buffer` is the back buffer and `view` draws on it. Unbind that before `resize` and `close`."""

    def __init__(self, device: api.ID3D11Device, window: NativeWindow, size: Size, vsync: bool) -> None:
        self._device, self._vsync, self.size = device, vsync, size
        self._occluded = False
        dxgi_device = device.query(dxgi.IDXGIDevice1)
        dxgi_device.SetMaximumFrameLatency(1)  # a live picture should not queue behind three others
        adapter = dxgi.IDXGIAdapter1.out_of(dxgi_device.GetParent, dxgi.IDXGIAdapter1.IID)
        factory = dxgi.IDXGIFactory1.out_of(adapter.GetParent, dxgi.IDXGIFactory1.IID)
        for effect in _FLIP_MODELS:
            try:
                self._create(factory, window, effect, tearing=not vsync and _can_tear(factory))
                break
            except LostCallError:
                raise
            except CallError:
                continue  # this version of Windows lacks it
        else:
            self._create(factory, window, dxgi.DXGI_SWAP_EFFECT_DISCARD, tearing=False)
        with suppress(CallError):  # Wine lacks it; the cost is that DXGI answers Alt+Enter
            factory.MakeWindowAssociation(
                window.window, dxgi.DXGI_MWA_NO_WINDOW_CHANGES | dxgi.DXGI_MWA_NO_ALT_ENTER
            )
        self._take_buffer()

    def resize(self, size: Size) -> None:
        self._release_buffer()
        self.size = (0, 0)  # so that a failure is followed by another try
        self._chain.ResizeBuffers(0, *size, COLOR_FORMAT, self._flags)
        self._take_buffer()
        self.size = size

    def can_be_seen(self) -> bool:
        if self._occluded:
            self._occluded = self._chain.Present(0, dxgi.DXGI_PRESENT_TEST) == dxgi.DXGI_STATUS_OCCLUDED
        return not self._occluded

    def present(self) -> bool:
        flags = dxgi.DXGI_PRESENT_ALLOW_TEARING if self._flags else 0
        self._occluded = self._chain.Present(int(self._vsync), flags) == dxgi.DXGI_STATUS_OCCLUDED
        return not self._occluded

    def close(self) -> None:
        self._release_buffer()
        self._chain.release()

    def _create(self, factory: dxgi.IDXGIFactory1, window: NativeWindow, effect: int, tearing: bool) -> None:
        self.effect = effect
        self._flags = dxgi.DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING if tearing else 0
        wanted = dxgi.DXGI_SWAP_CHAIN_DESC(
            BufferDesc=dxgi.DXGI_MODE_DESC(*self.size, Format=COLOR_FORMAT),
            SampleDesc=(1, 0),
            BufferUsage=dxgi.DXGI_USAGE_RENDER_TARGET_OUTPUT,
            BufferCount=2 if effect in _FLIP_MODELS else 1,  # only the flip model counts the front buffer
            OutputWindow=window.window,
            Windowed=True,
            SwapEffect=effect,
            Flags=self._flags,
        )
        self._chain = dxgi.IDXGISwapChain.out_of(factory.CreateSwapChain, self._device, wanted)

    def _take_buffer(self) -> None:
        self.buffer = api.ID3D11Texture2D.out_of(self._chain.GetBuffer, 0, api.ID3D11Texture2D.IID)
        self.view = IUnknown.out_of(self._device.CreateRenderTargetView, self.buffer, None)

    def _release_buffer(self) -> None:
        self.view.release()
        self.buffer.release()


def _can_tear(factory: dxgi.IDXGIFactory1) -> bool:
    """Without this the flip model may hold to the display's rate even with vsync off."""
    allowed = BOOL()
    with suppress(CallError):
        newer = factory.query(dxgi.IDXGIFactory5)
        newer.CheckFeatureSupport(dxgi.DXGI_FEATURE_PRESENT_ALLOW_TEARING, byref(allowed), sizeof(allowed))
    return bool(allowed)
