"""yuvkit beside its peers. Run `python -m benchmarks --help` in the checkout."""

import sys
from pathlib import Path

# The benchmarks judge pictures by the tests' own reference, and borrow their X server.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
