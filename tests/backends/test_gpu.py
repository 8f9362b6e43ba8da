"""What the shared GPU layer promises, on every back end that uses it."""

import numpy as np
import pytest

import yuvkit as yk
from support.backends import assert_draws
from support.pictures import flat, frame_of, noise
from yuvkit.backends.registry import SOFTWARE
from yuvkit.scene.plan import plan


@pytest.fixture
def gpu(renderer):
    if renderer.backend.name in SOFTWARE:
        pytest.skip("not a GPU back end")
    return renderer


def test_textures_are_remade_only_for_a_new_size_or_format(gpu):
    def made(format, size, seed):
        before = gpu.stats.textures_made
        gpu.render(frame_of(noise(format, size, seed)), (30, 30))
        return gpu.stats.textures_made - before

    made("gray16", (3, 3), 0)
    assert made("nv12", (37, 19), 0) > 0
    assert made("nv12", (37, 19), 1) == 0
    assert made("nv12", (37, 123), 2) > 0
    assert made("nv12", (37, 123), 3) == 0
    assert made("p010", (37, 123), 4) > 0


@pytest.mark.parametrize("filter", ["bilinear", "bicubic"])
def test_only_tiles_with_a_new_version_upload(gpu, filter):
    def draw(levels, versions):
        frames = [frame_of(flat("gray", (9, 9), y=level)) for level in levels]
        before = gpu.stats.uploads
        keys = [((stream, filter), version) for stream, version in zip("ab", versions, strict=True)]
        image = gpu.backend.render(plan(frames, (10, 5), yk.View(filter=filter), keys=keys))
        return image[2, ::5, 0].tolist(), gpu.stats.uploads - before

    assert draw([10, 20], [0, 0]) == ([10, 20], 2)
    assert draw([30, 40], [0, 1]) == ([10, 40], 1)


@pytest.mark.parametrize("format", ["nv12", "rgba"])
def test_frames_and_targets_past_the_texture_limit_still_draw(gpu, format):
    side = gpu.backend.caps.max_texture + 6
    if side > 32768:
        pytest.skip("this device's textures hold any frame")
    picture = noise(format, (side, 2))
    assert_draws(gpu, picture, frame_of(picture), (501, 5), fit="stretch", background=(0, 90, 200))
    assert_draws(gpu, picture, frame_of(picture), filter="nearest")


def test_large_planes_survive_the_reuse_of_staging_memory(gpu):
    plane = np.zeros((2100, 2050), np.uint8)
    frame, view = yk.Frame.from_planes([plane[:, :2047]], "gray"), yk.View(fit="none", pan=(1, 1))
    for seed in range(4):
        plane[-8:] = np.random.default_rng(seed).integers(0, 256, (8, 2050))
        assert np.array_equal(gpu.render(frame, (16, 16), view=view)[:8, :8, 0], plane[-8:, 2039:2047])


def test_a_wall_of_unlike_tiles_goes_up_together_as_it_grows_and_shrinks(gpu):
    view = yk.View(fit="none", pan=(1, 1), filter="nearest")
    for seed, count in enumerate([3, 3, 3, 1, 6, 2, 6]):
        random = np.random.default_rng(seed)
        planes = [random.integers(0, 256, (700 + n, 1000), np.uint8)[:, : 900 + 7 * n] for n in range(count)]
        planes[-1] = planes[-1].repeat(2, axis=1)[:, ::2]  # which has to go by way of the spare buffer
        tiles = [
            yk.Tile(yk.Frame.from_planes([p], "gray"), (16 * n, 0, 16, 16)) for n, p in enumerate(planes)
        ]
        drawn = gpu.render(tiles, (16 * count, 16), view=view)
        for n, plane in enumerate(planes):
            assert np.array_equal(drawn[:8, 16 * n : 16 * n + 8, 0], plane[-8:, -8:])


def test_frames_that_differ_only_in_how_they_lie_in_memory_follow_one_another(gpu):
    for seed, (padding, bottom_up) in enumerate([(0, False), (0, False), (5, False), (5, True), (0, False)]):
        picture = noise("nv12", (37, 19), seed)
        assert_draws(gpu, picture, frame_of(picture, padding, bottom_up=bottom_up), (50, 30), "bicubic")


def test_aligned_and_unaligned_words_follow_one_another(gpu):
    picture = noise("gray16", (8, 8))
    data = frame_of(picture).planes[0].tobytes()
    for start in (0, 1, 0):
        assert_draws(gpu, picture, yk.Frame.from_buffer(bytes(start) + data, "gray16", (8, 8), offset=start))


def test_pixels_whose_upload_failed_are_not_taken_for_uploaded(gpu, monkeypatch):
    def draw(level):
        frame = frame_of(flat("gray", (9, 9), y=level))
        return gpu.backend.render(plan(frame, (5, 5), keys=[("failing", level)]))[2, 2, 0]

    def fail(writes):
        raise yk.BackendError("out of memory")

    assert draw(10) == 10
    with monkeypatch.context() as patch, pytest.raises(yk.BackendError):
        patch.setattr(gpu.backend._device, "write_textures", fail)
        draw(20)
    assert draw(20) == 20


def test_idle_textures_are_bounded(gpu):
    frame = frame_of(noise("gray", (3, 3)))
    for stream in range(400):
        gpu.backend.render(plan([frame], (3, 3), keys=[(stream, 0)]))
    before = gpu.stats.uploads
    gpu.backend.render(plan([frame] * 2, (6, 3), keys=[(0, 0), (398, 0)]))
    assert gpu.stats.uploads - before == 1
