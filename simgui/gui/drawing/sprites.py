"""Our drawings."""

import functools
from importlib.resources import files

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_RESOURCES = files("simgui.resources")
_LARGEST_PIXMAP, _LARGEST = 300, 2000


@functools.cache
def _drawings() -> dict[str, bytes]:
    return {file.name.removesuffix(".svg"): file.read_bytes() for file in (_RESOURCES / "sprites").iterdir()}


def _renderer(kind: str) -> QSvgRenderer:
    return QSvgRenderer(_drawings().get(kind, _drawings()["plain"]))


@functools.lru_cache(maxsize=128)
def pixmap(kind: str, side: int) -> QPixmap:
    result = QPixmap(side, side)
    result.fill(Qt.GlobalColor.transparent)
    with QPainter(result) as painter:
        _renderer(kind).render(painter)
    return result


def draw_sprite(painter: QPainter, kind: str, side: float, *, vectors: bool) -> None:
    """Centred on the origin. An unknown kind gets the plain drawing."""
    side = min(side, _LARGEST)
    area = QRectF(-side / 2, -side / 2, side, side)
    if vectors or side > _LARGEST_PIXMAP:
        _renderer(kind).render(painter, area)
    else:
        image = pixmap(
            kind if kind in _drawings() else "plain", int(side * painter.device().devicePixelRatioF() * 1.5) + 1
        )
        painter.drawPixmap(area, image, QRectF(image.rect()))


def app_icon() -> QIcon:
    return QIcon(str(_RESOURCES / "icon.svg"))
