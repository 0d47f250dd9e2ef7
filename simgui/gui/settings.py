"""What the program remembers about its user: layout, theme and recent files."""

from PySide6.QtCore import QSettings


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "simgui", "simgui")
