"""Any bytes as Y4M: typed errors only, and a file and a pipe give the same frames."""

import io
import warnings

import yuvkit as yk
import yuvkit.sources.opening

SEEDS = [
    b" W2 H2 F15:1 Ip A128:117\nFRAME\n123456FRAME\nabcdef",
    b" W3 H1 F30000:1001 It C444p10 XCOLORRANGE=FULL\nFRAME Ip\n" + bytes(18) + b"FRAME\n" + bytes(18),
    b" W1 H1 A0:0 Cmono XYSCSS=MONO\nFRAME\naFRAME Xa=b\nbFRAME\ncFRA",
]
WORDS = [
    b"FRAME\n",
    b"FRAME ",
    b" W",
    b" H",
    b" F",
    b" A",
    b" C420paldv",
    b" C444alpha",
    b" Cmono16",
    b" C411",
    b":0",
    b"99999",
]


class Unseekable(io.BytesIO):
    def seekable(self):
        return False


def read(file):
    frames = []
    try:
        with yk.open(file) as clip:
            frames.extend(b"".join(plane.tobytes() for plane in frame.planes) for frame in clip)
            assert not clip.seekable or len(clip) == len(frames)
    except yk.Error as error:
        assert len(str(error)) < 400
    return frames


def check(data):
    data = b"YUV4MPEG2" + data
    with warnings.catch_warnings(action="ignore", category=yk.Notice):
        assert read(io.BytesIO(data)) == read(Unseekable(data))


if __name__ == "__main__":
    from harness import fuzz

    fuzz(check, SEEDS, WORDS)
