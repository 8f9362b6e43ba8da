"""Live senders on loopback, each a process that a test can kill, freeze and start again."""

import os
import signal
import socket
import subprocess
from pathlib import Path

from support import needs

_SYSTEM_PYTHON = "/usr/bin/python3"
_PATTERN = (
    "-v error -re -f lavfi -i testsrc2=s=64x48:r=25 -c:v libx264 -tune zerolatency -g 5 -flush_packets 1"
)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Sender:
    """`kind` is "http" (chunked), "udp", "rtsp" (over UDP) or "rtsp-tcp". It sends 64x48 at 25 fps."""

    def __init__(self, kind):
        self.kind, self.process = kind, None
        self.port = free_port(socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM)
        self.url = f"{kind.removesuffix('-tcp')}://127.0.0.1:{self.port}" + "/camera" * (kind != "udp")
        self.options = {"demuxer_options": {"rtsp_transport": "tcp"}} if kind == "rtsp-tcp" else {}

    def start(self):
        if self.kind.startswith("rtsp"):
            if not os.path.exists(_SYSTEM_PYTHON):
                needs.missing("the RTSP server runs on the system's Python")
            command = [_SYSTEM_PYTHON, Path(__file__).with_name("rtsp_server.py"), str(self.port)]
        else:
            listen = ["-listen", "1"] * (self.kind == "http")
            command = [needs.program("ffmpeg"), *_PATTERN.split(), "-f", "mpegts", *listen, self.url]
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        if self.kind.startswith("rtsp") and not self.process.stdout.readline():
            needs.missing("GStreamer's RTSP server is not installed")

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def kill(self):
        if self.process is not None:
            with self.process:
                self.process.kill()
