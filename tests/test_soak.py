"""The quick form of benchmarks/soak.py: too short to show slow growth, long enough for a leaked handle."""

import subprocess
import sys

import pytest

from support import backends, needs


@pytest.mark.parametrize("name", dict.fromkeys(name.partition(":")[0] for name in backends.NAMES))
def test_memory_handles_and_threads_stay_level(screen, name):
    backends.open_renderer(name).close()
    command = [sys.executable, needs.ROOT / "benchmarks" / "soak.py", name, "300", "7"]
    done = subprocess.run(command, env=screen.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
