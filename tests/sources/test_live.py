"""Senders that are killed, frozen and started again; `reconnect`, `latest` and `on_state`."""

import errno
import itertools
import os
import subprocess
import threading
import time

import pytest

import yuvkit as yk
from support import needs
from support.commands import run
from support.screen import wait_for
from support.servers import Sender, free_port
from support.videos import numbered, numbers
from yuvkit.sources.compressed import demuxer, streams

pytestmark = [
    pytest.mark.skipif(os.name == "nt", reason="senders are frozen by a signal"),
    pytest.mark.filterwarnings("ignore:Some of .* could not be decoded"),
]

TIMEOUT = 3


@pytest.fixture(autouse=True)
def av(monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    return needs.module("av")


@pytest.fixture
def sender(request):
    sender = Sender(request.param)
    yield sender
    sender.kill()


def connect(sender):
    """Once the sender has started, which a loaded machine may take long over."""
    sender.start()

    def attempt():
        try:
            return yk.open(sender.url, timeout=TIMEOUT, **sender.options)
        except yk.SourceError:
            if sender.process.poll() is not None:  # FFmpeg serves one client, and then ends
                sender.start()

    return wait_for(attempt, timeout=120)


@pytest.mark.parametrize("sender", ["http", "udp", "rtsp", "rtsp-tcp"], indirect=True)
def test_a_killed_sender_is_an_error(sender):
    with connect(sender) as clip:
        assert [frame.size for frame in clip[:5]] == [(64, 48)] * 5
        sender.kill()
        for _ in range(2):  # and it stays one
            with pytest.raises(yk.SourceError, match="check the sender"):
                list(clip)


@pytest.mark.parametrize("sender", ["http", "udp", "rtsp", "rtsp-tcp"], indirect=True)
def test_a_frozen_sender_times_out_after_one_wait(sender, monkeypatch):
    waits, demux = [], demuxer.Demuxer._demux

    def timed(self):
        packets = demux(self)
        while True:
            start = time.monotonic()
            try:
                packet = next(packets)
            except StopIteration:
                return
            finally:
                waits.append(time.monotonic() - start)
            yield packet

    monkeypatch.setattr(demuxer.Demuxer, "_demux", timed)
    with connect(sender) as clip:
        list(clip[:5])
        sender.freeze()
        with pytest.raises(TimeoutError, match=f"sent nothing for {TIMEOUT} s"):
            list(clip)
    assert sum(wait > TIMEOUT - 0.1 for wait in waits) == 1


@pytest.mark.parametrize("sender", ["http", "udp", "rtsp"], indirect=True)
def test_reconnect_outlasts_a_late_start_and_a_restart(sender):
    states = []
    with yk.open(sender.url, reconnect=True, latest=True, timeout=2, on_state=states.append) as clip:
        assert (clip.name, repr(clip).endswith("no frame yet>")) == (sender.url, True)
        wait_for(lambda: "lost" in states)
        frames = []
        for _ in range(2):
            sender.start()
            frames += itertools.islice(clip, 8)
            sender.kill()
            wait_for(lambda: states[-1] != "live")
        assert clip.size == (64, 48)
    assert all(before.time < after.time for before, after in itertools.pairwise(frames))
    assert states.count("live") >= 2
    assert states[:3] == ["connecting", "lost", "connecting"]
    assert set(itertools.pairwise(states)) == {
        ("connecting", "lost"),
        ("connecting", "live"),
        ("live", "lost"),
        ("lost", "connecting"),
    }
    assert all(isinstance(state.error, yk.SourceError) == (state == "lost") for state in states)


def test_the_delay_grows_until_the_clip_is_closed(monkeypatch):
    delays, wait = [], threading.Event.wait

    def hurried(event, timeout=None):
        if timeout is not None and threading.current_thread().name == "yuvkit decoder":
            delays.append(timeout)
            timeout = 0.001 if len(delays) < 8 else 600
        return wait(event, timeout)

    monkeypatch.setattr(threading.Event, "wait", hurried)
    clip = yk.open(f"tcp://127.0.0.1:{free_port()}", reconnect=True)
    wait_for(lambda: len(delays) == 8)
    threading.Timer(0.1, clip.close).start()
    with pytest.raises(yk.SourceError, match="closed"):
        clip[0]
    clip._reader._worker._thread.join(60)
    assert (delays, clip._reader._worker._thread.is_alive()) == ([0.25, 0.5, 1, 2, 4, 8, 8, 8], False)


def test_a_source_that_is_whole_ends_and_a_wrong_option_is_not_retried():
    states = []
    clip = yk.open("lavfi:testsrc2=size=16x8:duration=0.2", reconnect=True, on_state=states.append)
    assert (len(list(clip)), states) == (5, ["connecting", "live", "ended"])
    with pytest.raises(yk.FrameError, match="crop"):
        yk.open("lavfi:testsrc2=size=16x8", reconnect=True, crop=(0, 0, 99, 99))[0]
    with pytest.raises(ZeroDivisionError):
        yk.open("lavfi:testsrc2=size=16x8", on_state=lambda state: 1 / 0)
    with pytest.raises(TypeError, match="on_state"):
        yk.open("lavfi:testsrc2=size=16x8", on_state="print")


def test_latest_skips_what_a_slow_reader_has_missed():
    read, written = os.pipe()
    with open(read, "rb") as pipe, open(written, "wb", buffering=0) as writer:
        data = numbered(9)
        writer.write(data[:12])
        clip = yk.open(pipe, size=(4, 2), latest=True)
        frames = iter(clip)
        first = next(frames)
        writer.write(data[12:72])
        wait_for(lambda: clip._reader.passed == 6)
        second = next(frames)
        writer.write(data[72:])
        writer.close()
        wait_for(lambda: clip._reader.passed == 9)
        assert (numbers([first, second, *frames]), second.time) == ([0, 5, 8], 0.2)


def test_latest_gives_a_streams_newest_frame_even_at_the_first_read():
    states = []
    clip = yk.open("lavfi:testsrc2=size=16x8:duration=4", latest=True, on_state=states.append)
    wait_for(lambda: "ended" in states)
    assert [frame.time for frame in clip] == [pytest.approx(3.96)]


class Hesitant:
    """A container that answers EAGAIN before each packet, as a camera on macOS does; or for good."""

    def __init__(self, av, container, frames):
        self.av, self.container = av, container
        self.packets = itertools.islice(container.demux(), frames)

    def __getattr__(self, name):
        return getattr(self.container, name)

    def demux(self):
        yield from itertools.islice(self.packets, 1)
        raise self.av.error.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")


def test_a_device_with_no_frame_ready_is_waited_for_until_the_timeout(av, monkeypatch):
    asked, real, frames = [], av.open, []

    def camera(url, *mode, format=None, **options):
        if format != "avfoundation":
            return real(url, *mode, format=format, **options)
        asked.append(options["container_options"].get("framerate"))
        return Hesitant(av, real("testsrc2=size=16x8", format="lavfi"), 6)

    monkeypatch.setattr(av, "open", camera)
    with pytest.raises(TimeoutError, match="sent nothing for 2 s"):
        frames.extend(yk.open("avfoundation:0", timeout=2))
    yk.open("avfoundation:0", fps=15).close()
    assert (len(frames), asked) == (6, ["30", "15.0"])


def test_the_command_line_says_when_it_connects_again(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(streams, "_LONGEST_DELAY_S", 0.25)
    sender = Sender("http")
    starter = threading.Thread(target=lambda: (time.sleep(0.5), sender.start()))
    starter.start()
    try:
        done = run(capsys, "convert", sender.url, "--reconnect", "--frames", ":3", "-o", tmp_path / "a.y4m")
    finally:
        starter.join()
        sender.kill()
    assert (done.status, len(yk.open(tmp_path / "a.y4m"))) == (0, 3)
    assert "refused. Connecting again." in done.err


def test_sound_without_video_is_a_stall():
    port = free_port()
    video, sound = "-f lavfi -i testsrc2=s=64x48:d=2", "-re -f lavfi -i sine"
    inputs = f"-v error {video} {sound} -max_interleave_delta 1 -f mpegts"
    command = [needs.program("ffmpeg"), *inputs.split(), f"tcp://127.0.0.1:{port}?listen"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        states = []
        with yk.open(
            f"tcp://127.0.0.1:{port}", timeout=2, reconnect=True, latest=True, on_state=states.append
        ):
            wait_for(lambda: "live" in states and states[states.index("live") + 1 :], timeout=120)
        process.kill()
    assert isinstance(states[states.index("live") + 1].error, TimeoutError)
