"""Arrays on a device, from an exporter that, like a GPU's, gives the host nothing but copies."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import yuvkit as yk
from support import reference
from support.pictures import noise, pack
from yuvkit.picture.frame import owns_memory

CPU, CUDA, PINNED, METAL, ROCM = 1, 2, 3, 8, 10
RGB = np.random.default_rng(0).integers(0, 256, (9, 14, 3), np.uint8)


class DeviceArray:
    def __init__(self, array, device=CUDA):
        self.memory, self.device, self.copies = array, device, 0

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if self.device == PINNED and not copy:
            return self.memory.__dlpack__()
        if dl_device != (CPU, 0) or copy is not True or stream is not None:
            raise BufferError("the host cannot read this memory")
        self.copies += 1
        return self.memory.copy(order="K").__dlpack__()

    def __array__(self, *_, **__):
        raise TypeError("the host cannot read this memory")


class OldTensor(DeviceArray):
    """From before DLPack 1.0."""

    def __dlpack__(self, stream=None):
        raise AssertionError("this would export the device's own memory")


class OldTorchTensor(OldTensor):
    def cpu(self):
        return self.memory.copy()


def is_picture(frame, picture):
    return reference.errors(yk.to_rgb(frame, filter="nearest"), picture, filter="nearest").max() <= 1


@pytest.mark.parametrize("device", [CUDA, METAL, ROCM])
@pytest.mark.parametrize("format", ["nv12", "i420", "p010", "yuyv"])
def test_padded_planes_are_copied_once_and_may_then_be_overwritten(format, device):
    picture = noise(format, (22, 10))
    planes = [DeviceArray(plane, device) for plane in pack(picture, padding=6)]
    frame = yk.Frame.from_planes(planes, format, picture.size)
    for plane in planes:
        plane.memory[...] = 0
    assert is_picture(frame, picture) and is_picture(pickle.loads(pickle.dumps(frame)), picture)
    assert np.array_equal(frame.component("y"), picture.codes["y"])
    assert [plane.copies for plane in planes] == [1] * len(planes)
    assert owns_memory(frame)  # so `submit` does not copy it again


def test_a_decoders_surface_as_one_array_or_one_buffer():
    picture = noise("nv12", (22, 10))
    stacked = np.vstack(pack(picture))
    for frame in (
        yk.Frame.from_array(DeviceArray(stacked), "nv12"),
        yk.Frame.from_buffer(DeviceArray(stacked.ravel()), "nv12", picture.size),
    ):
        assert is_picture(frame, picture) and owns_memory(frame)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("layout", ["hwc", "chw", "nchw"])
def test_a_models_floats(layout, dtype):
    chw = np.ascontiguousarray(RGB.transpose(2, 0, 1))
    tensor = DeviceArray(({"hwc": RGB, "chw": chw, "nchw": chw[None]}[layout] / 255).astype(dtype))
    assert np.array_equal(yk.to_rgb(yk.Frame.from_array(tensor, "rgb24")), RGB)
    assert tensor.copies == 1


def test_a_gray_tensor_is_a_frame_wherever_one_is_expected(renderer):
    drawn = renderer.render(DeviceArray(RGB[..., 0]), view=yk.View(filter="nearest"))
    assert np.array_equal(drawn[..., 1], RGB[..., 0])


def test_the_tensor_is_not_kept():
    frame = yk.Frame.from_array(tensor := DeviceArray(RGB.copy()), "rgb24")
    watched = [weakref.ref(tensor), weakref.ref(tensor.memory)]
    del tensor
    gc.collect()
    assert [ref() for ref in watched] == [None, None]
    assert np.array_equal(yk.to_rgb(frame), RGB)


def test_memory_that_the_host_can_read_stays_the_callers():
    y, uv = pack(noise("nv12", (22, 10)))
    frame = yk.Frame.from_planes([DeviceArray(y, PINNED), DeviceArray(uv)], "nv12")
    assert np.shares_memory(frame.planes[0], y) and not owns_memory(frame)


def test_an_older_pytorch_makes_the_copy_itself():
    assert np.array_equal(yk.to_rgb(yk.Frame.from_array(OldTorchTensor(RGB), "rgb24")), RGB)


@pytest.mark.parametrize(
    "tensor",
    [OldTensor(RGB), DeviceArray(RGB.astype(">u2")), type("Array", (), {"__cuda_array_interface__": {}})()],
)
def test_what_cannot_be_copied_is_refused(tensor):
    with pytest.raises(yk.FrameError, match="copy it to the host first"):
        yk.Frame.from_array(tensor, "rgb24")
