"""Shows Markdown with its formulas and pictures, and takes pictures in from files."""

import base64
import html
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QSize, QSizeF, Qt, QUrl
from PySide6.QtGui import QImage, QImageReader, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser

from simgui.errors import FileError, InvalidValue
from simgui.formats import disk
from simgui.formats.markdown import to_html
from simgui.gui.drawing import theme
from simgui.gui.drawing.formulas import formula_image
from simgui.model.notes import MAX_PICTURE_TEXT

PICTURES = "Pictures (*.png *.jpg *.jpeg)"
_MOST_PIXELS, _MOST_BYTES, _LONGEST_SIDE = 60_000_000, 50_000_000, 1600
_MOST_SHOWN_PIXELS = 100_000_000


class FormattedText(QTextBrowser):
    """Every picture is handed to Qt as an image, so it never looks for a file or an address."""

    def __init__(self, *, fitted: bool = False) -> None:
        """A `fitted` one is as high as its text, for use among other widgets."""
        super().__init__()
        self.setOpenLinks(False)
        self.setAcceptDrops(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTextBrowser { background: transparent; }")
        self.document().setDocumentMargin(0 if fitted else 10)
        self._text, self._pictures, self._look = "", dict[str, str](), tuple[object, ...]()
        self._decoded: dict[str, QImage] = {}
        self._images: list[QImage] = []
        if fitted:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def display(self, text: str, pictures: Mapping[str, str]) -> None:
        if (text, pictures) != (self._text, self._pictures):
            self._text, self._pictures, self._look, self._decoded = text, dict(pictures), (), {}
        self._render()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._images:
            self._render()

    def _render(self) -> None:
        look = (theme.colours(), self.fontInfo().pixelSize(), self.devicePixelRatioF(), self._room)
        if look == self._look:
            return
        self._look, self._images, place = look, [], self.verticalScrollBar().value()
        page, document = to_html(self._text, self._pictures, self._formula, self._picture), self.document()
        document.setDefaultStyleSheet("p, ul, ol { margin-top: 0; margin-bottom: 8px; } td, th { padding: 2px 8px; }")
        document.setIndentWidth(20)
        document.clear()
        for number, image in enumerate(self._images):
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"image:{number}"), image)
        document.setHtml(page)
        self.verticalScrollBar().setValue(place)

    @property
    def _room(self) -> int:
        """It leaves room for a scroll bar, whose coming would otherwise change the pictures that called for it."""
        return max(40, self.width() - round(3.4 * self.document().documentMargin()) - 2)

    def _formula(self, latex: str, inline: bool) -> str:
        size, ratio = 1.1 * self.fontInfo().pixelSize(), self.devicePixelRatioF()
        return self._tag(formula_image(latex, size, theme.colours().text, ratio, inline=inline), latex)

    def _picture(self, data: str, description: str) -> str:
        if data not in self._decoded:
            self._decoded[data] = _decoded(QByteArray.fromBase64(data.partition(",")[2].encode()))
        return self._tag(self._decoded[data], description)

    def _tag(self, image: QImage, description: str) -> str:
        if sum(each.width() * each.height() for each in (*self._images, image)) > _MOST_SHOWN_PIXELS:
            raise InvalidValue("", "there are too many pictures to show")
        size, ratio = image.deviceIndependentSize(), self.devicePixelRatioF()
        if size.width() > self._room:  # Qt's own shrinking is coarse
            size *= self._room / size.width()
            image = image.scaledToWidth(round(self._room * ratio), Qt.TransformationMode.SmoothTransformation)
        self._images.append(image)
        source = f'src="image:{len(self._images) - 1}" alt="{html.escape(description)}"'
        return f'<img {source} width="{size.width():.0f}" height="{size.height():.0f}" style="vertical-align:middle">'

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(round(size.height()) + 1)


def picture_data(path: Path) -> str:
    """A PNG or JPEG file as a data URL, made smaller if need be. It keeps only the pixels, and no place or date."""
    try:
        image = _decoded(QByteArray(disk.read_bytes(path, _MOST_BYTES)))
    except (FileError, InvalidValue) as error:
        raise FileError(f"{path}: {error}") from None
    plain = QImage(image.constBits(), image.width(), image.height(), image.bytesPerLine(), image.format())
    plain.setColorTable(image.colorTable())
    for kind in ("png", "jpeg"):
        buffer = QBuffer()
        plain.save(buffer, kind, 88 if kind == "jpeg" else -1)  # type: ignore[call-overload]
        if buffer.size() < MAX_PICTURE_TEXT // 8:
            break
    return f"data:image/{kind};base64,{base64.b64encode(buffer.data().data()).decode()}"


def _decoded(content: QByteArray) -> QImage:
    buffer = QBuffer()
    buffer.setData(content)
    reader = QImageReader(buffer, b"png" if content.startsWith(b"\x89PNG") else b"jpeg")
    reader.setAutoDetectImageFormat(False)
    reader.setAutoTransform(True)
    size, most = reader.size(), QSize(_LONGEST_SIDE, _LONGEST_SIDE)
    if size.width() * size.height() > _MOST_PIXELS:
        raise InvalidValue("", f"a picture may have at most {_MOST_PIXELS // 10**6} million pixels")
    if size.boundedTo(most) != size:
        reader.setScaledSize(size.scaled(most, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1)))
    if (image := reader.read()).isNull():
        raise InvalidValue("", "is not a PNG or JPEG picture")
    return image
