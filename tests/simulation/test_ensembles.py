import copy
import pickle

import numpy as np
import pytest

import simgui
from simgui import SimguiError, Simulation, load, rules
from simgui.deferred import NotReady, deferring
from simgui.rules.ensemble_neurons import steady_rate


def settled(sim, thing, seconds=0.5):
    sim.run(seconds=0.2)
    trace = sim.record(thing)
    sim.run(seconds=seconds)
    trace.stop()
    return trace.values.mean(axis=0)


def holding(value, size=200, **fields):
    sim = Simulation(seed=3)
    ensemble = sim.add_ensemble("a", size, np.size(value), **fields)
    sim.connect(sim.add_stimulus("u", value), ensemble)
    return sim, ensemble


def text_of(sim, tmp_path):
    sim.save(tmp_path / "state.net")
    return (tmp_path / "state.net").read_text("utf-8")


@pytest.mark.parametrize("dt", [0.001, 0.0003])
def test_spike_counts_follow_the_closed_form_even_at_high_rates(dt):
    sim, currents = Simulation(dt=dt), np.array([0.9, 1.1, 2, 10, 40, 300])
    cells = sim.add_population("cells", len(currents), rules.PreciseLIF())
    cells.set(**{"rule.bias": currents})
    spikes = sim.record(cells, "spikes")
    sim.run(seconds=3)
    with np.errstate(invalid="ignore"):
        wanted = np.nan_to_num(1 / (0.002 - 0.02 * np.log(1 - 1 / currents)))
    assert spikes.counts == pytest.approx(3 * wanted, abs=1.01)
    assert steady_rate(currents, 0.02, 0.002) == pytest.approx(wanted)


def test_a_spike_without_a_synapse_adds_its_weight_to_a_precise_neurons_voltage():
    sim = Simulation()
    source, target = sim.add_neuron(rule=rules.LIF(), voltage=5), sim.add_neuron(rule=rules.PreciseLIF())
    sim.connect(source, target, 0.4)
    sim.run(2)
    assert target.voltage == pytest.approx(0.4)


def test_each_neuron_starts_at_its_intercept_and_peaks_at_the_radius():
    ensemble = Simulation().add_ensemble(
        "a", 3, radius=2, max_rates=[100, 200, 300], intercepts=[-0.5, 0, 0.5], encoders=[1, -1, 1]
    )
    assert np.diag(ensemble.rates([2, -2, 2])) == pytest.approx([100, 200, 300])
    assert np.diag(ensemble.rates([-1.001, 0.001, 0.999])).tolist() == [0, 0, 0]
    assert (np.diag(ensemble.rates([-0.99, -0.01, 1.01])) > 0).all()


def test_gains_and_biases_are_nengos():
    ensemble = Simulation().add_ensemble("a", 2, max_rates=[200, 400], intercepts=[-0.5, 0.5])
    assert ensemble.gain == pytest.approx([4.11944132, 79.00416645])
    assert ensemble.bias == pytest.approx([3.05972066, -38.50208322])


@pytest.mark.parametrize("size", [20, 700])
def test_decoders_are_the_regularised_least_squares_solution(size, monkeypatch):
    monkeypatch.setattr("simgui.rules.tuning._MOST_POINTS", 400)  # fewer points than neurons
    ensemble = Simulation().add_ensemble("a", size, radius=3)
    points = np.linspace(-3, 3, 300 if size == 20 else 400)
    rates = ensemble.rates(points)
    stacked = np.vstack([rates, np.eye(size) * 0.1 * rates.max() * len(points) ** 0.5])
    wanted = np.linalg.lstsq(stacked, np.append(points, np.zeros(size)))[0]
    assert ensemble.decoders[:, 0] == pytest.approx(wanted, abs=1e-10)


def test_default_ensembles_differ_and_equal_tuning_gives_equal_decoders():
    sim = Simulation()
    a, b = sim.add_ensemble("a"), sim.add_ensemble("b")
    assert not np.allclose(a.decoders, b.decoders)
    b.seed = a.seed
    assert np.array_equal(a.decoders, b.decoders)
    c, d = (sim.add_ensemble(name, layout="even") for name in "cd")
    assert np.array_equal(c.decoders, d.decoders)
    assert c.tuning.intercepts == pytest.approx(np.linspace(-1, 0.9, 100))


@pytest.mark.parametrize("layout", ["spread", "even", "random"])
@pytest.mark.parametrize("value", [[-0.6], [0.3, -0.5], [0.3, 0.1, -0.4, 0.2, 0.0]])
def test_it_represents_its_input(value, layout):
    sim, ensemble = holding(value, 100 * len(value), layout=layout)
    assert settled(sim, ensemble) == pytest.approx(value, abs=0.03)
    assert ensemble.value == pytest.approx(value, abs=0.08)


