"""From a frame's transfer and primaries to sRGB, as stages. Light is in units of SDR white."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.picture.color import CHROMATICITIES, HDR_TRANSFERS, PQ_PEAK, rgb_to_xyz
from yuvkit.picture.spec import FrameSpec
from yuvkit.scene.stages import Stage, StageKind, Table, affine

Floats = NDArray[np.floating[Any]]

SDR_WHITE = 203  # nits, from BT.2408
USUAL_PEAK = 1000  # nits: of untagged PQ, and of the display that HLG is rendered for
WIDE_GAMUTS = ("bt2020", "p3", "dcip3")  # BT.601's are left alone, as players leave them
HLG_GAMMA = 1.2

_CURVE_ENTRIES = 1 << 14  # the gamut matrix subtracts bright channels, which magnifies their errors
_ROOT_ENTRIES = 1 << 12
# One gain for all channels keeps a highlight's hue, and a curve on each lets it fade to white.
_PER_CHANNEL_SHARE = 0.5
_LINEAR_RISE = 0.3  # of the way from the knee to white; without it, bright clouds lose their detail

_PQ_M1, _PQ_M2 = 2610 / 16384, 2523 / 32
_PQ_C1, _PQ_C2, _PQ_C3 = 3424 / 4096, 2413 / 128, 2392 / 128
_HLG_A, _HLG_B, _HLG_C = 0.17883277, 0.28466892, 0.55991073
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def pq_to_light(signal: Floats) -> Floats:
    power = signal ** (1 / _PQ_M2)
    return (np.maximum(power - _PQ_C1, 0) / (_PQ_C2 - _PQ_C3 * power)) ** (1 / _PQ_M1) * (PQ_PEAK / SDR_WHITE)


def light_to_pq(light: Floats) -> Floats:
    power = (light * (SDR_WHITE / PQ_PEAK)) ** _PQ_M1
    return ((_PQ_C1 + _PQ_C2 * power) / (1 + _PQ_C3 * power)) ** _PQ_M2


def hlg_to_scene_light(signal: Floats) -> Floats:
    """From 0 to 1, before the system gamma."""
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - _HLG_C) / _HLG_A) + _HLG_B) / 12)


def scene_light_to_hlg(light: Floats) -> Floats:
    bright = _HLG_A * np.log(np.maximum(12 * light, 1) - _HLG_B) + _HLG_C
    return np.where(light <= 1 / 12, np.sqrt(3 * light), bright)


def srgb_to_light(signal: Floats) -> Floats:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def light_to_srgb(light: Floats) -> Floats:
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@cache
def gamut_matrix(source: str, target: str) -> NDArray[np.float64]:
    """Between linear RGB in two sets of primaries. White stays white, by Bradford's adaptation."""
    to_xyz, from_xyz = rgb_to_xyz(source), rgb_to_xyz(target)
    if CHROMATICITIES[source][3] != CHROMATICITIES[target][3]:
        cone_gains = (_BRADFORD @ from_xyz.sum(axis=1)) / (_BRADFORD @ to_xyz.sum(axis=1))
        to_xyz = np.linalg.solve(_BRADFORD, cone_gains[:, None] * _BRADFORD @ to_xyz)
    return np.asarray(np.linalg.solve(from_xyz, to_xyz), np.float64)


def tone_stages(spec: FrameSpec) -> tuple[Stage, ...]:
    """Empty where the frame's R'G'B' can be shown as it is."""
    return _tone_stages(spec.transfer, spec.gamut, spec.peak or USUAL_PEAK, spec.format.model != "gray")


@lru_cache(maxsize=64)
def _tone_stages(transfer: str | None, gamut: str, peak: float, colored: bool) -> tuple[Stage, ...]:
    wide = colored and gamut in WIDE_GAMUTS
    if transfer == "pq":
        stages = [_curve(pq_to_light)]
    elif transfer == "hlg":
        luminance = tuple(rgb_to_xyz(gamut)[1].tolist())
        stages = [
            _curve(hlg_to_scene_light),
            Stage(StageKind.GAIN, luminance, _shared_table_by_root(_hlg_gain)),
        ]
    elif transfer == "linear":
        stages = []
    elif wide:
        stages = [_curve(srgb_to_light)]
    else:
        return ()
    if transfer in HDR_TRANSFERS:
        stages.append(_roll_off(peak / SDR_WHITE))
    if wide:
        stages.append(affine(np.pad(gamut_matrix(gamut, "bt709"), ((0, 0), (0, 1)))))
    return (*stages, Stage(StageKind.ROOT_CURVE, table=_shared_table_by_root(light_to_srgb)))


def _hlg_gain(luminance: Floats) -> Floats:
    return luminance ** (HLG_GAMMA - 1) * (USUAL_PEAK / SDR_WHITE)


def _roll_off(peak: float) -> Stage:
    """A Möbius curve plus a line, from BT.2390's knee at a slope of one, to white at the peak."""
    if peak <= 1:
        return Stage(StageKind.ROLL_OFF, (1, 0, 0, 1, 0))  # each channel is only clipped
    white_signal, peak_signal = light_to_pq(np.array([1, peak], np.float64))
    knee = float(pq_to_light(1.5 * white_signal - 0.5 * peak_signal))
    most, rise = peak - knee, 1 - knee
    linear = _LINEAR_RISE * rise / most
    bend = (1 - linear) / ((1 - _LINEAR_RISE) * rise) - 1 / most
    return Stage(StageKind.ROLL_OFF, (knee, most, bend, _PER_CHANNEL_SHARE, linear))


@cache
def _curve(function: Callable[[Floats], Floats]) -> Stage:
    return Stage(StageKind.CURVE, table=Table(function(np.linspace(0, 1, _CURVE_ENTRIES)).astype(np.float32)))


def table_by_root(function: Callable[[Floats], Floats]) -> Table:
    return Table(function(np.linspace(0, 1, _ROOT_ENTRIES) ** 2).astype(np.float32))


_shared_table_by_root = cache(table_by_root)
