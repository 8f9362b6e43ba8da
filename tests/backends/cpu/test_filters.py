"""The wide filters against a zone plate, and against other programs' scalers."""

import subprocess

import numpy as np
import pytest

import yuvkit as yk
from support import needs

_ZIMG = {"bilinear": "bilinear", "bicubic": "bicubic:param_a=0:param_b=0.5", "lanczos": "lanczos:param_a=3"}


@pytest.fixture
def renderer(renderer):
    if renderer.backend.name not in ("cpu", "vulkan", "metal", "d3d12"):
        pytest.skip("the conformance suite holds this back end to the same filters")
    return renderer


@pytest.fixture(scope="module")
def zone_plate():
    """4K, with a frequency that rises from nothing at the centre to half the sampling rate at the sides."""
    x, y = (np.pi * (np.arange(side) + 0.5 - side / 2) ** 2 / 3840 for side in (3840, 2160))
    wave = np.cos((x % (2 * np.pi)).astype(np.float32) + (y % (2 * np.pi)).astype(np.float32)[:, None])
    return yk.Frame.from_array((128.5 + 100 * wave).astype(np.uint8))


def zimg(frame, size, filter):
    """A gray frame, scaled at 16 bits and a quarter of its contrast, so that zimg clips no overshoot."""
    raw = ["-f", "rawvideo", "-pix_fmt", "gray16le"]
    scale = f"zscale=w={size[0]}:h={size[1]}:filter={_ZIMG[filter]}:rangein=full:range=full"
    command = [
        needs.program("ffmpeg"),
        *raw,
        "-s",
        "{}x{}".format(*frame.size),
        "-i",
        "-",
        "-vf",
        scale,
        *raw,
        "-",
    ]
    codes = frame.planes[0].astype("<u2") * 64 + 24576
    result = subprocess.run(command, input=codes.tobytes(), capture_output=True, check=True)
    return np.clip(np.frombuffer(result.stdout, "<u2").reshape(size[::-1]) / 64 - 384, 0, 255)


def gray(renderer, frame, size, filter):
    return renderer.render(frame, size, view=yk.View(fit="stretch", filter=filter))[..., 0].astype(float)


@pytest.mark.parametrize("filter", ["bicubic", "lanczos"])
def test_a_zone_plate_does_not_alias(renderer, zone_plate, filter):
    # In cycles for each output pixel. Beyond one, only flat gray is right.
    across, down = (np.abs(np.arange(side) + 0.5 - side / 2) * 64 / 3840 for side in (480, 270))
    frequency = np.maximum(across, down[:, None])
    too_fine = frequency > 1
    too_fine[:3] = too_fine[-3:] = too_fine[:, :3] = too_fine[:, -3:] = False  # where taps are clamped
    drawn = gray(renderer, zone_plate, (480, 270), filter)
    assert np.abs(drawn[too_fine] - 128).max() <= 2
    assert np.ptp(drawn[frequency < 0.2]) > 190
    assert np.abs(gray(renderer, zone_plate, (480, 270), "bilinear")[too_fine] - 128).max() > 50


@pytest.mark.parametrize("filter", ["bicubic", "lanczos"])
def test_a_reduced_zone_plate_agrees_with_zimg(renderer, zone_plate, filter):
    inside = np.s_[3:-3, 3:-3]  # zimg mirrors at the edges, where we clamp
    ours, theirs = gray(renderer, zone_plate, (480, 270), filter), zimg(zone_plate, (480, 270), filter)
    assert np.abs(ours - theirs)[inside].max() < 1


@pytest.mark.parametrize("filter", _ZIMG)
def test_enlarged_noise_agrees_with_zimg(renderer, filter):
    frame = yk.Frame.from_array(np.random.default_rng(0).integers(0, 256, (40, 64), np.uint8))
    ours, theirs = gray(renderer, frame, (150, 97), filter), zimg(frame, (150, 97), filter)
    assert np.abs(ours - theirs)[8:-8, 8:-8].max() < 1
