"""URLs, served on loopback by the test itself; devices, through FFmpeg's lavfi; and compressed pipes."""

import os
import re
import socket
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager, nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import yuvkit as yk
from support import needs
from support.videos import digest, digests_by_ffmpeg, ffmpeg, packed, pattern

pytestmark = pytest.mark.filterwarnings("ignore:Some of .* could not be decoded")

HTTP = b"HTTP/1.0 200 OK\r\n\r\n"


@pytest.fixture(scope="module")
def transport_stream():
    needs.module("av")
    return ffmpeg(*pattern(50), "-c:v", "libx264", "-g", 8, "-f", "mpegts", "-")


@pytest.fixture(scope="module")
def expected(transport_stream):
    return ffmpeg("-i", "-", "-f", "rawvideo", "-", stdin=transport_stream)


@contextmanager
def server(data, *, then_stall=False):
    """Sends `data` to its first client. Yields "host:port"."""
    finished = threading.Event()

    def serve():
        with suppress(OSError), listener.accept()[0] as client:
            if data.startswith(b"HTTP"):
                client.recv(65536)
            client.sendall(data)
            if then_stall:
                finished.wait()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f"127.0.0.1:{listener.getsockname()[1]}"
        finally:
            finished.set()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)


@pytest.mark.parametrize(("scheme", "greeting"), [("tcp", b""), ("http", HTTP)])
def test_a_stream_gives_every_frame_with_its_time(transport_stream, expected, scheme, greeting):
    with server(greeting + transport_stream) as address, yk.open(f"{scheme}://{address}") as clip:
        assert (clip.seekable, clip.size, clip.fps) == (False, (64, 48), 25)
        frames = list(clip)
    assert b"".join(map(packed, frames)) == expected
    assert [frame.time for frame in frames] == pytest.approx([n / 25 for n in range(50)])


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


@pytest.mark.parametrize("login", ["", "admin:secret@"])
@pytest.mark.parametrize("lost", [0, 5, 500, "length"])
def test_http_that_is_cut_off_is_an_error_after_the_frames_that_came(transport_stream, login, lost):
    data = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk(transport_stream) + chunk(b"")
    if lost == "length":
        data = b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n" + transport_stream
    frames, cut = [], pytest.raises(yk.SourceError, match=r"cut off|cannot read") if lost else nullcontext()
    with server(data if lost == "length" else data[: len(data) - lost]) as address, cut:
        frames.extend(yk.open(f"http://{login}{address}/video"))
    assert len(frames) >= (48 if lost else 50)


def test_a_playlist_and_a_file_that_takes_seeking_over_http(tmp_path):
    needs.module("av")
    for name in ("list.m3u8", "index_last.mp4"):
        ffmpeg(*pattern(50, "320x240"), "-c:v", "libx264", "-preset", "ultrafast", tmp_path / name)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            data = (tmp_path / self.path[1:]).read_bytes()
            start = int(self.headers["Range"][6:].rstrip("-")) if self.path.endswith("mp4") else None
            self.send_response(200 if start is None else 206)
            if start is not None:
                self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
            self.send_header("Content-Length", len(data[start:]))
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(data[start:])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        for name in ("list.m3u8", "index_last.mp4"):
            clip = yk.open(f"http://127.0.0.1:{site.server_port}/{name}", reconnect=True)
            assert list(map(digest, clip)) == digests_by_ffmpeg(tmp_path / name)
        site.shutdown()


def test_motion_jpeg_over_http():
    needs.module("av")
    with server(HTTP + ffmpeg(*pattern(5), "-f", "mpjpeg", "-")) as address:
        assert [frame.range for frame in yk.open(f"http://{address}/video")] == ["full"] * 5


def test_motion_jpeg_that_stops_inside_a_picture_is_an_error():
    needs.module("av")
    with server(HTTP + ffmpeg(*pattern(5), "-f", "mpjpeg", "-")[:-500]) as address:
        clip = yk.open(f"http://{address}/video")
        assert len(list(clip[:4])) == 4
        with pytest.raises(yk.SourceError, match="cut off"):
            list(clip)


