"""The swscale that PyAV ships. It is called through ctypes, since PyAV would allocate every output."""

import ctypes
import weakref
from functools import cache, partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import Interpolation

from benchmarks.peers import libyuv
from benchmarks.results import CannotRunError
from benchmarks.work import Binder, Call, Slot, Work, in_turn

_FORMATS = {
    "i420": "yuv420p",
    "nv12": "nv12",
    "yuyv": "yuyv422",
    "p010": "p010le",
    "bgra": "bgra",
    "rgb": "rgb24",
}


@cache
def _library() -> ctypes.CDLL:
    package = Path(av.__file__).parent
    found = [*package.with_name("av.libs").glob("*swscale*"), *package.glob(".dylibs/*swscale*")]
    if not found:
        raise CannotRunError("this PyAV has no swscale of its own; install its wheel")
    library = ctypes.CDLL(str(found[0]))
    library.sws_getContext.restype = ctypes.c_void_p
    return library


class Context:
    """From `work.format` to `work.order`, which may name Y'CbCr too."""

    def __init__(self, work: Work, flags: int) -> None:
        library = _library()
        source, target = (int(av.VideoFormat(_FORMATS[name])) for name in (work.format, work.order))
        scaled = work.scaled or work.size
        self._height = work.size[1]
        self._pointer = ctypes.c_void_p(
            library.sws_getContext(*work.size, source, *scaled, target, int(flags), None, None, None)
        )
        weakref.finalize(self, library.sws_freeContext, self._pointer)

    def bind(self, planes: tuple[np.ndarray, ...], *out: np.ndarray) -> Call:
        def described(*arrays: np.ndarray) -> tuple[ctypes.Array, ctypes.Array]:
            pointers = (ctypes.c_void_p * 4)(*[array.ctypes.data for array in arrays])
            return pointers, (ctypes.c_int * 4)(*[array.strides[0] for array in arrays])

        return partial(
            _library().sws_scale, self._pointer, *described(*planes), 0, self._height, *described(*out)
        )


def chains(work: Work) -> dict[str, Binder]:
    if work.scaled:
        settings = {"fast bilinear": Interpolation.FAST_BILINEAR, "bilinear": Interpolation.BILINEAR}
    elif work.filter == "nearest":
        settings = {"point": Interpolation.POINT}
    else:  # without ACCURATE_RND, I420 takes a shortcut that repeats chroma whatever else is asked
        exact = Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND
        settings = {"full chroma": Interpolation.BILINEAR | exact}
    upright = np.empty((*work.scaled[::-1], 4), np.uint8) if work.rotation else None

    def bind(context: Context, slot: Slot) -> Call:
        if upright is None:
            return context.bind(slot.planes, slot.out)
        # It has no turn of its own.
        turn = libyuv.call("ARGBRotate", upright, slot.out, *work.scaled, work.rotation)
        return in_turn(context.bind(slot.planes, upright), turn)

    return {name: partial(bind, Context(work, flags)) for name, flags in settings.items()}
