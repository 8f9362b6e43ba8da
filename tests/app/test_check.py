import json
import os
import sys

import pytest

from support.backends import open_renderer
from yuvkit.app.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="restricts Mesa's drivers, on Linux")


@pytest.fixture
def inject(tmp_path, monkeypatch):
    """Give the trial's own process a fault, as `gles3` uploads."""

    def inject(statement):
        open_renderer("gles3").close()
        (tmp_path / "sitecustomize.py").write_text(
            "import os\n"
            "from yuvkit.backends.gpu.uploads import Uploader\n"
            f"Uploader.add = lambda *_: {statement}\n"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return inject


def test_the_table_has_what_works_and_why_the_rest_does_not(monkeypatch, capsys):
    monkeypatch.setenv("VK_ICD_FILENAMES", "absent.json")
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "absent.json")
    assert main(["check"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines[1:3]] == [["cpu", "ok"], ["numpy", "ok"]]
    reasons = dict(line.split(" is unavailable: ") for line in lines if " is unavailable: " in line)
    assert set(reasons) == {"vulkan", "gles3", "gl", "gles2", "metal", "d3d12", "d3d11", "d3d9"}
    assert "mesa-vulkan-drivers" in reasons["vulkan"]


def test_a_gpu_back_end_reports_its_adapter(capsys):
    with open_renderer("gles2") as renderer:
        adapter = renderer.backend.caps.adapter
    assert main(["check", "--backend", "gles2", "--json"]) == 0
    (report,) = json.loads(capsys.readouterr().out)["backends"]
    assert (report["status"], report["adapter"], report["filters"]) == (
        "ok",
        adapter,
        ["nearest", "bilinear"],
    )
    assert report["worst_error"] <= 6


@pytest.mark.parametrize(("fault", "reason"), [("None", "levels off"), ("os._exit(11)", "it crashed")])
def test_a_back_end_that_starts_and_fails_is_an_error(inject, capsys, fault, reason):
    inject(fault)
    assert main(["check", "--backend", "gles3"]) == 1
    assert reason in capsys.readouterr().out.partition("gles3 draws wrongly: ")[2]
