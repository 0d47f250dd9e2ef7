import copy
import csv

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.editing.groups import Group
from simgui.editing.smoothing import lowpass, smoothed_further
from simgui.errors import SimguiError
from simgui.formats import native
from simgui.model.edits import Assign
from simgui.plots import feeds
from simgui.plots.saving import PLOTS
from simgui.simulation.charts import Axis, Bars, Chart, Dots, Image, Line


@pytest.fixture
def sim():
    sim = simgui.Simulation(seed=3)
    wave = sim.add_stimulus("wave", "0.5 + 0.5 * sin(20 * t)")
    code = sim.add_population("code", 20, rules.PoissonEncoder())
    cells = sim.add_population("cells", 5, rules.LIF(bias=1.5))
    sim.connect(wave, code, weight=1.0)
    sim.connect(code, cells, weight=rules.Uniform(-0.1, 0.1))
    a, b = sim.add_neuron("a", clamped=True, activation=0.5), sim.add_neuron("b")
    sim.connect(a, b, weight=0.25)
    return sim


def add_every_kind(sim):
    sim.plots.add("time-series", "cells", "wave", variable="voltage", smoothing=0.01, label='<b>"Mine"')
    sim.plots.add("time-series", "code", variable="rate", mean=True)
    sim.plots.add("time-series", ["a", "b", "cells[2]"], "a->b", "code->cells", "creature")
    sim.plots.add("raster", "code", "cells")
    sim.plots.add("bars", "cells")
    sim.plots.add("histogram", "code->cells")
    sim.plots.add("matrix", "code->cells")
    sim.plots.add("xy", "wave", "b")
    sim.plots.add("coding", "code", seconds=0.1)


def test_plots_never_change_a_run(sim):
    plain = copy.deepcopy(sim)
    sim.run(30)
    add_every_kind(sim)
    for _ in range(3):
        sim.run(90)
        assert not any(plot.chart().empty for plot in sim.plots)
    while sim.plots:
        sim.plots[0].remove()
    plain.run(300)
    assert native.network_text(sim.model) == native.network_text(plain.model)


def test_plots_are_saved_by_name_and_their_numbers_read_back(sim, tmp_path):
    sim.add_neuron("gone").delete()
    second = sim.connect(sim["a"], sim["b"], weight=0.75)
    sim.plots.add("bars", second)
    add_every_kind(sim)
    sim.save(tmp_path / "a.net")
    loaded = simgui.load(tmp_path / "a.net")
    assert native.network_text(loaded.model) == native.network_text(sim.model)
    for each in (sim, loaded):
        each.run(100)
    assert loaded.plots[0].numbers().values[0, 1] == 0.75
    for ours, theirs in zip(sim.plots, loaded.plots, strict=True):
        assert ours.title == theirs.title
        theirs.save_csv(tmp_path / "a.csv")
        headings, *rows = csv.reader((tmp_path / "a.csv").read_text().splitlines())
        numbers = ours.numbers()
        first = headings.index(numbers.names[0])
        assert np.array_equal(np.array(rows)[:, first:][:, : len(numbers.names)].astype(float), numbers.values)


def test_mistakes_name_their_cause_and_add_nothing(sim):
    for arguments, settings, complaint in [
        (("rasta", "cells"), {}, "raster"),
        (("raster", "a"), {}, "cannot show 'a'; try time-series"),
        (("raster",), {}, "say what to plot"),
        (("bars", 3), {}, "expected something to plot"),
        (("bars", "a"), {"variable": "voltage"}, "cannot be plotted"),
        (("matrix", "a->b", "code->cells"), {}, "one thing"),
        (("bars", simgui.Simulation().add_neuron()), {}, "another simulation"),
    ]:
        with pytest.raises(SimguiError, match=complaint):
            sim.plots.add(*arguments, **settings)
    assert not sim.plots


def test_a_time_series_shows_what_a_recording_holds(sim):
    plot = sim.plots.add("time-series", "cells", variable="voltage", seconds=0.1, smoothing=0.005)
    trace = sim.record("cells", "voltage", synapse=0.005)
    sim.run(300)
    names, values, _ = plot.numbers()
    assert names == ["Time (s)", *(f"cells[{i}]" for i in range(5))]
    assert values[:, 0] == pytest.approx(trace.times[-100:])
    assert values[:, 1:] == pytest.approx(trace.values[-100:], abs=1e-4)


def test_lowpass_matches_the_closed_form():
    assert lowpass(np.ones((50, 1)), 0.1)[:, 0] == pytest.approx(1 - np.exp(-0.1 * np.arange(1, 51)))


def test_adding_changing_and_closing_undo_and_keep_the_data(sim):
    plot = sim.plots.add("time-series", "a")
    sim.run(10)
    plot.seconds = 2
    plot.include("b")
    plot.remove()
    sim.undo()
    assert [len(line.x) for line in sim.plots[0].chart().series] == [10, 0]
    sim.undo()
    sim.undo()
    assert (plot.seconds, plot.title) == (1, "Time series: a")
    sim.undo()
    assert not sim.plots


