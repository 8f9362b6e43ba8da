import contextlib

import pytest

from support import backends, windows
from support.windows import managed_screen  # noqa: F401


@pytest.fixture(params=backends.NAMES)
def backend(request):
    return request.param


@pytest.fixture
def open_window(screen):
    """Opens windows that are closed after the test."""
    with contextlib.ExitStack() as stack:

        def open_window(backend="cpu", size=(96, 64), position=(20, 30), title="test", **options):
            return stack.enter_context(
                windows.open_window(backend, title, size, position=position, **options)
            )

        yield open_window
