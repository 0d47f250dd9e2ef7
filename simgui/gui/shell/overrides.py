"""Keeps exceptions from escaping into Qt out of the methods that Qt calls, such as `paintEvent`.

PySide, up to 6.12.1 at least, holds such an exception back while Qt carries on. Any other override that it looks up
meanwhile is switched off for good and has its function freed, so that the process crashes soon after. Ours and
pyqtgraph's are therefore wrapped, and an exception goes straight to `sys.excepthook`, as one from a slot does. A base
class of ours would not do, since pyqtgraph makes items of its own, whose overrides call into our axes.
"""

import functools
import sys
from collections.abc import Callable
from types import FunctionType

from PySide6.QtCore import QObject, QRectF, QSize, Qt
from PySide6.QtGui import QPainterPath

_PACKAGES = ("simgui.", "pyqtgraph.")
ANSWERS: dict[str, object] = {
    **dict.fromkeys(("paint", "accept", "reject", "done", "showPopup", "nextCheckState", "highlightBlock")),
    **dict.fromkeys(("data", "headerData", "itemChange", "loadResource")),
    **dict.fromkeys(("event", "eventFilter", "setData"), False),
    **dict.fromkeys(("rowCount", "columnCount"), 0),
    **dict.fromkeys(("sizeHint", "minimumSizeHint"), QSize()),
    "boundingRect": QRectF(),
    "shape": QPainterPath(),
    "flags": Qt.ItemFlag.NoItemFlags,
}
"""What Qt gets from each override that has failed. Those named `…Event` need no entry."""


@functools.cache
def guard_overrides() -> None:
    """In the classes that exist, and in all that follow."""

    def guard_family(kind: type[QObject]) -> None:
        _guard(kind)
        for child in kind.__subclasses__():
            guard_family(child)

    def declared(kind: type[QObject], **options: object) -> None:
        super(QObject, kind).__init_subclass__(**options)
        _guard(kind)

    guard_family(QObject)
    QObject.__init_subclass__ = classmethod(declared)  # type: ignore[assignment]


def _guard(kind: type) -> None:
    for name, method in list(vars(kind).items()) if kind.__module__.startswith(_PACKAGES) else ():
        overrides = name in ANSWERS or name.endswith("Event")
        if overrides and isinstance(method, FunctionType) and _is_qts(kind, name):
            setattr(kind, name, _guarded(method, ANSWERS.get(name)))


def _is_qts(kind: type, name: str) -> bool:
    return any(name in vars(base) for base in kind.__mro__ if base.__module__.startswith("PySide6."))


def _guarded(method: Callable[..., object], answer: object) -> Callable[..., object]:
    @functools.wraps(method)
    def guarded(*args: object, **options: object) -> object:
        try:
            return method(*args, **options)
        except BaseException as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return answer

    return guarded
