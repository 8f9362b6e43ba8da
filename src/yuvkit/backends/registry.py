"""The back ends by name, and the order in which `auto` tries them. A new one joins here."""

import os
import sys
from collections.abc import Iterable
from importlib import import_module

from yuvkit.backends.interface import Backend, Request
from yuvkit.errors import BackendUnavailableError, EffectError
from yuvkit.options import choice
from yuvkit.scene.quad import Plan

MODULES = {
    **dict.fromkeys(("wgpu", "vulkan", "metal", "d3d12"), "wgpu_backend"),
    "d3d11": "d3d11",
    "d3d9": "d3d9",
    **dict.fromkeys(("gles3", "gles2", "gl"), "gles"),
    **dict.fromkeys(("cpu", "numpy"), "software"),
}
SOFTWARE = ("cpu", "numpy")
RUNS_EFFECTS = {"glsl": ("vulkan", "metal", "d3d12", "gles3", "gl"), "hlsl": ("d3d11", "d3d9")}

_HARDWARE_ORDER = {
    "win32": ("d3d11", "d3d12", "gl", "d3d9"),
    "darwin": ("metal", "gles3", "gles2", "gl"),
}


def auto_order(gpu_first: bool = True) -> tuple[str, ...]:
    """Not `gpu_first` is for arrays: reading a picture back takes longer than all of `cpu`'s work."""
    gpus = _HARDWARE_ORDER.get(sys.platform, ("vulkan", "gles3", "gl", "gles2"))
    return (*gpus, "cpu", "numpy") if gpu_first else ("cpu", *gpus, "numpy")


def check_name(name: str | None) -> str:
    """The back end asked for. `YUVKIT_BACKEND` stands in where the caller leaves the choice open."""
    names = ("auto", *MODULES)
    name = "auto" if name is None else choice("back end", name, names)
    if name == "auto" and (default := os.environ.get("YUVKIT_BACKEND")):
        return choice("back end in YUVKIT_BACKEND", default, names)
    return name


def able_to_run(plan: Plan, names: Iterable[str]) -> list[str]:
    """Those of these back ends that speak the language of the plan's effects."""
    languages = {call.language for call in plan.effects.values()}
    if len(languages) > 1:
        raise EffectError("no back end runs GLSL and HLSL together; give every tile an effect in one of them")
    return [name for name in names if all(name in RUNS_EFFECTS[language] for language in languages)]


def check_effects(name: str, plan: Plan) -> None:
    if not able_to_run(plan, [name]):
        language = next(iter(plan.effects.values())).language
        raise EffectError(
            f"the {name} back end cannot run an effect in {language.upper()}; that needs one of "
            f"{', '.join(RUNS_EFFECTS[language])}"
        )


def start(request: Request) -> Backend:
    try:
        module = import_module(f"yuvkit.backends.{MODULES[request.name]}")
    except (ImportError, OSError) as why:
        raise BackendUnavailableError(str(why)) from why
    backend: Backend = module.start(request)
    return backend


def why_no_gpu() -> str | None:
    """A reason to think that this machine has no GPU, found without the cost of loading a driver."""
    if sys.platform != "linux":
        return None
    # DRM, NVIDIA's own driver, WSL, and the vendor drivers of Jetson, Mali, Vivante and Adreno boards.
    nodes = ("dri", "nvidia", "dxg", "nvhost", "nvgpu", "mali", "galcore", "kgsl")
    try:
        found = any(name.startswith(nodes) for name in os.listdir("/dev"))
    except OSError:
        return None
    return None if found else "no GPU device in /dev, and software GPU drivers are slower than cpu"
