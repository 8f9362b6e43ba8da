"""OpenCV. It has no P010, and does not interpolate chroma."""

from functools import partial

import cv2
import numpy as np

from benchmarks.work import Binder, Call, Slot, Work, in_turn

_FORMATS = {"i420": "I420", "nv12": "NV12", "yuyv": "YUY2"}


def _convert(work: Work, data: np.ndarray, out: np.ndarray) -> Call:
    code = getattr(cv2, f"COLOR_YUV2{work.order.upper()}_{_FORMATS[work.format]}")
    height, width, _ = out.shape
    return partial(
        cv2.cvtColor, data.reshape((height, width, 2) if work.format == "yuyv" else (-1, width)), code, out
    )


def _resize(source: np.ndarray, target: np.ndarray) -> Call:
    return partial(cv2.resize, source, target.shape[1::-1], target, interpolation=cv2.INTER_LINEAR)


def _turn(source: np.ndarray, target: np.ndarray) -> Call:
    return partial(cv2.rotate, source, cv2.ROTATE_90_CLOCKWISE, target)


def _i420(size: tuple[int, int]) -> tuple[np.ndarray, list[np.ndarray]]:
    width, height = size
    data = np.empty(width * height * 3 // 2, np.uint8)
    y, u, v = np.split(data, [width * height, width * height * 5 // 4])
    return data, [y.reshape(height, width), u.reshape(height // 2, -1), v.reshape(height // 2, -1)]


def chains(work: Work) -> dict[str, Binder]:
    cv2.setNumThreads(work.threads)
    if work.scaled:
        return _scaling(work, work.scaled)
    if work.filter != "nearest" or work.format not in _FORMATS:
        return {}
    return {"convert": lambda slot: _convert(work, slot.data, slot.out)}


def _scaling(work: Work, scaled: tuple[int, int]) -> dict[str, Binder]:
    whole, upright = (np.empty((height, width, 4), np.uint8) for width, height in (work.size, scaled))

    def scale_last(slot: Slot) -> Call:
        steps = (
            [_resize(whole, upright), _turn(upright, slot.out)]
            if work.rotation
            else [_resize(whole, slot.out)]
        )
        return in_turn(_convert(work, slot.data, whole), *steps)

    if scaled[0] % 2 or scaled[1] % 2:  # its I420 has even sides
        return {"scale last": scale_last}
    (small, small_planes), (turned, turned_planes) = _i420(scaled), _i420(work.out_size)

    def scale_first(slot: Slot) -> Call:
        return in_turn(
            *map(_resize, slot.planes, small_planes),
            *(map(_turn, small_planes, turned_planes) if work.rotation else ()),
            _convert(work, turned if work.rotation else small, slot.out),
        )

    return {"scale first": scale_first, "scale last": scale_last}
