"""Ctrl-C and `fork` at any moment."""

import os

import pytest

from support import needs
from support.processes import run_python
from support.videos import ffmpeg, numbered, write, y4m

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX timers and fork")

# A timer's handler raises KeyboardInterrupt, just as SIGINT's does, at moments that cover each call.
STORM = """
import random, signal, sys, yuvkit as yk
from collections import Counter

raised, caught, armed, dice = [], [], [], random.Random(0)

def interrupt(_, frame):
    if armed:  # on a busy machine, a signal can come after its timer was cancelled
        armed.clear()
        raised.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
        raise KeyboardInterrupt

signal.signal(signal.SIGALRM, interrupt)

def despite_interrupts(call, longest=0.002):
    for _ in range(20):
        try:
            try:
                armed.append(1)
                signal.setitimer(signal.ITIMER_REAL, dice.uniform(1e-5, longest))
                return call()
            finally:
                armed.clear()
                signal.setitimer(signal.ITIMER_REAL, 0)
        except KeyboardInterrupt:
            caught.append(raised[-1])
    return call()
"""


def storm(program, *arguments):
    lines = [line.removeprefix("    ") for line in program.splitlines()]
    run_python(
        "\n".join(
            [STORM, *lines, "assert len(caught) == len(raised) > 9, Counter(raised) - Counter(caught)"]
        ),
        *arguments,
    )


@pytest.mark.parametrize("options", ["-c:v libx264 -preset ultrafast -g 50", "-c:v mpeg4 -bf 2"])
def test_a_container_is_counted_and_read_rightly(tmp_path, options):
    needs.module("av")
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=32x32", "-frames:v", 5000, *options.split(), tmp_path / "a.mkv")
    program = """
    expected = [frame.planes[0].tobytes() for frame in yk.open(sys.argv[1])[:300]]
    clip = yk.open(sys.argv[1])
    assert despite_interrupts(lambda: len(clip), 0.02) == 5000
    for index in (*range(150), *dice.sample(range(300), 60)):
        assert despite_interrupts(lambda: clip[index], 0.0005).planes[0].tobytes() == expected[index]
    """
    storm(program, tmp_path / "a.mkv")


def test_y4m_that_must_be_walked_and_its_buffers(tmp_path):
    frames = (b"FRAME" + b" " * (index % 2) + b"\n" + bytes([index % 251]) * 12 for index in range(9000))
    path = write(tmp_path / "a.y4m", y4m(1))
    program = """
    clip = yk.open(sys.argv[1])
    open(sys.argv[1], "wb").write(open(sys.argv[2], "rb").read())
    assert despite_interrupts(lambda: len(clip)) == 9000
    for index in range(3000):
        assert despite_interrupts(lambda: clip[index].planes[0][0, 0], 5e-5) == index % 251
    """
    storm(program, path, write(tmp_path / "grown", y4m(0) + b"".join(frames)))


def test_a_pipe_loses_no_bytes_and_iteration_goes_on():
    program = """
    import os, threading, time
    read, written = os.pipe()

    def send():
        for index in range(200):
            while len(caught) < min(index - 1, 20):  # so that some fall in the middle of a frame
                time.sleep(0.001)
            os.write(written, bytes([index // 2]) * 6)
            time.sleep(0.0005)
        os.close(written)

    threading.Thread(target=send).start()
    clip = yk.open(open(read, "rb"), size=(4, 2))
    for index in range(50):
        assert (despite_interrupts(lambda: clip[index]).planes[2] == index).all()
    frames, seen = iter(clip), []
    while despite_interrupts(lambda: seen.append(next(frames, None)) or seen[-1]):
        pass
    assert all((frame.planes[2] == round(25 * frame.time)).all() for frame in filter(None, seen))
    assert clip[99].time == 99 / 25
    """
    storm(program)


def test_python_exits_cleanly_after_an_interrupt_in_a_buffered_pipe():
    run_python("""
    import os, signal, sys, yuvkit as yk
    read, written = os.pipe()
    os.dup2(read, 0)
    os.write(written, bytes(18))
    clip = yk.open(open(0, "rb"), size=(4, 2))
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(0))
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    clip[1]
    """)


@pytest.mark.parametrize("name", ["a_4x2.yuv", "a.y4m", "a.mp4"])
@pytest.mark.parametrize("opened", ["path", "open(path, 'rb')", "open(path, 'rb').read()"])
def test_a_child_forked_while_a_thread_reads_never_waits_for_it(tmp_path, name, opened):
    if name == "a.mp4":
        needs.module("av")
        ffmpeg("-f", "rawvideo", "-s", "4x2", "-i", "-", "-qp", 0, tmp_path / name, stdin=numbered(9))
    else:
        write(tmp_path / name, y4m(9) if name == "a.y4m" else numbered(9))
    program = f"""
    import os, signal, sys, threading, warnings, yuvkit as yk
    warnings.simplefilter("ignore")
    sys.setswitchinterval(1e-5)
    path = sys.argv[1]
    clip = yk.open({opened}, size=(4, 2))

    def read():
        while True:
            assert [clip[n].planes[0][0, 0] for n in (8, 3, len(clip) - 2)] == [8, 3, 7]

    threading.Thread(target=read, daemon=True).start()
    for _ in range(20):
        if not (child := os.fork()):
            signal.alarm(60)
            os._exit(int((len(clip), clip[5].planes[0][0, 0]) != (9, 5)))
        assert os.waitpid(child, 0)[1] == 0
    os._exit(0)
    """
    run_python(program, tmp_path / name)


def test_a_child_goes_on_with_a_raw_pipe_and_is_refused_a_stream():
    needs.module("av")
    program = """
    import os, yuvkit as yk
    read, written = os.pipe()
    os.write(written, bytes(12) + bytes([1]) * 12)
    pipe, camera = yk.open(open(read, "rb"), size=(4, 2)), yk.open("lavfi:testsrc2=size=16x8")
    pipe[0]
    if not (child := os.fork()):
        try:
            camera[9]
        except yk.SourceError as error:
            print(pipe[1].planes[0][0, 0], error, flush=True)
        os._exit(0)
    os.waitpid(child, 0)
    """
    assert run_python(program).startswith("1 'lavfi:testsrc2=size=16x8' is read by the process")
