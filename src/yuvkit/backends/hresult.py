"""Windows result codes, and the errors that they become."""

import ctypes
import sys

from yuvkit.errors import BackendError, DeviceLostError

# Codes after which only a new or reset device can draw.
LOSSES = {
    0x887A0005: "DXGI_ERROR_DEVICE_REMOVED",
    0x887A0006: "DXGI_ERROR_DEVICE_HUNG",
    0x887A0007: "DXGI_ERROR_DEVICE_RESET",
    0x887A0020: "DXGI_ERROR_DRIVER_INTERNAL_ERROR",
    0x88760827: "D3DERR_DRIVERINTERNALERROR",
    0x88760868: "D3DERR_DEVICELOST",
    0x88760869: "D3DERR_DEVICENOTRESET",
    0x88760870: "D3DERR_DEVICEREMOVED",
    0x88760874: "D3DERR_DEVICEHUNG",
}
NAMES = {
    **LOSSES,
    0x80004001: "E_NOTIMPL",
    0x80004002: "E_NOINTERFACE",
    0x80004003: "E_POINTER",
    0x80004005: "E_FAIL",
    0x80070005: "E_ACCESSDENIED",
    0x8007000E: "E_OUTOFMEMORY",
    0x80070057: "E_INVALIDARG",
    0x887A0001: "DXGI_ERROR_INVALID_CALL",
    0x887A0002: "DXGI_ERROR_NOT_FOUND",
    0x887A0004: "DXGI_ERROR_UNSUPPORTED",
    0x887A000A: "DXGI_ERROR_WAS_STILL_DRAWING",
    0x887A0022: "DXGI_ERROR_NOT_CURRENTLY_AVAILABLE",
    0x8876017C: "D3DERR_OUTOFVIDEOMEMORY",
    0x8876021C: "D3DERR_WASSTILLDRAWING",
    0x88760866: "D3DERR_NOTFOUND",
    0x8876086A: "D3DERR_NOTAVAILABLE",
    0x8876086B: "D3DERR_INVALIDDEVICE",
    0x8876086C: "D3DERR_INVALIDCALL",
}


class HRESULT(ctypes.c_int32):
    """Marks a result that is to be checked."""


class CallError(BackendError):
    """A Windows call failed. `name` is its code's, such as "E_INVALIDARG"."""

    name = ""


class LostCallError(CallError, DeviceLostError):
    """A call failed because its device is gone."""


def describe(code: int) -> str:
    """Such as "E_INVALIDARG (0x80070057): The parameter is incorrect"."""
    unsigned = code & 0xFFFFFFFF
    text = ""
    if sys.platform == "win32":
        text = ctypes.FormatError(ctypes.c_int32(code).value).rstrip(". ")
    known = text and text != "<no description>"  # the system has none for Direct3D 9's codes
    return f"{NAMES.get(unsigned, 'error')} (0x{unsigned:08X})" + (f": {text}" if known else "")


def check(code: int, *call: str) -> int:
    """Raise if the code is a failure. Successes are returned, since some say more than "done"."""
    if code >= 0:
        return code
    kind = LostCallError if code & 0xFFFFFFFF in LOSSES else CallError
    error = kind(f"{'::'.join(call)} failed with {describe(code)}")
    error.name = NAMES.get(code & 0xFFFFFFFF, "")
    try:
        raise error
    finally:
        del error  # or a cycle through the traceback would keep the caller's COM objects alive
