"""Where a caller's array lives. Everything past this module sees memory on the host.

An array on a device is copied once, by its own library, which also waits for the stream that is writing it.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from yuvkit.errors import FrameError

_PLAIN = (bytes, np.ndarray, bytearray, memoryview)
_CPU = (1, 0)  # DLPack's device type and index
_HOST_TYPES = (1, 3, 11)  # the CPU, and memory that CUDA or ROCm has pinned


def on_host(value: Any) -> tuple[Any, bool]:
    """`value` as something that NumPy reads, and whether nobody else can change that memory.

    A tensor becomes an array: a view of the host's memory, or a copy of a device's.
    """
    if isinstance(value, _PLAIN):
        return value, type(value) is bytes
    # PyTorch exports no tensor with gradients, and NumPy has no bfloat16. Files have a `detach` too.
    if hasattr(value, "detach") and hasattr(value, "__array__"):
        value = value.detach()
        value = value.float() if str(getattr(value, "dtype", "")).endswith("bfloat16") else value
    if not hasattr(value, "__dlpack__"):
        if hasattr(value, "__cuda_array_interface__"):
            raise FrameError(
                f"a {type(value).__name__} on a GPU has no __dlpack__; copy it to the host first"
            )
        return value, False
    with suppress(BufferError, RuntimeError, TypeError, ValueError), memoryview(value):
        return value, False  # such as PyAV's planes, which are read as flat buffers
    copy = True  # also for a device that DLPack has no number for
    try:
        copy = hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] not in _HOST_TYPES
        return np.from_dlpack(_HostCopy(value) if copy else value), copy
    except (BufferError, RuntimeError, TypeError, ValueError) as why:
        if copy:
            raise FrameError(
                f"the tensor cannot be copied from its device ({why}); copy it to the host first, in a type "
                "of NumPy's"
            ) from None
        raise FrameError(f"the tensor's memory cannot be shared ({why}); give it a type of NumPy's") from None


class _HostCopy:
    """Asks for the copy on NumPy's behalf, since `from_dlpack` has `device=` only from NumPy 2.1."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU

    def __dlpack__(self, **asked: Any) -> Any:
        tensor = self._tensor
        try:
            return tensor.__dlpack__(max_version=asked.get("max_version"), dl_device=_CPU, copy=True)
        except (BufferError, RuntimeError, TypeError, ValueError):
            if not hasattr(tensor, "cpu"):
                raise
        return tensor.cpu().__dlpack__()  # older releases of PyTorch lack those arguments
