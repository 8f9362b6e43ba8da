"""examples/gstreamer_appsink.py, on a real pipeline."""

import sys
from pathlib import Path

import pytest

from support import needs, pictures
from support.processes import run_python
from support.windows import program, shows

EXAMPLE = needs.ROOT / "examples" / "gstreamer_appsink.py"
DEBIAN_S_GI = Path("/usr/lib/python3/dist-packages/gi")

PROGRAM = """
    import runpy, sys
    import yuvkit as yk

    example = runpy.run_path(sys.argv[1])
    for format in "I420 NV12 RGB RGBP YUY2 v210 P010_10LE NV12_4L4 UYVP".split():
        source = "videotestsrc num-buffers=2 pattern=solid-color foreground-color=0xffc08020"
        for sample in example["samples"](f"{source} ! video/x-raw,format={format},width=322,height=242"):
            with example["frame_of"](sample) as frame:
                print(abs(yk.to_rgb(frame).astype(int) - (0xC0, 0x80, 0x20)).max())
"""


@pytest.fixture
def with_gi(tmp_path):
    """A folder for PYTHONPATH with Debian's PyGObject, and nothing else of Debian's."""
    if not list(DEBIAN_S_GI.glob("_gi.cpython-{}{}-*".format(*sys.version_info))):
        needs.missing("python3-gi is not installed for this version of Python")
    (tmp_path / "gi").symlink_to(DEBIAN_S_GI)
    return str(tmp_path)


def test_each_sample_is_the_picture(with_gi):
    errors = list(map(int, run_python(PROGRAM, EXAMPLE, PYTHONPATH=with_gi).split()))
    assert len(errors) == 18
    assert max(errors) <= 2


def test_the_window_shows_it(with_gi, screen):
    command = ["env", f"PYTHONPATH={with_gi}", sys.executable, EXAMPLE]
    source = "videotestsrc is-live=true pattern=red ! video/x-raw,format=I420,width=426,height=240"
    red = pictures.flat("i420", (2, 2), y=81, u=90, v=240)
    with program(screen, [*command, source], "^GStreamer$") as running:
        running.wait_until(lambda pixels: shows(pixels[100:102, 200:202], red))
        running.press("Escape")
        assert running.finish() == ""
