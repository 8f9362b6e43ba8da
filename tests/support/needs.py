"""What a test needs from the machine. In CI a missing need fails the test; elsewhere it skips."""

import importlib
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT.parent / "shared" / "samples"


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}", pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError as why:
        return missing(f"{name} cannot be imported: {why}")


def sample(name):
    """A real file from outside the project, which not every checkout has beside it."""
    if not (SAMPLES / name).exists():
        pytest.skip(f"the sample {name} is not in ../shared/samples")
    return SAMPLES / name
