"""Installs into empty environments outside the checkout, each of which then plays a clip.

The sdist and the install with no compiler run always; `pytest -m release` runs the rest.
"""

import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from support import needs, reference
from support.pictures import noise, pack
from support.screen import Screen, wait_for

PICTURE = noise("yuv420p", (320, 192))

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="plays on Xvfb"), pytest.mark.timeout(900)]
release = pytest.mark.release


def run(*command, **how):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def uv(*arguments, **how):
    return run(needs.module("uv").find_uv_bin(), *arguments, **how)


def build(kind, folder):
    uv("build", f"--{kind}", "--python", sys.executable, "--out-dir", folder, needs.ROOT)
    return next(folder.glob("yuvkit-*"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build("wheel", tmp_path_factory.mktemp("wheel"))


def install(folder, *requirements, python=sys.executable, **variables):
    uv("venv", "--python", python, folder / "env")
    uv("pip", "install", "--python", folder / "env", *requirements, env={**os.environ, **variables})
    return folder / "env" / "bin"


def assert_plays(folder, yuvkit, backend):
    """The clip appears on an X server, by that back end; then what the program said is returned."""
    (folder / "clip_320x192.yuv").write_bytes(b"".join(plane.tobytes() for plane in pack(PICTURE)) * 2)
    screen = Screen((640, 480))
    env = {name: value for name, value in screen.env.items() if not name.startswith(("PYTHON", "YUVKIT"))}
    command = [yuvkit, "play", "clip_320x192.yuv", "--fit", "none", "--background", "#010203"]
    player = subprocess.Popen([*command, "--backend", backend], cwd=folder, env=env, stderr=subprocess.PIPE)

    def is_on_screen():
        assert player.poll() is None, player.stderr.read().decode()
        seen = screen.grab()
        rows, columns = np.nonzero((seen > 3).any(axis=2))
        if not len(rows):
            return False
        seen = seen[rows.min() :, columns.min() :][:192, :320]
        return seen.shape == (192, 320, 3) and reference.errors(seen, PICTURE).max() <= 2

    try:
        wait_for(is_on_screen)
    finally:
        player.terminate()
        player.communicate()
        screen.close()
    return run(yuvkit, "render", "clip_320x192.yuv", "-o", "a.png", "--text", "é", cwd=folder, env=env)


def test_an_sdist(tmp_path):
    scripts = install(tmp_path, build("sdist", tmp_path / "sdist"))
    assert_plays(tmp_path, scripts / "yuvkit", "cpu")


def test_with_no_c_compiler(tmp_path):
    source = build("sdist", tmp_path / "sdist")
    scripts = install(tmp_path, "--reinstall-package", "yuvkit", source, CC="no-such-compiler")
    assert "compiler" in assert_plays(tmp_path, scripts / "yuvkit", "auto")
    assert not list((tmp_path / "env").rglob("yuvkit/**/_core*.so"))


@release
def test_a_wheel_with_its_types(tmp_path, wheel):
    assert "-cp311-abi3-" in wheel.name
    assert "yuvkit/py.typed" in zipfile.ZipFile(wheel).namelist()
    scripts = install(tmp_path, wheel, "mypy")
    assert_plays(tmp_path, scripts / "yuvkit", "vulkan")
    program = "import yuvkit as yk\nreveal_type(yk.open('a.y4m')[0].size)"
    assert "tuple[int, int]" in run(scripts / "mypy", "--strict", "-c", program, cwd=tmp_path)


@release
def test_a_git_url(tmp_path):
    scripts = install(tmp_path, "pip")
    run(scripts / "pip", "install", f"git+{needs.ROOT.as_uri()}")
    assert_plays(tmp_path, scripts / "yuvkit", "cpu")


@release
def test_the_newest_python(tmp_path, wheel):
    run(needs.program("micromamba"), "create", "-y", "-p", tmp_path / "newest", "-c", "conda-forge", "python")
    scripts = install(tmp_path, wheel, python=tmp_path / "newest" / "bin" / "python")
    print(run(scripts / "python", "--version"))
    for backend in ("cpu", "vulkan"):
        assert_plays(tmp_path, scripts / "yuvkit", backend)


@release
def test_the_lowest_versions_allowed(tmp_path):
    source = shutil.copytree(needs.ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "*.so"))
    extras = [f"--extra={extra}" for extra in ("video", "qt", "webrtc", "jupyter")]
    scripts = install(tmp_path, "--resolution=lowest-direct", "-r", source / "pyproject.toml", *extras)
    uv("pip", "install", "--python", scripts.parent, source, "pytest", "pytest-timeout", "hypothesis")
    for backend in ("cpu", "vulkan"):
        assert_plays(tmp_path, scripts / "yuvkit", backend)
    tests = [
        "output/test_tensor.py",
        "output/test_writer.py",
        "picture/test_arrays.py",
        "picture/test_frame.py",
        "picture/test_pyav.py",
        "scene",
        "sources",
        "analysis",
        "integrations/qt",
    ]
    env = {**os.environ, "CI": "", "YUVKIT_TEST_BACKENDS": "numpy cpu"}
    # Before 18.1.1 PyAV itself misreads big-endian RGB565, so it cannot judge that test.
    others = "-k not test_every_format_that_ffmpeg_can_write_draws"
    run(scripts / "pytest", "-q", others, *(source / "tests" / name for name in tests), cwd=source, env=env)


@release
def test_a_pyinstaller_build(tmp_path, wheel):
    scripts = install(tmp_path, wheel, "pyinstaller")
    (tmp_path / "frozen.py").write_text("import sys\nfrom yuvkit.app.cli import main\nsys.exit(main())\n")
    run(scripts / "pyinstaller", "frozen.py", cwd=tmp_path)
    shutil.rmtree(tmp_path / "env")
    for backend in ("cpu", "vulkan", "gles3"):
        assert_plays(tmp_path, tmp_path / "dist" / "frozen" / "frozen", backend)
