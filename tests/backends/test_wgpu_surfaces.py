"""Each way in which a surface can make wgpu panic, through a real Vulkan driver that is told to fail."""

import json
import signal
import subprocess
import sys

import pytest

from support import needs
from support.backends import open_renderer
from support.processes import python, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="wraps Mesa's Vulkan driver")

TIMEOUT, OUT_OF_MEMORY, INITIALIZATION_FAILED, DEVICE_LOST = 2, -1, -3, -4
SURFACE_LOST, OUT_OF_DATE, SUBOPTIMAL = -1000000000, -1000001004, 1000001003

PRELUDE = """
        import ctypes, sys, time
        import numpy as np, yuvkit as yk
        from PIL import ImageGrab
        from support import pictures
        from support.windows import poll_until, shows

        driver, ALWAYS = ctypes.CDLL(sys.argv[1]), 1 << 30
        first, second = (pictures.noise("nv12", (37, 21), seed) for seed in (1, 2))

        def inject(function, result, times=1):
            return driver.inject(function.encode(), int(result), times)

        def open_window(backend="vulkan", **options):
            return yk.Window(size=(74, 42), position=(10, 10), backend=backend, **options)

        def on_screen(window, picture):
            return shows(np.asarray(ImageGrab.grab((10, 10, 10 + window.size[0], 52))), picture)
"""


@pytest.fixture(scope="module")
def run(screen, tmp_path_factory):
    open_renderer("vulkan").close()
    folder = tmp_path_factory.mktemp("driver")
    source, library = needs.ROOT / "tests/support/faulty_vulkan.c", folder / "faulty.so"
    subprocess.run(
        [needs.program("gcc"), "-Wall", "-Werror", "-shared", "-fPIC", source, "-o", library], check=True
    )
    manifest = {"file_format_version": "1.0.0", "ICD": {"library_path": str(library), "api_version": "1.3.0"}}
    (folder / "faulty.json").write_text(json.dumps(manifest))
    env = {**screen.env, "VK_ICD_FILENAMES": str(folder / "faulty.json")}
    return lambda program, *arguments: run_python(PRELUDE + program, library, *arguments, env=env)


@pytest.mark.parametrize("query", ["PresentModes", "Formats", "Capabilities", "Support", "no extension"])
def test_an_adapter_that_cannot_present_is_refused_and_auto_moves_on(run, query):
    program = """
        if sys.argv[2] == "no extension":
            ctypes.c_int.in_dll(driver, "without_windows").value = 1
        else:
            inject(f"vkGetPhysicalDeviceSurface{sys.argv[2]}KHR", sys.argv[3], ALWAYS)
        try:
            open_window()
        except yk.BackendError as why:
            print(why)
        with open_window("auto", adapter="software") as window:
            window.draw(pictures.frame_of(first))
            poll_until(window, lambda: on_screen(window, first))
            print(window.backend.name, *window.skipped)
    """
    refusal, outcome = run(program, query, SURFACE_LOST).splitlines()
    assert ("VK_KHR_xlib_surface" if query == "no extension" else "cannot present to this window") in refusal
    assert outcome == "gles3 vulkan"


@pytest.mark.parametrize(
    ("function", "result", "recoveries"),
    [
        ("vkAcquireNextImageKHR", OUT_OF_DATE, 0),
        ("vkAcquireNextImageKHR", SUBOPTIMAL, 0),
        ("vkAcquireNextImageKHR", TIMEOUT, 0),
        ("vkAcquireNextImageKHR", SURFACE_LOST, 1),
        ("vkQueuePresentKHR", SUBOPTIMAL, 0),
        ("vkQueuePresentKHR", DEVICE_LOST, 1),
    ],
)
def test_after_a_failed_call_the_picture_is_shown(run, function, result, recoveries):
    program = """
        with open_window() as window:
            window.draw(pictures.frame_of(first))
            before = inject(*sys.argv[2:])
            window.draw(pictures.frame_of(second))
            poll_until(window, lambda: on_screen(window, second))
            assert inject(sys.argv[2], 0, 0) > before
            window.size = (90, 42)
            window.draw(pictures.frame_of(first))
            poll_until(window, lambda: on_screen(window, first))
            print(window.stats.recoveries)
    """
    assert int(run(program, function, result)) == recoveries


@pytest.mark.parametrize(
    ("function", "result"),
    [
        ("vkCreateSwapchainKHR", INITIALIZATION_FAILED),
        ("vkCreateSwapchainKHR", SURFACE_LOST),
        ("vkAcquireNextImageKHR", DEVICE_LOST),
        ("vkCreateImageView", OUT_OF_MEMORY),
        ("vkQueueSubmit", DEVICE_LOST),
    ],
)
def test_a_panic_that_no_check_can_foresee_ends_wgpu_but_not_the_program(run, function, result):
    program = """
        with yk.Renderer("vulkan") as renderer, open_window("auto", adapter="software") as window:
            window.draw(pictures.frame_of(first))
            assert window.backend.name == "vulkan"
            inject(*sys.argv[2:])
            window.size = (90, 42)
            window.draw(pictures.frame_of(second))
            poll_until(window, lambda: on_screen(window, second))
            print(window.backend.name)
            try:
                renderer.render(pictures.frame_of(first))
            except yk.BackendError as why:
                print(why)
    """
    name, refusal = run(program, function, result).splitlines()
    assert name == "gles3" and "its driver failed in wgpu" in refusal


