"""Typeset formulas, as pictures for the window."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from simgui.formats.latex import typeset


def formula_image(latex: str, size: float, colour: QColor, ratio: float = 1.0, *, inline: bool = False) -> QImage:
    """`size` is that of the letters in pixels, and `ratio` the screen's device pixel ratio.

    Raises `InvalidValue` if the LaTeX cannot be read. An inline formula is padded so that it sits on the baseline when
    it is centred on a line of text.
    """
    formula = typeset(latex, size, colour.name(), inline=inline)
    above = formula.height - formula.depth - size / 4  # from the middle of a small letter
    half = max(above, formula.height - above)
    top, height = (half - above, 2 * half) if inline else (0.0, formula.height)
    image = QImage(math.ceil(formula.width * ratio), math.ceil(height * ratio), QImage.Format.Format_ARGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(formula.svg.encode()).render(painter, QRectF(0, top, formula.width, formula.height))
    return image
