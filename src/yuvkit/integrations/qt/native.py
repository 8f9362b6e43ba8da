"""The native child window that GPU back ends present to: its handles, and a GL context on it."""

from collections.abc import Callable
from functools import cache

from yuvkit.backends.interface import GLApi, NativeWindow
from yuvkit.display.native import x11
from yuvkit.errors import BackendUnavailableError, DeviceLostError
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui

_Format = QtGui.QSurfaceFormat
_SurfaceType = QtGui.QSurface.SurfaceType
_PLATFORMS_WITH_GL = ("xcb", "wayland", "windows", "cocoa")
_GL_VERSIONS = {"gles3": (3, 0), "gles2": (2, 0), "gl": (3, 3)}


class ChildWindow(QtGui.QWindow):
    """Input passes through it to the widget below."""

    def __init__(self, kind: QtGui.QSurface.SurfaceType, format: QtGui.QSurfaceFormat | None = None) -> None:
        self.on_expose: Callable[[], None] | None = None
        self.on_loss: Callable[[], None] | None = None  # while the native window still exists
        super().__init__()
        self.setSurfaceType(kind)
        if format is not None:
            self.setFormat(format)
        self.setFlags(Qt.WindowType.WindowTransparentForInput | Qt.WindowType.WindowDoesNotAcceptFocus)

    def event(self, event: QtCore.QEvent) -> bool:
        if isinstance(event, QtGui.QPlatformSurfaceEvent):
            going = event.surfaceEventType() == event.SurfaceEventType.SurfaceAboutToBeDestroyed
            if going and self.on_loss:
                self.on_loss()
        elif isinstance(event, QtGui.QExposeEvent | QtGui.QResizeEvent) and self.on_expose:
            self.on_expose()
        return super().event(event)


def native_surface_type() -> QtGui.QSurface.SurfaceType:
    """The kind of window whose handle a back end can take, on the platform that Qt runs on."""
    platform = QtGui.QGuiApplication.platformName()
    # Wayland is left out: Qt replaces a window's wl_surface, with no warning, whenever it hides.
    kinds = {
        "xcb": _SurfaceType.RasterSurface,
        "windows": _SurfaceType.Direct3DSurface,
        "cocoa": _SurfaceType.MetalSurface,
    }
    if platform not in kinds:
        raise BackendUnavailableError(
            f"Qt's {platform} platform lends no native window; use gles3, gl or cpu"
        )
    return kinds[platform]


def handles(window: ChildWindow) -> NativeWindow:
    platform, handle = QtGui.QGuiApplication.platformName(), int(window.winId())
    if platform != "xcb":
        return NativeWindow("cocoa" if platform == "cocoa" else "windows", handle)
    wait_for_server()
    return _x11().native_window(handle)


def on_x11() -> bool:
    return QtGui.QGuiApplication.platformName() == "xcb"


def composited() -> bool:
    """As in `NativeWindow`."""
    try:
        return _x11().xwayland if on_x11() else QtGui.QGuiApplication.platformName().startswith("wayland")
    except BackendUnavailableError:
        return False


def wait_for_server() -> None:
    """Wait until the X server has made or resized our windows, which drivers see on another connection."""
    if on_x11():
        QtGui.QCursor.pos()  # a round trip that, unlike QGuiApplication.sync, delivers no events


@cache
def _x11() -> x11.X11:
    """A connection of our own, since PyQt6 does not give out Qt's. Drivers use it until the process ends."""
    try:
        display = x11.open_display()
    except OSError as why:
        raise BackendUnavailableError(f"{why}; install libx11-6") from why
    if not display:
        raise BackendUnavailableError(
            "the X server that Qt uses is not the one in DISPLAY; set DISPLAY to it"
        )
    return x11.X11(display)


class QtContext:
    def __init__(self, api: GLApi, vsync: bool) -> None:
        # The others have no child windows, and the offscreen one's GL can end the process with an X error.
        if not (platform := QtGui.QGuiApplication.platformName()).startswith(_PLATFORMS_WITH_GL):
            raise BackendUnavailableError(f"Qt's {platform} platform has no OpenGL child windows; use cpu")
        wanted = _Format()
        wanted.setVersion(*_GL_VERSIONS[api])
        wanted.setRenderableType(
            _Format.RenderableType.OpenGL if api == "gl" else _Format.RenderableType.OpenGLES
        )
        if api == "gl":
            wanted.setProfile(_Format.OpenGLContextProfile.CoreProfile)
        for set_bits in (wanted.setRedBufferSize, wanted.setGreenBufferSize, wanted.setBlueBufferSize):
            set_bits(8)
        wanted.setSwapInterval(int(vsync))
        self._context = QtGui.QOpenGLContext()
        self._context.setFormat(wanted)
        # Qt settles for whatever the driver has, so success alone says little.
        if (
            not self._context.create()
            or self._context.isOpenGLES() == (api == "gl")
            or self._context.format().version() < _GL_VERSIONS[api]
        ):
            raise BackendUnavailableError(f"Qt cannot make a {api} context here; check the OpenGL driver")
        self.window = ChildWindow(_SurfaceType.OpenGLSurface, self._context.format())

    def make_current(self) -> None:
        try:
            if self._context.makeCurrent(self.window):
                return
        except RuntimeError:  # Qt has deleted the window
            pass
        raise DeviceLostError("Qt lost the OpenGL context or its window")

    def address_of(self, function: str) -> int:
        return int(self._context.getProcAddress(function.encode()) or 0)

    def swap(self) -> None:
        self._context.swapBuffers(self.window)

    def close(self) -> None:
        if QtGui.QOpenGLContext.currentContext() is self._context:
            self._context.doneCurrent()
