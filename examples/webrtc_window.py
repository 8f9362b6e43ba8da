"""Show a WebRTC track in a window: python webrtc_window.py clip.mp4"""

import asyncio
import sys

from aiortc.contrib.media import MediaPlayer
from loopback_call import loopback_call

import yuvkit as yk


async def main():
    # The window shares the event loop's thread, so it must not wait for the display.
    with yk.Window("Call", vsync=False) as window:
        # In your program the track comes from the peer connection's "track" event.
        async with loopback_call(MediaPlayer(sys.argv[1]).video) as track:
            await yk.webrtc.play(track, window, overlays=[yk.Text("Remote", background=True)])


asyncio.run(main())
