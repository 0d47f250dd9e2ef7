import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

import simgui
from simgui import environments, labs, rules
from simgui.editing import paths
from simgui.environments.pictures import Line
from simgui.experiments.evolution import settings_of
from simgui.experiments.evolution.saving import LINEAGE
from simgui.experiments.parameters import values_for
from simgui.gui.sweeps.choices import general_choices, selected_choices
from tests.gui.test_sweep_panel import LEFT, PLAIN, pick


@pytest.fixture
def controller(window):
    return window.features["evolution"]


@pytest.fixture
def sim(window):
    sim = window.sim
    a = sim.add_neuron("a", rules.Linear(), (0, 0), clamped=True, activation=1)
    sim.connect(a, sim.add_neuron("b", rules.Linear(lower=-9, upper=9), (150, 0)), weight=0.4)
    return sim


def test_a_student_evolves_a_weight_plays_a_champion_and_undoes(user, window, sim, controller, tmp_path):
    user.click(sim["a->b"])
    user.choose("evolution-panel")
    panel = controller.dock.panel
    pick(user, panel.design.vary, "Weight")
    pick(user, panel.design.measure, "Final value of b")
    user.type(panel.design.fitness, "-(finl:b - 2)^2")
    user.press("evolve")
    assert "not a measure" in panel.design.aim.text() and not controller.busy
    user.type(panel.design.fitness, "-(final:b - 2)^2")
    user.type(panel.form.editors["evaluations"], "160")
    user.type(panel.form.editors["steps"], "2")
    user.press("evolve")
    user.until(lambda: not controller.busy)
    best = sim["a->b"].weight
    assert best == pytest.approx(2, abs=0.02) and "after 160 networks" in panel.status.text()

    figure = panel.view.figure
    figure.repaint()
    user.qtbot.mouseClick(figure.viewport(), LEFT, PLAIN, figure.pixel(1, controller.evolution.mean[0]).toPoint())
    assert controller.shown == 0 and -((sim["a->b"].weight - 2) ** 2) == pytest.approx(controller.evolution.best[0])
    user.until(lambda: sim.steps)
    window.player.stop()
    sim.undo()
    assert sim["a->b"].weight == best
    sim.save(tmp_path / "bred.net")
    sim.undo()
    assert sim["a->b"].weight == 0.4 and not controller.generations and panel.view.chart.empty

    window.session.open(simgui.load(tmp_path / "bred.net"))
    user.until(panel.isVisible)
    user.press("continue-evolving")
    user.until(lambda: not controller.busy)
    assert "after 320 networks" in panel.status.text()
    user.choose("clear-generations")
    assert panel.view.chart.empty and window.sim["a->b"].weight == pytest.approx(2, abs=0.02)


def test_ghosts_and_champions_show_while_it_runs_and_stop_keeps_them(user, window, controller):
    window.session.open(sim := simgui.load("evolve-a-forager"))
    settings_of(sim).set(evaluations=1_000_000, population=20, starts=1, fresh_starts=3)
    user.until(lambda: controller.dock.shown)
    user.press("evolve")
    user.until(lambda: sim.link_count and any(isinstance(shape, Line) for shape in controller.ghosts.shapes))
    user.press("stop-evolving")
    user.until(lambda: not controller.busy)
    assert "on 3 fresh starts" in controller.dock.panel.status.text()
    haunted = window.world.grab().toImage()
    user.press("show-ghosts")
    assert window.world.grab().toImage() != haunted
    sim.undo()
    assert sim.link_count == 0 and len(sim.neurons) == 4 and not controller.ghosts.shapes


def test_a_network_that_is_rewired_meanwhile_is_left_alone(user, window, sim, controller):
    settings_of(sim).set(fitness="final:b", evaluations=1_000_000, steps=2)
    user.choose("evolve")
    user.until(lambda: controller.generations)
    sim["a->b"].delete()
    user.press("stop-evolving")
    user.until(lambda: not controller.busy)
    assert "other neurons or links" in controller.dock.panel.status.text() and not sim.link_count
    user.press("play-champion")
    (other,) = (each for each in window.siblings() if each is not window)
    assert other.sim.link_count == 1
    other.close()
    other.deleteLater()


def test_a_locked_link_keeps_its_weight_and_the_generations_are_kept(user, window, sim, controller):
    settings_of(sim).set(fitness="final:b", evaluations=60, steps=2)
    step = labs.Step(title="Evolve")
    labs.set_lab(sim, labs.Lab(title="Locked", steps=[step], locks=labs.Locks(things=["a->b"])))
    user.choose("evolve")
    user.until(lambda: controller.generations and not controller.busy)
    assert "locked" in controller.problem and sim["a->b"].weight == 0.4
    assert sim.model[LINEAGE]


def test_opening_another_file_ends_it(user, window, sim, controller):
    settings_of(sim).set(fitness="final:b", evaluations=1_000_000, steps=2)
    user.choose("evolve")
    progress = controller.progress
    window.session.open(simgui.Simulation())
    assert progress.cancelled and not controller.busy and not controller.dock.shown
    user.choose("evolve")
    assert "nothing to measure" in controller.dock.panel.status.text()


def test_vary_lists_nothing_twice(user, window, sim, controller):
    sim.connect(sim["b"], sim["a"])
    window.session.select(sim.neurons, sim.links)
    user.choose("sweep-panel")
    user.qtbot.mouseClick(window.features["sweeps"].panel.design.vary, LEFT)
    menu = user.dialog(QMenu)
    for each in (menu, *menu.findChildren(QMenu)):
        titles = [action.text() for action in each.actions() if action.text()]
        assert len(set(titles)) == len(titles)
    assert sum("Damage" in [action.text() for action in each.actions()] for each in menu.findChildren(QMenu)) == 2
    user.finish(menu, Qt.Key.Key_Escape)


def test_vary_offers_variables_constants_and_the_environment():
    sim = simgui.Simulation()
    sim.environment = environments.Pole()
    cells = sim.add_population("cells", 2, rules.Equations("dV/dt = -V / Tau : 1", constants={"Tau": "10*ms"}))
    offers = [*selected_choices(sim, [cells]), *(each for _, own in general_choices(sim) for each in own)]
    values = {offer.path: values_for(sim, offer.path, offer.values) for _, offer in offers}
    assert {"cells.state.V", "environment.tilt", "environment.state.position"} <= values.keys()
    assert values["cells.rule.constants.Tau"] == pytest.approx([0.005, 0.01, 0.015, 0.02])
    for path in (path for path in values if path.startswith(("cells.state", "cells.rule.constants", "environment"))):
        paths.assign(sim, path, values[path][-1])
        assert isinstance(values[path][-1], str) or paths.read(sim, path) == pytest.approx(values[path][-1])
