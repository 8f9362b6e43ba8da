"""The colour options: against other programs, and with bad values. The conformance suite has their pixels."""

import subprocess

import numpy as np
import pytest

import yuvkit as yk
from support import needs, reference
from support.pictures import frame_of, noise
from yuvkit.picture.frame import isolate
from yuvkit.scene.plan import plan

RAMP = np.arange(256, dtype=np.uint8)[None]


@pytest.mark.parametrize(
    ("transfer", "primaries", "theirs"),
    [
        ("pq", "bt2020", "tin=smpte2084:pin=bt2020"),
        ("hlg", "bt2020", "tin=arib-std-b67:pin=bt2020"),
        ("pq", "p3", "tin=smpte2084:pin=smpte432"),
        ("srgb", "p3", "tin=iec61966-2-1:pin=smpte432"),
        ("srgb", "dcip3", "tin=iec61966-2-1:pin=smpte431"),
        ("linear", "bt709", "tin=linear:pin=bt709"),
    ],
)
def test_below_the_knee_it_agrees_with_zscale(transfer, primaries, theirs):
    picture = noise("yuv444p10", (256, 64), transfer=transfer, primaries=primaries, matrix="bt2020")
    picture.codes = {
        name: 330 * (name != "y") + 64 + codes // 4 + 60 * (name == "y")
        for name, codes in picture.codes.items()
    }
    signal = reference.matrixed(picture, picture.codes)
    judged = (signal >= 0).all(axis=2) & (signal <= 1).all(axis=2)
    if transfer in ("pq", "hlg"):
        signal = signal.clip(0, 1)
        nits = reference.pq_to_nits(signal) if transfer == "pq" else reference.hlg_to_nits(signal, primaries)
        judged &= nits.max(axis=2) < 87.8
    chain = f"zscale={theirs}:min=bt2020nc:rin=limited:t=iec61966-2-1:p=bt709:m=gbr:r=full:npl=203:agamma=0"
    command = [
        needs.program("ffmpeg"),
        "-v",
        "error",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "yuv444p10le",
        "-s",
        "256x64",
    ]
    command += ["-i", "-", "-vf", f"{chain},format=gbrp", "-f", "rawvideo", "-"]
    data = b"".join(picture.codes[name].astype("<u2").tobytes() for name in "yuv")
    done = subprocess.run(command, input=data, capture_output=True, check=True)
    expected = np.frombuffer(done.stdout, np.uint8).reshape(3, 64, 256)[[2, 0, 1]].transpose(1, 2, 0)
    assert judged.mean() > 0.3
    assert np.abs(yk.to_rgb(frame_of(picture)).astype(int) - expected)[judged].max() <= 1


@pytest.mark.parametrize("peak", [100, 203, 204, 400, 1000, 4000, 10_000])
def test_the_shoulder_rises_steadily_to_white_and_keeps_gray_gray(peak):
    codes = np.repeat(np.arange(15, 65536, 16, dtype=np.uint16)[None, :, None], 3, axis=2)
    drawn = yk.to_rgb(yk.Frame.from_array(codes, "rgb48", transfer="pq", peak=peak))[0].astype(int)
    nits = reference.pq_to_nits(codes[0, :, 0] / 65535)
    assert np.ptp(drawn, axis=1).max() <= 1
    assert set(np.diff(drawn[:, 1])) == {0, 1}
    assert drawn[nits >= max(peak, 203)].min() == 255 > drawn[nits <= 0.9 * max(peak, 203)].max()


@pytest.mark.parametrize(
    ("name", "transfer", "peak"),
    [
        ("hlg10-color-test.mp4", "hlg", None),
        ("dolbyVision-hdr.MOV", "hlg", None),
        ("seine_hdr_rec2020.avif", "pq", 703),
    ],
)
def test_phone_clips_are_tone_mapped_with_no_options(name, transfer, peak):
    needs.module("av")
    with yk.open(needs.sample(f"../field/{name}")) as clip:
        frame = clip[0].replace(rotation=0, crop=(0, 0, 400, 300))
    assert (frame.transfer, frame.primaries, frame.peak) == (transfer, "bt2020", peak)
    codes = {name: frame.component(name) for name in "yuv"}
    options = {"transfer": transfer, "peak": peak, "range": frame.range, "crop": frame.crop}
    picture = reference.Picture(frame.format, frame.size, codes, options)
    assert reference.errors(yk.to_rgb(frame, filter="nearest"), picture, filter="nearest").max() <= 2


def test_the_peak_comes_from_the_files_metadata(tmp_path):
    needs.module("av")
    display = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(40000000,50)"
    cases = [
        ("smpte2084", f"{display}:max-cll=1500,300", 1500),
        ("smpte2084", f"{display}:max-cll=0,0", 4000),
    ]
    for transfer, metadata, peak in [*cases, ("arib-std-b67", display, None)]:
        command = [needs.program("ffmpeg"), "-v", "error", "-y", "-f", "lavfi", "-i", "testsrc2=s=64x64"]
        command += ["-frames:v", "3", "-pix_fmt", "yuv420p10le", "-color_trc", transfer, "-c:v", "libx265"]
        subprocess.run(
            [*command, "-x265-params", f"log-level=none:{metadata}", tmp_path / "a.mp4"], check=True
        )
        with yk.open(tmp_path / "a.mp4") as clip:
            assert [frame.peak for frame in clip] == [peak] * 3 and clip[2].peak == peak


