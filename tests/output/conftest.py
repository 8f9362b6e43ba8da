import pytest

from support import needs


def forget_programs():
    from yuvkit.output import drawing, layers

    for cached in (drawing._parts, drawing._from_rgb, layers._layer_program):
        cached.cache_clear()


@pytest.fixture(params=["c", "numpy"])
def loops(request, monkeypatch):
    """Runs a test with the C core, and again as an install without it does."""
    from yuvkit.backends import numpy_loops
    from yuvkit.output import drawing, layers, passes, streams

    if request.param == "c":
        needs.module("yuvkit.core")
    else:
        for module in (drawing, layers, passes, streams):
            monkeypatch.setattr(module, "host", lambda: numpy_loops)
    forget_programs()
    yield request.param
    forget_programs()
