"""What the tests that run on Windows share: a known picture, ways into the back ends, and injected faults."""

import yuvkit as yk
from support import reference
from support.pictures import frame_of, noise
from yuvkit.backends import hresult

PICTURE = noise("nv12", (32, 24))
FRAME = frame_of(PICTURE)
VIEW = yk.View(filter="nearest", fit="stretch")
CODES = {name: code - 2**32 for code, name in hresult.NAMES.items()}


def is_picture(pixels, picture=PICTURE):
    """Whether these RGB or RGBA pixels are the picture, stretched over them."""
    return reference.errors(pixels, picture, pixels.shape[1::-1], filter="nearest", fit="stretch").max() <= 1


def com_device(backend):
    return backend._card.device if backend.name == "d3d9" else backend._device._device


def references(interface):
    """For a device these include one for each object made from it."""
    interface.AddRef()
    return interface.Release()


def inject(monkeypatch, interface, method, result):
    """While `result(*arguments)` gives an HRESULT, or its name, the call returns that and does nothing."""
    real = getattr(interface, method)

    def call(self, *arguments):
        code = result(*arguments)
        if code is None:
            return real.__get__(self, interface)(*arguments)
        return hresult.check(CODES.get(code, code), interface.__name__, method)

    monkeypatch.setattr(interface, method, call)


def once(*codes):
    left = list(codes)
    return lambda *arguments: left.pop(0) if left else None
