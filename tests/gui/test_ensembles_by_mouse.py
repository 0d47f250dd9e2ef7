import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QToolButton

from simgui import Simulation, load, rules
from simgui.editing.projections import Projections


def field(user, table, path):
    return user.window.inspector.form_now(table).editors[path]


def add(user, id_, pixel):
    user.click(pixel)
    user.choose(id_)
    return user.window.sim.groups[-1]


def link(user, source, target):
    user.click(source)
    user.shift_click(target)
    return user.window.sim.projections[-1]


def test_two_numbers_are_multiplied_and_the_radius_is_fitted(user):
    window, sim = user.window, user.window.sim
    window.canvas.zoom(0.5)
    a, b = add(user, "add-constant-stimulus", (70, 100)), add(user, "add-constant-stimulus", (70, 350))
    both = add(user, "add-ensemble", (280, 220))
    user.type(field(user, "groups", "size"), "300")
    user.type(field(user, "groups", "role.dimensions"), "2")
    product = add(user, "add-readout", (500, 220))
    assert [link(user, source, both).caption for source in (a, b)] == ["→ [0]", "→ [1]"]
    connection = link(user, both, product)
    user.click(connection)
    function = field(user, "projections", "function")
    function.setFocus()
    function.selectAll()
    user.qtbot.keyClicks(function, "x[0]*x[2]")
    assert "last is x[1]" in window.inspector.form_now("projections").error.text()
    assert connection.function == "x[0]"
    user.type(function, "x[0]*x[1]")

    user.click(product)
    user.choose("plot-decoded")
    user.click(both)
    sim.speed = 3000
    user.press("play")
    user.until(lambda: both.warning == "saturating" and sim.time > 0.3 and window.registry["fit-radius"].isEnabled())
    assert "fit-radius" in window.registry.offered()
    user.until(lambda: "saturating" in window.inspector.summaries["groups"].text())
    user.choose("fit-radius")
    start = sim.time
    user.until(lambda: sim.time > start + 1.2)
    user.press("play")
    assert (both.radius, both.warning) == (1.5, "")
    assert float(sim.plots[0].chart().caption.split()[1]) < 0.15


def test_a_large_ensemble_is_solved_while_the_run_goes_on(user):
    user.window.session.open(sim := load("squaring"))
    user.click(sim["a"])
    user.press("play")
    user.until(lambda: sim.steps)
    user.type(field(user, "groups", "size"), "1100")
    assert len(sim["a"]) == 30
    user.until(lambda: len(sim["a"]) == 1100)
    assert user.window.player.running
    assert sim["a->square"].decoders.shape == (1100, 1)
    user.press("play")
    sim.undo()
    assert len(sim["a"]) == 30


def test_a_connection_is_made_to_learn(user):
    user.window.session.open(sim := load("squaring"))
    user.click(sim["a->same"])
    user.choose("add-error")
    user.click(link(user, sim["square"], sim["error"]))
    assert user.window.session.selected(Projections) == sim["square->error"]
    user.type(field(user, "projections", "scale"), "-1")
    sim["a->same"].set(**{"learning.rate": 2e-3})
    sim.run(seconds=20)
    assert sim["a"].rates([-0.5, 0.5]) @ sim["a->same"].decoders == pytest.approx(0.25, abs=0.1)


def test_the_evenly_spaced_pair_and_every_kind_of_tuning(user):
    user.window.canvas.zoom(0.5)
    pair = [add(user, "add-ensemble", (x, 200)) for x in (120, 420)]
    for ensemble in pair:
        user.click(ensemble)
        form = user.window.inspector.form_now("groups")
        if "role.max_rates" not in form.editors:
            user.qtbot.mouseClick(form.findChild(QToolButton, "more"), Qt.MouseButton.LeftButton)
        user.pick(field(user, "groups", "role.layout"), "Even")
        for title in ("Normal", "Given values", "All the same"):
            user.pick(field(user, "groups", "role.max_rates"), title)
            assert ensemble.max_rates.title() == title
        user.type(field(user, "groups", "role.max_rates.value"), "100")
        user.type(field(user, "groups", "role.intercepts.low"), "-0.9")
    assert pair[0].rates([1, -1]).max(axis=0) == pytest.approx(100)
    assert (pair[0].decoders == pair[1].decoders).all()


def test_the_manuals_sine_is_squared(user):
    sim = user.window.sim
    for id_ in ("add-sine-stimulus", "add-ensemble", "add-readout"):
        user.choose(id_)
    wave, cells, square = sim.groups
    assert wave.x < cells.x < square.x
    link(user, wave, cells)
    user.click(link(user, cells, square))
    user.type(field(user, "projections", "function"), "x^2")
    decoded = sim.record(square, synapse=0.01)
    sim.run(seconds=1)
    two_synapses_and_smoothing = 0.02
    ideal = np.sin(2 * np.pi * (decoded.times - two_synapses_and_smoothing)) ** 2
    assert decoded.values.ravel() == pytest.approx(ideal, abs=0.15)


def test_two_single_encoders_are_added_by_a_third(user):
    sim = user.window.sim
    for y, value in ((100, "0.2"), (200, "0.3"), (300, "0")):
        user.click((100 + y % 200, y))
        user.choose("add-regular-encoder")
        user.type(field(user, "neurons", "rule.bias"), value)
    *parts, total = sim.neurons
    for part in parts:
        user.link(part, total)
    spikes = sim.record(total, "spikes")
    sim.run(seconds=4)
    assert len(spikes) / 4 == pytest.approx(50, abs=2)


def test_a_vector_typed_after_linking_goes_one_value_to_each_encoder(user):
    sim = user.window.sim
    code = sim.add_population("code", 3, rules.RegularEncoder(), at=(300, 0))
    level = sim.add_stimulus("level", 1, at=(0, 0))
    user.window.canvas.fit()
    link(user, level, code)
    spikes = sim.record(code, "spikes")
    for typed, rates in (("0.8, 0, 0.2", [80, 0, 20]), ("0.5", [50, 50, 50])):
        user.type(field(user, "groups", "role.value"), typed)
        sim.reset()
        sim.run(seconds=1)
        assert spikes.counts == pytest.approx(rates, abs=1)


def test_two_inputs_may_be_linked_before_dimensions_is_set(user):
    user.window.canvas.zoom(0.5)
    a, b = add(user, "add-constant-stimulus", (70, 100)), add(user, "add-constant-stimulus", (70, 350))
    both, product = add(user, "add-ensemble", (280, 220)), add(user, "add-readout", (500, 220))
    inputs, connection = [link(user, source, both) for source in (a, b)], link(user, both, product)
    user.click(both)
    user.type(field(user, "groups", "role.dimensions"), "2")
    assert [each.caption for each in inputs] == ["→ [0]", "→ [1]"]
    user.click(connection)
    user.type(field(user, "projections", "function"), "x[0]*x[1]")
    a.value, b.value = 0.5, 0.6
    trace = user.window.sim.record(product)
    user.window.sim.run(500)
    assert trace.values[200:].mean() == pytest.approx(0.3, abs=0.06)


def test_a_model_with_too_long_a_time_step_opens_and_play_says_why_it_stops(user):
    (sim := Simulation(dt=0.01)).add_ensemble("a")
    user.window.files.show(sim)
    user.press("play")
    user.until(lambda: not user.window.player.running)
    assert sim.steps == 0
    assert any("cannot run at a time step" in label.text() for label in user.window.findChildren(QLabel))
