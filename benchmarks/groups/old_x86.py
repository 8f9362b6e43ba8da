"""As on x86 with no AVX: our SSE4.1 tier beside libyuv limited to SSE4, on one thread."""

import ctypes.util
from collections.abc import Iterator

from benchmarks.contest import contest
from benchmarks.groups.output import conversion
from benchmarks.results import CannotRunError, Row, Wanted
from benchmarks.work import Work
from yuvkit import core

_HD, _UHD = (1920, 1080), (3840, 2160)
_UP_TO_SSE42 = 0x1FF  # libyuv's kCpuHas flags, from kCpuInitialized to kCpuHasSSE42
_WORK = {
    **{
        f"1080p {format.upper()} to BGRA, {chroma} chroma": Work(format, _HD, "bgra", filter)
        for chroma, filter in (("repeated", "nearest"), ("interpolated", "bilinear"))
        for format in ("i420", "nv12")
    },
    "1080p I420 to 720p BGRA": Work("i420", _HD, "bgra", "bilinear", (1280, 720)),
    "4K I420 to 1080p BGRA": Work("i420", _UHD, "bgra", "bilinear", _HD),
    "720p I420 to 1080p BGRA": Work("i420", (1280, 720), "bgra", "bilinear", _HD),
    "1080p I420 to 640x360 BGRA": Work("i420", _HD, "bgra", "bilinear", (640, 360)),
}
_CONVERSIONS = {
    "1080p BGRA to NV12": ("bgra", "nv12", _HD),
    "1080p RGB to I420": ("rgb", "i420", _HD),
    "1080p YUYV to I420": ("yuyv", "i420", _HD),
    "1080p I420 to 720p I420": ("i420", "i420", (1280, 720)),
}


def run(wanted: Wanted) -> Iterator[Row]:
    if "sse41" not in core.TIERS or not (path := ctypes.util.find_library("yuv")):
        raise CannotRunError("it needs an x86 processor, and libyuv")
    libyuv, before = ctypes.CDLL(path), core.tier()
    libyuv.MaskCpuFlags(_UP_TO_SSE42)
    core.set_tier("sse41")
    try:
        for title, work in _WORK.items():
            if wanted(title):
                yield contest(title, work, only="libyuv")
        for title, arguments in _CONVERSIONS.items():
            if wanted(title):
                yield conversion(title, *arguments, only_libyuv=True)
    finally:
        libyuv.MaskCpuFlags(-1)
        core.set_tier(before)
