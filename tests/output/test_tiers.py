"""Every tier gives the same bytes, on any number of threads, and touches no memory but its own."""

import platform
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuvkit as yk
from support import cpu_cases, needs, pictures
from support.videos import packed
from yuvkit.output.passes import Program, flat

REPLAY = Path(__file__).with_name("replay.c")
LAYOUTS = ["i420", "nv12", "nv21", "yuyv", "uyvy", "p010", "yuv420p10be", "bgra", "rgb24", "0rgb"]
LAYOUTS += ["gray", "rgb565be", "xv30", "y210", "rgb48", "v210"]

core = needs.module("yuvkit.core")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="builds for Linux")


def ints(*values):
    return np.array(values, "<i4").tobytes()


def floats(*values):
    return np.array(values, "<f4").tobytes()


def component(c):
    return ints(c.plane, c.depth, c.step, len(c.places), *np.ravel(c.places))


def strip(planes, top):
    yield ints(top, len(planes))
    yield from (ints(*p.shape, p.itemsize, not p.dtype.isnative) + p.tobytes() for p in planes)


def described(program, rows):
    yield ints(len(program.passes), program.word_bytes, *rows)
    for rect, lines, filters, inputs, results, transposed, blend, alpha_gain in map(flat, program.passes):
        yield ints(*rect, lines, transposed, blend) + floats(alpha_gain) + ints(len(filters))
        yield from (ints(*weights.shape) + first.tobytes() + weights.tobytes() for first, weights in filters)
        yield (
            ints(len(inputs)) + b"".join(component(c) + ints(x, y) for c, x, y in inputs) + ints(len(results))
        )
        yield from (component(r[0]) + floats(*r.gains, *r[2:6]) + ints(*r[6:]) for r in results)
    yield ints(1) + component(program.opaque[0]) + ints(*program.opaque[1]) if program.opaque else ints(0)


def convert_all_kinds():
    pick = random.Random(2)
    for seed in range(220):
        size = (pick.choice([64, 128, 288, pick.randint(1, 140), pick.randint(129, 280)]), pick.randint(1, 6))
        options = {"siting": pick.choice(["left", "center"]), "rotation": pick.choice([0] * 6 + [90, 180])}
        picture = pictures.noise(pick.choice(LAYOUTS[: pick.choice([10, None])]), size, seed, **options)
        if "a" in picture.codes and seed % 3:
            picture.codes["a"][...] = 255
        frame, scaled = pictures.frame_of(picture), (pick.randint(1, 150), pick.randint(1, 8))
        how = {"filter": pick.choice(["bilinear", "bilinear", "lanczos", "nearest"]), "fit": "stretch"}
        if seed % 6 == 0:
            yk.to_tensor(
                frame, scaled, std=pick.choice([1, 3e4, 1e-5]), dtype=pick.choice(["f2", "f4"]), **how
            )
            continue
        how |= {"siting": options["siting"], "overlays": [yk.Box((1, 1, 40, 4))] if seed % 10 == 1 else None}
        yk.convert(
            frame, pick.choice(LAYOUTS[: pick.choice([3, None])]), pick.choice([None, None, scaled]), **how
        )


@pytest.fixture(scope="module")
def recorded():
    """What the built core was given, and gave, as replay.c reads it."""
    records, run = [], Program.run

    def noting(program, source, target, threads, rows=(0, 1 << 15), source_top=0, target_top=0):
        before = [*described(program, rows), *strip(source, source_top), *strip(target, target_top)]
        if done := run(program, source, target, threads, rows, source_top, target_top):
            records.append(b"".join([*before, *strip(target, target_top)]))
        return done

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Program, "run", noting)
        convert_all_kinds()
    return b"".join([ints(len(records)), *records])


def tiers_that_agree(recorded, folder, compiler, flags, *emulator):
    sources = [cpu_cases.CORE / name for name in ("planes.c", "pool.c", "tiers.c")]
    sources += [path for path in (cpu_cases.CORE / "output").glob("*.c") if path.name != "module.c"]
    flags = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off", "-pthread", *flags]
    command = [needs.program(compiler), *flags, f"-I{cpu_cases.CORE}", *sources, REPLAY, "-lm"]
    subprocess.run([*command, "-o", folder / "replay"], check=True)
    done = subprocess.run([*emulator, folder / "replay"], input=recorded, capture_output=True)
    assert done.returncode == 0, (done.stdout.decode(), done.stderr.decode())
    return tuple(done.stdout.decode().split())


@on_linux
def test_tiers_agree_under_asan_and_ubsan(recorded, tmp_path):
    assert tiers_that_agree(recorded, tmp_path, "gcc", cpu_cases.SANITIZERS) == core.TIERS


@on_linux
@pytest.mark.skipif(platform.machine() == "aarch64", reason="NEON runs natively in the test above")
def test_neon_agrees_under_emulation(recorded, tmp_path):
    emulator = needs.program("qemu-aarch64-static")
    assert tiers_that_agree(recorded, tmp_path, "aarch64-linux-gnu-gcc", ["-static"], emulator) == (
        "portable",
        "neon",
    )


@pytest.mark.parametrize(("source", "size"), [("rgb24", None), ("yuyv", None), ("p010", (1500, 1002))])
def test_threads_and_streamed_stores_change_nothing(source, size):
    data = np.random.default_rng(0).bytes(3 * 1936 * 1082)
    frame = yk.Frame.from_buffer(data, source, (1936, 1082))
    halves = [yk.convert(frame, "nv12", size, threads=threads) for threads in (1, 3)]
    assert packed(halves[0]) == packed(halves[1])
    if size is None:
        # Too small to be streamed.
        top = yk.convert(frame.replace(crop=(0, 0, 1936, 8)), "nv12", matrix="bt709")
        assert all(np.array_equal(top.component(n)[:3], halves[0].component(n)[:3]) for n in "yuv")


def test_the_core_refuses_planes_that_are_too_small():
    frame = pictures.frame_of(pictures.noise("i420", (64, 8)))
    seen, run = [], Program.run
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Program, "run", lambda *arguments: (seen.append(arguments), run(*arguments))[1])
        yk.convert(frame, "nv12", (40, 6))
    program, source, target, _ = seen[0]
    for cut in (np.s_[:-1], np.s_[:, :-1]):
        for planes in ((tuple(p[cut] for p in source), target), (source, tuple(p[cut] for p in target))):
            with pytest.raises(ValueError, match="too"):
                program.run(*planes, 1)
    with pytest.raises(ValueError, match="not there"):
        program.run(source[:1], target, 1)
