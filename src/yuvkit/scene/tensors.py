"""Numbers as models return them: arrays, nested lists and tensors on any device."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ArgumentTypeError, FrameError, OptionError
from yuvkit.picture.storage import on_host


def numeric_array(what: str, value: Any, rows: str = "rows of one length") -> NDArray[Any]:
    """An array of booleans, integers or floats, which may share `value`'s memory."""
    try:
        array = np.asarray(on_host(value)[0])
    except FrameError as why:
        raise ArgumentTypeError(f"{what} cannot be read as an array: {why}") from None
    except ValueError:
        raise OptionError(f"{what} must be numbers in {rows}") from None
    except (TypeError, RuntimeError) as why:
        raise ArgumentTypeError(
            f"{what} cannot be read as an array ({why}); for a tensor on a GPU, pass tensor.cpu()"
        ) from None
    if array.dtype.kind not in "biuf":
        raise OptionError(
            f"{what} must be an array or a list of numbers, got {type(value).__name__} of {array.dtype}"
        )
    return array
