"""Frames of any bytes in any format, and each form of the decoders."""

import numpy as np
import pytest

import yuvkit as yk
from support import needs
from yuvkit.picture import bayer, unpacking
from yuvkit.picture.format_names import find_format


def random_frame(format, size, seed=0, **options):
    data = np.random.default_rng(seed).bytes(find_format(format).frame_bytes(size))
    return yk.Frame.from_buffer(data, format, size, **options)


def without_core(monkeypatch):
    for module in (bayer, unpacking):
        monkeypatch.setattr(module, "c_core", lambda: None)


@pytest.fixture(params=["fastest", "numpy"])
def each_tier(request, monkeypatch):
    """test_decoder_tiers.py holds the other tiers to NumPy's bytes."""
    if request.param == "numpy":
        without_core(monkeypatch)
    else:
        needs.module("yuvkit.core")
