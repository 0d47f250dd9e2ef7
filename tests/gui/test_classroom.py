import numpy as np
import pytest
from PySide6.QtCore import Qt

from simgui import rules
from simgui.classroom.ready_made import ReadyMade
from simgui.editing.groups import Groups
from simgui.gui.forms import FormDialog


@pytest.mark.parametrize("kind", ReadyMade.kinds)
def test_each_ready_made_network_is_inserted_from_the_menu(user, window, kind):
    user.choose(f"insert-{kind}")
    user.finish(user.dialog(FormDialog))
    assert window.session.selected(Groups) == window.sim.groups
    assert len(window.sim.links)
    user.keys("Ctrl+Z")
    assert not window.sim.neurons and not window.sim.groups


def test_the_dialog_takes_settings_and_refuses_a_taken_name(user, window):
    window.sim.add_neuron("mine")
    user.choose("insert-feed-forward")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["hidden"], "5 2")
    user.type(dialog.form.editors["name"], "mine")
    dialog.accept()
    assert "taken" in dialog.error.text()
    user.type(dialog.form.editors["name"], "deep")
    user.finish(dialog)
    assert [len(group) for group in window.sim.groups] == [3, 5, 2, 2]
    assert "deep_output" in window.sim


def test_grouping_joining_leaving_and_laying_out(user, window):
    a, b, c, d = user.place((100, 100), (200, 130), (300, 100), (200, 250))
    user.drag((60, 60), (340, 170))
    user.keys("Ctrl+G")
    (group,) = window.sim.groups
    assert list(group) == [a, b, c]
    user.pick(window.inspector.form_now("groups").editors["role"], "Winner-take-all")
    assert group.role == rules.WinnerTakeAll()

    user.click(d)
    user.click(a, Qt.KeyboardModifier.ControlModifier)
    assert "join-group" in window.registry.offered()
    user.choose("join-group")
    user.click(b)
    user.choose("leave-group")
    assert list(group) == [a, c, d]

    window.session.select(group)
    user.choose("arrange-line")
    assert a.y == c.y == d.y != b.y
    user.come_back()
    user.keys("Ctrl+Shift+G")
    assert (len(window.sim.groups), len(window.sim.neurons)) == (0, 4)


def test_storing_and_recalling_a_pattern(user, window):
    assert not window.registry["store-pattern"].isEnabled()
    user.choose("insert-hopfield")
    user.finish(user.dialog(FormDialog))
    memory = window.sim["memory"]
    assert {"store-pattern", "recall-pattern", "forget-patterns"} <= set(window.registry.offered())
    user.choose("brush")
    user.drag(memory[0], memory[5])
    pattern = memory.activation
    assert list(pattern) == [1] * 6 + [-1] * 30
    user.choose("store-pattern")
    user.click(memory[20])
    assert memory[20].activation == 1
    user.choose("recall-pattern")
    user.until(lambda: window.sim.steps)
    assert np.array_equal(memory.activation, pattern)
    user.choose("forget-patterns")
    assert not window.sim.links.weight.any()