@pytest.mark.parametrize("spiking", [True, False])
def test_one_ensemble_feeds_several_functions_into_all_kinds_of_target(spiking):
    sim, a = holding([0.5, -0.6], 400, spiking=spiking)
    readout, other = sim.add_readout("out", 2), sim.add_ensemble("other", spiking=spiking)
    neuron, pair = sim.add_neuron("n", rules.Linear()), sim.add_neurons(2, rules.Linear())
    cells = sim.add_population("cells", 3, rules.LIF())
    sim.connect(a, readout, function="x[0]*x[1], x[0]**2 + x[1]")
    sim.connect(a[1], other, function=lambda x: -x)
    sim.connect(a, neuron, transform=[[1, 1]], delay=0.01)
    sim.connect(a, pair, weight=2)
    sim.connect(a[0], cells, weight=4, synapse=0.02)
    assert settled(sim, readout) == pytest.approx([-0.3, -0.35], abs=0.04)
    assert settled(sim, other) == pytest.approx([0.6], abs=0.03)
    assert settled(sim, [neuron, *pair]) == pytest.approx([-0.1, 1, -1.2], abs=0.05)
    assert settled(sim, cells) * 100 == pytest.approx([steady_rate(2, 0.02, 0.002)] * 3, rel=0.1)


def test_inputs_add_and_reach_the_chosen_dimensions():
    sim = Simulation()
    both = sim.add_ensemble("both", 200, 2)
    sim.connect(sim.add_stimulus("all", 0.2), both)
    sim.connect(sim.add_neuron("n", rules.Linear(), activation=0.5, clamped=True), "both[1]", -1)
    sim.connect(sim.add_neurons(2, rules.Linear(), activation=[0.1, -0.1], clamped=True), both)
    assert settled(sim, both) == pytest.approx([0.3, -0.4], abs=0.03)
    assert settled(sim, both[1]) == pytest.approx([-0.4], abs=0.03)


def test_a_connection_stays_factored_and_has_a_5_ms_synapse():
    sim = Simulation()
    connection = sim.connect(sim.add_ensemble("a", 300), sim.add_ensemble("b", 400))
    assert (connection.size, connection.synapse, connection.decoders.shape) == (300, 0.005, (300, 1))


def test_drawn_links_take_the_next_free_dimension():
    sim = Simulation()
    a, b, both = sim.add_ensemble("a"), sim.add_stimulus("b"), sim.add_ensemble("both", 200, 2)
    assert [sim.draw_link(source, both).target_dimensions for source in (a, b)] == [(0,), (1,)]
    assert sim.draw_link(both, a).function == "x[0]"


def test_edits_while_running_solve_only_what_changed_and_undo(tmp_path):
    sim, a = holding(0.5)
    out = sim.add_readout("out")
    square, same = sim.connect(a, out, function="x*x"), sim.connect(a, sim.add_readout("same"))
    sim.run(100)
    before, tuning, links = text_of(sim, tmp_path), a.tuning, same.links
    square.function = "-x"
    assert (a.tuning, same.links) == (tuning, links)
    a.radius = 2
    assert a.tuning is tuning
    a.size = 300
    a.spiking = False
    assert sim.steps == 100
    assert settled(copy.deepcopy(sim), "out") == pytest.approx([-0.5], abs=0.03)
    for _ in range(4):
        sim.undo()
    assert text_of(sim, tmp_path) == before


def test_connections_outlast_a_change_of_dimensions_or_name_the_one_in_the_way():
    sim, a = holding(0.5)
    out = sim.add_readout("out")
    connection = sim.connect(a, out)
    a.dimensions = out.dimensions = 2
    assert settled(sim, out) == pytest.approx([0.5, 0], abs=0.04)
    connection.function = "x[1]"
    with pytest.raises(SimguiError, match=r"a → out.*last is x\[0\]"):
        a.dimensions = 1
    assert a.dimensions == 2


def learner(spiking=True):
    sim, a = holding(0.6, 60, spiking=spiking)
    connection = sim.connect(a, sim.add_readout("out"), function="0", learning=rules.PES(rate=1e-3))
    sim.connect(sim["u"], connection.add_error(), transform=1)
    return sim, connection


