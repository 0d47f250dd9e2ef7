"""Edits the smell of an object or creature, with a slider and a number for each channel."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QScrollArea, QSlider, QVBoxLayout, QWidget

from simgui.editing.handles import Rows
from simgui.environments.smell.sensing import Senses
from simgui.errors import SimguiError
from simgui.gui.forms.editors import finish_all
from simgui.gui.forms.fields import MIXED, NumberField
from simgui.gui.shell.session import Session
from simgui.gui.widgets import having, label

_NOTCHES = 100
_AT_ONCE = 20


class SignatureDialog(QDialog):
    """Changes show in the world at once, undo as one, and are taken back by Cancel."""

    def __init__(self, parent: QWidget, session: Session, thing: Rows) -> None:
        super().__init__(parent)
        self.setWindowTitle("Signature")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._thing, self._gesture = thing, object()
        self._full = max((1.0, *map(abs, thing.signature)))
        self.fields: list[NumberField] = []
        self.sliders: list[QSlider] = []
        self._error = label(role="error", wrap=True)

        channels, scroll = QWidget(), QScrollArea(widgetResizable=True)
        self._grid = QGridLayout(channels)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        scroll.setWidget(channels)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        more = buttons.addButton("Add Channel", QDialogButtonBox.ButtonRole.ResetRole)
        more.setAutoDefault(False)
        more.clicked.connect(self._add_channel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for widget in (label("How it smells on each channel.", "muted"), scroll, self._error, buttons):
            layout.addWidget(widget)
        self._add_channels(Senses.of(session.sim.engine).channels)
        self.resize(380, 350)

    def accept(self) -> None:
        if finish_all(self.fields):
            super().accept()

    def reject(self) -> None:
        for field in self.fields:
            field.setModified(False)
        self._thing.sim.history.cancel(self._gesture)
        super().reject()

    def _add_channels(self, count: int) -> None:
        """A few at a time, since there may be a thousand."""
        for _ in range(min(count - len(self.fields), _AT_ONCE)):
            self._add_channel()
        if len(self.fields) < count:
            QTimer.singleShot(0, self, lambda: self._add_channels(count))

    def _add_channel(self) -> None:
        channel = len(self.fields)
        field = NumberField(lambda value: self._set(channel, value))
        field.setFixedWidth(64)
        slider = having(QSlider(Qt.Orientation.Horizontal), maximum=_NOTCHES)
        slider.valueChanged.connect(lambda notch: self._set(channel, lambda: round(notch * self._full / _NOTCHES, 6)))
        for column, widget in enumerate((label(str(channel + 1), "muted"), slider, field)):
            widget.setAccessibleName(f"Channel {channel + 1}")
            self._grid.addWidget(widget, channel, column)
        self.fields.append(field)
        self.sliders.append(slider)
        self._show(channel)

    def _padded(self, channel: int) -> list[float]:
        signature = list(self._thing.signature)
        return signature + [0.0] * (channel + 1 - len(signature))

    def _show(self, channel: int) -> None:
        value, slider = self._padded(channel)[channel], self.sliders[channel]
        self.fields[channel].display(value)
        with QSignalBlocker(slider):
            slider.setValue(round(min(max(value / self._full, 0), 1) * _NOTCHES))

    def _set(self, channel: int, new_value: Callable[[], float]) -> bool:
        signature = self._padded(channel)
        try:
            if (value := new_value()) is not MIXED:
                signature[channel] = value
                with self._thing.sim.edit("Change signature", self._gesture):
                    self._thing.signature = signature
        except SimguiError as error:
            self._error.setText(f"Channel {channel + 1}: {error}")
            return False
        self._error.clear()
        self._show(channel)
        return True
