"""Every tier of the decoders gives the NumPy form's bytes, and touches no memory but its own."""

import platform
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from support import cpu_cases, needs
from support.decoders import random_frame, without_core
from yuvkit.picture import bayer, unpacking
from yuvkit.picture.decode import decoded
from yuvkit.picture.format_names import ALL_FORMATS
from yuvkit.picture.frame import stored_bytes

core = needs.module("yuvkit.core")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="builds for Linux")

DECODERS = sorted(set((cpu_cases.CORE / "decode").glob("*.c")) - {cpu_cases.CORE / "decode" / "module.c"})


@pytest.fixture(scope="module")
def frames():
    made, random = [], np.random.default_rng(0)
    for format in ALL_FORMATS:
        if format.mosaic in (None, "gbrg") and unpacking.unpacking_of(format):
            for width, height in ((1, 2), (3, 2), (96, 3), (133, 5), (270, 67 if format.tiles else 2)):
                made.append(random_frame(format, (width + -width % format.width_multiple, height), width))
        elif format.mosaic and not format.decoder and format.word.isnative:
            for options in (
                {},
                {"black_level": random.uniform(0, 99, 4), "white_balance": random.uniform(0.1, 9, 3)},
            ):
                made += [
                    random_frame(format, size, **options)
                    for size in ((2, 2), (64, 3), random.integers(3, 99, 2))
                ]
    return made


def test_the_built_tiers_agree_with_numpy(frames, monkeypatch):
    # Threaded.
    large = [random_frame(name, (1028, 1030)) for name in ("rggb", "sgrbg10p", "p030", "nv12_64z32")]
    before, results = core.tier(), {}
    try:
        for tier in core.TIERS:
            core.set_tier(tier)
            results[tier] = [stored_bytes(decoded(frame, 3)) for frame in frames + large]
    finally:
        core.set_tier(before)
    without_core(monkeypatch)
    for index, frame in enumerate(frames + large):
        expected = stored_bytes(decoded(frame))
        assert [tier for tier in results if results[tier][index] != expected] == [], frame


def ints(*values):
    return np.array(values, "<i4").tobytes()


def replay(compiler, flags, runner, tiers, frames, monkeypatch, folder):
    """Each call that these frames make of the C core, by a program that holds nothing but the decoders."""
    calls, expected = [], []

    def record(targets, source, is_mosaic, packed, description):
        shapes = b"".join(ints(*target.shape, target.itemsize) for target in targets)
        for at_start in (0, 1):
            head = ints(at_start, is_mosaic, packed, len(targets), *source.shape, source.itemsize)
            calls.append(head + source.tobytes() + shapes + description)
            expected.extend(tiers * [target.tobytes() for target in targets])

    def decode_rows(targets, source, tiles, packings, threads):
        core._core.decode_rows(targets, source, tiles, packings, threads)
        record(targets, source, False, bool(packings), ints(*tiles) + packings)

    def demosaic(targets, source, bits, red, balances, threads):
        core._core.demosaic(targets, source, bits, red, balances, threads)
        record(targets, source, True, False, ints(*bits, *red) + balances)

    recorder = SimpleNamespace(
        _core=SimpleNamespace(decode_rows=decode_rows, demosaic=demosaic), thread_count=lambda _: 1
    )
    for module in (bayer, unpacking):
        monkeypatch.setattr(module, "c_core", lambda: recorder)
    for frame in frames:
        decoded(frame)
    sources = [*DECODERS, cpu_cases.CORE / "pool.c", Path(__file__).with_name("replay_decoders.c")]
    strict = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{cpu_cases.CORE}"]
    subprocess.run([needs.program(compiler), *strict, *flags, *sources, "-o", folder / "replay"], check=True)
    done = subprocess.run(
        [*runner, folder / "replay"], input=b"".join([ints(tiers, len(calls)), *calls]), capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert len(calls) > 600
    assert np.array_equal(np.frombuffer(done.stdout, np.uint8), np.frombuffer(b"".join(expected), np.uint8))


@on_linux
def test_between_guard_pages_under_asan_and_ubsan(frames, monkeypatch, tmp_path):
    replay("gcc", cpu_cases.SANITIZERS, [], len(core.TIERS), frames, monkeypatch, tmp_path)


@on_linux
@pytest.mark.skipif(platform.machine() == "aarch64", reason="NEON runs natively in the tests above")
def test_neon_under_emulation(frames, monkeypatch, tmp_path):
    emulator = [needs.program("qemu-aarch64-static")]
    replay("aarch64-linux-gnu-gcc", ["-static", "-O1"], emulator, 2, frames, monkeypatch, tmp_path)