@pytest.mark.parametrize("name", ["viridis", "inferno", "turbo", "Inferno", "gray_r", "jet"])
def test_named_color_maps_are_matplotlibs(name):
    expected = 255 * needs.module("matplotlib").colormaps[name.lower()](RAMP)[..., :3]
    assert np.abs(yk.to_rgb(RAMP, colormap=name) - expected).max() <= 1


def test_a_color_map_of_ones_own():
    colors = np.random.default_rng(0).integers(0, 256, (100, 3))
    with_alpha = np.pad(colors / 255, [(0, 0), (0, 1)], constant_values=1)
    for spelling in (colors, colors.tolist(), colors / 255, with_alpha):
        assert np.array_equal(yk.to_rgb(RAMP[:, :100], levels=(0, 99), colormap=spelling)[0], colors)
    assert yk.View(colormap=colors) == yk.View(colormap=colors.tolist())


@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2", "i2", "i4", "f2", "f4", "f8"])
def test_auto_levels_are_percentiles_of_the_crop(dtype):
    array = np.random.default_rng(0).uniform(40, 120, (50, 60)).astype(dtype)
    array[:12] = 0
    if array.dtype.kind == "f":
        array[20, 20:23] = np.nan, np.inf, -np.inf
    shown = array[::-1][5:35, 10:50].astype(float)
    low, high = np.percentile(shown[np.isfinite(shown)], (0.5, 99.5))
    expected = np.nan_to_num(255 * np.clip((shown - low) / (high - low), 0, 1))
    frame = yk.Frame.from_array(array, flip=True, crop=(10, 5, 40, 30))
    assert np.abs(yk.to_rgb(frame, levels="auto")[..., 1] - expected).max() <= 1


def test_auto_levels_follow_each_frame_and_tile():
    frames = [np.array([[low, low + 50]] * 300, np.uint16) for low in (7, 60_000)]
    with yk.Renderer() as renderer:
        assert renderer.render(frames, (4, 300), view=yk.View(levels="auto"))[..., 0].max(axis=0).max() == 255
        for frame in frames:
            assert renderer.render(frame, view=yk.View(levels="auto"))[0, :, 0].tolist() == [0, 255]


def test_auto_levels_are_measured_again_only_for_new_pixels():
    codes = np.array([[10, 20]], np.uint8)
    frame, view = yk.Frame.from_array(codes, "gray"), yk.View(levels="auto")

    def shading(version):
        return plan(frame, (2, 1), view, keys=[(0, version)]).quads[-1].shading

    first = shading(0)
    codes[0, 1] = 30
    assert shading(0) is first
    assert (second := shading(1)).transform != first.transform
    assert shading(None).transform == second.transform
    codes[0, 1] = 20
    assert shading(None).transform == first.transform


def test_auto_levels_of_flat_frames():
    assert (yk.to_rgb(np.full((9, 9), 77, np.uint8), levels="auto") == 77).all()
    assert (yk.to_rgb(np.full((9, 9), np.nan), levels="auto", background="red") == (255, 0, 0)).all()
    one_mark = np.full((40, 40), 30_000, np.uint16)
    one_mark[3, 3] += 1
    assert np.array_equal(yk.to_rgb(one_mark, levels="auto")[..., 0], 255 * (one_mark - 30_000))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": (5, 5)}, "are the same; give the codes of black and of white"),
        ({"levels": (0, np.inf)}, "finite"),
        ({"levels": 5}, r"\(low, high\)"),
        ({"levels": "0:5"}, "or 'auto'"),
        ({"colormap": "infreno"}, "try 'inferno'"),
        ({"colormap": "#ff0000"}, "unknown colour map"),
        ({"colormap": ""}, "unknown colour map"),
        ({"colormap": np.zeros((256, 1, 3), np.uint8)}, r"\(N, 3\) array.*\(256, 1, 3\)"),
        ({"colormap": [(0, 0, 0), (1, 2)]}, r"\(N, 3\)"),
        ({"colormap": [(0.0, 0, 0), (255, 0, 0)]}, "floats from 0 to 1"),
        ({"brightness": 20}, "from -1 to 1"),
        ({"contrast": -1}, "from 0 to 100"),
        ({"saturation": np.nan}, "finite"),
        ({"gamma": 0}, "from 0.1 to 10"),
        ({"tonemap": "hable"}, "True or False"),
    ],
    ids=str,
)
def test_bad_values_name_the_fix(options, message):
    for make in (yk.View, yk.View().replace, lambda **options: yk.to_rgb(RAMP, **options)):
        with pytest.raises(ValueError, match=message) as caught:
            make(**options)
        assert isinstance(caught.value, yk.Error)


def test_replace_keeps_the_rest():
    assert yk.View(zoom=2, gamma=3).replace(gamma=1, levels=[1, 2]) == yk.View(zoom=2, levels=(1, 2))
    with pytest.raises(yk.Error, match="unknown view option 'gama'"):
        yk.View().replace(gama=2)


@pytest.mark.parametrize("format", ["i420", "nv12", "yuyv"])
def test_auto_levels_of_a_chroma_plane_shown_alone(format):
    picture = noise(format, (16, 8), crop=(8, 4, 8, 4))
    chroma = picture.codes["u"]
    chroma[len(chroma) // 2 :, 4:] = (100, 100, 110, 110)
    drawn = yk.to_rgb(isolate(frame_of(picture), "u"), levels="auto", filter="nearest")
    assert drawn[..., 0].tolist() == [[0] * 4 + [255] * 4] * 4
