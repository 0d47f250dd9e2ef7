import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QToolButton

import simgui
from simgui.gui.shell.jobs import Job

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture(autouse=True)
def _own_settings_and_no_leaks(qapp, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    yield
    Job.wait_for_all()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    leaked = qapp.topLevelWidgets()
    for widget in leaked:
        widget.deleteLater()
    assert not leaked


@pytest.fixture
def window(qtbot):
    """An active window on a new simulation."""
    window = simgui.show()
    window.resize(1366, 740)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    window.asks_before_closing = False
    window.close()
    window.deleteLater()


@pytest.fixture
def user(qtbot, window, monkeypatch):
    return User(qtbot, window, monkeypatch)


class User:
    """Works a window by mouse and keyboard."""

    def __init__(self, qtbot, window, monkeypatch):
        self.qtbot, self.window, self._monkeypatch = qtbot, window, monkeypatch

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)  # the first step may have to compile

    def locate(self, thing):
        """The view and the pixel of anything on the canvas or in the world. A pair of numbers is a canvas pixel."""
        canvas = self.window.canvas
        if isinstance(thing, tuple):
            return thing if isinstance(thing[1], QPoint) else (canvas, QPoint(*thing))
        if thing.table_name == "links":
            curves = canvas.geometry_now().curves
            (disc,) = curves.discs[curves.rows == thing.table.rows(thing.ids)[0]]
            return canvas, QPointF(*disc).toPoint()
        scene, id_ = canvas.picture.scene(), thing.ids[0]
        places = {
            "neurons": lambda: scene.points[thing.table.rows(thing.ids)[0]],
            "groups": lambda: {
                **{box.id: (box.rect.center().x(), box.rect.top() + 20) for box in scene.boxes},
                **{outline.id: outline.tag.center().toTuple() for outline in scene.outlines},
            }[id_],
            "projections": lambda: next((a.samples[16].real, a.samples[16].imag) for a in scene.arrows if a.id == id_),
            "texts": lambda: next(note.rect.center().toTuple() for note in scene.notes if note.id == id_),
        }
        if thing.table_name in places:
            return canvas, canvas.camera.pixel(*places[thing.table_name]()).toPoint()
        return self.in_world(thing.x, thing.y)

    def in_world(self, x, y):
        return self.window.world, self.window.world.camera.pixel(x, y).toPoint()

    def canvas_picture(self):
        """Once it is whole: on a busy machine, even a few links take several frames."""
        canvas = self.window.canvas
        while (image := canvas.grab().toImage()) and canvas.picture.layer.begun > canvas.picture.layer.finished:
            pass
        return image

    def rim(self, neuron):
        canvas, centre = self.locate(neuron)
        return canvas, centre - QPoint(0, round(canvas.geometry_now().radius))

    def click(self, thing, keys=PLAIN):
        view, point = self.locate(thing)
        self.qtbot.mouseClick(view, LEFT, keys, point)

    def double_click(self, thing):
        self.click(thing)
        view, point = self.locate(thing)
        self.qtbot.mouseDClick(view, LEFT, PLAIN, point)
        self.qtbot.mouseRelease(view, LEFT, PLAIN, point)

    def shift_click(self, thing):
        self.click(thing, Qt.KeyboardModifier.ShiftModifier)

    def place(self, *pixels):
        """Double-click a neuron into being at each pixel."""
        for pixel in pixels:
            self.qtbot.mouseDClick(self.window.canvas, LEFT, PLAIN, QPoint(*pixel))
        return list(self.window.sim.neurons[-len(pixels) :])

    def link(self, source, target):
        self.click(source)
        self.shift_click(target)
        return self.window.sim.links[-1]

    def drag(self, start, end, keys=PLAIN, via=None, midway=lambda: None):
        (view, first), (_, last) = self.locate(start), self.locate(end)
        self.qtbot.mousePress(view, LEFT, keys, first)
        self.qtbot.mouseMove(view, QPoint(*via) if via else (first + last) / 2)
        view.repaint()
        midway()
        self.qtbot.mouseMove(view, last)
        self.qtbot.mouseRelease(view, LEFT, keys, last)

    def walk_to(self, x, y):
        self.click(self.in_world(x, y))
        self.until(lambda: self.window.features["world"].goal is None)

    def keys(self, *chords):
        for chord in chords:
            if QApplication.focusWidget() is None:
                self.come_back()
            self.qtbot.keySequence(QApplication.focusWidget(), chord)

    def press(self, id_):
        """Click an action's toolbar button, or its entry under More."""
        action = self.window.registry[id_]
        for more in self.window.findChildren(QToolButton, "more-tools"):
            if action in (menu := more.menu()).actions():
                assert more.isVisible() and action.isEnabled()
                menu.popup(QPoint())
                self.qtbot.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
                self.come_back()
                return
        (button,) = (each for each in self.window.findChildren(QToolButton) if each.defaultAction() is action)
        assert button.isVisible() and button.isEnabled()
        self.qtbot.mouseClick(button, LEFT)

    def choose(self, id_):
        """Click an action in its menu."""
        registry = self.window.registry
        menu = self.window.menus[registry.records[id_].menu.lstrip("|")]
        assert registry[id_].isEnabled()
        menu.popup(QPoint())
        self.qtbot.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(registry[id_]).center())

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Tab)

    def tick(self, box):
        self.qtbot.mouseClick(box, LEFT, PLAIN, QPoint(7, box.height() // 2))

    def pick(self, options, title):
        options.window().activateWindow()  # or else the arrows would be the canvas's shortcuts
        options.setFocus()
        self.until(options.hasFocus)
        assert options.findText(title) >= 0
        ahead = options.findText(title) - options.currentIndex()
        for _ in range(abs(ahead)):
            self.qtbot.keyClick(options, Qt.Key.Key_Down if ahead > 0 else Qt.Key.Key_Up)
        assert options.currentText() == title

    def dialog(self, kind):
        (dialog,) = (each for each in self.window.findChildren(kind) if each.isVisible())
        return dialog

    def finish(self, dialog, key=Qt.Key.Key_Return):
        self.qtbot.keyClick(dialog, key)
        assert not dialog.isVisible()
        self.come_back()

    def come_back(self):
        """Without a window manager, nothing else hands the focus back after a dialog or a menu."""
        QApplication.processEvents()
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def will_name(self, path):
        """Answer the system's file dialogs. Returns the list of their titles, as they are opened."""
        asked = []
        self._monkeypatch.setattr(
            QFileDialog, "getExistingDirectory", lambda _, title, *__: asked.append(title) or str(path)
        )
        for function in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(
                QFileDialog, function, lambda _, title, *__: asked.append(title) or (str(path), "")
            )
        return asked

    def will_answer(self, button):
        """Answer the next question. Returns a list that then holds its text."""
        asked, timer = [], QTimer(self.window, interval=5)

        def answer():
            if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
                timer.stop()
                asked.append(box.text())
                self.qtbot.mouseClick(box.button(QMessageBox.StandardButton[button]), LEFT)

        timer.timeout.connect(answer)
        timer.start()
        return asked
