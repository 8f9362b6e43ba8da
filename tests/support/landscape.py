"""A small NV12 picture that the guesser takes for a real one."""

import numpy as np

from support import pictures


def landscape(size=(160, 120)):
    """Smooth at every scale, as the guesser and the diagnosis expect of a picture."""
    picture, random = pictures.noise("nv12", size), np.random.default_rng(1)
    for name, plane in picture.codes.items():
        rows, columns = (np.fft.fftfreq(side) for side in plane.shape)
        spectrum = (
            np.fft.fft2(random.normal(size=plane.shape)) / (np.hypot(rows[:, None], columns) + 0.01) ** 1.7
        )
        field = np.fft.ifft2(spectrum).real
        plane[...] = 126 + (field - field.mean()) / np.ptp(field) * (170 if name == "y" else 50)
    return picture
