"""Upload and draw to 1080p on OpenGL ES 3: a texture for each plane, the default, against a single one."""

from collections.abc import Iterator

from benchmarks.gpu import FULL_HD, SIZES, Clip, driver_note, labelled, on_texture
from benchmarks.pictures import Judge
from benchmarks.results import Entry, Row, Wanted
from benchmarks.timing import race


def run(wanted: Wanted) -> Iterator[Row]:
    with on_texture("gles3:planes", FULL_HD) as planes, on_texture("gles3:single", FULL_HD) as single:
        contenders = {"yuvkit": planes, 'upload="single"': single}
        for label, format in [("1080p", "i420"), ("1080p", "nv12"), ("1080p", "yuyv"), ("4K", "nv12")]:
            title = labelled(f"{label} {format.upper()}", planes.caps)
            if not wanted(title):
                continue
            clip = Clip(format, SIZES[label])
            calls = {name: lambda c=c, clip=clip: c.draw(clip.next()) for name, c in contenders.items()}
            times, judge = race(calls, least_rounds=3), Judge(clip.picture, FULL_HD, "bilinear")
            ours, other = (
                Entry(name, times[name], judge.worst_error(name, c.pixels()))
                for name, c in contenders.items()
            )
            yield Row(title, ours, [other], note=driver_note(planes.caps))
