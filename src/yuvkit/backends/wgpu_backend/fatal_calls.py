"""wgpu's C functions that panic when the driver fails, made to raise `DeviceLostError` instead.

On Windows, and without the C core, they are called as they are and a panic ends the process.
"""

from collections.abc import Callable
from typing import Any

from yuvkit.backends.wgpu_backend.internals import ffi, lib
from yuvkit.errors import BackendUnavailableError, DeviceLostError

try:
    from yuvkit._guard import call_past_abort as _call
except ImportError:
    _call = None  # type: ignore[assignment]

_WORD = ffi.typeof("size_t")
_panicked_in: list[str] = []


def check_no_panic() -> None:
    """After one, Rust takes the thread to be unwinding for good, and wgpu would free nothing again."""
    if _panicked_in:
        raise BackendUnavailableError(f"its driver failed in {_panicked_in[0]}, and it cannot start again")


def has_panicked() -> bool:
    return bool(_panicked_in)


def _guarded(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(lib, name)
    if _call is None:
        return function
    address = int(ffi.cast(_WORD, function))

    def call(*arguments: Any) -> Any:
        result = _call(address, *[int(ffi.cast(_WORD, argument)) for argument in arguments])
        if result is None:
            _panicked_in.append(name)
            raise DeviceLostError(f"the driver failed in {name}")
        return result

    return call


# Pass pointers as cffi objects. Only the last has a result: an address, for `ffi.cast`.
configure_surface = _guarded("wgpuSurfaceConfigure")
get_current_texture = _guarded("wgpuSurfaceGetCurrentTexture")
release_texture = _guarded("wgpuTextureRelease")
release_surface = _guarded("wgpuSurfaceRelease")
submit = _guarded("wgpuQueueSubmit")
poll = _guarded("wgpuDevicePoll")
get_mapped_range = _guarded("wgpuBufferGetMappedRange")