def serve_rtsp(listener, transport_stream):
    """As little of RFC 2326 as a camera needs: one transport stream, in RTP packets on the same socket."""
    description = b"v=0\r\ns=test\r\nm=video 0 RTP/AVP 33\r\na=control:video\r\n"
    headers = b"Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
    with suppress(OSError), listener.accept()[0] as client:
        while request := client.recv(65536):
            if not (sequence := re.search(rb"CSeq: \d+", request)):
                continue
            body = description if request.startswith(b"DESCRIBE") else b""
            client.sendall(
                b"RTSP/1.0 200 OK\r\n%s\r\n%sContent-Length: %d\r\n\r\n%s"
                % (sequence[0], headers, len(body), body)
            )
            for index in range(len(transport_stream) // 188 if request.startswith(b"PLAY") else 0):
                packet = (
                    struct.pack(">BBHII", 0x80, 33, index, index, 1) + transport_stream[index * 188 :][:188]
                )
                client.sendall(struct.pack(">cBH", b"$", 0, len(packet)) + packet)


def test_rtsp_with_options_for_the_demuxer(transport_stream, expected):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve_rtsp, args=(listener, transport_stream), daemon=True).start()
        url = f"rtsp://127.0.0.1:{listener.getsockname()[1]}/camera"
        with yk.open(url, demuxer_options={"rtsp_transport": "tcp"}) as clip:
            assert b"".join(map(packed, clip[:25])) == expected[: len(expected) // 2]


@pytest.mark.parametrize("sent", [0, 0.2, 0.8])
def test_a_stalled_stream_times_out_after_the_frames_that_came(transport_stream, sent):
    frames = []
    with (
        server(transport_stream[: int(len(transport_stream) * sent)], then_stall=True) as address,
        pytest.raises(TimeoutError, match=r"timed out.*timeout=") as caught,
    ):
        frames.extend(yk.open(f"tcp://{address}", timeout=0.7))
    assert isinstance(caught.value, yk.SourceError)
    assert len(frames) >= sent * 25


def test_closing_ends_a_read_that_is_waiting(transport_stream):
    with server(transport_stream, then_stall=True) as address:
        clip = yk.open(f"tcp://{address}", timeout=600)
        closer = threading.Timer(0.2, clip.close)
        closer.start()
        with pytest.raises(yk.SourceError, match="closed"):
            list(clip)
        closer.join()


def test_a_refusal_names_the_cause_and_not_the_password():
    needs.module("av")
    with (
        server(b"HTTP/1.0 404 Not Found\r\n\r\n", then_stall=True) as address,
        pytest.raises(yk.SourceError, match=r"admin:\*\*\*@.*404") as caught,
    ):
        yk.open(f"http://admin:s3cret@{address}/video")
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("prefix", ["lavfi:", "av://lavfi:"])
def test_an_endless_device(prefix):
    needs.module("av")
    with yk.open(prefix + "color=c=0x4080C0:size=16x8:rate=10,format=rgb24", mirror=True) as clip:
        frames = list(clip[2:5])
    assert [frame.time for frame in frames] == pytest.approx([0.2, 0.3, 0.4])
    assert frames[0].mirror
    assert yk.to_rgb(frames[0])[0, 0].tolist() == pytest.approx([0x40, 0x80, 0xC0], abs=2)


def test_a_missing_device_is_an_error(tmp_path):
    needs.module("av")
    with pytest.raises(yk.SourceError, match="cannot open"):
        yk.open(f"v4l2:{tmp_path}/video0")


def test_compressed_video_in_a_pipe(transport_stream, expected):
    read, write = os.pipe()
    sender = threading.Thread(target=lambda: (os.write(write, transport_stream), os.close(write)))
    sender.start()
    with open(read, "rb") as pipe, yk.open(pipe) as clip:
        assert b"".join(map(packed, clip)) == expected
    sender.join()


def test_the_example_shows_that_it_is_connecting_again(transport_stream, screen):
    with server(transport_stream, then_stall=True) as address:
        command = [sys.executable, needs.ROOT / "examples" / "play_stream.py", f"tcp://{address}"]
        with subprocess.Popen(command, env=screen.env, stdout=subprocess.PIPE, text=True) as process:
            said = next((line for line in process.stdout if "timed out" in line), None)
            running = process.poll() is None
            process.terminate()
    assert (said is not None, running) == (True, True)
