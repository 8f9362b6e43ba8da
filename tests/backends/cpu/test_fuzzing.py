"""The checks of the core in fuzz/, on seeded input, against the whole module built with ASan and UBSan."""

import subprocess
import sys
import sysconfig

import pytest

from support import cpu_cases, needs
from support.processes import run_python

PROGRAM = """
    import random, sys

    sys.path.append(sys.argv[1])
    import fuzz_core, fuzz_outputs, harness

    harness.use_core(sys.argv[2])
    dice = random.Random(0)
    for _ in range(500):
        fuzz_core.check(dice.randbytes(64))
        fuzz_outputs.check(dice.randbytes(128))

    from yuvkit import core

    print(core._core.__file__)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="preloads ASan as Linux does")
def test_random_descriptions_under_sanitizers(tmp_path):
    flags = [*cpu_cases.SANITIZERS, "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}"]
    core = cpu_cases.build("gcc", tmp_path / "_core.so", flags, cpu_cases.CORE.rglob("module.c"))
    asan = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    variables = {"LD_PRELOAD": asan, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    assert run_python(PROGRAM, needs.ROOT / "fuzz", core, **variables).strip() == str(core)
