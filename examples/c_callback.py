"""Show frames that a C library hands over on its own thread, as three plane pointers. Esc ends it.

cc -shared -fPIC -pthread examples/camera_sdk.c -o camera_sdk.so
python examples/c_callback.py ./camera_sdk.so
"""

import ctypes
import sys
import time

import yuvkit as yk

sdk = ctypes.CDLL(sys.argv[1])
window = yk.Window("Camera", size=(640, 360))
window.on("key", lambda event: event.key == "escape" and window.close())


@ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3, *[ctypes.c_int] * 4)
def on_frame(y, u, v, width, height, luma_stride, chroma_stride):
    strides = (luma_stride, chroma_stride, chroma_stride)
    frame = yk.Frame.from_addresses({"y": y, "u": u, "v": v}, "i420", (width, height), strides=strides)
    caption = yk.Text(time.strftime("CAM 1  %H:%M:%S"), (16, 16), outline=True)
    window.submit(frame, overlays=[caption])  # copies the pixels, so the SDK may have its memory back


sdk.camera_start(on_frame)
try:
    window.run()
finally:
    sdk.camera_stop()
