"""Watch a network camera, and connect again whenever it is lost: python play_stream.py rtsp://camera/stream"""

import sys
import threading

import yuvkit as yk


def show_state(state):
    if state == "lost":
        print(state.error, flush=True)
    banner = yk.Text("NO SIGNAL", anchor="center", background="red")
    window.submit(None, overlays=[] if state == "live" else [banner])


def watch():
    try:
        for frame in camera:
            window.submit(frame, copy=False)
    except yk.SourceError:  # with reconnect=True, only because the clip was closed
        pass
    finally:
        window.close()


with (
    yk.Window("Camera") as window,
    yk.open(sys.argv[1], reconnect=True, latest=True, timeout=3, on_state=show_state) as camera,
):
    threading.Thread(target=watch).start()
    window.run()
