"""Show what a GStreamer pipeline makes, in whatever raw format it has, with no videoconvert.

    python gstreamer_appsink.py v4l2src ! video/x-raw,width=1280

It needs PyGObject, and GStreamer's introspection data: on Debian, python3-gi and gir1.2-gst-plugins-base-1.0.
"""

import sys
from contextlib import contextmanager

import gi

import yuvkit as yk

gi.require_versions({"Gst": "1.0", "GstApp": "1.0", "GstVideo": "1.0"})
from gi.repository import Gst, GstApp, GstVideo  # noqa: E402, F401

MATRICES = {GstVideo.VideoColorMatrix.BT601: "bt601", GstVideo.VideoColorMatrix.BT709: "bt709"}
MATRICES[GstVideo.VideoColorMatrix.BT2020] = "bt2020"


@contextmanager
def frame_of(sample):
    """The frame is valid while its buffer is mapped."""
    info, buffer = GstVideo.VideoInfo.new_from_caps(sample.get_caps()), sample.get_buffer()
    layout = {"align": "gstreamer"}
    if meta := GstVideo.buffer_get_video_meta(buffer):  # a decoder or a camera may have chosen its own
        layout = {"strides": meta.stride[: meta.n_planes], "plane_offsets": meta.offset[: meta.n_planes]}
    _, mapped = buffer.map(Gst.MapFlags.READ)
    try:
        yield yk.Frame.from_buffer(
            mapped.data,
            f"GST_VIDEO_FORMAT_{info.finfo.name}",
            (info.width, info.height),
            matrix=MATRICES.get(info.colorimetry.matrix),
            range="full" if info.colorimetry.range == 1 else "limited",  # 1 is GST_VIDEO_COLOR_RANGE_0_255
            **layout,
        )
    finally:
        buffer.unmap(mapped)


def samples(source):
    Gst.init(None)
    pipeline = Gst.parse_launch(f"{source} ! appsink name=sink max-buffers=2")
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while sample := sink.try_pull_sample(10 * Gst.SECOND):
            yield sample
        if error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            sys.exit(error.parse_error()[0].message)
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    with yk.Window("GStreamer") as window:
        window.on("key", lambda event: event.key == "escape" and window.close())
        for sample in samples(" ".join(sys.argv[1:]) or "videotestsrc"):
            with frame_of(sample) as frame:
                if not window.draw(frame):
                    break
