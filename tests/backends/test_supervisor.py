"""Choice, self-check and recovery. The drivers are real; only the faults are injected."""

import json
import logging
import sys

import pytest

import yuvkit as yk
from support import needs
from support.backends import assert_draws, open_renderer
from support.pictures import frame_of, noise
from support.processes import run_python
from yuvkit.backends import registry
from yuvkit.backends.gpu.device import choose_adapter
from yuvkit.backends.interface import Request, Stats
from yuvkit.errors import DeviceLostError

PICTURE = noise("nv12", (37, 19))
FRAME = frame_of(PICTURE)

on_mesa = pytest.mark.skipif(sys.platform != "linux", reason="restricts Mesa's drivers, on Linux")


@pytest.fixture(autouse=True)
def no_default(monkeypatch):
    monkeypatch.delenv("YUVKIT_BACKEND", raising=False)


@pytest.fixture
def software_gpus():
    """`auto` with adapter="software" goes down the whole chain on a machine with no GPU."""
    for name in ("vulkan", "gles3"):
        open_renderer(name).close()
    return {"backend": "auto", "adapter": "software"}


def failing(times, draw):
    """`draw`, but losing the device on the first calls."""
    left = iter(range(times))

    def call(*arguments):
        if next(left, None) is not None:
            raise DeviceLostError("injected")
        return draw(*arguments)

    return call


def test_the_environment_sets_the_default_and_an_argument_beats_it(monkeypatch):
    monkeypatch.setenv("YUVKIT_BACKEND", "NumPy")
    assert yk.Renderer().backend.name == "numpy"
    assert yk.Renderer("cpu").backend.name == "cpu"
    monkeypatch.setenv("YUVKIT_BACKEND", "glide")
    with pytest.raises(yk.Error, match="YUVKIT_BACKEND 'glide'; use one of auto, wgpu"):
        yk.Renderer()


@pytest.mark.parametrize(
    ("platform", "order"),
    [
        ("linux", "vulkan gles3 gl gles2 cpu numpy"),
        ("darwin", "metal gles3 gles2 gl cpu numpy"),
        ("win32", "d3d11 d3d12 gl d3d9 cpu numpy"),
    ],
)
def test_hardware_comes_first(monkeypatch, platform, order):
    monkeypatch.setattr(sys, "platform", platform)
    assert registry.auto_order() == tuple(order.split())


@on_mesa
@pytest.mark.parametrize("name", ["metal", "d3d12", "d3d11", "d3d9"])
def test_a_named_back_end_never_falls_back(name):
    with pytest.raises(yk.BackendError, match=f"the {name} back end cannot start: .*(Windows|macOS)"):
        yk.Renderer(name)


@on_mesa
def test_auto_loads_no_driver_where_there_is_no_gpu(screen):
    if not registry.why_no_gpu():
        pytest.skip("this machine has a GPU")
    program = "import sys, yuvkit as yk; print(yk.Window().backend.name, 'wgpu' in sys.modules)"
    assert run_python(program, env=screen.env).split() == ["cpu", "False"]


def test_off_screen_auto_takes_the_cpu_even_beside_a_gpu(monkeypatch):
    needs.module("yuvkit.backends.cpu")
    monkeypatch.setattr(registry, "why_no_gpu", lambda: None)
    with yk.Renderer() as renderer:
        assert (renderer.backend.name, renderer.skipped) == ("cpu", {})


@on_mesa
def test_auto_passes_over_software_drivers_and_says_why(monkeypatch, caplog, software_gpus, screen):
    if not registry.why_no_gpu():
        pytest.skip("this machine has a GPU")
    monkeypatch.setattr(registry, "why_no_gpu", lambda: None)
    with caplog.at_level(logging.INFO, "yuvkit"), yk.Window(size=(9, 9)) as window:
        assert window.backend.name == "cpu"
        assert list(window.skipped) == ["vulkan", "gles3", "gl", "gles2"]
        for name, reason in window.skipped.items():
            assert "software" in reason
            assert f"skipping {name}: {reason}" in caplog.messages


