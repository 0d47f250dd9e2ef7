"""Colours, icons and the style sheet, for light and dark."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from importlib.resources import files
from pathlib import Path

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget


@dataclass(frozen=True, eq=False)
class Colours:
    window: QColor
    surface: QColor
    ground: QColor
    field: QColor
    hover: QColor
    line: QColor
    outline: QColor
    text: QColor
    muted: QColor
    accent: QColor
    positive: QColor
    negative: QColor
    dot: QColor
    warning: QColor
    spike: QColor

    def signed(self, level: float) -> QColor:
        """From blue at -1 through the field colour to red at 1."""
        return mix(self.field, self.positive if level > 0 else self.negative, min(abs(level), 1) ** 0.8)


def _colours(text: str) -> Colours:
    return Colours(*(QColor("#" + code) for code in text.split()))


LIGHT = _colours(
    "f3f4f7 fcfcfd f4f6f1 ffffff e4e7ed dcdfe6 8b93a3 1e2430 646d7e 6a4fdb e0424a 2f74e0 25a05f b45309 ffb81c"
)
DARK = _colours(
    "1c1e24 15171c 1f2622 282b33 353945 30343e 737c8e e6e8ee 9aa3b4 9d8aff f25a62 4f93ff 3cc47c f0a840 ffe066"
)
_current = LIGHT
_CONTROLS = Path(str(files("simgui.resources") / "controls")).as_posix()

_STYLE = """
QMainWindow::separator {{ background: {line}; width: 1px; height: 1px; }}
QToolBar {{ border: none; spacing: 1px; background: {window}; }}
QToolBar#timeline {{ border-bottom: 1px solid {line}; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 5px 5px; }}
QToolButton {{ border: none; border-radius: 6px; padding: 3px; }}
QToolButton:hover, QToolButton:focus {{ background: {hover}; }}
QToolButton:checked, QToolButton:pressed {{ background: {tint}; }}
QToolButton::menu-indicator {{ image: none; }}
QToolButton#more-tools {{ padding-right: 15px; }}
QToolButton#more-tools::menu-indicator {{
    image: url("{controls}/chevron.svg"); width: 10px; height: 10px; subcontrol-position: right center; right: 4px;
}}
QToolButton#primary {{ background: {accent}; color: {surface}; font-weight: 600; padding: 5px 12px 5px 8px; }}
QToolButton#primary:focus {{ background: {text}; }}
QToolButton#primary:disabled {{ background: {hover}; color: {muted}; }}
QToolButton#outlined {{ background: {field}; border: 1px solid {line}; padding: 3px 8px; }}
QToolButton#outlined:hover, QToolButton#outlined:focus {{ border-color: {accent}; }}
QProgressBar {{ border: none; border-radius: 3px; background: {line}; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QLineEdit {{ background: {field}; border: 1px solid {line}; border-radius: 5px; padding: 2px 4px; }}
QPlainTextEdit, QTableView {{ background: {field}; border: 1px solid {line}; border-radius: 5px; }}
QTableView {{ gridline-color: {line}; selection-background-color: {tint}; selection-color: {text}; }}
QHeaderView::section, QTableCornerButton::section {{
    background: {window}; color: {muted}; border: none; padding: 2px 5px;
}}
QPlainTextEdit:focus, QLineEdit:focus {{ border-color: {accent}; }}
QLineEdit:read-only {{ background: transparent; border-color: transparent; color: {muted}; }}
QLineEdit:read-only:focus {{ border-color: {accent}; }}
QLineEdit[refused="true"] {{ border-color: {positive}; }}
QComboBox {{
    background: {field}; border: 1px solid {line}; border-radius: 5px; padding: 3px 6px; combobox-popup: 0;
}}
QComboBox:focus, QComboBox:on {{ border-color: {accent}; }}
QComboBox::drop-down {{ border: none; width: 22px; }}
QComboBox::down-arrow {{ image: url("{controls}/chevron.svg"); width: 12px; height: 12px; }}
QComboBox QAbstractItemView {{
    background: {field}; border: 1px solid {outline}; outline: none; padding: 3px;
}}
QComboBox QAbstractItemView::item {{ padding: 3px 4px; border-radius: 4px; }}
QComboBox QAbstractItemView::item:selected {{ background: {tint}; color: {text}; }}
QCheckBox::indicator {{
    width: 14px; height: 14px; border: 1px solid {outline}; border-radius: 4px; background: {field};
}}
QCheckBox::indicator:checked, QCheckBox::indicator:indeterminate {{ background: {accent}; border-color: {accent}; }}
QCheckBox::indicator:checked {{ image: url("{controls}/tick.svg"); }}
QCheckBox::indicator:indeterminate {{ image: url("{controls}/dash.svg"); }}
QCheckBox::indicator:focus {{ width: 12px; height: 12px; border: 2px solid {text}; }}
QRadioButton::indicator {{
    width: 14px; height: 14px; border: 1px solid {outline}; border-radius: 8px; background: {field};
}}
QRadioButton::indicator:checked {{ width: 6px; height: 6px; border: 5px solid {accent}; }}
QRadioButton::indicator:focus {{ border-color: {text}; }}
QPushButton {{ background: {field}; border: 1px solid {line}; border-radius: 6px; padding: 5px 14px; min-width: 48px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:default {{ background: {accent}; border-color: {accent}; color: {surface}; }}
QPushButton:default:focus {{ border-color: {text}; }}
QFileDialog QToolButton {{ background: {plate}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QLabel#heading {{ font-weight: 600; }}
QLabel#muted {{ color: {muted}; }}
QLabel#error {{ color: {positive}; }}
QLabel#warning {{ color: {warning}; }}
QWidget#header {{ background: {window}; border-bottom: 1px solid {line}; }}
QScrollArea {{ border: none; background: {window}; qproperty-focusPolicy: NoFocus; }}
QPlainTextEdit#notes {{ border: 1px solid {window}; border-radius: 0; background: {window}; }}
QPlainTextEdit#world-notes {{ border: none; border-bottom: 1px solid {rim}; border-radius: 0; background: {ground}; }}
QPlainTextEdit#notes:focus {{ border-color: {accent}; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QMenuBar {{ background: {window}; padding: 1px 2px 0 2px; }}
QMenuBar::item {{ padding: 3px 8px; border-radius: 5px; background: transparent; }}
QMenuBar::item:selected, QMenuBar::item:pressed {{ background: {hover}; }}
QMenu {{ background: {field}; border: 1px solid {rim}; padding: 4px; menu-scrollable: 1; }}
QMenu::item {{ padding: 4px 22px 4px 10px; border-radius: 5px; }}
QMenu::item:selected {{ background: {tint}; color: {text}; }}
QMenu::item:disabled {{ color: {faint}; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 4px 6px; }}
QMenu::icon, QMenu::indicator {{ position: relative; left: 5px; }}
QMenu::icon:checked {{ background: {tint}; border: 1px solid {accent}; border-radius: 4px; padding: 1px; }}
QMenu::indicator {{ width: 13px; height: 13px; border: 1px solid {rim}; border-radius: 4px; }}
QMenu::indicator:checked {{ background: {accent}; border-color: {accent}; image: url("{controls}/tick.svg"); }}
QMenu::indicator:exclusive {{ border-radius: 7px; }}
QMenu::indicator:exclusive:checked {{
    width: 7px; height: 7px; border: 4px solid {accent}; background: {field}; image: none;
}}
QToolTip {{ background: {field}; color: {text}; border: 1px solid {rim}; padding: 4px 6px; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {line}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {accent}; }}
QSlider::handle:horizontal:focus {{ background: {text}; }}
QSlider::handle:horizontal {{ width: 14px; margin: -5px 0; border-radius: 7px; background: {accent}; }}
QScrollBar:vertical {{ width: 10px; background: transparent; }}
QScrollBar::handle:vertical {{ background: {rim}; border-radius: 3px; margin: 2px; min-height: 24px; }}
QScrollBar:horizontal {{ height: 10px; background: transparent; }}
QScrollBar::handle:horizontal {{ background: {rim}; border-radius: 3px; margin: 2px; min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QTabBar::tab {{ padding: 4px 12px; border: none; color: {muted}; background: {window}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom: 2px solid {accent}; }}
QTabBar::tab:selected:focus {{ background: {tint}; }}
"""
_presenting = ""
"""The rule that ends the style sheet, once a window has had larger text."""


def colours() -> Colours:
    return _current


@contextmanager
def painting_in(wanted: Colours) -> Iterator[None]:
    """For a picture in other colours than the window's."""
    global _current
    usual, _current = _current, wanted
    try:
        yield
    finally:
        _current = usual


def mix(first: QColor, second: QColor, share: float) -> QColor:
    pairs = zip(first.getRgbF(), second.getRgbF(), strict=True)  # type: ignore[call-overload]
    return QColor.fromRgbF(*(a + (b - a) * share for a, b in pairs))


def faded(colour: QColor, alpha: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


def font(pixels: float, *, bold: bool = False) -> QFont:
    result = QApplication.font()
    result.setPixelSize(max(1, round(pixels)))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def icon(name: str, colour: QColor | None = None) -> QIcon:
    """A Material Design icon in the present theme. Ask again after `Session.restyled`."""
    return qtawesome.icon(f"mdi6.{name}", color=colour or _current.text, color_disabled=faded(_current.muted, 0.45))


def control_icon(name: str) -> QIcon:
    """One of the style sheet's drawings, which suit both themes."""
    return QIcon(f"{_CONTROLS}/{name}.svg")


def apply(scheme: str) -> None:
    """`scheme` is system, light or dark."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark if scheme == "system" else scheme == "dark"
    c = _current = DARK if dark else LIGHT
    codes = {field.name: getattr(c, field.name).name() for field in fields(c)}
    blends = {"tint": mix(c.window, c.accent, 0.22), "rim": mix(c.line, c.outline, 0.4)}
    blends["plate"] = c.muted if dark else c.window  # under Qt's own black arrows
    blends["faint"] = mix(c.window, c.muted, 0.6)
    sheet = _STYLE.format(**codes, controls=_CONTROLS, **{name: colour.name() for name, colour in blends.items()})
    if sheet + _presenting == app.styleSheet():
        return
    role, palette = QPalette.ColorRole, QPalette(c.field, c.window)
    for roles, colour in (
        ((role.Base, role.ToolTipBase), c.field),
        ((role.AlternateBase,), c.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), c.text),
        ((role.PlaceholderText,), c.muted),
        ((role.Highlight, role.Accent, role.Link), c.accent),
        ((role.HighlightedText,), c.surface),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, blends["faint"])
    if not app.styleSheet():
        app.setStyle("Fusion")
    _set_sheet(app, sheet + _presenting, palette)


def set_text_size(window: QWidget, pixels: int | None) -> None:
    """For all in one window. None is the usual size.

    A style sheet of the window's own would make each later change of theme take ten times as long.
    """
    global _presenting
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    sheet = app.styleSheet().removesuffix(_presenting)
    window.setProperty("presenting", bool(pixels))
    if pixels:
        _presenting = f'[presenting="true"], [presenting="true"] * {{ font-size: {pixels}px; }}'
    _set_sheet(app, sheet + _presenting, app.palette())


def _set_sheet(app: QApplication, sheet: str, palette: QPalette) -> None:
    app.setStyleSheet("")  # Qt takes several times as long to exchange one sheet for another
    app.setPalette(palette)
    app.setStyleSheet(sheet)
