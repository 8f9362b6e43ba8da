import atexit
import os

import pytest

pytest.register_assert_rewrite("support")

from support import backends  # noqa: E402
from support.screen import Screen  # noqa: E402

# Mesa's software drivers spend most of a test compiling; this skips their optimiser, and changes no pixel.
os.environ.setdefault("GALLIVM_PERF", "nopt")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest go first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.path.name != "test_under_wine.py")


@pytest.fixture(scope="session", params=backends.NAMES)
def renderer(request):
    """Each back end in turn, shared by all the tests that take it."""
    with backends.open_renderer(request.param) as renderer:
        yield renderer


@pytest.fixture(scope="session")
def screen():
    """The X server on which this process's own windows open."""
    return _SCREEN[0] if _SCREEN else _start_screen()


# Xlib ends the process when its server goes, so the server has to outlive every toolkit's exit handler.
_SCREEN = []
atexit.register(lambda: [screen.close() for screen in _SCREEN])


def _start_screen():
    _SCREEN.append(Screen())
    os.environ["DISPLAY"] = _SCREEN[0].name
    os.environ.pop("WAYLAND_DISPLAY", None)
    return _SCREEN[0]
