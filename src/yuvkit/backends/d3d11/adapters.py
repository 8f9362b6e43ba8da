"""Finding a GPU, or WARP, and making a device on it."""

import warnings
from contextlib import suppress
from ctypes import c_int64
from itertools import count

from yuvkit.backends.com import UINT, driver_name
from yuvkit.backends.d3d11 import api, dxgi
from yuvkit.backends.gpu.device import choose_adapter
from yuvkit.backends.hresult import CallError
from yuvkit.backends.interface import Caps, Request
from yuvkit.errors import BackendUnavailableError, Notice

_WARP = "Microsoft WARP"
_BASIC_RENDER_DRIVER = (0x1414, 0x8C)  # WARP's vendor and device; unflagged when it is what drives the screen
_LEVELS = (api.D3D_FEATURE_LEVEL_11_0, api.D3D_FEATURE_LEVEL_10_1, api.D3D_FEATURE_LEVEL_10_0)


def open_device(request: Request) -> tuple[api.ID3D11Device, Caps]:
    adapters = [*_hardware(), (_WARP, None)]
    names = [(name, adapter is not None) for name, adapter in adapters]
    if request.adapter is not None:
        name, adapter = adapters[choose_adapter(names, request)]
        return _open(name, adapter)
    reasons = []
    for name, adapter in adapters[:-1]:
        try:
            return _open(name, adapter)
        except BackendUnavailableError as why:
            reasons.append(str(why))
    reason = "; ".join(reasons) or "there is no GPU, or its driver is not installed"
    if request.hardware_only:
        raise BackendUnavailableError(reason)
    opened = _open(_WARP, None)
    warnings.warn(f"d3d11 is drawing with WARP, in software: {reason}", Notice, stacklevel=2)
    return opened


def _hardware() -> list[tuple[str, dxgi.IDXGIAdapter1 | None]]:
    """In Windows's order, which follows the user's choice of GPU for this program."""
    factory = dxgi.IDXGIFactory1.out_of(dxgi.CreateDXGIFactory1, dxgi.IDXGIFactory1.IID)
    found: list[tuple[str, dxgi.IDXGIAdapter1 | None]] = []
    for index in count():
        try:
            adapter = dxgi.IDXGIAdapter1.out_of(factory.EnumAdapters1, index)
        except CallError as why:
            if why.name != "DXGI_ERROR_NOT_FOUND":
                raise
            break
        about = dxgi.DXGI_ADAPTER_DESC1()
        adapter.GetDesc1(about)
        flagged = about.Flags & dxgi.DXGI_ADAPTER_FLAG_SOFTWARE
        if not flagged and (about.VendorId, about.DeviceId) != _BASIC_RENDER_DRIVER:
            found.append(
                (bytes(about.Description).decode("utf-16-le", "replace").partition("\0")[0], adapter)
            )
    return found


def _open(name: str, adapter: dxgi.IDXGIAdapter1 | None) -> tuple[api.ID3D11Device, Caps]:
    kind = api.D3D_DRIVER_TYPE_WARP if adapter is None else api.D3D_DRIVER_TYPE_UNKNOWN
    levels, level = (UINT * len(_LEVELS))(*_LEVELS), UINT()
    try:
        device = api.ID3D11Device.out_of(
            api.D3D11CreateDevice,
            adapter,
            kind,
            None,
            0,
            levels,
            len(levels),
            api.D3D11_SDK_VERSION,
            ...,
            level,
            None,
        )
    except CallError as why:
        raise BackendUnavailableError(f"{name} cannot run Direct3D 11 at feature level 10 ({why})") from why
    version = c_int64()
    if adapter is not None:
        with suppress(CallError):  # it is only for people to read
            adapter.CheckInterfaceSupport(dxgi.IDXGIDevice.IID, version)
    driver = driver_name(
        f"Direct3D 11 at feature level {level.value >> 12}.{level.value >> 8 & 15}", version.value
    )
    older = level.value < api.D3D_FEATURE_LEVEL_11_0
    limit = api.D3D10_REQ_TEXTURE2D_U_OR_V_DIMENSION if older else api.D3D11_REQ_TEXTURE2D_U_OR_V_DIMENSION
    return device, Caps(name, driver, adapter is not None, max_texture=limit)
