"""Every codec, container and kind of cut, read in every order, against FFmpeg's own decode.

A seeded part runs by default. `YUVKIT_TEST_MATRIX=all` runs the whole, and a number chooses another seed.
"""

import os
import random
import re
from itertools import pairwise

import pytest

from support import needs
from support.videos import assert_exact, digests_by_ffmpeg, digests_by_pyav, ffmpeg, pattern, write

pytestmark = pytest.mark.filterwarnings("error::yuvkit.Notice")

X264 = "-c:v libx264 -threads 1 -x264-params keyint=10:scenecut=0:b-adapt=0:"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:crf=16:keyint=10:min-keyint=10:"
VPX = "-g 20 -b:v 200k -auto-alt-ref 1 -lag-in-frames 16 -cpu-used 4 -pass 2"
CODECS = {  # each one's containers, of which the first is its raw form, and its variants
    "h264 mp4 mov mkv ts avi flv nut": {
        "p": X264 + "bframes=0",
        "b": X264 + "bframes=3",
        "open": X264 + "bframes=3:open-gop=1",
        "refresh": X264 + "bframes=0:intra-refresh=1",
        "fields": X264 + "bframes=2:tff=1",
        "slices": X264 + "bframes=2:slices=3:cqm=jvt:cabac=0",
        "intra": X264 + "keyint=1",
    },
    "hevc mp4 mkv ts": {
        "closed": X265 + "bframes=3:open-gop=0",
        "open": X265 + "bframes=3",
        "radl": X265 + "bframes=3:open-gop=0:radl=2:scenecut=0",
        "layers": X265 + "bframes=3:temporal-layers=1:repeat-headers=1",
        "fields": X265 + "bframes=2:interlace=tff",
    },
    "obu mp4 mkv ivf": {
        "hidden": "-c:v libaom-av1 -cpu-used 8 -g 16 -lag-in-frames 16",
        "forward": "-c:v libaom-av1 -cpu-used 8 -g 16 -aom-params fwd-kf-dist=12",
    },
    "ivf webm avi": {
        "vp8": "-c:v libvpx -g 10 -deadline realtime",
        "vp8-hidden": f"-c:v libvpx {VPX}",
        "vp9": "-c:v libvpx-vp9 -g 10 -deadline realtime -cpu-used 8",
        "vp9-hidden": f"-c:v libvpx-vp9 {VPX}",
    },
    "m2v ts mpg vob mkv mov avi mxf": {
        "p": "-c:v mpeg2video -g 10 -q:v 4",
        "open": "-c:v mpeg2video -g 12 -bf 2 -q:v 4",
        "closed": "-c:v mpeg2video -g 12 -bf 2 -q:v 4 -flags +cgop -sc_threshold 1000000000",
        "fields": "-c:v mpeg2video -g 12 -bf 2 -q:v 4 -flags +ildct+ilme",
    },
    "m4v mp4 mkv avi ts": {
        "p": "-c:v mpeg4 -g 10 -q:v 4",
        "b": "-c:v mpeg4 -g 12 -bf 2 -q:v 4",
        "xvid": "-c:v libxvid -g 12 -bf 2 -q:v 4",
    },
    "mjpeg avi mov mkv": {"intra": "-c:v mjpeg -q:v 4"},
    "nut mkv avi": {"ffv1": "-c:v ffv1 -g 10", "huffyuv": "-c:v huffyuv -pix_fmt yuv422p"},
}
# It rounded some MPEG-4 predictions wrongly, showed HEVC that lacks references, and ignored some edit lists.
CHANGED_SINCE_FFMPEG_5 = "m4v-(b|xvid)-|hevc-.*-late|(obu|mjpeg)-.*-edited"
BYTE_STREAMS = ("h264", "hevc", "m2v", "m4v", "mjpeg", "mpg", "ts", "vob")


def encode(path, options, size="96x64"):
    muxer = ("-f", "m4v") if path.suffix == ".m4v" else ()
    arguments = (*pattern(45, size), *options.split(), "-passlogfile", path.with_suffix(""))
    if "-pass 2" in options:
        ffmpeg(*arguments, "-pass", 1, "-f", "null", "-")
    ffmpeg(*arguments, *muxer, path)
    return path.read_bytes()


def whole(path, options):
    encode(path, options)


def resized(path, options):
    """Joined to a stream of another size."""
    write(path, encode(path, options) + encode(path, options, "128x96"))


def spliced(path, options):
    """Joined to itself, with another quality, so that the headers change and the size does not."""
    other = options.replace("crf=16", "crf=30:init-qp=35").replace("keyint=10:s", "keyint=10:crf=35:s")
    write(path, encode(path, options) + encode(path, other.replace("-q:v 4", "-q:v 9")))


def late(path, options):
    """A recording that starts between key frames."""
    encode(source := path.with_stem("whole"), options)
    ffmpeg("-i", source, "-ss", 0.15, "-c", "copy", "-copyinkf", "-f", "mpegts", path)


def edited(path, options):
    """With an edit list that hides the first frames."""
    encode(source := path.with_stem("whole"), options)
    ffmpeg("-ss", 0.55, "-i", source, "-c", "copy", path)


def concatenated(path, options):
    """Two encodes of different sizes in one container."""
    for name, size in (("a", "96x64"), ("b", "128x96")):
        encode(path.with_stem(name), options, size)
    listing = write(path.with_name("list"), f"file a{path.suffix}\nfile b{path.suffix}\n".encode())
    ffmpeg("-f", "concat", "-i", listing, "-c", "copy", path)


def cases():
    for containers, variants in CODECS.items():
        raw = containers.split()[0]
        for container in containers.split():
            edits = [whole]
            edits += [resized, spliced] * (container in BYTE_STREAMS)
            edits += [late] * (container == "ts")
            edits += [edited] * (container in ("mp4", "mov"))
            edits += [concatenated] * (
                container in ("mkv", "webm") and raw in ("h264", "obu", "ivf", "mjpeg")
            )
            for variant, options in variants.items():
                for edit in edits:
                    yield pytest.param(
                        container, options, edit, id=f"{raw}-{variant}-{container}-{edit.__name__}"
                    )


def chosen():
    seed, every = os.environ.get("YUVKIT_TEST_MATRIX", "0"), list(cases())
    if seed == "all":
        return every
    random.Random(int(seed)).shuffle(every)
    # One for each variant, and one for each container with each edit.
    by_variant = {case.id.rsplit("-", 2)[0]: case for case in every}
    by_container = {case.values[::2]: case for case in every}
    return sorted(
        {case.id: case for case in (*by_variant.values(), *by_container.values())}.values(),
        key=lambda case: case.id,
    )


@pytest.mark.parametrize(("container", "options", "edit"), chosen())
def test_every_order_gives_ffmpegs_frames(request, tmp_path, container, options, edit):
    needs.module("av")
    edit(path := tmp_path / f"video.{container}", options)
    differs = re.search(CHANGED_SINCE_FFMPEG_5, request.node.name)
    expected = digests_by_pyav(path) if differs else digests_by_ffmpeg(path)
    assert len(set(expected)) > 20
    frames = assert_exact(path, expected)
    assert all(0 < after.time - before.time < 0.2 for before, after in pairwise(frames))
