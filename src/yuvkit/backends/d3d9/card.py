"""One adapter and its IDirect3DDevice9: what outlives a reset."""

from typing import Any

from yuvkit.backends.com import driver_name
from yuvkit.backends.d3d9 import api
from yuvkit.backends.gpu.device import choose_adapter
from yuvkit.backends.hresult import CallError
from yuvkit.backends.interface import Caps, Request
from yuvkit.errors import BackendError, BackendUnavailableError
from yuvkit.picture.pixel_format import Size

COLOR_FORMAT = api.D3DFMT_X8R8G8B8
TEXTURE_FORMATS = {1: api.D3DFMT_L8, 2: api.D3DFMT_A8L8, 4: api.D3DFMT_A8R8G8B8}  # by lanes

_BASIC_RENDER_DRIVER = (0x1414, 0x8C)  # WARP's vendor and device
# Before shader model 3 a float may have only 16 bits of fraction, and a position needs 8 within its texel.
_EXACT_WITH_SHORT_FLOATS = 256


def presentation(window: int, size: Size, vsync: bool) -> Any:
    return api.D3DPRESENT_PARAMETERS(
        *size,
        BackBufferFormat=COLOR_FORMAT,
        BackBufferCount=1,
        SwapEffect=api.D3DSWAPEFFECT_COPY,  # so the back buffer can be read after it is shown
        hDeviceWindow=window,
        Windowed=True,
        PresentationInterval=api.D3DPRESENT_INTERVAL_ONE if vsync else api.D3DPRESENT_INTERVAL_IMMEDIATE,
    )


class Card:
    """The device's own swap chain is one unused pixel. A window gets another, so resizing needs no reset."""

    def __init__(self, request: Request) -> None:
        self._direct3d = _open_direct3d()
        self.extended = isinstance(self._direct3d, api.IDirect3D9Ex)
        adapters = [self._identify(index) for index in range(self._direct3d.GetAdapterCount())]
        if not adapters:
            raise BackendUnavailableError("Direct3D 9 finds no display adapter; install the GPU's driver")
        kinds = [
            (
                about.Description.decode("mbcs", "replace"),
                (about.VendorId, about.DeviceId) != _BASIC_RENDER_DRIVER,
            )
            for about in adapters
        ]
        self._adapter = choose_adapter(kinds, request)
        self.limits = limits = api.D3DCAPS9()
        self._direct3d.GetDeviceCaps(self._adapter, api.D3DDEVTYPE_HAL, limits)
        name, hardware = kinds[self._adapter]
        if lacking := self._lacking():
            raise BackendUnavailableError(f"{name} lacks {' and '.join(lacking)}; use backend='cpu'")
        self.caps = Caps(
            name,
            driver_name(
                "Direct3D 9Ex" if self.extended else "Direct3D 9", adapters[self._adapter].DriverVersion
            ),
            hardware,
            filters=("nearest", "bilinear"),
            tolerance=5,
            exact_up_to=_EXACT_WITH_SHORT_FLOATS if _major(limits.PixelShaderVersion) < 3 else None,
            word_bytes=(1,),
            max_texture=min(limits.MaxTextureWidth, limits.MaxTextureHeight),
        )
        self.shader_model = min(
            3, _major(limits.PixelShaderVersion), max(2, _major(limits.VertexShaderVersion))
        )
        self.window = request.surface.open_native().window if request.surface else None
        self.device = self._create_device()

    def converts(self, format: int) -> bool:
        """Whether StretchRect takes a surface of this YUV format."""
        try:
            self._direct3d.CheckDeviceFormatConversion(
                self._adapter, api.D3DDEVTYPE_HAL, format, COLOR_FORMAT
            )
        except CallError:
            return False
        return self._offers(format, api.D3DRTYPE_SURFACE, 0)

    def reset(self) -> None:
        """It fails while anything in the default pool is held."""
        self.device.Reset(self._unused_pixel())

    def close(self) -> None:
        self.device.release()
        self._direct3d.release()

    def _identify(self, adapter: int) -> Any:
        about = api.D3DADAPTER_IDENTIFIER9()
        self._direct3d.GetAdapterIdentifier(adapter, 0, about)
        return about

    def _lacking(self) -> list[str]:
        limits = self.limits
        sizes = limits.TextureCaps & (api.D3DPTEXTURECAPS_POW2 | api.D3DPTEXTURECAPS_NONPOW2CONDITIONAL)
        needs = {
            "pixel shader 2.0": _major(limits.PixelShaderVersion) >= 2,
            "textures of any size": sizes != api.D3DPTEXTURECAPS_POW2,
            "dynamic L8, A8L8 and A8R8G8B8 textures": all(
                self._offers(format, api.D3DRTYPE_TEXTURE, api.D3DUSAGE_DYNAMIC)
                for format in TEXTURE_FORMATS.values()
            ),
        }
        return [need for need, met in needs.items() if not met]

    def _offers(self, format: int, kind: int, usage: int) -> bool:
        mode = api.D3DDISPLAYMODE()
        self._direct3d.GetAdapterDisplayMode(self._adapter, mode)
        try:
            self._direct3d.CheckDeviceFormat(
                self._adapter, api.D3DDEVTYPE_HAL, mode.Format, usage, kind, format
            )
        except CallError:
            return False
        return True

    def _unused_pixel(self) -> Any:
        # Not a hidden window: one whose thread never reads messages would stall other programs' broadcasts.
        return presentation(self.window or api.GetDesktopWindow(), (1, 1), vsync=False)

    def _create_device(self) -> api.IDirect3DDevice9:
        # Without FPU_PRESERVE a 32-bit process's doubles lose precision. The garbage collector may release
        # an object on any thread.
        flags = api.D3DCREATE_FPU_PRESERVE | api.D3DCREATE_MULTITHREADED
        limits = self.limits
        if limits.DevCaps & api.D3DDEVCAPS_HWTRANSFORMANDLIGHT and _major(limits.VertexShaderVersion) >= 2:
            flags |= api.D3DCREATE_HARDWARE_VERTEXPROCESSING
        else:
            flags |= api.D3DCREATE_SOFTWARE_VERTEXPROCESSING
        wanted = self._unused_pixel()
        arguments = (self._adapter, api.D3DDEVTYPE_HAL, wanted.hDeviceWindow, flags, wanted)
        if isinstance(self._direct3d, api.IDirect3D9Ex):
            return api.IDirect3DDevice9.out_of(self._direct3d.CreateDeviceEx, *arguments, None)
        return api.IDirect3DDevice9.out_of(self._direct3d.CreateDevice, *arguments)


def _open_direct3d() -> api.IDirect3D9:
    """9Ex where the driver has it, since its devices are not lost when the screen locks."""
    try:
        return api.IDirect3D9Ex.out_of(api.Direct3DCreate9Ex, api.D3D_SDK_VERSION)
    except BackendError:
        address = api.Direct3DCreate9(api.D3D_SDK_VERSION)
    if not address:
        raise BackendUnavailableError("Direct3D 9 does not start; install the GPU's driver")
    return api.IDirect3D9(address)


def _major(shader_version: int) -> int:
    return shader_version >> 8 & 0xFF