def test_plots_survive_deletion_resizing_and_reset(sim):
    add_every_kind(sim)
    pair, raster = sim.plots.add("time-series", ["a", "b"]), sim.plots[3]
    sim.run(100)
    spikes = raster.numbers().values
    with sim.edit("Delete"):
        sim["b"].delete()
        sim.groups.delete()
    assert "deleted" in raster.chart().hint
    sim.run(10)
    assert native.parse(native.network_text(sim.model)).model[PLOTS][3].subjects == ()
    assert [plot.chart() for plot in sim.plots]
    sim.undo()
    sim.run(10)
    assert np.array_equal(raster.numbers().values[:5], spikes[:5])
    assert [np.isfinite(line.y).sum() for line in pair.chart().series] == [120, 110]
    for size in (9, 2):
        sim["cells"].size = size
        sim.run(10)
        assert not any(plot.chart().empty for plot in sim.plots[:8])
        assert raster.chart().y.limits == (-0.5, 19.5 + size)
    sim.reset()
    assert pair.chart().empty
    sim.undo()
    assert len(pair.numbers().values) == 140


def test_a_clock_set_back_replaces_only_the_later_steps(sim):
    series, raster = sim.plots.add("time-series", "b"), sim.plots.add("raster", "cells")
    sim.run(200)
    early = [row for row in raster.numbers().values.tolist() if row[0] <= 80]
    sim.history.apply("Rewind", Assign("step", 80))
    assert len(series.numbers().values) == 80
    sim["cells"].set(**{"rule.bias": -100.0, "voltage": 0.0})
    sim.run(100)
    assert series.numbers().values[:, 0] == pytest.approx(np.arange(1, 181) / 1000)
    assert raster.numbers().values.tolist() == early != []


def test_memory_is_bounded_and_the_newest_steps_stay(sim, monkeypatch):
    monkeypatch.setattr(feeds, "MAX_NUMBERS", 3000)
    plots = sim.plots.add("time-series", "cells", seconds=0.2), sim.plots.add("raster", "code", seconds=0.2)
    spikes = sim.record("code", "spikes")
    for steps in (7, 400, 9000, 300, 300, 1):
        sim.run(steps)
        assert max(plot.nbytes for plot in plots) <= 2 * 3000 * 8
    assert len(plots[0].numbers().values) == 200
    assert np.array_equal(plots[1].numbers().values[:, 0], spikes.steps[spikes.steps > sim.steps - 200])


def test_a_raster_follows_a_group_s_order(sim, monkeypatch):
    monkeypatch.setattr(Group, "order", [2, 0, 1, 4, 3], raising=False)
    plot, spikes = sim.plots.add("raster", "cells"), sim.record("cells", "spikes")
    sim.run(100)
    assert np.array_equal(plot.chart().series[0].y, np.array([1, 2, 0, 4, 3])[spikes.neurons])


def test_snapshots_hold_the_present_values(sim):
    projection = sim["code->cells"]
    assert np.array_equal(sim.plots.add("matrix", projection).chart().image.values, projection.matrix)
    counts = sim.plots.add("histogram", projection, bins=7).chart().series[0].y
    assert np.array_equal(counts, np.histogram(projection.weight, 7)[0])
    assert sim.plots.add("histogram", "a->b").chart().series[0].y.sum() == 1
    assert sim.plots.add("matrix", "b").chart().csv() == "From,To b,label\n0,0.25,a\n"


def test_a_large_matrix_shows_means_and_exports_every_link(sim):
    big = sim.add_population("big", 600)
    chart = sim.plots.add("matrix", projection := sim.connect(big, big, weight=0.5, probability=0.01)).chart()
    assert np.nanmin(chart.image.values) == np.nanmax(chart.image.values) == 0.5
    assert np.array_equal(chart.numbers().values.T, [*projection.pairs, projection.weight])


def test_the_coding_curve_levels_off_above_one_spike_a_step(sim):
    sim.dt = 0.01
    sim["code"].rule = rules.PoissonEncoder(v_max=5, f_max=200)
    actual, estimated, _ = sim.plots.add("coding", "code").numbers().values.T
    assert estimated == pytest.approx(np.minimum(actual, 2.5), abs=0.2)


def test_a_chart_s_table_follows_its_series():
    shared = Chart([Line([1, 2], [3, 4], "=a", error=0.5), Bars([1, 2], [5, 6], "b")], Axis("x"))
    assert shared.csv() == "x,'=a,'=a low,'=a high,b\n1,3,2.5,3.5,5\n2,4,3.5,4.5,6\n"
    assert Chart([Line([1], [3], "a"), Dots([2], [5], "b")]).csv() == "x,y,label\n1,3,a\n2,5,b\n"
    assert Chart([Image([[1, 2]])], Axis("Chosen", ticks=["l", "r"])).csv() == "y,Chosen l,Chosen r\n0,1,2\n"


