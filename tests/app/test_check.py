import json
import os
import sys

import pytest

from support.backends import open_renderer
from support.wayland import Compositor
from yuvkit.app.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="restricts Mesa's drivers, on Linux")


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SDL_KMSDRM_DEVICE_INDEX", "999")


@pytest.fixture
def inject(tmp_path, monkeypatch):
    """Give the check's own process a fault: as `gles3` uploads, or in some other method."""

    def inject(statement, module="backends.gpu.uploads", method="Uploader.add"):
        open_renderer("gles3").close()
        (tmp_path / "sitecustomize.py").write_text(
            f"import os, yuvkit.{module}\nyuvkit.{module}.{method} = lambda *_: {statement}\n"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return inject


def report_on(backend, capsys, status=0):
    assert main(["check", "--backend", backend, "--json"]) == status
    (report,) = json.loads(capsys.readouterr().out)["backends"]
    return report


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
    report = report_on("gles2", capsys)
    assert (report["status"], report["adapter"], report["filters"]) == (
        "ok",
        adapter,
        ["nearest", "bilinear"],
    )
    assert report["worst_error"] <= 6 and report["window"] is None


@pytest.mark.parametrize(("fault", "reason"), [("None", "levels off"), ("os._exit(11)", "it crashed")])
def test_a_back_end_that_starts_and_fails_is_an_error(inject, capsys, fault, reason):
    inject(fault)
    assert main(["check", "--backend", "gles3"]) == 1
    assert reason in capsys.readouterr().out.partition("gles3 draws wrongly: ")[2]


@pytest.mark.parametrize("backend", ["cpu", "vulkan", "gl"])
def test_with_a_display_a_screenshot_of_a_window_is_compared(screen, monkeypatch, capsys, backend):
    open_renderer(backend).close()
    monkeypatch.setenv("DISPLAY", screen.name)
    assert report_on(backend, capsys)["window"] == "ok"


@pytest.mark.parametrize(("fault", "reason"), [("True", "levels off"), ("os._exit(11)", "it crashed")])
def test_a_window_that_fails_where_a_readback_is_right_is_an_error(
    screen, monkeypatch, inject, capsys, fault, reason
):
    monkeypatch.setenv("DISPLAY", screen.name)
    inject(fault, "backends.gles.device", "GlDevice.present")
    assert main(["check", "--backend", "gles3"]) == 1
    table, _, why = capsys.readouterr().out.partition("gles3 draws wrongly in a window: ")
    assert table.splitlines()[1].split()[:3] == ["gles3", "ok", "wrong"] and reason in why


def test_a_back_end_that_draws_only_in_a_window_says_so(screen, monkeypatch, capsys):
    open_renderer("gl").close()
    monkeypatch.setenv("DISPLAY", screen.name)
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "absent.json")
    assert main(["check", "--backend", "gl"]) == 0
    output = capsys.readouterr().out
    assert output.splitlines()[1].split()[:3] == ["gl", "unavailable", "ok"]
    assert "gl is unavailable off screen: " in output


def test_wayland_gives_no_screenshot(monkeypatch, capsys):
    with Compositor() as compositor:
        for name in ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY"):
            monkeypatch.setenv(name, compositor.env[name])
        assert report_on("cpu", capsys)["window"] == "unseen"
