import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from simgui.formats import native
from simgui.gui.forms import FormDialog
from simgui.gui.shell.waiting import Waiting
from simgui.model.edits import Delete, Insert, Update


@pytest.mark.parametrize(
    ("action", "edit"), [("paste", Insert), ("cut", Delete), ("toggle-input", Update), ("connect", Insert)]
)
def test_a_long_edit_can_be_cancelled_and_leaves_no_trace(user, window, monkeypatch, action, edit):
    sim, clicked, timer = window.sim, threading.Event(), QTimer(interval=5)
    sim.connect(pair := sim.add_neurons(2), pair)
    for id_ in ("select-all", "copy", "mark-sources"):
        window.registry[id_].trigger()
    before, apply = (native.network_text(sim.model), sim.history.position), edit.apply

    def cancel():
        if isinstance(bar := QApplication.activeModalWidget(), Waiting):
            user.qtbot.mouseClick(bar.buttons.buttons()[0], Qt.MouseButton.LeftButton)
            clicked.set()

    def slowly(self, model):
        assert model is not sim.model or clicked.wait(30)
        return apply(self, model)

    monkeypatch.setattr(edit, "apply", slowly)
    timer.timeout.connect(cancel)
    timer.start()
    window.registry[action].trigger()
    for dialog in window.findChildren(FormDialog):
        dialog.accept()
        dialog.reject()
    assert clicked.is_set() and (native.network_text(sim.model), sim.history.position) == before
