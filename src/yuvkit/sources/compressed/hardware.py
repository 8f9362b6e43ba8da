"""`hwaccel=`: decoding on a device, from which PyAV copies each picture back to the host."""

from functools import cache
from typing import Any

from yuvkit.errors import SourceError
from yuvkit.options import choice
from yuvkit.picture.pyav import load_av

_PURPOSE = "hwaccel= decodes on a device"


def accelerator(name: object) -> Any:
    """What `av.open` takes for this kind of device. Raises unless there is one that starts."""
    hwaccel = load_av(_PURPOSE).codec.hwaccel
    return hwaccel.HWAccel(
        _working(choice("hwaccel", name, [kind.name for kind in hwaccel.HWDeviceType][1:]))
    )


@cache
def _working(name: str) -> str:
    """Tried apart from any source, since PyAV reports a missing device as it does a missing file."""
    av = load_av(_PURPOSE)
    built = av.codec.hwaccel.hwdevices_available()
    configs = av.Codec("h264", "r").hardware_configs  # which every kind of device decodes
    usable = sorted({config.device_type.name for config in configs if config.is_supported} & {*built})
    if name not in usable:
        remedy = f"use {' or '.join(usable)}, or leave" if usable else "leave"
        raise SourceError(f"this build of PyAV cannot decode on {name}; {remedy} hwaccel= out")
    try:
        av.CodecContext.create("h264", "r", hwaccel=av.codec.hwaccel.HWAccel(name))
    except av.FFmpegError:  # whose text, such as "Operation not permitted", would mislead
        raise SourceError(
            f"no {name} device starts here; install its driver, or leave hwaccel= out"
        ) from None
    return name
