"""The window without a mouse."""

import numpy as np
from PySide6.QtWidgets import QApplication

from simgui import rules
from simgui.gui.forms import FormDialog

THREE = "Right", "Shift+Right", "Shift+Right"


def test_the_tutorial_by_keyboard_alone(user, window):
    sim = window.sim
    user.keys("N", "N", "N", "Esc", *["Ctrl+Up"] * 4, *["Ctrl+Left"] * 6, "N", "N", "N", "Esc")
    lower, upper = sim.neurons[:3], sim.neurons[3:]
    assert np.array_equal(upper.positions, lower.positions - (0, 120))

    user.keys(*THREE, "I", "1", *THREE, "2")
    user.finish(user.dialog(FormDialog))
    assert len(sim.links_between(lower, upper)) == len(sim.links) == 9
    assert [sensor.channel for sensor in lower.sensor] == [1, 2, 3]

    user.keys("Ctrl+2", "N", "G")
    user.until(lambda: window.features["world"].goal is None)
    assert sim.world.creature.nearest_object == sim.world.objects[0]
    assert upper.activation.min() > 0

    user.keys("Ctrl+3", "Left")
    assert window.panels["gauge"].pointed is not None
    user.keys("Ctrl+1", "Esc", "Right", "Ctrl+Down", "Ctrl+4")
    assert lower.y.tolist() == [lower.y[1] + 30, lower.y[1], lower.y[1]]
    assert QApplication.focusWidget() is window.inspector.forms["neurons"].editors["name"]


def test_keys_in_the_menu_bar_leave_the_network_alone(user, window):
    user.keys("N")
    before = window.sim.history.position
    window.menuBar().setFocus()
    user.keys("R", "I", "W")
    assert window.sim.history.position == before


def test_space_plays_a_new_network_though_the_notes_had_the_focus(user, window):
    user.keys("Ctrl+5", "Ctrl+N", "Space")
    assert window.player.running and not window.sim.notes


def test_a_sweep_is_set_up_and_run(user, window):
    sim, controller = window.sim, window.features["sweeps"]
    sim.add_neuron("a", rules.Linear())
    sim.sweep.set(measures=["final:a"], seeds=1)
    user.keys("Right")
    window.registry["sweep-panel"].trigger()
    user.keys("Ctrl+1", "Ctrl+6", "Space")
    menu = QApplication.activePopupWidget()
    assert menu and not window.player.running
    for _ in range([action.text() for action in menu.actions()].index("Rule: Bias") + 1):
        user.qtbot.keySequence(menu, "Down")
    user.qtbot.keySequence(menu, "Return")
    user.come_back()
    user.qtbot.keyClicks(QApplication.focusWidget(), "0.25, 0.5")
    user.keys("Return")
    window.registry["run-sweep"].trigger()
    user.until(lambda: not controller.busy)
    assert list(controller.results["final:a"]) == [0.25, 0.5]
