"""Show what PyAV decodes, with no conversion to RGB in between: python pyav_frames.py clip.mp4"""

import sys

import av

import yuvkit as yk

with av.open(sys.argv[1]) as container, yk.Window(sys.argv[1]) as window:
    stream = container.streams.video[0]
    stream.thread_type = "AUTO"
    # `draw` takes an av.VideoFrame as it is. `from_av` adds what only the stream knows.
    aspect = stream.sample_aspect_ratio or None
    frames = (yk.Frame.from_av(frame, pixel_aspect=aspect) for frame in container.decode(stream))
    for frame in yk.paced(frames):
        caption = f"{frame.format} {frame.matrix} {frame.range}"
        if not window.draw(frame, overlays=[yk.Text(caption, background=True)]):
            break
