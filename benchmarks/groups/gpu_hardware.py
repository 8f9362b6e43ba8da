"""Upload and draw I420 to 1080p on a hardware GPU, with no display.

Set BENCHMARK_SOFTWARE_GPU=1 to run it once on a software driver, which only shows that it works.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack

import numpy as np

from benchmarks.gpu import (
    FULL_HD,
    SIZES,
    Clip,
    Contender,
    driver_note,
    finish,
    labelled,
    on_texture,
    open_renderer,
)
from benchmarks.pictures import Judge
from benchmarks.results import CannotRunError, Entry, Row, Wanted
from benchmarks.timing import race

_WORK = {  # the frames' size, and how many tiles
    **{label: (SIZES[label], 1) for label in ("1080p", "4K", "8K")},
    "64 tiles of 1080p": (FULL_HD, 64),
}


def _uploads_alone(device, clip: Clip, tiles: int) -> dict[str, Callable[[], None]]:
    """`write_texture` with nothing drawn, and the bus: the same bytes from a buffer with no copy."""
    planes = clip.next().planes
    usage = "COPY_DST|TEXTURE_BINDING"
    textures = [device.create_texture(size=(*p.shape[::-1], 1), format="r8uint", usage=usage) for p in planes]
    pitch = -(-planes[0].shape[1] // 256) * 256
    staging = device.create_buffer(size=pitch * len(planes[0]), usage="MAP_WRITE|COPY_SRC")

    def write_texture() -> None:
        for _ in range(tiles):
            for texture, plane in zip(textures, clip.next().planes, strict=True):
                device.queue.write_texture(
                    {"texture": texture}, plane, {"bytes_per_row": plane.shape[1]}, texture.size
                )
        device.queue.submit([])
        finish(device)

    def bus() -> None:
        encoder = device.create_command_encoder()
        for texture in textures * tiles:
            encoder.copy_buffer_to_texture(
                {"buffer": staging, "bytes_per_row": pitch}, {"texture": texture}, texture.size
            )
        device.queue.submit([encoder.finish()])
        finish(device)

    return {"write_texture alone": write_texture, "bus": bus}


def run(wanted: Wanted) -> Iterator[Row]:
    with open_renderer("wgpu") as renderer:
        api, caps, device = renderer.backend.name, renderer.backend.caps, renderer.backend._device._device
    if not caps.hardware and not os.environ.get("BENCHMARK_SOFTWARE_GPU"):
        raise CannotRunError(f"it needs a hardware GPU, and found {driver_note(caps)}")
    from benchmarks.peers import pygfx

    counts = {"seconds": 3.0} if caps.hardware else {"seconds": 0, "least_rounds": 1, "burst": 1}
    for label, (size, tiles) in _WORK.items():
        titles = {name: labelled(f"{label}, {name}", caps) for name in (api, "gles3")}
        with ExitStack() as stack:
            contenders: dict[str, Contender] = {}
            for name in filter(lambda name: wanted(titles[name]), titles):
                try:
                    contenders[name] = stack.enter_context(on_texture(name, FULL_HD))
                except CannotRunError:
                    continue  # few Windows and macOS machines have OpenGL ES
            if not contenders:
                continue
            ours, clip = list(contenders), Clip("i420", size, least=tiles)
            contenders["pygfx"] = pygfx.contender(size, FULL_HD, tiles)
            calls = {
                name: lambda c=c, clip=clip, tiles=tiles: c.draw([clip.next() for _ in range(tiles)])
                for name, c in contenders.items()
            }
            times = race(calls | _uploads_alone(device, clip, tiles), **counts)

            width, height = (side // int(np.sqrt(tiles)) for side in FULL_HD)
            judge = Judge(clip.picture, (width, height), "bilinear")
            errors = {
                name: judge.worst_error(name, c.pixels()[-height:, -width:]) for name, c in contenders.items()
            }
            entries = {name: Entry(name, times[name], errors.get(name)) for name in times}
            peers = [entries["pygfx"], entries["write_texture alone"]]
            for name in ours:
                note = driver_note(contenders[name].caps)
                yield Row(titles[name], entries[name], peers, entries["bus"], note=note, against="pygfx")
