import sys

import pytest

import yuvkit as yk


@pytest.mark.skipif(sys.platform == "win32", reason="this is Windows")
@pytest.mark.parametrize("backend", ["d3d11", "d3d9"])
def test_other_systems_are_told_why(backend):
    with pytest.raises(yk.BackendError, match="Direct3D exists only on Windows"):
        yk.Renderer(backend)