def test_a_device_that_is_lost_during_a_readback_is_an_error(run):
    program = """
        with yk.Renderer("vulkan") as renderer:
            inject("vkWaitSemaphores", sys.argv[2], ALWAYS)
            try:
                renderer.render(pictures.frame_of(first), (2000, 2000))
            except yk.BackendError as why:
                print(why)
    """
    assert "failed in wgpuDevicePoll" in run(program, DEVICE_LOST)


def test_an_abort_on_another_thread_still_ends_the_process():
    needs.module("yuvkit._guard")
    program = """
        import ctypes, os, threading
        from yuvkit._guard import call_past_abort as call
        address = lambda name: ctypes.cast(getattr(ctypes.CDLL(None), name), ctypes.c_void_p).value
        print(call(address("abort")), call(address("labs"), 7), flush=True)
        threading.Timer(0.2, os.abort).start()
        call(address("sleep"), 60)
    """
    done = subprocess.run(python(program), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (-signal.SIGABRT, "None 7\n")
    assert "Fatal Python error" in done.stderr  # the program's own handler


def test_a_surface_that_fails_as_the_window_is_resized_is_not_configured(run):
    program = """
        with open_window() as window:
            window.draw(pictures.frame_of(first))
            inject("vkGetPhysicalDeviceSurfacePresentModesKHR", sys.argv[2])
            window.size = (90, 42)
            window.draw(pictures.frame_of(second))
            poll_until(window, lambda: on_screen(window, second))
            print(window.stats.recoveries)
    """
    assert int(run(program, SURFACE_LOST)) == 1


def test_an_exception_in_mid_frame_gives_the_image_back(run):
    program = """
        from unittest import mock
        with open_window() as window:
            for _ in range(8):  # more than the swap chain has images
                with mock.patch.object(window.backend._device._commands, "submit", side_effect=MemoryError):
                    try:
                        window.draw(pictures.frame_of(first))
                    except MemoryError as error:
                        kept = error  # with its traceback, and all that the frames in that refer to
            window.draw(pictures.frame_of(second))
            poll_until(window, lambda: on_screen(window, second))
            print(window.stats.recoveries, type(kept).__name__)
    """
    assert run(program).split() == ["0", "MemoryError"]


def test_a_device_that_is_lost_unnoticed_does_not_abort_the_exit(run):
    program = """
        with open_window() as window:
            window.draw(pictures.frame_of(first))
        for function in ("vkWaitSemaphores", "vkDeviceWaitIdle"):
            inject(function, sys.argv[2], ALWAYS)
        print("ends")
    """
    assert run(program, DEVICE_LOST) == "ends\n"


def test_a_window_that_is_occluded_from_the_start_gets_its_picture_later(run):
    program = """
        from unittest import mock
        from yuvkit.backends.wgpu_backend.internals import lib

        def occluded(surface, acquired):  # only Metal answers so
            acquired.status = lib.WGPUSurfaceGetCurrentTextureStatus_Occluded

        with open_window() as window:
            with mock.patch("yuvkit.backends.wgpu_backend.fatal_calls.get_current_texture", occluded):
                assert window.draw(pictures.frame_of(first)) and not window.visible
            poll_until(window, lambda: on_screen(window, first))
    """
    run(program)


def test_refused_pictures_are_reported_paced_and_retried(run):
    program = """
        memory = pictures.frame_of(second).copy()
        with open_window() as window:
            window.draw(pictures.frame_of(first))
            inject("vkAcquireNextImageKHR", sys.argv[2], ALWAYS)
            start = time.perf_counter()
            for _ in range(13):
                assert window.draw(yk.Frame.from_planes(memory.planes, "nv12"))
            assert time.perf_counter() - start >= 12 / 60
            memory.planes[0][...] = 0
            assert (window.visible, window.stats.frames, window.stats.dropped) == (False, 1, 12)
            assert on_screen(window, first)

            tries, start = inject("vkAcquireNextImageKHR", sys.argv[2], ALWAYS), time.perf_counter()
            window.poll(0.3)
            tries = inject("vkAcquireNextImageKHR", 0, 0) - tries
            assert 1 <= tries <= 2 + 20 * (time.perf_counter() - start), tries
            window.poll(None)
            assert (window.visible, window.stats.frames) == (True, 2)
            poll_until(window, lambda: on_screen(window, second))
    """
    run(program, TIMEOUT)


def test_opening_the_shared_device_again_leaks_no_command_buffers(run):
    program = """
        import gc

        class Heap(ctypes.Structure):
            _fields_ = [("counts", ctypes.c_size_t * 10)]

        (measure := ctypes.CDLL(None).mallinfo2).restype, used = Heap, []
        for _ in range(50):
            with yk.Renderer("vulkan") as renderer:
                renderer.render(pictures.frame_of(first))
            gc.collect()
            used.append(measure().counts[7])
        print((used[-1] - used[9]) // 40)
    """
    assert int(run(program)) < 30_000  # bytes a round; a batch of Mesa's command buffers is 90,000
