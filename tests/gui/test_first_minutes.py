"""What a student meets before knowing the program: a watchable speed, commands in sight, and panels that fit."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import simgui
from simgui import rules
from simgui.gui.forms.numbers import live_text

LEFT = Qt.MouseButton.LeftButton


def test_the_first_timed_thing_raises_the_speed_in_the_same_edit(user, window):
    sim = window.sim
    user.choose("add-neuron")
    assert sim.speed == 30
    for id_ in ("add-ensemble", "add-lif"):
        user.choose(id_)
        assert sim.speed == 500
        user.press("undo")
        assert sim.speed == 30 and len(sim.neurons) == 1


def test_a_chosen_speed_stays(user, window):
    sim = window.sim
    sim.speed = 5
    user.choose("add-lif")
    assert sim.speed == 5
    sim.speed = 30
    user.choose("add-lif")
    assert sim.speed == 30


def test_a_simulation_that_has_left_the_window_keeps_its_speed(window):
    sim = window.sim
    window.session.open(simgui.Simulation())
    sim.add_neuron(rule=rules.LIF())
    assert sim.speed == window.sim.speed == 30


def test_the_inspector_lists_only_the_plots_that_suit(user, window):
    user.choose("add-lif")
    menu = window.inspector.plot.menu()
    ids = [action.objectName() for action in menu.actions()]
    assert window.inspector.plot.isVisible() and "plot-raster" in ids and "plot-decoded" not in ids
    window.session.select()
    assert not window.inspector.plot.isVisible()


def test_a_long_form_does_not_hide_the_radius_that_fits(user, window):
    sim = window.sim
    sim.connect(sim.add_stimulus("big", 5), cells := sim.add_ensemble("cells", 30))
    sim.run(100)
    window.session.select(cells)
    user.qtbot.mouseClick(window.inspector.form_now("groups").findChild(object, "more"), LEFT)
    button = window.inspector.buttons["fit-radius"]
    user.until(lambda: button.visibleRegion().boundingRect() == button.rect())
    user.qtbot.mouseClick(button, LEFT)
    assert cells.radius >= 5


def test_damage_is_offered_only_for_many_neurons(window):
    sim = window.sim
    things = sim.add_neuron(), sim.add_stimulus("input", [1, 2]), sim.add_population("cells", 5)
    for thing, offered in zip(things, (False, False, True), strict=True):
        window.session.select(thing)
        assert ("sweep-damage" in window.registry.offered()) == offered


def test_wide_panels_and_plots_are_tabs_until_the_panels_close(user, window):
    sim, size, board = window.sim, window.size(), window.features["plots"]
    sim.plots.add("bars", neuron := sim.add_neuron())
    panels = "training-panel", "sweep-panel", "console"
    for id_ in panels:
        user.choose(id_)
        QApplication.processEvents()
    sim.plots.add("time-series", neuron)
    first, second = board.docks.values()
    user.until(lambda: len(window.tabifiedDockWidgets(second)) == 4)
    assert window.size() == size
    for id_ in panels:
        window.registry[f"close-{id_}"].trigger()
    user.until(lambda: not window.tabifiedDockWidgets(second) and first.x() < second.x())


def test_new_asks_before_it_drops_a_sweeps_results(user, window):
    sim, controller = window.sim, window.features["sweeps"]
    sim.add_neuron("a")
    sim.sweep.set(measures=["final:a"], seeds=1)
    sim.files.saved = sim.files.state
    user.choose("run-sweep")
    user.until(lambda: not controller.busy)
    asked = user.will_answer("Cancel")
    user.choose("new")
    assert "Save the changes" in asked[0] and controller.results


def test_a_table_of_numbers_shows_its_whole_headings(window):
    sim = window.sim
    sim.plots.add("decoders", sim.connect(sim.add_ensemble("a long name", 10), sim.add_readout("another")))
    view = window.features["plots"].current.view
    view.complete()
    view.show_table(True)
    header = view.table.horizontalHeader()
    assert header.sectionSize(1) >= header.sectionSizeHint(1) > header.defaultSectionSize()


def test_a_running_value_is_short_and_a_typed_one_exact():
    assert [live_text(value) for value in (0.747823650606, 0.1234567)] == ["0.74782", "0.1234567"]
