import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import pictures, qt
from support.landscape import landscape
from support.screen import wait_for

START = "from yuvkit.app.cli import main; raise SystemExit(main())"
NO_DISPLAY = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | {"QT_QPA_PLATFORM": "xcb"}


def command(*arguments, before="pass"):
    return [sys.executable, "-c", f"import sys; {before}; {START}", "inspect", *map(str, arguments)]


test_driven_as_a_user_would = qt.cases_apart(Path(__file__).with_name("inspector_in_qt.py"))


@pytest.mark.parametrize("ending", ["Ctrl+Q", "Ctrl-C"])
def test_the_command_shows_its_file_and_ends_cleanly(screen, tmp_path, ending):
    clip = tmp_path / "red.y4m"
    frames = (bytes([16, 128, 128]), bytes([81, 90, 240]))
    clip.write_bytes(b"YUV4MPEG2 W1 H1 F25:1 C444\n" + b"".join(b"FRAME\n" + frame for frame in frames))
    arguments = command(clip, "--frame", 1, "--backend", "cpu")
    with subprocess.Popen(arguments, env=screen.env, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for(
                lambda: (
                    process.poll() is not None or screen.grab((640, 400, 1, 1)).tolist() == [[[254, 0, 0]]]
                )
            )
            if ending == "Ctrl-C":
                process.send_signal(signal.SIGINT)
            else:
                window = screen.xdotool("search", "--onlyvisible", "--name", "red.y4m")
                screen.xdotool("windowfocus", "--sync", window, "key", "ctrl+q")
            _, notes = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in notes) == (130 if ending == "Ctrl-C" else 0, False), notes


@pytest.mark.parametrize(
    ("arguments", "before", "message"),
    [
        ([], "pass", "there is no display"),
        ([], "sys.modules.update(PySide6=None, PyQt6=None)", "pip install PySide6-Essentials"),
        (["-"], "pass", "must seek"),
        (["missing.y4m"], "pass", "check the path"),
    ],
)
def test_a_failure_to_start_is_one_line(arguments, before, message):
    done = subprocess.run(command(*arguments, before=before), env=NO_DISPLAY, capture_output=True, text=True)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert message in line


def test_a_name_that_disagrees_with_the_length_is_kept_and_the_best_guess_printed(tmp_path):
    dump = tmp_path / "dump_100x100.nv12"
    dump.write_bytes(b"".join(plane.tobytes() for plane in pictures.pack(landscape())))
    notes = subprocess.run(command(dump), env=NO_DISPLAY, capture_output=True, text=True).stderr
    assert "Took size 100x100" in notes
    assert "--size 160x120" in notes
