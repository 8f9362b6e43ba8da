"""zimg, through FFmpeg's zscale, as a second opinion on bytes that FFmpeg packs and unpacks."""

import numpy as np
import pytest

import yuvkit as yk
from support import pictures
from support.videos import ffmpeg, packed
from yuvkit.output.results import is_target_format
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.frame import blank_frame
from yuvkit.picture.samples import write_codes
from yuvkit.picture.spec import describe

SIZE = (64, 32)
MATRICES = {"bt601": "170m", "bt709": "709", "bt2020": "2020_ncl", None: "gbr"}


def planar_twin(format):
    """The nearest format that zscale writes."""
    depth = f"{format.depth}le" if format.depth > 8 else ""
    if format.model == "rgb":
        return f"gbrp{depth}"
    sampling = {(1, 1): 444, (2, 1): 422, (2, 2): 420, (4, 1): 411, (1, 2): 440, (4, 4): 410}
    return f"yuv{sampling[format.subsampling]}p{depth}"


def legal_noise(format):
    """zimg clips between its steps, and reads the spare bits of a word."""
    picture = pictures.noise(format, SIZE)
    frame = blank_frame(describe(format, SIZE))
    for part in frame.format.components:
        codes = picture.codes[part.name]
        write_codes(
            frame.planes[part.plane], part, codes if "gbr" in format else codes // 2 + 2**part.depth // 4
        )
    return frame


def zscale(frame, like, filter="f=bilinear"):
    """`frame` as zscale gives it with the size, tags and samples of `like`."""
    twin, (width, height) = planar_twin(like.format), like.size
    matrix = MATRICES["bt601" if like.format.model == "gray" else like.matrix]
    settings = (
        f"zscale=w={width}:h={height}:{filter}:d=none:min={MATRICES[frame.matrix]}:m={matrix}:rin={frame.range}:"
        f"r={like.range}:cin={frame.siting}:c={like.siting},format={twin}"
    )
    source = ("-f", "rawvideo", "-s", "{}x{}".format(*frame.size), "-pix_fmt", frame.format.name, "-i", "-")
    data = ffmpeg("-filter_threads", 1, *source, "-vf", settings, "-f", "rawvideo", "-", stdin=packed(frame))
    return yk.Frame.from_buffer(data, twin, like.size)


def assert_agree(result, theirs):
    """Where taps reach two samples past an edge, zimg reflects them and yuvkit repeats the last."""
    for part in result.format.color:
        inside = np.s_[1:-1, 1:-1] if 4 in part.subsampling else np.s_[:]
        errors = np.abs(result.component(part.name).astype(int) - theirs.component(part.name))
        assert errors[inside].max() <= 1, result


def test_every_target_agrees():
    """One run of FFmpeg serves all the layouts of the same samples. It has no RGB of under 8 bits."""
    frame, theirs = legal_noise("gbrp"), {}
    for format in FORMATS:
        deep_440 = format.subsampling == (1, 2) and format.depth > 8  # which zscale leaves to swscale
        if is_target_format(format) and format.depth >= 8 and not format.limits and not deep_440:
            siting = "center" if 4 in format.subsampling else "left"  # its "left" is always half a pixel
            result = yk.convert(
                frame, format, range="full" if format.model == "rgb" else "limited", siting=siting
            )
            if (twin := planar_twin(format)) not in theirs:
                theirs[twin] = zscale(frame, result)
            assert_agree(result, theirs[twin])
    assert len(theirs) >= 25


@pytest.mark.parametrize(
    ("source", "format", "options"),
    [
        ("gbrp", "nv12", {"siting": "center", "matrix": "bt709", "range": "full"}),
        ("gbrp16le", "p010", {"siting": "topleft", "matrix": "bt2020"}),
        ("yuv444p", "yuv444p12le", {"matrix": "bt709"}),
        ("yuv422p10le", "nv12", {}),
        ("yuv420p", "yuv444p10le", {"range": "full"}),
        ("yuv420p", "i420", {"siting": "topleft"}),
        ("yuv420p10le", "x2rgb10", {}),
    ],
)
def test_changes_of_encoding_agree(source, format, options):
    frame = legal_noise(source)
    result = yk.convert(frame, format, **options)
    assert_agree(result, zscale(frame, result))


@pytest.mark.parametrize(
    ("filter", "theirs", "size"),
    [("bilinear", "f=bilinear", (100, 52)), ("lanczos", "f=lanczos", (40, 24))],
)
def test_scaling_agrees_away_from_the_edges(filter, theirs, size):
    """zimg reflects taps at an edge, where yuvkit repeats the last sample."""
    frame = legal_noise("yuv420p")
    result = yk.convert(frame, "i420", size, filter=filter)
    inside = (8, 8, size[0] - 16, size[1] - 16)
    assert_agree(
        *(yk.convert(each.replace(crop=inside), "i420") for each in (result, zscale(frame, result, theirs)))
    )
