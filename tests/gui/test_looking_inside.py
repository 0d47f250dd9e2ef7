"""Looking inside a network, by mouse."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import simgui


def opened(user, name):
    user.window.session.open(simgui.load(name))
    return user.window.sim


def test_regions_change_while_the_network_trains(user, window):
    sim = opened(user, "spirals")
    sim.training.recipe = sim.training.recipe.replace(steps=10**8)
    view, controller = window.features["plots"].current.view, window.features["training"].controller
    weights, seen = sim.projections[0].matrix.copy(), set()
    user.choose("train")
    user.until(lambda: (view.chart.caption and seen.add(view.chart.image.values.tobytes())) or len(seen) > 2)
    assert np.array_equal(weights, sim.projections[0].matrix)
    stop = window.features["training"].stop_button
    assert view.isVisible() and stop.isVisible()
    QTest.mouseClick(stop, Qt.MouseButton.LeftButton)
    user.until(lambda: not controller.busy and not view.chart.caption)
    assert not stop.isVisible()
    assert np.array_equal(view.complete().image.values, simgui.inside.decision_regions(sim).choices)


def test_the_menu_finds_the_hidden_layer_and_its_plots_export_their_words(user, window, tmp_path):
    sim = opened(user, "word-classes")
    for kind in ("cluster-tree", "similarity", "receptive-fields", "preferred-inputs"):
        user.choose(f"plot-{kind}")
        assert sim.plots[-1].spec.kind == kind and sim.plots[-1].things == [sim["hidden"]]
        window.features["plots"].current.view.export(tmp_path / "chart.svg")
        assert "otter" in (tmp_path / "chart.svg").read_text("utf-8")


def test_without_a_network_the_commands_say_so(user, window):
    said = []
    window.session.said.connect(lambda text, _: said.append(text))
    for id_ in ("plot-cluster-tree", "plot-decision-regions", "gauge-examples", "find-fixed-points"):
        user.choose(id_)
    assert len(said) == 4 and not len(window.sim.plots)


def test_the_gauge_writes_words_until_they_are_hidden(user, window, tmp_path):
    def drawing():
        window.panels["gauge"].export(tmp_path / "gauge.svg")
        return (tmp_path / "gauge.svg").read_text("utf-8")

    opened(user, "word-classes")
    user.choose("gauge-examples")
    assert "otter" in drawing()
    user.choose("gauge-labels")
    assert "otter" not in drawing()


def test_pointing_at_a_fixed_point_tells_its_stability(user, window, qtbot):
    sim, panel = opened(user, "flip-flop"), window.panels["gauge"]
    user.choose("find-fixed-points")
    row = sim.gauge.facts("fixed point").index("unstable")
    user.until(lambda: panel.pixels().shape[1] == sim.gauge.datapoints and not panel.motion.moving)
    panel.hover(QPoint(*panel.pixels()[:, row].round().astype(int).tolist()).toPointF())
    assert panel.news().startswith("Unstable, eigenvalue 1.")
    sim["inputs"].activation = [5, 5, 5]
    user.choose("find-present-fixed-points")
    assert "stable" in sim.gauge.facts("fixed point")
    user.choose("undo")
    assert "stable" not in sim.gauge.facts("fixed point")