@pytest.mark.parametrize("spiking", [True, False])
def test_decoders_learn_from_an_error_and_can_forget(spiking):
    sim, connection = learner(spiking)
    sim.run(seconds=1)
    assert settled(sim, "out") == pytest.approx([-0.6], abs=0.03)
    sim["error"].delete()
    learned = connection.decoders
    sim.run(50)
    assert np.array_equal(connection.decoders, learned)
    connection.restore()
    assert not connection.decoders.any()


def test_one_step_of_learning_is_the_pes_rule():
    sim, a = holding(0.6, 50, spiking=False)
    connection = sim.connect(a, sim.add_readout("out"), function="0")
    sim.run(200)
    connection.set(learning=rules.PES(rate=0.01), error=sim.add_stimulus("error", 0.5))
    sim.run(1)
    assert connection.decoders[:, 0] == pytest.approx(-0.01 * 0.001 / 50 * 0.5 * a.rates(0.6)[0])


def test_a_run_is_the_same_cut_watched_interpreted_or_reloaded(tmp_path):
    def build():
        sim, _ = learner()
        sim.connect(sim["a"], sim["a"], transform=0.2, synapse=0.05)
        return sim

    whole, cut, interpreted = build(), build(), build()
    whole.run(40)
    cut.plots.add("raster", "a"), cut.record("a"), cut.run(13), cut.plots[0].remove()
    cut.save(tmp_path / "cut.net")
    cut = load(tmp_path / "cut.net")
    cut.run(27)
    assert text_of(cut, tmp_path) == text_of(whole, tmp_path)
    interpreted.engine.interpreted = True
    interpreted.run(40)
    assert interpreted["out"].value == pytest.approx(whole["out"].value)


def test_a_python_function_is_saved_as_its_decoders(tmp_path):
    sim, a = holding(0.5)
    sim.connect(a, sim.add_readout("out"), function=lambda x: x[0] ** 3)
    a.size = 150
    assert "lambda" not in text_of(sim, tmp_path)
    for other in (load(tmp_path / "state.net"), pickle.loads(pickle.dumps(sim))):
        assert settled(other, "out") == pytest.approx([0.125], abs=0.02)
        other["a->out"].scale = 2
        with pytest.raises(SimguiError, match="type it as a formula"):
            other["a"].radius = 2


def test_a_copy_computes_the_same():
    sim, a = holding(0.5)
    sim.connect(a, sim.add_readout("out"), function="x*x")
    sim.duplicate(list(sim.groups))
    assert np.array_equal(settled(sim, sim.groups[-1], 0.1), settled_twin(sim))


def settled_twin(sim):
    sim.reset()
    return settled(sim, "out", 0.1)


def test_it_says_when_it_saturates_and_offers_a_radius():
    sim, a = holding(2.3)
    sim.run(200)
    assert (a.warning, a.fitting_radius) == ("saturating", 2.5)
    sim["u"].value = 0.9
    sim.run(600)
    assert (a.warning, a.fitting_radius) == ("", 2.5)
    a.radius = 2.5
    assert a.fitting_radius is None


def test_an_deferring_edit_changes_nothing_until_its_solve_is_done():
    sim, a = holding(0.5)
    with deferring():
        with pytest.raises(NotReady) as slow:
            a.size = 800
        assert len(a) == 200
        slow.value.work()
        a.size = 800
    assert settled(sim, a) == pytest.approx([0.5], abs=0.02)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda s: s.connect("two", "one", function="y"), "'y' means nothing"),
        (lambda s: s.connect("two", "one", function="x[2]"), r"last is x\[1\]"),
        (lambda s: s.connect("two", "one", function="__import__('os')"), "function"),
        (lambda s: s.connect("one", "one", function="sqrt(x)"), "no finite value at x = -1"),
        (lambda s: s.connect("two", "one"), "gives 2 values where the target takes 1"),
        (lambda s: s.connect("one", "two"), "gives 1 value where the target takes 2"),
        (lambda s: s.connect("two", "one", transform=[[1, 2, 3]]), "should be 1 by 2"),
        (lambda s: s.connect("two", "one", transform=[[1, 2], [3]]), "equal length"),
        (lambda s: s.connect("u", "one", function="x"), "only an ensemble"),
        (lambda s: s.connect("one", "one", probability=0.5), ".neurons"),
        (lambda s: s.connect("one", "u"), "takes no input"),
        (lambda s: s.connect("one", "one", learning=rules.Hebbian()), "PES"),
        (lambda s: s.connect("u", "one", learning=rules.PES()), "PES"),
        (lambda s: s.connect(s["one"].neurons[0], s["one"].neurons[1], learning=rules.PES()), "PES"),
        (lambda s: s.connect("one", "one", learning=rules.PES(), error="two"), "two has 2 dimensions"),
        (lambda s: s["two"][2], "dimensions 0 to 1"),
        (lambda s: s.add_ensemble("e", 2, 3), "at least as many neurons"),
        (lambda s: s.add_ensemble("e", 10**6), "at most 10,000"),
        (lambda s: s.add_ensemble("e", max_rates=500), "max_rates"),
        (lambda s: s.add_ensemble("e", intercepts=1), "intercepts"),
        (lambda s: s.add_ensemble("e", intercepts=[0, 0.1]), "100 numbers"),
        (lambda s: s.add_ensemble("e", encoders=[0]), "encoders"),
        (lambda s: s.add_ensemble("e", radus=2), "did you mean 'radius'"),
        (lambda s: s["one"].set(rule=rules.LIF()), "own settings"),
        (lambda s: s["one"].neurons[0].set(rule=rules.LIF()), "own settings"),
    ],
)
def test_mistakes_are_explained_and_change_nothing(mistake, words, tmp_path):
    sim = Simulation()
    sim.add_stimulus("u"), sim.add_ensemble("one", 20), sim.add_ensemble("two", 20, 2)
    before = text_of(sim, tmp_path)
    with pytest.raises(SimguiError, match=words):
        mistake(sim)
    assert text_of(sim, tmp_path) == before


