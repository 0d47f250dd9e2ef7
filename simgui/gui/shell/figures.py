"""Paints a panel as a picture, in a `FigureStyle`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from simgui.errors import FileError
from simgui.formats import disk
from simgui.gui.drawing import theme
from simgui.gui.drawing.figure_style import FigureStyle
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import off_thread

if TYPE_CHECKING:
    from simgui.gui.shell.panel import Panel

_SHARPNESS = 2
_TITLE_HEIGHT = 30


def image_of(panel: Panel, style: FigureStyle, sharpness: float = _SHARPNESS) -> QImage:
    """With `sharpness` pixels for each of the style's."""

    def blank(size: QSize, _units: QSize) -> QImage:
        clear = style.background == "transparent"
        image = QImage(
            size * sharpness, QImage.Format.Format_ARGB32_Premultiplied if clear else QImage.Format.Format_RGB32
        )
        image.fill(Qt.GlobalColor.transparent)
        image.setDevicePixelRatio(sharpness * style.text_size / 100)
        return image

    image = _painted(panel, style, blank)
    image.setDevicePixelRatio(1)
    return image


def export(panel: Panel, style: FigureStyle, path: disk.PathLike) -> None:
    """Write a PNG or an SVG, as the suffix says."""
    suffix, buffer = Path(path).suffix.lower(), QBuffer()

    def drawing(size: QSize, units: QSize) -> QSvgGenerator:
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setSize(size)
        device.setViewBox(QRect(0, 0, units.width(), units.height()))
        device.setTitle(panel.title)
        device.setDescription("Drawn by simgui")
        return device

    if suffix == ".png":
        image = image_of(panel, style)
        off_thread(lambda: image.save(buffer, "PNG"))  # type: ignore[call-overload]
    elif suffix == ".svg":
        _painted(panel, style, drawing)
    else:
        raise FileError(f"{path}: a picture's name should end in .png or .svg")
    with disk.writing(path) as stream:
        stream.write(buffer.data().data())


@contextmanager
def coloured(session: Session, background: str) -> Iterator[None]:
    """Within this block, the session's panels paint in that theme."""
    wanted = theme.colours() if background == "theme" else theme.DARK if background == "dark" else theme.LIGHT
    if wanted is theme.colours():
        yield
        return
    try:
        with theme.painting_in(wanted):
            session.restyled.emit()
            yield
    finally:
        session.restyled.emit()


def _painted[D: QPaintDevice](panel: Panel, style: FigureStyle, device_for: Callable[[QSize, QSize], D]) -> D:
    """`device_for` gets the picture's size, and the same in the units that the panel paints in."""
    usual, title = panel.usual_figure_size(), style.title or panel.figure_title
    size = QSize(*style.size(usual.width(), usual.height()))
    units, top = size * (100 / style.text_size), _TITLE_HEIGHT * bool(title)
    device = device_for(size, units)
    with (
        coloured(panel.session, style.background),
        panel.laid_out(units - QSize(0, top)) as laid_out,
        QPainter(device) as painter,
    ):
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if style.background != "transparent":
            painter.fillRect(QRect(0, 0, units.width() + 1, units.height() + 1), theme.colours().surface)
        if title:
            painter.setPen(theme.colours().text)
            painter.setFont(font := theme.font(14, bold=True))
            words = QFontMetrics(font).elidedText(title, Qt.TextElideMode.ElideRight, units.width() - 20)
            painter.drawText(QRectF(10, 0, units.width() - 20, top), Qt.AlignmentFlag.AlignVCenter, words)
            painter.translate(0, top)
        laid_out.draw(painter, exporting=True)
    return device
