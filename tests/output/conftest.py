import pytest

from support import needs
from yuvkit.backends import numpy_loops
from yuvkit.output import drawing, layers, passes, streams


@pytest.fixture(params=["c", "numpy"])
def loops(request, monkeypatch):
    """Runs a test with the C core, and again as an install without it does."""
    needs.module("yuvkit.core")
    if request.param == "numpy":
        for module in (drawing, layers, streams):
            monkeypatch.setattr(module, "host", lambda: numpy_loops)
        monkeypatch.setattr(passes.Program, "run", passes.Program.run_in_numpy)
    return request.param
