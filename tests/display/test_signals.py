"""Signals whose handlers raise, at any moment of a frame."""

import signal
import sys

import pytest

from support import needs
from support.processes import run_python
from yuvkit.signals import signals_deferred

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX timers, and an X server")

# The kernel's timer sends SIGALRM wherever the program is; a thread would have to wait for the GIL first.
INTERRUPTED = """
        import random, signal, sys
        import numpy as np, yuvkit as yk
        from PIL import ImageGrab
        from support import pictures
        from support.backends import assert_draws, open_renderer
        from support.windows import open_window, poll_until, shows

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        chance = random.Random(0)
        noises = [pictures.noise("nv12", (37, 21), seed) for seed in range(3)]
        frames = [pictures.frame_of(picture) for picture in noises]

        def interrupt(work, within):
            "It would never end if the interrupt were swallowed."
            try:
                signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-6, within))
                while True:
                    work()
            except KeyboardInterrupt:
                pass
            assert signal.getsignal(signal.SIGALRM) is signal.default_int_handler
"""


def test_a_window_outlives_hundreds_of_interrupts(screen, backend):
    program = """
        def work():
            frame, step = chance.choice(frames), chance.random()
            if step < 0.6:
                window.draw(frame)
            elif step < 0.9:
                window.submit(frame, overlays=[])
                window.poll()
            elif step < 0.95:
                window.read_pixels()
            else:
                window.size = (chance.randrange(60, 90), 42)

        def on_screen():
            return np.asarray(ImageGrab.grab((10, 10, 10 + window.size[0], 52)))

        for _ in range(6):
            with open_window(sys.argv[1], size=(74, 42), position=(10, 10)) as window:
                for _ in range(50):
                    interrupt(work, 0.003)
                picture = chance.choice(noises)
                window.submit(pictures.frame_of(picture))
                poll_until(window, lambda: shows(on_screen(), picture, window.backend.name))
                assert window.stats.recoveries == 0
                interrupt(work, 0.003)  # and `close` comes straight after one
            assert not on_screen().any()
    """
    run_python(INTERRUPTED + program, backend, env=screen.env)


def test_a_renderer_outlives_hundreds_of_interrupts(backend):
    program = """
        with open_renderer(sys.argv[1]) as renderer:
            for count in range(300):
                size = (chance.randrange(30, 33), 20)
                interrupt(lambda: renderer.render(chance.choice(frames), size), 0.002)
                if count % 10 == 0:
                    assert_draws(renderer, noises[count % 3], frames[count % 3])
            assert renderer.stats.recoveries == 0
    """
    run_python(INTERRUPTED + program, backend)


def test_an_interrupt_while_a_window_opens_leaves_none(screen):
    program = """
        import subprocess
        from yuvkit.display.native.top_level import TopLevel
        real = TopLevel.reveal

        def reveal(window):
            signal.raise_signal(signal.SIGALRM)
            real(window)

        TopLevel.reveal = reveal
        try:
            yk.Window("half open", backend="cpu")
        except KeyboardInterrupt:
            print(subprocess.run(["xdotool", "search", "--name", "half open"]).returncode)
    """
    needs.program("xdotool")
    assert run_python(INTERRUPTED + program, env=screen.env) == "1\n"


def test_each_deferred_signal_is_handled_once_as_the_outer_block_ends():
    handled, numbers = [], (signal.SIGUSR1, signal.SIGUSR2)

    def handle(number, frame):
        handled.append(number)
        raise LookupError

    before = [signal.signal(number, handle) for number in numbers]
    try:
        with pytest.raises(LookupError), signals_deferred:
            with signals_deferred:
                for number in numbers:
                    signal.raise_signal(number)
            assert not handled
        assert sorted(handled) == sorted(numbers)
        assert [signal.getsignal(number) for number in numbers] == [handle, handle]
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def test_a_native_librarys_handler_stays_in_front_of_pythons():
    program = """
        import faulthandler, signal, sys
        from yuvkit.signals import signals_deferred

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
        faulthandler.register(signal.SIGINT, sys.stdout, chain=True)
        for _ in range(2):
            try:
                with signals_deferred:
                    signal.raise_signal(signal.SIGINT)
                    print("deferred", flush=True)
            except KeyboardInterrupt:
                print("raised", flush=True)
    """
    lines = [line.split()[0] for line in run_python(program).splitlines() if not line.startswith(" ")]
    assert lines == ["Current", "deferred", "raised"] * 2