@on_mesa
@pytest.mark.parametrize(
    ("variables", "lands_on", "skipped"),
    [
        ({}, "gles3", ["vulkan"]),
        ({"MESA_GLES_VERSION_OVERRIDE": "2.0"}, "gl", ["vulkan", "gles3"]),
        (
            {"MESA_GLES_VERSION_OVERRIDE": "2.0", "MESA_GL_VERSION_OVERRIDE": "2.1"},
            "gles2",
            ["vulkan", "gles3", "gl"],
        ),
        ({"__EGL_VENDOR_LIBRARY_FILENAMES": "absent.json"}, "cpu", ["vulkan", "gles3", "gl", "gles2"]),
    ],
)
def test_the_chain_with_drivers_really_absent(software_gpus, variables, lands_on, skipped):
    program = """
        import json, yuvkit as yk
        from support.backends import assert_draws
        from support.pictures import frame_of, noise
        with yk.Renderer(adapter="software") as renderer:
            picture = noise("nv12", (37, 19))
            assert_draws(renderer, picture, frame_of(picture))
            print(json.dumps([renderer.backend.name, renderer.skipped]))
    """
    name, reasons = json.loads(run_python(program, VK_ICD_FILENAMES="absent.json", **variables))
    assert (name, list(reasons)) == (lands_on, skipped)
    assert "mesa-vulkan-drivers" in reasons["vulkan"]


@on_mesa
def test_auto_passes_over_a_driver_that_draws_wrongly(monkeypatch, software_gpus):
    monkeypatch.setattr("yuvkit.backends.wgpu_backend.device.WgpuDevice.write_textures", lambda *_: None)
    with yk.Renderer(**software_gpus) as renderer:
        assert "draws wrongly" in renderer.skipped["vulkan"]
        assert renderer.backend.name == "gles3"
        assert_draws(renderer, PICTURE, FRAME)


@on_mesa
def test_auto_moves_down_the_chain_after_repeated_losses(monkeypatch, software_gpus):
    from yuvkit.backends.wgpu_backend.device import WgpuDevice

    render = WgpuDevice.render
    with yk.Renderer(**software_gpus) as renderer:
        for recoveries, name in [(1, "vulkan"), (2, "vulkan"), (3, "gles3")]:
            monkeypatch.setattr(WgpuDevice, "render", failing(1, render))
            assert_draws(renderer, PICTURE, FRAME)
            assert (renderer.stats.recoveries, renderer.backend.name) == (recoveries, name)
        assert "injected" in renderer.skipped["vulkan"]


def test_a_named_back_end_is_restarted_and_then_given_up(monkeypatch):
    from yuvkit.backends.software import SoftwareBackend

    render = SoftwareBackend.render
    with yk.Renderer("numpy") as renderer:
        monkeypatch.setattr(SoftwareBackend, "render", failing(2, render))
        assert_draws(renderer, PICTURE, FRAME)
        monkeypatch.setattr(SoftwareBackend, "render", failing(1, render))
        with pytest.raises(yk.BackendError, match="numpy keeps failing"):
            renderer.render(FRAME)


def test_without_the_c_core_numpy_draws_and_says_so():
    program = """
        import sys, warnings
        sys.modules["yuvkit.core._core"] = None
        import yuvkit as yk
        with warnings.catch_warnings(record=True) as notices:
            print(yk.to_rgb(yk.Frame.from_buffer(bytes([235, 128, 128]), "i420", (1, 1))).tolist())
        renderer = yk.Renderer(adapter="none such")
        print(notices[0].message, renderer.backend.name, renderer.skipped["cpu"], sep="\\n")
    """
    needs.module("yuvkit.backends.cpu")
    pixels, notice, name, reason = run_python(program, VK_ICD_FILENAMES="absent.json").splitlines()
    assert (pixels, name) == ("[[[255, 255, 255]]]", "numpy")
    assert "NumPy" in notice
    assert "compiler" in reason


ADAPTERS = [("llvmpipe", False), ("Intel UHD 630", True), ("NVIDIA RTX 4090", True)]


@pytest.mark.parametrize(("adapter", "index"), [(None, 1), ("nvidia", 2), ("630", 1), ("0", 0), ("WARP", 0)])
def test_choosing_an_adapter(adapter, index):
    assert choose_adapter(ADAPTERS, Request("vulkan", Stats(), adapter=adapter)) == index


@pytest.mark.parametrize("adapter", ["amd", "3"])
def test_an_unknown_adapter_lists_the_others(adapter):
    with pytest.raises(yk.BackendError, match="0: llvmpipe, 1: Intel UHD 630, 2: NVIDIA"):
        choose_adapter(ADAPTERS, Request("vulkan", Stats(), adapter=adapter))
