"""How a program with windows starts and ends."""

import importlib.util
import signal

import pytest

from support import backends, needs
from support.processes import python, run_python
from support.windows import program

DRAW = """
    import numpy as np, yuvkit as yk
    with yk.Window(size=(16, 16), backend="cpu") as window:
        window.draw(yk.Frame.from_array(np.full((2, 2), 77, np.uint8), "gray"))
        assert window.read_pixels()[8, 8, 0] == 77
"""


@pytest.mark.parametrize(
    ("before", "after"), [("av, cv2, PySide6.QtWidgets", "sys"), ("cv2", "PySide6.QtWidgets, av")]
)
def test_it_opens_whatever_was_imported_first(screen, before, after):
    for module in ("av", "cv2", "PySide6"):
        if importlib.util.find_spec(module) is None:
            needs.missing(f"{module} is not installed")
    run_python(f"\n    import {before}{DRAW}    import {after}{DRAW}", env=screen.env)


def test_a_window_is_a_guest_and_loads_little(screen):
    script = f"""
    import os, sys
    def caught():
        return [line for line in open("/proc/self/status") if line.startswith("SigCgt")]
    import numpy, threading
    threading.Thread().start()  # the C library takes two signals for its first thread
    before = caught(), dict(os.environ){DRAW}
    assert (caught(), dict(os.environ)) == before
    assert not {{"sdl2", "sdl2dll", "wgpu", "PIL", "av", "rich"}} & set(sys.modules)
    """
    run_python(script, env=screen.env)


def test_exit_with_windows_open_and_producers_running_is_clean(screen):
    script = """
        import sys, threading, time
        import numpy as np, yuvkit as yk

        def produce(window):
            frame = yk.Frame.from_array(np.zeros((360, 640), np.uint8), "gray")
            while True:
                window.submit(frame)
                time.sleep(0.001)

        for backend in sys.argv[1:]:
            try:
                window = yk.Window(size=(32, 32), backend=backend, vsync=False)
            except yk.BackendError:
                continue  # other tests report a missing driver
            threading.Thread(target=produce, args=[window], daemon=True).start()
        for _ in range(10):
            window.poll(1)
        print(window.stats.frames > 0)
    """
    names = dict.fromkeys(name.partition(":")[0] for name in backends.NAMES)
    assert run_python(script, *names, env=screen.env) == "True\n"


def test_ctrl_c_ends_run(screen):
    script = """
        import signal, yuvkit as yk
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            yk.Window("interrupt me").run()
        except KeyboardInterrupt:
            print("interrupted")
    """
    with program(screen, python(script), "interrupt me") as running:
        assert running.window
        running.process.send_signal(signal.SIGINT)
        assert running.finish() == "interrupted\n"


def test_a_forked_child_leaves_its_parents_window_alone(screen):
    script = """
        import os, sys, warnings, yuvkit as yk
        warnings.simplefilter("ignore", DeprecationWarning)
        with yk.Window(size=(16, 16), backend="cpu") as window:
            if os.fork() == 0:
                for use in (yk.Window, window.poll):
                    try:
                        use()
                    except yk.DisplayError as why:
                        print("spawn" in str(why))
                sys.exit()
            assert os.wait()[1] == 0
            for _ in range(3):
                assert window.poll(0.05) and window.visible
    """
    assert run_python(script, env=screen.env) == "True\nTrue\n"


def test_memory_stays_flat_as_streams_and_the_window_change_size(screen):
    script = """
        import numpy as np, yuvkit as yk

        def resident():
            return 4096 * int(open("/proc/self/statm").read().split()[1])

        memory = np.zeros(1 << 20, np.uint8)
        with yk.Window(size=(160, 90), backend="cpu") as window:
            for count in range(500):
                if count == 150:
                    before = resident()
                size, format = (320 + count % 97, 180 + count % 89), ("nv12", "i420", "yuyv")[count % 3]
                window.submit(yk.Frame.from_buffer(memory, format, size), count % 4)
                if count % 50 == 0:
                    window.remove(1)
                    window.size = (160 + count % 70, 90)
                window.poll()
        print(resident() - before)
    """
    assert int(run_python(script, env=screen.env)) < 8 << 20  # keeping the frames would take 40 MB
