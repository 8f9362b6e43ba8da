"""The inspector's look: neutral dark grays, which do not tint the eye's judgement of a picture."""

from yuvkit.backends.interface import Image
from yuvkit.integrations.qt.binding import Qt, QtCore, QtGui, QtWidgets

BACKDROP = "#141414"
SUNKEN = "#1b1b1b"
PANEL = "#262626"
RAISED = "#363636"
RULE = "#454545"
TEXT = "#e6e6e6"
FAINT = "#9a9a9a"
ACCENT = "#3d8bfd"
WARNING = "#f2b84b"
WRONG = "#ff7b72"
COMPONENT_COLORS = {
    "y": "#f0f0f0",
    "u": "#6cb6ff",
    "v": "#ff8f87",
    "r": "#ff7b72",
    "g": "#6fdd8b",
    "b": "#6cb6ff",
    "a": FAINT,
    "raw": "#f0f0f0",
}
CLIP_COLORS = {"B": "#6cb6ff", "C": "#f2b84b", "D": "#6fdd8b"}
MISTYPED = f"color: {WRONG}; border-color: {WRONG}"  # a field's style

_STYLE = f"""
QToolBar {{ border: 0; border-bottom: 1px solid {BACKDROP}; padding: 4px 6px; spacing: 2px; }}
QToolBar::separator {{ background: {RULE}; width: 1px; margin: 5px 7px; }}
QToolButton {{ border: 0; border-radius: 4px; padding: 4px 7px; }}
QToolButton:hover {{ background: {RAISED}; }}
QToolButton:checked {{ background: #2b4c7e; color: white; }}
QToolButton::menu-indicator {{ image: none; }}
QLineEdit {{ background: {SUNKEN}; border: 1px solid {RULE}; border-radius: 3px; padding: 2px 4px; }}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QLineEdit:disabled {{ background: {PANEL}; border-color: {RAISED}; }}
QComboBox QLineEdit, QSpinBox QLineEdit {{ border: 0; padding: 0 2px; }}
QCheckBox::indicator:unchecked {{ background: {SUNKEN}; border: 1px solid {RULE}; border-radius: 2px; }}
QListWidget {{ background: {SUNKEN}; border: 0; border-radius: 3px; outline: 0; }}
QListWidget::item {{ padding: 3px; }}
QListWidget::item:hover {{ background: {RAISED}; }}
QListWidget::item:selected {{ background: #2b4c7e; }}
QTabBar::tab {{ padding: 5px 12px; color: {FAINT}; border-bottom: 2px solid {RAISED}; }}
QTabBar::tab:selected {{ color: {TEXT}; border-color: {ACCENT}; }}
QSplitter::handle {{ background: {BACKDROP}; }}
QStatusBar {{ border-top: 1px solid {BACKDROP}; }}
QStatusBar::item {{ border: 0; }}
QScrollArea {{ border: 0; }}
"""


def apply() -> None:
    application = QtWidgets.QApplication.instance()
    assert isinstance(application, QtWidgets.QApplication)
    role, palette = QtGui.QPalette.ColorRole, QtGui.QPalette(QtGui.QColor(RAISED), QtGui.QColor(PANEL))
    for part, color in ((role.Base, SUNKEN), (role.Highlight, ACCENT), (role.PlaceholderText, "#808080")):
        palette.setColor(part, QtGui.QColor(color))
    for part in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(part, QtGui.QColor(TEXT))
        palette.setColor(QtGui.QPalette.ColorGroup.Disabled, part, QtGui.QColor("#666666"))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(_window_icon())


def label(text: str = "", color: str = TEXT, *, wrap: bool = False) -> QtWidgets.QLabel:
    """Always plain text, since Qt would take a file named like a tag for markup."""
    made = QtWidgets.QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setStyleSheet(f"color: {color}")
    made.setWordWrap(wrap)
    if wrap:  # one long word must not widen its panel
        made.setMinimumWidth(1)
    return made


def heading(text: str) -> QtWidgets.QLabel:
    made = label(text, FAINT)
    made.setStyleSheet(f"color: {FAINT}; font-weight: 600")
    made.setContentsMargins(0, 4, 0, 0)
    return made


def digits_font(pixels: int = 12) -> QtGui.QFont:
    font = QtGui.QFontDatabase.systemFont(QtGui.QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(pixels)
    return font


def image_over(pixels: Image) -> QtGui.QImage:
    """An image that shares the memory of an RGB or RGBA array, which must outlive it."""
    (height, width, channels), kinds = pixels.shape, QtGui.QImage.Format
    kind = kinds.Format_RGB888 if channels == 3 else kinds.Format_RGBA8888
    return QtGui.QImage(pixels.data, width, height, width * channels, kind)


def icon(*shapes: list[tuple[int, int]]) -> QtGui.QIcon:
    """Filled polygons on a grid of 16."""
    pixmap = QtGui.QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QtGui.QPainter(pixmap) as painter:
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QtGui.QColor(TEXT))
        for shape in shapes:
            painter.drawPolygon(QtGui.QPolygonF([QtCore.QPointF(4 * x, 4 * y) for x, y in shape]))
    return QtGui.QIcon(pixmap)


def _window_icon() -> QtGui.QIcon:
    """The planes of a 4:2:0 frame."""
    pixmap = QtGui.QPixmap(64, 64)
    pixmap.fill(QtGui.QColor(BACKDROP))
    with QtGui.QPainter(pixmap) as painter:
        for name, rect in (("y", (6, 6, 52, 32)), ("u", (6, 42, 24, 16)), ("v", (34, 42, 24, 16))):
            painter.fillRect(*rect, QtGui.QColor(COMPONENT_COLORS[name]))
    return QtGui.QIcon(pixmap)