@pytest.mark.parametrize(
    "change", [("dimensions = 2", "dimensions = 3"), ("tuning = ", "label = "), ("size = 20", "size = 10")]
)
def test_a_file_whose_arrays_do_not_fit_is_refused(change, tmp_path):
    sim = Simulation()
    sim.connect(sim.add_ensemble("a", 20, 2), sim.add_readout("out"), function="x[0]")
    text = text_of(sim, tmp_path)
    assert change[0] in text
    (tmp_path / "bad.net").write_text(text.replace(*change), "utf-8")
    with pytest.raises(SimguiError):
        load(tmp_path / "bad.net")


def test_plots_show_tuning_decoders_fit_and_the_ideal():
    sim = Simulation()
    a, out = sim.add_ensemble("a", 40), sim.add_readout("out")
    sim.connect(sim.add_stimulus("u", "0.8*sin(6*t)"), a)
    square = sim.connect(a, out, function="x*x")
    tuning, decoders = sim.plots.add("tuning", a), sim.plots.add("decoders", a, square)
    fit, decoded = sim.plots.add("fit", square), sim.plots.add("decoded", out, smoothing=0.02)
    sim.run(1500)
    assert tuning.numbers().values[:, 1:] == pytest.approx(a.rates(np.linspace(-1, 1, 201)))
    assert decoders.numbers().values[:, 1:] == pytest.approx(np.hstack([a.decoders, square.decoders]))
    x, got, target, error = fit.numbers().values.T
    assert (target, error) == (pytest.approx(x * x), pytest.approx(got - target))
    times, value, ideal = decoded.numbers().values.T
    assert ideal == pytest.approx((0.8 * np.sin(6 * (times - 0.031))) ** 2, abs=0.02)
    assert decoded.chart().caption == f"RMSE {np.sqrt(np.mean((value - ideal) ** 2)):.3g}"
    sim.connect(a, a, transform=0.1)
    sim.run(100)
    assert [line.name for line in sim.plots.add("decoded", a).chart().series] == ["a"]


@pytest.mark.parametrize("change", [{"radius": 25}, {"max_rates": 100}])
def test_a_retuned_ensemble_shows_no_value_until_it_has_run(change):
    sim = Simulation()
    sim.connect(sim.add_stimulus("u", 0.8), cells := sim.add_ensemble("cells", 50))
    sim.run(100)
    cells.set(**change)
    assert cells.value.tolist() == [0]
    sim.undo()
    assert cells.value == pytest.approx([0.8], abs=0.15)


def test_the_decoding_error_does_not_depend_on_the_span_or_the_length_of_the_run():
    sim = simgui.Simulation(seed=1)
    sim.connect(sim.add_stimulus("u", "sin(2*pi*10*t)"), sim.add_ensemble("a", 50))
    errors = [simgui.sweep(sim, {}, "error:a", seconds=each, seeds=1, workers=1)["error:a"][0] for each in (5, 300)]
    plots = [sim.plots.add("decoded", "a", seconds=each) for each in (5, 20, 30, 100)]
    sim.run(seconds=5)
    shown = [float(plot.chart().caption.split()[1]) for plot in plots]
    assert errors[1] == pytest.approx(errors[0], rel=0.02) and shown == pytest.approx([errors[0]] * 4, rel=0.15)
