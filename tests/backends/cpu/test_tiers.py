"""Every tier gives the portable C's bytes, and touches no memory but its own."""

import ctypes
import os
import platform
import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import cpu_cases, needs

REPLAY = Path(__file__).with_name("replay.c")

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="builds for Linux")


def painted(cpu, case):
    image = case.canvas()
    cpu.paint([case.quad], image, case.order, 1)
    return image


@pytest.fixture(scope="module")
def expected(cpu, core, cases):
    before = core.tier()
    core.set_tier("portable")
    images = [painted(cpu, case) for case in cases]
    core.set_tier(before)
    return images


def ints(*values):
    return np.array(values, "<i4").tobytes()


def array_bytes(array, item_bytes):
    reaches = [(length - 1) * stride for length, stride in zip(array.shape[:2], array.strides, strict=False)]
    top_left, length = -sum(min(0, reach) for reach in reaches), sum(map(abs, reaches)) + item_bytes
    header = ints(
        *array.shape[:2], *array.strides[:2], item_bytes, not array.dtype.isnative, top_left, length
    )
    return header + ctypes.string_at(array.ctypes.data - top_left, length)


def scene_bytes(case, image):
    from yuvkit.backends.cpu.program import program_arguments

    axes, channels, matrix, level_bits, alpha, *flags, stages = program_arguments(
        case.quad.shading, case.order[0] == "b"
    )
    yield ints(len(axes))
    for first, weights, bits in axes:
        yield ints(*weights.shape, bits) + first.tobytes() + weights.tobytes()
    for channel in channels:
        c, *indices = channel or [None]
        yield ints(len(c.places), c.plane, c.depth, c.step, *indices, *np.ravel(c.places)) if c else ints(0)
    planes = case.quad.pixels.planes if case.quad.pixels else ()
    yield ints(*np.ravel(matrix), level_bits, *alpha, *flags, len(stages.stages) if stages else 0)
    if stages:
        for kind, numbers, table in stages.stages:
            yield ints(kind, len(table)) + np.array(numbers, "<f4").tobytes() + table.tobytes()
        yield ints(stages.blue_first, stages.precise, *stages.nearest)
        yield struct.pack("<fI", stages.alpha_unit, stages.missing)
    yield ints(*case.quad.rect, len(planes))
    yield from (array_bytes(plane, plane.itemsize) for plane in planes)
    yield array_bytes(case.canvas(), len(case.order)) + image.tobytes()


def replay(command, cases, expected):
    """The tiers that agreed."""
    scenes = [part for pair in zip(cases, expected, strict=True) for part in scene_bytes(*pair)]
    result = subprocess.run(command, input=b"".join([ints(len(cases)), *scenes]), capture_output=True)
    said = result.stdout.decode()
    failed = re.match(r"scene (\d+)", said)
    assert result.returncode == 0, (failed and cases[int(failed[1])].name, said, result.stderr.decode())
    return said.removeprefix(f"{len(cases)} scenes agree on").split()


def test_the_built_tiers_agree(cpu, core, set_tier, cases, expected):
    for tier in core.TIERS[1:]:
        set_tier(tier)
        for case, image in zip(cases, expected, strict=True):
            assert np.array_equal(painted(cpu, case), image), f"{tier}: {case.name}"


@on_linux
def test_tiers_agree_between_guard_pages_under_asan_and_ubsan(core, cases, expected, tmp_path):
    program = cpu_cases.build("gcc", tmp_path / "replay", cpu_cases.SANITIZERS, [REPLAY])
    assert tuple(replay([program], cases, expected)) == core.TIERS


@on_linux
@pytest.mark.skipif(platform.machine() == "aarch64", reason="NEON runs natively in the tests above")
def test_neon_agrees_under_emulation(cases, expected, tmp_path):
    emulator = needs.program("qemu-aarch64-static")
    program = cpu_cases.build("aarch64-linux-gnu-gcc", tmp_path / "replay", ["-static"], [REPLAY])
    assert replay([emulator, program], cases, expected) == ["portable", "neon"]


@on_linux
def test_the_fastest_tier_is_found(core):
    features = Path("/proc/cpuinfo").read_text().split()
    tiers = {"sse4_1": "sse41", "avx2": "avx2", "avx512vbmi": "avx512", "asimd": "neon"}
    assert list(core.TIERS) == ["portable", *(tier for flag, tier in tiers.items() if flag in features)]


@on_linux
@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates an older x86 processor")
def test_the_installed_core_runs_with_no_avx(core):
    emulator = [needs.program("qemu-x86_64-static"), "-cpu", "Nehalem"]
    calls = subprocess.check_output([sys.executable, REPLAY.with_name("record_calls.py")])
    said = subprocess.check_output(
        [*emulator, sys.executable, REPLAY.with_name("repeat_calls.py")], input=calls
    )
    tier, *functions = said.decode().split()
    loops = {"paint", "convert", "decode_rows", "demosaic", "deinterlace", "compare_planes", "draw_strokes"}
    assert tier == "sse41" and loops <= set(functions)


def test_a_tier_can_be_forced(set_tier):
    set_tier("Portable")
    with yk.Renderer("cpu") as renderer:
        assert "portable" in renderer.backend.caps.driver
    with pytest.raises(yk.Error, match="portable"):
        set_tier("mmx")


@pytest.mark.parametrize("asked", ["portable", "mmx"])
def test_the_environment_chooses_a_tier(core, asked):
    command = [sys.executable, "-c", "from yuvkit import core; print(core.tier())"]
    result = subprocess.run(
        command, env=os.environ | {"YUVKIT_CPU_TIER": asked}, capture_output=True, text=True
    )
    assert result.stdout.strip() == (asked if asked in core.TIERS else core.TIERS[-1])
    assert ("ignoring YUVKIT_CPU_TIER" in result.stderr) == (asked not in core.TIERS)
