"""A photograph in any format and size, and how far a drawing of it is from the equations."""

from functools import lru_cache

import numpy as np
from PIL import Image

from benchmarks.results import WrongPictureError
from support import reference
from support.reference import Picture
from yuvkit.picture.format_names import find_format
from yuvkit.picture.frame import blank_frame
from yuvkit.picture.samples import write_codes
from yuvkit.picture.spec import describe

MATRIX = "bt601"  # the only one that OpenCV has

_LINES_CHECKED = 24
# Some scalers sample a pixel off, which shows at every edge, so sameness is judged on averages along a line.
_RUN = 32
_SAME_PICTURE = 5  # in levels


@lru_cache(maxsize=1)
def _photograph() -> np.ndarray:
    """Y, Cb and Cr from 0 to 255, of the portrait that Matplotlib ships."""
    from matplotlib.cbook import get_sample_data

    with get_sample_data("grace_hopper.jpg") as file:
        return np.asarray(Image.open(file).convert("YCbCr")).transpose(2, 0, 1)


@lru_cache(maxsize=2)
def picture(format: str, size: tuple[int, int]) -> Picture:
    """The photograph's codes in limited range, repeated at its own sharpness until it fills `size`."""
    pixel_format, codes = find_format(format), {}
    for component, levels in zip(pixel_format.color, _photograph(), strict=False):
        low, span = (16, 219) if component.name == "y" else (128 - 128 * 224 / 255, 224)
        across, down = component.subsampling
        tile = np.rint((low + levels[::down, ::across] * (span / 255)) * 2 ** (component.depth - 8))
        width, height = component.size(size)
        repeats = (-(-height // tile.shape[0]), -(-width // tile.shape[1]))
        codes[component.name] = np.tile(tile.astype(np.uint16), repeats)[:height, :width]
    return Picture(pixel_format, size, codes, {"matrix": MATRIX, "range": "limited"})


def packed(picture: Picture) -> np.ndarray:
    """The bytes of one frame with no padding."""
    planes = blank_frame(describe(picture.format, picture.size)).planes
    for component in picture.format.components:
        write_codes(planes[component.plane], component, picture.codes[component.name])
    return np.concatenate([plane.view(np.uint8).ravel() for plane in planes])


class Judge:
    """Compares lines spread over a picture, stretched to `size`, with the float64 reference."""

    def __init__(self, picture: Picture, size: tuple[int, int], filter: str, rotation: int = 0) -> None:
        self._columns, self._rows = np.arange(size[0]), np.arange(size[1])
        if rotation % 180:
            self._columns = np.linspace(0, size[0] - 1, _LINES_CHECKED).astype(int)
        else:
            self._rows = np.linspace(0, size[1] - 1, _LINES_CHECKED).astype(int)
        self._expected = []
        # The peers cannot be told where chroma lies, so each is judged by the siting that suits it.
        for siting in ("left",) if filter == "nearest" else ("left", "center"):
            options = {**picture.options, "rotation": rotation, "siting": siting}
            sited = Picture(picture.format, picture.size, picture.codes, options)
            place = ((0, 0, *size), self._columns, self._rows, filter, (1 / 128, 1 / 128))
            codes = {c.name: reference.sample(sited, c, *place) for c in picture.format.components}
            self._expected.append(255 * reference.decode(sited, codes)[..., :3])

    def worst_error(self, name: str, drawn: np.ndarray, order: str = "rgb") -> float:
        """In 8-bit levels, from the unrounded value: 0.5 is perfect. Raises if it is another picture."""
        lines = drawn[np.ix_(self._rows, self._columns)][..., [order.index(channel) for channel in "rgb"]]
        errors = min((lines - expected for expected in self._expected), key=lambda e: np.abs(e).mean())
        along = errors if len(self._rows) == _LINES_CHECKED else errors.transpose(1, 0, 2)
        runs = np.array_split(along, max(1, along.shape[1] // _RUN), axis=1)
        if (distance := np.abs([run.mean(axis=1) for run in runs]).mean()) > _SAME_PICTURE:
            raise WrongPictureError(f"{name} is {distance:.1f} levels off on average")
        return float(np.abs(errors).max())
