"""pygfx drawing I420 frames into a texture, with its antialiasing and resampling turned off."""

import math

import numpy as np
import pygfx as gfx
import wgpu

from benchmarks.gpu import Contender, finish, read_texture


def contender(frame_size: tuple[int, int], size: tuple[int, int], tiles: int = 1) -> Contender:
    """It draws a list of `tiles` frames in a square grid."""
    (width, height), columns = frame_size, math.isqrt(tiles)
    target = gfx.Texture(
        dim=2,
        size=(*size, 1),
        format="rgba8unorm-srgb",
        colorspace="tex-srgb",
        usage=wgpu.TextureUsage.COPY_SRC,
    )
    renderer = gfx.WgpuRenderer(
        target, pixel_ratio=1, pixel_filter="nearest", ppaa="none", sort_objects=False
    )
    material = gfx.ImageBasicMaterial(
        clim=(0, 255), interpolation="linear", depth_test=False, depth_write=False
    )
    scene, textures = gfx.Scene(), []
    for index in range(tiles):
        texture = gfx.Texture(
            dim=2,
            size=(width, height, 2),  # Y in one layer; U and V side by side in the other
            format="r8unorm",
            colorspace="yuv420p",
            colorrange="limited",
            usage=wgpu.TextureUsage.COPY_DST,
            force_contiguous=True,
        )
        image = gfx.Image(gfx.Geometry(grid=texture), material)
        image.local.position = (index % columns * width + 0.5, index // columns * height + 0.5, 0)
        scene.add(image)
        textures.append(texture)
    camera = gfx.OrthographicCamera(columns * width, columns * height, maintain_aspect=False)
    camera.local.position = (columns * width / 2, columns * height / 2, 1)
    camera.local.scale_y = -1

    def draw(frames: list) -> None:
        for texture, frame in zip(textures, frames, strict=True):
            for corner, plane in zip([(0, 0, 0), (0, 0, 1), (width // 2, 0, 1)], frame.planes, strict=True):
                texture.send_data(corner, plane)
        renderer.render(scene, camera)
        finish(renderer.device)

    def pixels() -> np.ndarray:
        return read_texture(renderer.device, target._wgpu_object)

    return Contender(draw, pixels)
