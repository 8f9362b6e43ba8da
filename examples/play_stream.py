"""Watch a network camera, and connect again when it stalls: python play_stream.py rtsp://camera/stream"""

import sys

import yuvkit as yk

with yk.Window("Camera") as window:
    while not window.closed:
        try:
            with yk.open(sys.argv[1], timeout=3, demuxer_options={"rtsp_transport": "tcp"}) as clip:
                for frame in yk.paced(clip):
                    if not window.draw(frame):
                        break
            break
        except TimeoutError as error:
            print(error)
            window.poll()
