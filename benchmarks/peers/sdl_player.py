"""The barest player on SDL: sdl_player.py LIBRARY MODE CLIP WIDTH HEIGHT WINDOW_WIDTH WINDOW_HEIGHT

MODE is a renderer, "software" or "opengl", which plays an I420 clip unpaced; or "ready", which presents a
finished RGB picture again and again. It runs until it is killed, and imports nothing of yuvkit.
"""

import ctypes
import itertools
import sys
from ctypes import c_void_p

import numpy as np

_INIT_VIDEO, _IYUV, _STREAMING, _BT601, _GRAY = 0x20, 0x56555949, 1, 1, 0x808080


def main(library: str, mode: str, clip: str, *sides: str) -> None:
    width, height, *window_size = map(int, sides)
    sdl = ctypes.CDLL(library)
    for name in ("CreateWindow", "CreateRenderer", "CreateTexture", "GetWindowSurface"):
        getattr(sdl, f"SDL_{name}").restype = c_void_p
    sdl.SDL_SetHint(b"SDL_FRAMEBUFFER_ACCELERATION", b"0")
    sdl.SDL_SetHint(b"SDL_RENDER_DRIVER", mode.encode())
    sdl.SDL_Init(_INIT_VIDEO)
    window = c_void_p(sdl.SDL_CreateWindow(b"SDL", 0, 0, *window_size, 0))
    if mode == "ready":
        sdl.SDL_FillRect(c_void_p(sdl.SDL_GetWindowSurface(window)), None, _GRAY)
        while True:
            sdl.SDL_UpdateWindowSurface(window)
    sdl.SDL_SetYUVConversionMode(_BT601)
    renderer = c_void_p(sdl.SDL_CreateRenderer(window, -1, 0))
    texture = c_void_p(sdl.SDL_CreateTexture(renderer, _IYUV, _STREAMING, width, height))
    for frame in itertools.cycle(np.memmap(clip, mode="r").reshape(-1, width * height * 3 // 2)):
        sdl.SDL_UpdateTexture(texture, None, c_void_p(frame.ctypes.data), width)
        sdl.SDL_RenderCopy(renderer, texture, None, None)
        sdl.SDL_RenderPresent(renderer)


if __name__ == "__main__":
    main(*sys.argv[1:])
