"""The Windows back ends on Windows Python, under Wine. On Windows itself the inner tests run directly."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

from support import needs, reference
from support.pictures import noise, pack
from support.screen import Screen, wait_for

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Wine is run on Linux"),
    pytest.mark.timeout(900),  # the first run also sets Wine up
]

WINE_PYTHON = [sys.executable, needs.ROOT / "tools" / "wine-python"]
CONFORMANCE = [
    "tests/backends/test_conformance.py",
    "tests/backends/test_overlay_conformance.py",
    "tests/backends/test_color_conformance.py",
]


@pytest.fixture(scope="module", autouse=True)
def programs():
    for name in ("wine", "x86_64-w64-mingw32-gcc", "micromamba", "Xvfb"):
        needs.program(name)


def environment(**more):
    """Without a display, so that each run has its own, and with no shader compiler, since users need none."""
    inherited = {
        k: v for k, v in os.environ.items() if not k.startswith(("DISPLAY", "PYTEST_", "YUVKIT_BACK"))
    }
    # The pictures are tiny, so Mesa's time goes on compiling shaders and on waking threads.
    quick = {"GALLIVM_PERF": "nopt", "LP_NUM_THREADS": "0"}
    quick["YUVKIT_TEST_DRIVER"] = "llvmpipe"  # the only driver that Xvfb has
    return {**inherited, **quick, "WINEDLLOVERRIDES": "d3dcompiler_47=d", **more}


def run(*arguments, **variables):
    done = subprocess.run(
        [*WINE_PYTHON, *arguments],
        cwd=needs.ROOT,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-4000:]
    return done.stdout


def passed(*tests, **variables):
    """How many tests ran. None may fail or skip."""
    summary = run(
        "-m",
        "pytest",
        "-q",
        "--tb=short",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:hypothesispytest",
        *tests,
        **variables,
    )
    assert "skipped" not in summary, summary
    return int(re.search(r"(\d+) passed", summary)[1])


@pytest.mark.parametrize("backend", ["d3d11", "d3d9", "cpu"])
def test_conformance(backend):
    gpu = [] if backend == "cpu" else ["tests/backends/test_gpu.py"]
    assert passed(*CONFORMANCE, *gpu, YUVKIT_TEST_BACKENDS=backend) > 250


def test_effects():
    backends = "d3d11 d3d9 cpu"
    assert passed("tests/backends/test_effects.py", YUVKIT_TEST_BACKENDS=backends, WINEDLLOVERRIDES="") > 40


def test_windows_devices_and_bytecode():
    tests = ["tests/windows/native", "tests/windows/test_bytecode.py"]
    assert passed(*tests, YUVKIT_TEST_REPEATS="40 1", WINEDLLOVERRIDES="") > 40


def test_check_compares_a_screenshot_of_the_window():
    (report,) = json.loads(run("-m", "yuvkit", "check", "--backend", "d3d11", "--json"))["backends"]
    assert (report["status"], report["window"]) == ("ok", "ok")


def test_auto_passes_over_a_missing_dll_and_a_driver_that_draws_wrongly():
    # Wine's Direct3D 12 on Debian 12's lavapipe reads every texel as zero.
    script = """
import json, yuvkit as yk

with yk.Window(size=(160, 64)) as window:
    window.draw(yk.Frame.from_buffer(bytes([90]), "gray", (1, 1)))
    print(json.dumps([window.backend.name, window.skipped, window.read_pixels()[32, 80].tolist()]))
"""
    name, skipped, pixel = json.loads(run("-c", script, WINEDLLOVERRIDES="d3d11=d"))
    assert pixel == [90, 90, 90, 255]
    assert "d3d11.dll is missing" in skipped["d3d11"]
    assert name in ("d3d9", "d3d12")  # the second draws rightly on a newer lavapipe
    assert name == "d3d12" or "draws wrongly" in skipped["d3d12"]


@pytest.mark.parametrize("backend", ["d3d11", "d3d9", "cpu"])
def test_play_shows_a_file(backend, tmp_path):
    picture = noise("i420", (160, 90))
    path = tmp_path / "片_160x90.yuv"
    path.write_bytes(b"".join(plane.tobytes() for plane in pack(picture)))
    expected = reference.render(picture, (320, 180), filter="nearest")[..., :3].astype(int)
    command = [*WINE_PYTHON, "-m", "yuvkit", "play", path, "--window", "320x180", "--filter", "nearest"]
    screen = Screen()
    env = environment(DISPLAY=screen.name, LC_ALL="C.UTF-8")
    player = subprocess.Popen([*command, "--backend", backend], env=env, stdin=subprocess.DEVNULL)

    def shows_it():
        assert player.poll() is None
        for window in screen.xdotool("search", "--onlyvisible", "--name", "yuvkit", check=False).split():
            place = dict(
                line.split("=") for line in screen.xdotool("getwindowgeometry", "--shell", window).split()
            )
            return np.abs(screen.grab((int(place["X"]), int(place["Y"]), 320, 180)) - expected).max() <= 1

    try:
        wait_for(shows_it, timeout=240)
    finally:
        player.terminate()
        player.wait()
        screen.close()
