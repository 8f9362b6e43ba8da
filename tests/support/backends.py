"""The back ends under test, and the tolerance that each is held to."""

import os
import sys

import numpy as np

import yuvkit as yk
from support import needs, reference

# A back end joins every conformance test by adding its name; "name:upload" picks an upload strategy.
_BY_PLATFORM = {
    "linux": ["numpy", "cpu", "vulkan", "gles3:planes", "gles3:single", "gles2", "gl"],
    "win32": ["numpy", "cpu", "d3d11", "d3d9"],
    "darwin": ["numpy", "cpu", "metal"],
}
NAMES = os.environ.get("YUVKIT_TEST_BACKENDS", "").split() or _BY_PLATFORM.get(sys.platform, ["numpy", "cpu"])
HARDWARE_SAMPLER = {"gles2", "d3d9"}


class MeanError(AssertionError):
    """No pixel is past the tolerance, but their mean is."""


def rounds_to_8_bits(backend):
    """Whether it interpolates with llvmpipe's sampler. Wine hides the driver, so its runner names it."""
    driver = os.environ.get("YUVKIT_TEST_DRIVER") or backend.caps.adapter
    return backend.name in HARDWARE_SAMPLER and "llvmpipe" in driver


def open_renderer(name):
    backend, _, upload = name.partition(":")
    try:
        return yk.Renderer(backend, upload=upload or None)
    except yk.BackendError as why:
        return needs.missing(str(why))


def assert_within_tolerance(errors, backend, filter, layers=0):
    """`errors` is (height, width, channels); `layers` counts the blends above the opaque picture."""
    sampled = backend in HARDWARE_SAMPLER and filter != "nearest"
    worst = layers + (1 if filter == "nearest" else 5 if sampled else 2)
    assert errors.max() <= worst, f"{errors.max()} levels off at {np.argwhere(errors == errors.max())[0]}"
    steady = errors.shape[0] * errors.shape[1] >= 64  # fewer pixels have no steady mean
    if sampled and steady and (mean := errors[..., :3].mean()) >= 0.6 + layers:
        raise MeanError(f"a mean error of {mean:.2f}")


def assert_draws(renderer, picture, frame, size=None, filter="bilinear", **view):
    """The renderer draws `frame` as the reference draws `picture`."""
    drawn = renderer.render(frame, size, view=yk.View(filter=filter, **view))
    if filter not in renderer.backend.caps.filters:
        filter = "bilinear"
    errors = reference.errors(drawn, picture, size, filter=filter, **view)
    assert_within_tolerance(errors, renderer.backend.name, filter, layers="a" in picture.codes)
    assert (drawn[..., 3] == 255).all()
