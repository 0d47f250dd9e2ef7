"""A number field with a slider beside its text."""

import math

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSlider

from simgui.gui.forms.fields import MIXED, Commit, QuantityField
from simgui.gui.widgets import having

_NOTCHES = 200
_TEXT_WIDTH = 11
_PADDING, _SHORTEST = 12, 26
"""In digits."""
_AROUND_ZERO = {"V": 0.1, "A": 1e-9, "S": 1e-8, "F": 1e-10, "s": 0.01, "Hz": 10.0}
_SIGNED, _NEVER_ZERO = ("V", "A"), ("s", "F")


def slider_range(value: float, unit: str) -> tuple[float, float]:
    """Round ends that leave room on both sides of the value."""
    least = _AROUND_ZERO.get(unit, 1.0) if unit == "V" or not value else 0.0
    wanted = max(abs(value) * (1.01 if unit == "V" else 1.5), least, 1e-300)
    power = 10.0 ** math.floor(math.log10(wanted))
    reach = next(n * power for n in (1, 2, 5, 10) if n * power >= wanted * (1 - 1e-9))
    return -reach if value < 0 or unit in _SIGNED or not (value or unit) else 0.0, reach


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change it


class SliderField(QuantityField):
    """A drag acts at once and undoes as one. Letting go at an end widens the range."""

    def __init__(self, commit: Commit, unit: str) -> None:
        super().__init__(commit, unit)
        self.slider = having(_Slider(Qt.Orientation.Horizontal, self), maximum=_NOTCHES)
        self.slider.setCursor(Qt.CursorShape.ArrowCursor)
        self.slider.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.range = 0.0, 1.0
        self._slid_to: float | None = None
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderPressed.connect(self._grab)
        self.slider.sliderReleased.connect(self._let_go)

    def display(self, value: float) -> None:
        super().display(value)
        self.slider.setAccessibleName(self.accessibleName())
        self.slider.setVisible(value is not MIXED)
        if value is MIXED or self.slider.isSliderDown():
            return
        self._place_slider()
        low, high = self.range
        if self._slid_to is None or not math.isclose(value, self._slid_to) or value in (low or None, high):
            low, high = self.range = slider_range(value, self.unit)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round((value - low) / (high - low) * _NOTCHES))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_slider()

    def _place_slider(self) -> None:
        """It gives way to a long text, whose unit must stay in sight."""
        advance = self.fontMetrics().horizontalAdvance
        usual = min(_TEXT_WIDTH * advance("0"), self.width() // 2)
        left = max(usual, min(advance(self.text()) + _PADDING, self.width() - _SHORTEST))
        self.setTextMargins(0, 0, self.width() - left - 6, 0)
        self.slider.setGeometry(left, 1, self.width() - left - 5, self.height() - 2)

    def minimumSizeHint(self) -> QSize:
        hint = super().minimumSizeHint()
        hint.setWidth(60)  # Qt would add the text's margin, and so never let it shrink
        return hint

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def _slide(self, notch: int) -> None:
        (low, high), notch = self.range, max(notch, int(self.unit in _NEVER_ZERO))
        value = self._slid_to = float(f"{(low * (_NOTCHES - notch) + high * notch) / _NOTCHES:.6g}")
        self.setModified(False)
        self._commit(lambda: value)

    def _grab(self) -> None:
        self.gesture = object()

    def _let_go(self) -> None:
        self.gesture = None
        self.display(self._value)
