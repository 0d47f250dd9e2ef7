"""What the program remembers about its user: layout, theme and recent files."""

from contextlib import suppress

from PySide6.QtCore import QByteArray, QSettings

_TYPES = {"geometry": QByteArray, "layout": QByteArray, "theme": str, "recent": str}


def settings() -> QSettings:
    """What is damaged in the file is forgotten, so that its default applies."""
    stored = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "simgui", "simgui")
    for key in _TYPES:
        if stored.contains(key) and not _is_sound(stored, key):
            stored.remove(key)
    if stored.contains("layout") and not stored.contains("geometry"):  # they are restored together
        stored.remove("layout")
    return stored


def _is_sound(stored: QSettings, key: str) -> bool:
    with suppress(EOFError, RuntimeError, TypeError):  # Qt has read something that Python cannot hold
        value = stored.value(key)
        if key == "theme":
            return value in ("system", "light", "dark")
        return isinstance(value, _TYPES[key]) and not (isinstance(value, str) and "\0" in value)
    return False