def test_one_dimension_of_an_ensemble_is_recorded_and_plots_as_the_whole():
    sim = simgui.Simulation()
    both = sim.add_ensemble("both", 30, dimensions=2)
    whole, second, plot = sim.record(both), sim.record("both[1]"), sim.plots.add("time-series", both[1])
    sim.run(50)
    assert second.names == ["both[1]"] and np.array_equal(second.values, whole.values[:, 1:]) and second.values.any()
    assert np.array_equal(plot.numbers().values[:, 1:], whole.values)
    assert plot.spec.suggested(plot.things).smoothing > 0


def test_the_raster_of_one_encoder_says_what_its_spikes_decode_to(sim):
    plot = sim.plots.add("raster", sim.add_neuron("one", rules.RegularEncoder(bias=0.25), label="The One"))
    sim.run(seconds=2)
    assert plot.chart().caption == "25 spikes, 25 Hz, decodes to 0.25" and plot.title.endswith(": The One")


def test_a_voltage_is_shown_against_its_threshold(sim):
    assert sim.plots.add("time-series", "cells", variable="voltage").chart().y.includes == (1.0,)


def test_the_gauge_has_a_present_dot_between_its_looks(sim):
    sim.gauge.set(on=True, tolerance=0)
    sim.run(107)
    assert sim.gauge.steps[sim.gauge.current] == 100
    sim.rewind(47)
    assert sim.gauge.steps[sim.gauge.current] == 40


def test_a_path_breaks_where_the_state_was_set_by_hand(sim):
    plot = sim.plots.add("xy", "a", "b")
    sim.run(3)
    sim["a"].activation = 0.9
    sim.run(2)
    sim["a"].x = 40
    sim.run(1)
    np.testing.assert_equal(plot.chart().series[0].x, [0.5, 0.5, 0.5, np.nan, 0.9, 0.9, 0.9])
    assert len(plot.numbers().values) == 6


def test_the_plot_of_a_deleted_creature_waits_for_an_undo(sim):
    plot = sim.plots.add("xy", cat := sim.world.add_creature())
    cat.delete()
    assert plot.title == "XY" and "deleted" in plot.chart().hint
    sim.undo()
    assert plot.things == [cat]


def test_a_faint_activation_makes_a_short_bar(sim):
    assert sim.plots.add("bars", "b").chart().y.includes == (0, 1)


def test_smoothing_sees_the_steps_that_a_recording_skips():
    sim = simgui.Simulation(seed=1)
    neuron = sim.add_neuron(rule=rules.Linear(noise=1))
    whole, thinned = (sim.record(neuron, synapse=0.05, every=every) for every in (1, 7))
    for steps in (3, 11, 1, 200):
        sim.run(steps)
    assert np.array_equal(thinned.steps, whole.steps[6::7]) and np.array_equal(thinned.values, whole.values[6::7])


@pytest.mark.parametrize("smoothed_later", [False, True])
def test_a_longer_span_does_not_make_a_smoothed_plot_noisier(smoothed_later):
    sim = simgui.Simulation(seed=1)
    neuron = sim.add_neuron(rule=rules.Linear(noise=1))
    smoothing = 0 if smoothed_later else 0.2
    plots = [sim.plots.add("time-series", neuron, seconds=seconds, smoothing=smoothing) for seconds in (30, 200)]
    for plot in plots:
        plot.set(smoothing=0.2)
    sim.run(seconds=30)
    exact = np.sqrt(np.tanh(sim.dt / 0.4))
    assert [plot.chart().series[0].y.std() for plot in plots] == pytest.approx([exact] * 2, rel=0.2)


def test_a_smoothed_plot_that_begins_during_a_run_shows_no_transient():
    sim = simgui.Simulation()
    neuron = sim.add_neuron(rule=rules.Linear(bias=-65))
    sim.run(100)
    early = sim.plots.add("time-series", neuron, seconds=100)
    sim.run(500)
    early.smoothing, late = 1.0, sim.plots.add("time-series", neuron, seconds=100, smoothing=1.0)
    sim.run(500)
    assert all(plot.chart().series[0].y == pytest.approx(-65) for plot in (early, late))


@pytest.mark.parametrize("done", [0, 1e-9, 0.002, 0.02])
def test_smoothing_in_two_parts_is_smoothing_once(done):
    values = np.random.default_rng(0).normal(size=(200, 2))
    first = lowpass(values, 0.001 / done) if done else values
    assert smoothed_further(first, 0.001, done, 0.02, 0.0) == pytest.approx(lowpass(values, 0.05))
