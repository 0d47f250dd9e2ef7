"""What the program remembers about its user: layout, theme and recent files."""

import hashlib
from contextlib import suppress

from PySide6.QtCore import QByteArray, QSettings

_TYPES = {"geometry": QByteArray, "layout": QByteArray, "theme": str, "recent": str, "checksum": str}


def settings() -> QSettings:
    """What is damaged in the file is forgotten, so that its default applies."""
    stored = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "simgui", "simgui")
    for key in _TYPES:
        if stored.contains(key) and not _is_sound(stored, key):
            stored.remove(key)
    if stored.contains("layout") and not _layout_is_whole(stored):
        stored.remove("layout")
    return stored


def remember_layout(geometry: QByteArray, layout: QByteArray) -> None:
    """With a checksum, since Qt trusts these bytes, and damaged ones can hang it."""
    stored = settings()
    stored.setValue("geometry", geometry)
    stored.setValue("layout", layout)
    stored.setValue("checksum", _checksum(stored))


def _layout_is_whole(stored: QSettings) -> bool:
    return stored.contains("geometry") and stored.value("checksum") == _checksum(stored)


def _checksum(stored: QSettings) -> str:
    return hashlib.sha256(b"".join(stored.value(key).data() for key in ("geometry", "layout"))).hexdigest()


def _is_sound(stored: QSettings, key: str) -> bool:
    with suppress(EOFError, RuntimeError, TypeError):  # Qt has read something that Python cannot hold
        value = stored.value(key)
        if key == "theme":
            return value in ("system", "light", "dark")
        return isinstance(value, _TYPES[key]) and not (isinstance(value, str) and "\0" in value)
    return False
