"""Presentation mode."""

from PySide6.QtGui import QFontInfo

import simgui
from simgui.gui.forms import FormDialog
from simgui.gui.shell.settings import settings


def text_size(widget):
    widget.ensurePolished()
    return QFontInfo(widget.font()).pixelSize()


def test_text_is_larger_in_that_window_alone_in_either_theme_and_only_meanwhile(user, window):
    usual = text_size(window.menuBar())
    window.registry["present"].trigger()
    window.registry["figure-style"].trigger()
    other = simgui.show()
    parts = window.menuBar(), window.menus["View"], user.dialog(FormDialog).buttons
    for scheme in ("dark", "light"):
        window.registry[f"theme-{scheme}"].trigger()
        assert min(map(text_size, parts)) > usual == text_size(other.menuBar())
    window.registry["present"].trigger()
    assert set(map(text_size, parts)) == {usual}
    other.close()
    other.deleteLater()


def test_a_window_that_is_closed_while_presenting_is_remembered_as_it_was_before(window, monkeypatch):
    before = window.saveGeometry()
    window.registry["present"].trigger()
    monkeypatch.setattr(window, "setWindowState", lambda state: None)  # a real desktop answers later
    window.close()
    assert settings().value("geometry") == before
