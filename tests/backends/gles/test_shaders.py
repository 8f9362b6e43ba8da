"""Every shader that the format table leads to, through Khronos's reference compiler: Mesa is lenient."""

import itertools
import re
import subprocess

import pytest

from support import needs
from yuvkit.backends.gles.driver import DIALECTS
from yuvkit.backends.gles.programs import legacy_switches, sources
from yuvkit.backends.gpu.uploads import shared_span
from yuvkit.backends.shaders import legacy, modern
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.frame import Frame
from yuvkit.scene.lowering import GpuProfile, RenderPass, lower
from yuvkit.scene.quad import Axis
from yuvkit.scene.shading import picture_shading


def passes(profile, filters):
    yield RenderPass((), (0, 0, 0, 0))
    for format in FORMATS:
        frame = Frame.from_buffer(bytes(format.frame_bytes((8, 8))), format, (8, 8))
        span = shared_span(frame.planes)[0] if profile.single else None
        for filter, rect in filters:
            shading = picture_shading(frame._spec, rect, rect, filter, 1.0, True)
            lowered = lower(shading, frame.planes, profile, span)
            yield from (*lowered.prepasses, lowered.final)


def all_switches(dialect):
    scaled, unscaled = (0, 0, 5, 5), (0, 0, 8, 8)
    if not dialect.modern:
        steps = list(passes(GpuProfile("legacy", (1, 2, 3, 4)), [("bilinear", scaled)]))
        found = [
            legacy_switches(step, *flags) for step in steps for flags in itertools.product((0, 1), repeat=2)
        ]
    else:
        filters = [("bilinear", scaled), ("bicubic", unscaled), ("lanczos", scaled)]
        profiles = [GpuProfile("modern"), GpuProfile("modern", single=True)]
        found = [modern.variant(step).switches() for profile in profiles for step in passes(profile, filters)]
    return {tuple(switches.items()) for switches in found}


def validate(*arguments):
    command = [needs.program("glslangValidator"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "WARNING" not in done.stdout, done.stdout
    return done.stdout


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=str)
def test_every_shader_is_valid(dialect, tmp_path):
    # The loops and the indexing that ES 2 leaves optional are turned off.
    limits = tmp_path / "limits.conf"
    optional = r"^(nonInductiveForLoops|whileLoops|doWhileLoops|general\w+Indexing) 1$"
    limits.write_text(re.sub(optional, r"\1 1" if dialect.modern else r"\1 0", validate("-c"), flags=re.M))
    files = []
    for number, switches in enumerate(sorted(all_switches(dialect))):
        for stage, source in zip(("vert", "frag"), sources(dialect, dict(switches)), strict=True):
            files.append(tmp_path / f"{number}.{stage}")
            files[-1].write_text(source)
    assert len(files) > 40
    validate(limits, *files)
    validate("-l", limits, *files[-2:])


def test_only_deep_formats_with_alpha_need_more_uniforms_than_es_2_promises():
    steps = passes(GpuProfile("legacy", (1, 2, 3, 4)), [("bilinear", (0, 0, 5, 5))])
    variants = {legacy.variant(step) for step in steps}
    lanes = {variant.lanes for variant in variants if variant.switches()["VECTORS"] > 16}
    assert {(2, 2, 2, 2)} <= lanes <= {(2, 2, 2, 2), (2, 2, 2, 1)}  # the second has two bits of alpha


@pytest.mark.parametrize(
    ("start", "step", "snaps"),
    [
        (0.51, 1, False),
        (7.51, -1, False),
        (0.254, 0.5, False),
        (1.01, 2, True),
        (0.01, 1, True),
        (0.4, 0.8, True),
    ],
)
def test_nearest_is_snapped_wherever_it_may_come_near_an_edge(start, step, snaps):
    one = next(p for p in passes(GpuProfile("legacy"), [("nearest", (0, 0, 8, 8))]) if len(p.fetches) == 1)
    fetch = one.fetches[0]._replace(y=Axis(start, step, 0, 7))
    assert legacy.needs_snapping(one._replace(fetches=(fetch,))) == snaps
