"""How large a window should open."""

from yuvkit.display.native import desktop
from yuvkit.picture.pixel_format import Size, divide_up

_SMALLEST_SIDE = 320  # of the longer two
_SHARE_OF_SCREEN = 0.9


def window_size_for(picture: Size) -> Size:
    """The picture's own size where that suits the screen; else a whole multiple of it, or what fits."""
    scale: float = divide_up(_SMALLEST_SIDE, max(picture))
    if screen := desktop.connect().usable_size():
        room = min(screen[0] / picture[0], screen[1] / picture[1])
        if scale > room:
            scale = room * _SHARE_OF_SCREEN
    return max(1, round(picture[0] * scale)), max(1, round(picture[1] * scale))
