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

_FEWEST_SAMPLES = 128  # a side; neighbours in a coarser map are so far apart that their colours mix badly
_FAR_OUT = 1e9  # in place of infinity, which a filter would turn to NaN
_GRAYS = np.arange(256, dtype=np.uint32) * 0x010101 | 0xFF000000


class HeatMap:
    def __init__(self, array: NDArray[Any], look: Look) -> None:
        if not holds_samples(array.dtype):
            if array.dtype.kind in "iu":  # nobody means the range of 64 bits
                look = look._replace(levels=look.levels or "auto")
            array = array.astype(np.float64)
        frame = decoded(Frame.from_array(np.ascontiguousarray(array)))
        ((gain, _, _, offset), *_), stages = color_steps(spec_of(frame), settled(look, frame))
        self._table = stages[-1].table.entries if stages else _GRAYS
        with np.errstate(over="ignore"):  # each value becomes a position in the table, plus a half
            self._values = np.add(frame.planes[0], offset / gain, dtype=np.float32)
            self._values *= gain * (len(self._table) - 1)
        self._values += 0.5
        self.size = frame.size
        self.opaque = not np.isnan(self._values.min())

    def refinement(self, drawn: Size, filter: str) -> int:
        """How many times to enlarge the numbers before they are coloured."""
        room = min(drawn[0] // self.size[0], drawn[1] // self.size[1])
        return 1 if filter == "nearest" else max(1, min(divide_up(_FEWEST_SAMPLES, max(self.size)), room))

    def colored(self, refinement: int, filter: str) -> Bitmap:
        """RGBA, clear where the nearest number is NaN."""
        values, known = self._values, None
        if not self.opaque:
            known = ~np.isnan(values)
            values = np.where(known, values, 0)
        if refinement > 1:
            values = _enlarged(values.clip(-_FAR_OUT, _FAR_OUT), refinement, filter)
            if known is not None:
                values = values / np.maximum(_enlarged(known, refinement, filter), 1e-6)
                known = _enlarged(known, refinement, "nearest") > 0
        words = self._table.take(values.clip(0, len(self._table) - 1).astype(np.intp))
        return (words if known is None else words * known)[..., None].view(np.uint8)


def _enlarged(values: NDArray[Any], times: int, filter: str) -> NDArray[np.float32]:
    image = PIL.Image.fromarray(values.astype(np.float32))
    return np.asarray(
        image.resize((times * image.width, times * image.height), PIL.Image.Resampling[filter.upper()])
    )
