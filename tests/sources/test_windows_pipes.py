"""What Windows does differently with pipes. Wine does not do all of it, so the rest is injected."""

import io
import os
import subprocess
import sys

import pytest

import yuvkit as yk
from support import needs
from support.commands import run
from support.videos import numbers, y4m
from yuvkit.app import cli, outputs

PIPE = r"\\.\pipe\yuvkit-test"


def test_a_pipe_that_claims_to_seek_is_read_as_a_pipe():
    class Claiming(io.FileIO):
        def seekable(self):
            return True

        def seek(self, *where):
            return 0

    read, written = os.pipe()
    os.write(written, y4m(3))
    os.close(written)
    with io.BufferedReader(Claiming(read)) as pipe, yk.open(pipe) as clip:
        assert (clip.seekable, numbers(clip)) == (False, [0, 1, 2])


@pytest.mark.skipif(os.name == "nt", reason="an ordinary file stands for the pipe")
def test_a_named_pipe_is_opened_and_never_looked_up(tmp_path, monkeypatch, capsys):
    def watched(look_up):
        return lambda path, **how: look_up(path, **how) if path != PIPE else pytest.fail("it was looked up")

    monkeypatch.chdir(tmp_path)
    for name in ("stat", "lstat"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    with outputs.replacing(PIPE) as file:
        file.write(y4m(3))
    assert run(capsys, "convert", PIPE, "--guess", "-o", "a.y4m").status == 0
    assert numbers(yk.open("a.y4m")) == [0, 1, 2]


@pytest.mark.skipif(sys.platform not in ("linux", "win32"), reason="Wine is run on Linux")
@pytest.mark.timeout(900)  # the first run also sets Wine up
def test_on_windows_python():
    program = rf"""
import _winapi, msvcrt, os, subprocess, sys, threading, yuvkit as yk
handle = _winapi.CreateNamedPipe({PIPE!r}, _winapi.PIPE_ACCESS_DUPLEX, 0, 1, 4096, 4096, 0, 0)
def serve():
    try:
        _winapi.ConnectNamedPipe(handle)
    except OSError:  # the reader came first
        pass
    _winapi.WriteFile(handle, {y4m(3)!r})
threading.Thread(target=serve).start()
clip = yk.open({PIPE!r}, guess=True)
assert not clip.seekable and [frame.planes[0][0, 0] for frame in clip[:3]] == [0, 1, 2]

send = [sys.executable, "-c", "import sys; sys.stdout.buffer.write(bytes(24))"]
assert len(list(yk.open(subprocess.Popen(send, stdout=subprocess.PIPE).stdout, size=(4, 2)))) == 2

for command in ("formats --json", "convert - --size 4x2 -o -"):
    read, written = os.pipe()
    os.close(read)
    done = subprocess.run([sys.executable, "-m", "yuvkit", *command.split()], input=bytes(24), stdout=written)
    assert done.returncode == 141, (command, done)
"""
    wine = [] if os.name == "nt" else [needs.ROOT / "tools" / "wine-python"]
    for name in ("wine", "micromamba", "Xvfb") if wine else ():
        needs.program(name)
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, *wine, "-c", program]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_einval_from_a_write_is_a_closed_pipe(monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(22, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    assert cli.main(["--help"]) == (141 if os.name == "nt" else 2)
    monkeypatch.setattr(sys, "platform", "win32")
    assert cli.main(["--help"]) == 141
