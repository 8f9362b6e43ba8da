"""Numbers as models return them: arrays, nested lists and CPU tensors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ArgumentTypeError, OptionError


def numeric_array(what: str, value: Any, rows: str = "rows of one length") -> NDArray[Any]:
    """An array of booleans, integers or floats, which may share `value`'s memory."""
    if hasattr(value, "detach"):  # PyTorch lends NumPy neither a tensor with gradients nor one in bfloat16
        value = value.detach()
        value = value.float() if str(getattr(value, "dtype", "")).endswith("bfloat16") else value
    only_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
    try:
        array = np.from_dlpack(value) if only_dlpack else np.asarray(value)
    except ValueError:
        raise OptionError(f"{what} must be numbers in {rows}") from None
    except (TypeError, RuntimeError, BufferError) as why:
        raise ArgumentTypeError(
            f"{what} cannot be read as an array ({why}); for a tensor on a GPU, pass tensor.cpu()"
        ) from None
    if array.dtype.kind not in "biuf":
        raise OptionError(
            f"{what} must be an array or a list of numbers, got {type(value).__name__} of {array.dtype}"
        )
    return array
