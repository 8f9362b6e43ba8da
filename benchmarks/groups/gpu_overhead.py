"""Python's own time on a GPU: `Renderer.render` of 64x64 NV12, over the same API calls in a bare loop."""

from collections.abc import Callable, Iterator
from unittest import mock

import numpy as np

import yuvkit as yk
from benchmarks import pictures
from benchmarks.gpu import driver_note, labelled, open_renderer
from benchmarks.results import CannotRunError, Entry, Row, Wanted
from benchmarks.timing import race
from support.opengl import intercepted
from yuvkit.backends.gles.functions import SIGNATURES, foreign_function

_SIZE = (64, 64)


def _bare_gl(backend: str, frame: yk.Frame) -> Callable[[], np.ndarray]:
    """Plays back the calls that a frame made, in another context that was set up alike."""
    with intercepted() as calls:
        renderer = open_renderer(backend)
        renderer.render(frame)
        calls.clear()
        renderer.render(frame)
    image = np.zeros((*_SIZE, 4), np.uint8)
    context = renderer.backend._context
    system, handles = context._egl.system, context.handles
    script = [
        (
            foreign_function(context.address_of(f"gl{name}"), SIGNATURES[name]),
            (*arguments[:-1], image.ctypes.data) if name == "ReadPixels" else arguments,
        )
        for name, arguments in calls
    ]

    def bare(keep_alive: object = renderer) -> np.ndarray:
        system.make_current(handles)
        for function, arguments in script:
            function(*arguments)
        system.release(handles)
        return image

    return bare


def _bare_wgpu(backend: str, frame: yk.Frame) -> Callable[[], np.ndarray]:
    """wgpu's C functions, on the textures, the pipeline and the structs that a frame made."""
    from wgpu.backends.wgpu_native import ffi, lib

    renderer = open_renderer(backend)
    ours = renderer.backend._device
    with (
        mock.patch.object(ours, "write_textures", wraps=ours.write_textures) as write,
        mock.patch.object(ours, "render", wraps=ours.render) as render,
    ):
        renderer.render(frame)
    transfers = [(texture.last_write[1], words) for texture, words, _ in write.call_args.args[0]]
    uploads = [
        (t.texture, ffi.from_buffer(words), words.nbytes, t.layout, t.extent) for t, words in transfers
    ]
    ((material, first, vertices),) = render.call_args.args[0].draws
    back, readback = ours._offscreen.transfer, ours._offscreen.readback
    owners = (
        ours._device,
        ours._device.queue,
        ours._vertex_buffer,
        readback.buffer,
        material.pipeline,
        material.bind_group,
    )
    device, queue, vertex_buffer, buffer, pipeline, bind_group = (owner._internal for owner in owners)

    def bare(keep_alive: object = renderer) -> np.ndarray:
        for upload in uploads:
            lib.wgpuQueueWriteTexture(queue, *upload)
        encoder = lib.wgpuDeviceCreateCommandEncoder(device, ffi.NULL)
        commands = lib.wgpuCommandEncoderBeginRenderPass(encoder, ours._commands._pass)
        lib.wgpuRenderPassEncoderSetVertexBuffer(commands, 0, vertex_buffer, 0, ours._vertex_buffer.size)
        lib.wgpuRenderPassEncoderSetPipeline(commands, pipeline)
        lib.wgpuRenderPassEncoderSetBindGroup(commands, 0, bind_group, 0, ffi.NULL)
        lib.wgpuRenderPassEncoderDraw(commands, vertices, 1, first, 0)
        lib.wgpuRenderPassEncoderEnd(commands)
        lib.wgpuRenderPassEncoderRelease(commands)
        lib.wgpuCommandEncoderCopyTextureToBuffer(encoder, back.texture, back.buffer, back.extent)
        finished = lib.wgpuCommandEncoderFinish(encoder, ffi.NULL)
        lib.wgpuQueueSubmit(queue, 1, [finished])
        lib.wgpuCommandBufferRelease(finished)
        lib.wgpuCommandEncoderRelease(encoder)
        lib.wgpuBufferMapAsync(buffer, lib.WGPUMapMode_Read, 0, readback.size, readback._request[0])
        lib.wgpuDevicePoll(device, True, ffi.NULL)
        memory = ffi.buffer(lib.wgpuBufferGetMappedRange(buffer, 0, readback.size), readback.size)[:]
        lib.wgpuBufferUnmap(buffer)
        return np.ndarray((*_SIZE, 4), np.uint8, memory)

    return bare


def run(wanted: Wanted) -> Iterator[Row]:
    picture = pictures.picture("nv12", _SIZE)
    frame = yk.Frame.from_buffer(pictures.packed(picture), "nv12", _SIZE, matrix=pictures.MATRIX)
    judge, started = pictures.Judge(picture, _SIZE, "bilinear"), 0
    for backend, make_bare in [("gles3", _bare_gl), ("gles2", _bare_gl), ("wgpu", _bare_wgpu)]:
        try:
            renderer = open_renderer(backend)
        except CannotRunError:
            continue
        started += 1
        with renderer:
            title = labelled(renderer.backend.name, renderer.backend.caps)
            if wanted(title):
                calls = {"yuvkit": lambda r=renderer: r.render(frame), "bare": make_bare(backend, frame)}
                errors = {name: judge.worst_error(name, call()) for name, call in calls.items()}
                times = race(calls, seconds=1.5, burst=10, unit="us")
                ours, bare = (Entry(name, times[name], errors[name]) for name in calls)
                yield Row(title, ours, (), bare, unit="us", note=driver_note(renderer.backend.caps))
    if not started:
        raise CannotRunError("no GPU back end starts; see `yuvkit check`")
