"""The parts of a panel: a view that paints and takes gestures, and the header above it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from simgui.formats import disk
from simgui.gui.drawing import theme
from simgui.gui.drawing.magnifying import Magnifiable
from simgui.gui.shell import figures
from simgui.gui.shell.actions import Actions
from simgui.gui.shell.focus import handed_on
from simgui.gui.shell.header import Header
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import Waiting
from simgui.simulation import Simulation

_BY_KEYBOARD = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason, Qt.FocusReason.ShortcutFocusReason


class Panel(Magnifiable):
    """A part of the window. Those that `draw` can be exported as pictures."""

    title: ClassVar[str]
    figure_title = ""
    """Written above its exported picture."""
    tools: ClassVar[tuple[str, ...]] = ()
    """The ids of the actions in its header. "ID as WORD" labels the button."""
    more_tools: ClassVar[tuple[str, ...]] = ()
    """Those in the header's More menu."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setAccessibleName(self.title)
        for signal in (session.changed, session.advanced, session.restyled):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        self.update()

    @classmethod
    def in_use(cls, sim: Simulation) -> bool:
        """Whether a film or a picture of the simulation needs it."""
        return True

    def idle_state(self) -> object:
        """None while it must stay in sight. Otherwise it may be put away, until this value changes."""
        return None

    def header(self, actions: Actions) -> QWidget:
        return Header(self.title, actions, self.tools, self.more_tools)

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        """Paint the whole of `self.rect()`. An export must be complete, in vectors, and without hints or selection."""
        raise NotImplementedError

    def export(self, path: disk.PathLike) -> None:
        """Write a PNG or an SVG, as the suffix says, in the session's style for figures."""
        figures.export(self, self.session.figure_style, path)

    def copy_picture(self) -> None:
        with self.session.reporting(), Waiting(self, "Copying the picture…", frozen=lambda: True) as waiting:
            image = waiting.in_place(lambda: figures.image_of(self, self.session.figure_style))
            QApplication.clipboard().setImage(image)
            self.session.say("Copied the picture")

    def usual_figure_size(self) -> QSize:
        return self.size()

    @contextmanager
    def laid_out(self, size: QSize) -> Iterator[Panel]:
        """What draws its picture at this size. The panel on screen is left as it was."""
        with self.measuring(size):
            yield self


class Gesture:
    """One press, drag and release of the mouse. Escape cancels it. Points are in the view's pixels."""

    def move(self, point: QPointF) -> None:
        """Called once the mouse has left the place of the press."""

    def click(self) -> None:
        """The release, if it never left."""

    def drop(self, point: QPointF) -> None:
        """The release after a drag."""

    def paint(self, painter: QPainter) -> None:
        """Feedback while it lasts."""


class View(Panel):
    """A panel that paints itself with `draw` and turns the mouse into gestures.

    Edits made within `sim.edit(title, gesture)` undo as one, and are taken back on Escape.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.gesture: Gesture | None = None
        self.keys = Qt.KeyboardModifier.NoModifier
        """The modifiers that were held at the last event of the mouse."""
        self._pressed_at: QPointF | None = None
        self._ringed: bool | None = None
        """Whether its user goes by keyboard, and so needs to see the focus. At first that is not known."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 140)
        self.magnification = session.magnification
        session.restyled.connect(self._follow_magnification)
        session.replaced.connect(self.cancel_gesture)
        QApplication.instance().focusChanged.connect(self._focus_moved)  # type: ignore[union-attr]

    def begin(self, event: QMouseEvent) -> Gesture | None:
        """The gesture that this press starts."""
        return None

    def hover(self, point: QPointF) -> None:
        """The mouse has moved with no gesture under way."""

    def cancel_gesture(self) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            self.session.sim.history.cancel(gesture)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painting() as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), theme.colours().surface)
            self.draw(painter, exporting=False)
            if self.gesture and self._pressed_at is None:
                self.gesture.paint(painter)
            if self._ringed and self.hasFocus():
                painter.setPen(QPen(theme.colours().accent, 3))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.rect())

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Whoever arrives by keyboard needs to see where the keys now go."""
        if event.reason() in _BY_KEYBOARD:
            self._ringed = True
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if QApplication.mouseButtons():  # as for a menu
            self._ringed = False
        super().focusOutEvent(event)

    def _follow_magnification(self) -> None:
        self.magnify(self.session.magnification)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is self and handed_on(old):
            self._ringed = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.gesture is None:
            self._ringed = False
            self.setFocus()
            self._pressed_at, self.keys = event.position(), event.modifiers()
            with self.session.reporting():
                self.gesture = self.begin(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.keys, self._ringed = event.modifiers(), bool(self._ringed)
        if self.gesture is None:
            self.hover(event.position())
        elif self._pressed_at is None or (event.position() - self._pressed_at).manhattanLength() > 4:
            self._pressed_at = None
            with self.session.reporting():
                self.gesture.move(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.gesture is None:
            return
        self.mouseMoveEvent(event)
        gesture, self.gesture = self.gesture, None
        with self.session.reporting():
            gesture.drop(event.position()) if self._pressed_at is None else gesture.click()
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and not event.isAutoRepeat():
            pressed = event.type() == QEvent.Type.ShortcutOverride
            if pressed and self._ringed is None:
                self._ringed = True
                self.update()
            if pressed or event.type() == QEvent.Type.KeyRelease:
                self.session.held_key = object() if pressed else None
            if pressed and event.key() == Qt.Key.Key_Escape and self.gesture:
                self.cancel_gesture()
                event.accept()
                return True
        return super().event(event)
