"""Colouring an `Image` of one number for each pixel, such as heat or depth.

It is coloured before the back end enlarges it. That is twice as fast as colouring every output pixel, and at
a step in depth it fades from one colour to the other, with no fringe of the depths between.
"""

from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from yuvkit.picture.arrays import holds_samples
from yuvkit.picture.decode import decoded
from yuvkit.picture.frame import Frame, spec_of
from yuvkit.picture.pixel_format import Size, divide_up
from yuvkit.scene.look import Look, color_steps, settled
from yuvkit.scene.overlays.raster import Bitmap
from yuvkit.scene.stages import Table

_FEWEST_SAMPLES = 128  # a side; neighbours in a coarser map are so far apart that their colours mix badly
_FAR_OUT = 1e6  # of range, in place of infinity
_GRAYS = Table(np.arange(256, dtype=np.uint32) * 0x010101)


class HeatMap:
    def __init__(self, array: NDArray[Any], look: Look) -> None:
        if not holds_samples(array.dtype):
            if array.dtype.kind in "iu":  # nobody means the range of 64 bits
                look = look._replace(levels=look.levels or "auto")
            array = array.astype(np.float64)
        frame = decoded(Frame.from_array(np.ascontiguousarray(array)))
        ((gain, _, _, offset), *_), stages = color_steps(spec_of(frame), settled(look, frame))
        with np.errstate(over="ignore"):
            values = (
                frame.planes[0].astype(np.float32, copy=False) + np.float32(offset / gain)
            ) * np.float32(gain)
        self._values = values.clip(-_FAR_OUT, _FAR_OUT, out=values)  # 0 to 1 spans the levels
        self._table = stages[-1].table if stages else _GRAYS
        self.size = frame.size
        self.opaque = not np.isnan(values.min())

    def refinement(self, drawn: Size, filter: str) -> int:
        """How many times to enlarge the numbers before they are coloured."""
        room = min(drawn[0] // self.size[0], drawn[1] // self.size[1])
        return 1 if filter == "nearest" else max(1, min(divide_up(_FEWEST_SAMPLES, max(self.size)), room))

    def colored(self, refinement: int, filter: str) -> Bitmap:
        """RGBA, clear where the nearest number is NaN."""
        values = self._values
        if refinement > 1:
            known = ~np.isnan(values)
            sums, weights = (_enlarged(part, refinement, filter) for part in (np.nan_to_num(values), known))
            values = np.where(
                _enlarged(known, refinement, "nearest"), sums / np.maximum(weights, 1e-6), np.nan
            )
        words = self._table.look_up(values).view(np.uint32) | np.uint32(0xFF000000)
        if not self.opaque:
            words[np.isnan(values)] = 0
        return words[..., None].view(np.uint8)


def _enlarged(values: NDArray[Any], times: int, filter: str) -> NDArray[np.float32]:
    image = PIL.Image.fromarray(values.astype(np.float32))
    return np.asarray(
        image.resize((times * image.width, times * image.height), PIL.Image.Resampling[filter.upper()])
    )
