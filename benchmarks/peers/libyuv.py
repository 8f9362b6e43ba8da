"""libyuv, through ctypes. Its "ARGB" is B, G, R, A in memory, and its "RAW" is R, G, B."""

import ctypes
import ctypes.util
from functools import cache, partial
from typing import Any

import numpy as np

from benchmarks.results import CannotRunError
from benchmarks.work import Binder, Call, Slot, Work, in_turn

_BILINEAR = 2  # two taps, as ours


@cache
def _library() -> ctypes.CDLL:
    if not (path := ctypes.util.find_library("yuv")):
        raise CannotRunError("libyuv is not installed; on Debian it is libyuv-dev")
    return ctypes.CDLL(path)


def call(function: str, *arguments: Any) -> Call:
    """An array stands for its address and its stride, and a string for that table of constants."""
    flat: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            flat += [argument.ctypes.data_as(ctypes.c_void_p), argument.strides[0] // argument.itemsize]
        elif isinstance(argument, str):
            flat.append(ctypes.byref(ctypes.c_char.in_dll(_library(), argument)))
        else:
            flat.append(argument)
    return partial(getattr(_library(), function), *flat)


def _planes(size: tuple[int, int], *shrinks: tuple[float, int]) -> list[np.ndarray]:
    return [np.empty((-(-size[1] // down), int(-(-size[0] // across))), np.uint8) for across, down in shrinks]


def _i420(size: tuple[int, int]) -> list[np.ndarray]:
    return _planes(size, (1, 1), (2, 2), (2, 2))


def _bgra(size: tuple[int, int]) -> np.ndarray:
    return np.empty((size[1], size[0], 4), np.uint8)


def chains(work: Work) -> dict[str, Binder]:
    return _scaling(work) if work.scaled else _converting(work)


def _converting(work: Work) -> dict[str, Binder]:
    size, rgb, nearest = work.size, work.order == "rgb", work.filter == "nearest"
    bgra, half = _bgra(size), _planes(size, (2, 2), (2, 2))
    i422 = _planes(size, (1, 1), (2, 1), (2, 1))

    def from_i420(y: np.ndarray, u: np.ndarray, v: np.ndarray, out: np.ndarray) -> Call:
        if nearest:
            return call("I420ToRAW" if rgb else "I420ToARGB", y, u, v, out, *size)
        if rgb:
            return call("I420ToRGB24MatrixFilter", y, v, u, out, "kYvuI601Constants", *size, _BILINEAR)
        return call("I420ToARGBMatrixFilter", y, u, v, out, "kYuvI601Constants", *size, _BILINEAR)

    def bind(slot: Slot) -> Call:
        planes, target = slot.planes, bgra if rgb else slot.out
        if work.format == "i420":
            return from_i420(*planes, slot.out)
        if work.format == "nv12" and nearest:
            return call("NV12ToRAW" if rgb else "NV12ToARGB", *planes, slot.out, *size)
        if work.format == "nv12":
            split = call("SplitUVPlane", planes[1], *half, *half[0].shape[::-1])
            return in_turn(split, from_i420(planes[0], *half, slot.out))
        if work.format == "yuyv" and nearest:
            steps = [call("YUY2ToARGB", *planes, target, *size)]
        elif work.format == "yuyv":
            steps = [
                call("YUY2ToI422", *planes, *i422, *size),
                call("I422ToARGBMatrixFilter", *i422, target, "kYuvI601Constants", *size, _BILINEAR),
            ]
        elif nearest:
            steps = [call("P010ToARGBMatrix", *planes, target, "kYuvI601Constants", *size)]
        else:
            steps = [call("P010ToARGBMatrixFilter", *planes, target, "kYuvI601Constants", *size, _BILINEAR)]
        return in_turn(*steps, *([call("ARGBToRAW", bgra, slot.out, *size)] if rgb else []))

    return {"convert": bind}


def _scaling(work: Work) -> dict[str, Binder]:
    """I420 to BGRA, with the steps in every useful order."""
    size, scaled, shown, turn = work.size, work.scaled, work.out_size, work.rotation
    small, turned, turned_whole = _i420(scaled), _i420(shown), _i420(size[::-1])
    whole_bgra = _bgra(size[::-1] if turn else size)

    def scale_first(slot: Slot) -> Call:
        return in_turn(
            call("I420Scale", *slot.planes, *size, *small, *scaled, _BILINEAR),
            *([call("I420Rotate", *small, *turned, *scaled, turn)] if turn else []),
            call("I420ToARGB", *(turned if turn else small), slot.out, *shown),
        )

    def turn_first(slot: Slot) -> Call:
        return in_turn(
            call("I420Rotate", *slot.planes, *turned_whole, *size, turn),
            call("I420Scale", *turned_whole, *size[::-1], *turned, *shown, _BILINEAR),
            call("I420ToARGB", *turned, slot.out, *shown),
        )

    def scale_last(slot: Slot) -> Call:
        whole = whole_bgra.shape[1::-1]
        return in_turn(
            *([call("I420Rotate", *slot.planes, *turned_whole, *size, turn)] if turn else []),
            call("I420ToARGB", *(turned_whole if turn else slot.planes), whole_bgra, *whole),
            call("ARGBScale", whole_bgra, *whole, slot.out, *shown, _BILINEAR),
        )

    return {
        "scale first": scale_first,
        "scale last": scale_last,
        **({"turn first": turn_first} if turn else {}),
    }


def to_yuv(work: Work, source: tuple[np.ndarray, ...], target: tuple[np.ndarray, ...]) -> Call:
    """From `work.format` to I420 or NV12, in two steps where it has no function for the pair."""
    size, names = work.size, {"bgra": "ARGB", "rgb": "RAW", "yuyv": "YUY2"}
    if work.scaled != size:
        return call("I420Scale", *source, *size, *target, *work.scaled, _BILINEAR)
    if work.format == "p010":  # the scale keeps the top 8 of 16 bits
        planes = zip(source, target, strict=True)
        return in_turn(
            *(call("Convert16To8Plane", words, out, 256, *out.shape[::-1]) for words, out in planes)
        )
    if (work.format, work.order) == ("rgb", "nv12"):
        _, u, v = _i420(size)
        merge = call("MergeUVPlane", u, v, target[1], *u.shape[::-1])
        return in_turn(call("RAWToI420", *source, target[0], u, v, *size), merge)
    return call(
        f"{names.get(work.format, work.format.upper())}To{work.order.upper()}", *source, *target, *size
    )
