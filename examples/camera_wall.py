"""Sixteen cameras in one window, each on its own thread. A click shows one alone; Esc ends it.

With URLs as arguments, it shows those cameras instead of made-up ones.
"""

import itertools
import sys
import threading
import time

import numpy as np

import yuvkit as yk

WIDTH, HEIGHT = 640, 360
URLS = sys.argv[1:]


def camera(number):
    """Made-up NV12 frames, 25 a second, all in the same memory. Camera 7 soon fails."""
    memory = np.empty((HEIGHT * 3 // 2, WIDTH), np.uint8)
    memory[HEIGHT:] = np.tile([96 + 20 * (number % 4), 96 + 20 * (number // 4)], WIDTH // 2)
    for count in range(50) if number == 7 else itertools.count():
        memory[:HEIGHT] = 100 + 40 * np.sin(np.arange(WIDTH) / 60 + count / 10 + number)
        yield yk.Frame.from_array(memory, "nv12")
        time.sleep(1 / 25)


def label(number, live):
    caption = yk.Text(f"CAM {number}", (8, 8), size=14, background=True)
    banner = yk.Text("NO SIGNAL", anchor="center", background="red")
    window.submit(None, number, overlays=[caption] if live else [caption, banner])


def watch(number):
    label(number, True)
    if URLS:
        frames = yk.open(
            URLS[number], reconnect=True, latest=True, on_state=lambda state: label(number, state == "live")
        )
    else:
        frames = camera(number)
    for frame in frames:
        if not window.submit(frame, number):
            return
    label(number, False)


def enlarge(event):
    if event.action == "press" and event.stream is not None:
        window.layout = None if window.layout else {event.stream: (0, 0, *window.size)}


with yk.Window("Camera wall", size=(1280, 720)) as window:
    window.on("mouse", enlarge)
    window.on("key", lambda event: event.key == "escape" and window.close())
    for number in range(len(URLS) or 16):
        threading.Thread(target=watch, args=[number], daemon=True).start()
    window.run()
