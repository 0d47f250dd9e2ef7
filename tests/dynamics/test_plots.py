"""The phase plane, the bifurcation diagram and the firing-rate curve, without a window."""

import numpy as np
import pytest
from pytest import approx

import simgui
from simgui import rules
from simgui.rules.catalogue import LIBRARY


@pytest.fixture
def sim():
    sim = simgui.Simulation(dt=1e-4)
    sim.engine.interpreted = True
    return sim


def drawn(plot, name):
    (series,) = (each for each in plot.chart().series if each.name == name)
    return series.x[np.isfinite(series.y)], series.y[np.isfinite(series.y)]


def test_nullclines_and_arrows_follow_a_constant(sim):
    cell = sim.add_neuron("a", rules.library("fitzhugh-nagumo"))
    plot = sim.plots.add("phase-plane", cell)
    for drive in (0, 0.5):
        cell.set(**{"rule.constants.I": drive})
        v, w = drawn(plot, "v nullcline")
        assert np.ptp(v) > 4 and w == approx(v - v**3 / 3 + drive, abs=0.01)
        v, w = drawn(plot, "w nullcline")
        assert len(v) and w == approx((v + 0.7) / 0.8)
        flow = plot.chart().series[0]
        assert flow.dx == approx(1000 * (flow.x - flow.x**3 / 3 - flow.y + drive))
    assert drawn(plot, "unstable focus")[0] == approx([simgui.fixed_points(cell)[0].state["v"]])


def test_a_click_starts_the_trajectory_there_and_is_undone(sim):
    cell = sim.add_neuron("a", rules.Izhikevich())
    plot = sim.plots.add("phase-plane", cell, across="u")
    sim.run(10)
    before = dict(cell.state)
    plot.click(-12, -45)
    assert (cell.state["u"], cell.voltage) == (-12, -45)
    sim.undo()
    assert dict(cell.state) == before
    sim.redo()
    sim.run(10)
    (path,) = (each for each in plot.chart().series if each.name == "trajectory")
    assert np.isnan(path.y[10]) and (path.y[:10] < -60).all() and path.y[11] == approx(-45, abs=1)
    sim.rewind(5)
    assert drawn(plot, "now")[1] == [cell.voltage] and cell.voltage < -60


def test_the_trajectory_breaks_at_each_reset(sim):
    plot = sim.plots.add("phase-plane", cell := sim.add_neuron("a", rules.Izhikevich(bias=40)))
    spikes = sim.record(cell, "spikes")
    sim.run(100)
    (path,) = (each for each in plot.chart().series if each.name == "trajectory")
    assert np.isnan(path.x[:-2]).sum() == len(spikes) > 1 and np.nanmin(np.diff(path.x)) > -1


def test_further_variables_settle_or_are_held(sim):
    cell = sim.add_neuron("a", rules.library("hindmarsh-rose"))
    cell.state["z"] = 0.5
    plot = sim.plots.add("phase-plane", cell)
    v, y = drawn(plot, "v nullcline")
    assert y == approx(v**3 - 3 * v**2 + 4 * (v + 1.6), abs=0.05)
    plot.others = "held"
    v, y = drawn(plot, "v nullcline")
    assert y == approx(v**3 - 3 * v**2 + 0.5, abs=0.05)


def test_a_variable_that_never_settles_is_held(sim):
    rule = rules.Equations("dx/dt = (clock - x)/ms : 1\ndy/dt = -y/ms : 1\ndclock/dt = 1/ms : 1", initial={"clock": 2})
    plot = sim.plots.add("phase-plane", sim.add_neuron("a", rule))
    assert drawn(plot, "stable node")[0] == approx([2]) and plot.chart().caption == "other variables held"


def test_an_automatic_range_stays_within_what_the_rule_allows(sim):
    plot = sim.plots.add("bifurcation", sim.add_neuron("a", rules.Decay(decay=0.9, bias=0.1)), parameter="decay")
    plot.set(points=5, seconds=0.001)
    decay, level = drawn(plot, "stable")
    assert 0.9 < decay.max() <= 1 and level == approx(0.1 * (1 - decay) / decay)


def test_one_variable_gets_its_phase_line(sim):
    plot = sim.plots.add("phase-plane", sim.add_neuron("a", rules.LIF(bias=0.5)))
    v, rate = drawn(plot, "dvoltage/dt (1/s)")
    assert v.max() <= 1 and rate == approx((0.5 - v) / 0.02, abs=1e-3)
    assert drawn(plot, "stable node")[0] == approx([0.5])
    plot.set(bottom=-5, top=8)
    assert plot.chart().y.limits == (-5, 8)


@pytest.mark.parametrize("name", [name for name, entry in LIBRARY.items() if entry.family is rules.Equations])
def test_every_library_neuron_has_a_plane_that_holds_its_state_and_fixed_points(sim, name):
    chart = sim.plots.add("phase-plane", sim.add_population("cells", 3, rules.library(name))).chart()
    dots = np.concatenate([each.x for each in chart.series if hasattr(each, "mark")])
    assert (chart.x.limits[0] < dots).all() and (dots < chart.x.limits[1]).all()
    assert chart.caption.startswith("cells[0] only") and chart.csv()


def test_bounds_take_units_are_saved_and_go_with_their_variable(sim, tmp_path):
    typed = sim.plots.add("phase-plane", sim.add_neuron("a", rules.library("morris-lecar")), left="-80*mV", top=0.5)
    built_in = sim.plots.add("phase-plane", sim.add_neuron("b", rules.AdEx()), left="-80*mV", top="0.5*nA")
    assert (typed.left, built_in.left, built_in.top) == (-0.08, -80, 500)
    sim.save(tmp_path / "a.net")
    assert [plot.spec for plot in simgui.load(tmp_path / "a.net").plots] == [typed.spec, built_in.spec]
    typed.across = "w"
    assert typed.left is None and typed.chart().y.title == "v (V)" and typed.top is None
    with pytest.raises(simgui.SimguiError, match="cannot be plotted"):
        typed.up = "q"
    with pytest.raises(simgui.SimguiError, match="top"):
        built_in.top = "3*mV"
    built_in.right = -90
    with pytest.raises(simgui.SimguiError, match="must end above"):
        built_in.chart()


def test_a_plane_outlives_a_change_of_rule(sim):
    cell = sim.add_neuron("a", rules.library("morris-lecar"))
    plot = sim.plots.add("phase-plane", cell, across="w", up="v")
    cell.rule = rules.Izhikevich()
    sim.run(2)
    assert plot.chart().x.title == "Voltage (mV)"
    cell.rule = rules.PoissonEncoder()
    assert "no longer suits" in plot.chart().hint


def test_the_firing_rate_curve_of_a_leaky_neuron(sim):
    cell = sim.add_neuron("a", rules.LIF())
    sim.connect(sim.add_stimulus("steady", 0.25), cell, 2.0)
    sim.connect(sim.add_stimulus("waves", rules.Sine(phase=90)), cell, 2.0)
    plot = sim.plots.add("firing-rate-curve", cell, points=12, seconds=0.45)
    position = sim.history.position
    bias, rate = plot.numbers().values.T
    drive = bias[firing := bias > 0.5] + 0.5
    assert 1 < firing.sum() < 12 and not rate[~firing].any()
    assert rate[firing] == approx(1 / (0.002 + 0.02 * np.log(drive / (drive - 1))), rel=0.02)
    assert (sim.steps, sim.history.position) == (0, position)
    plot.seconds = 1000
    with pytest.raises(simgui.SimguiError, match="at most 250 "):
        plot.chart()


def test_a_pitchfork_and_a_period_doubling_over_the_weight_of_a_self_link(sim):
    cell = sim.add_neuron("a", rules.Tanh())
    plot = sim.plots.add("bifurcation", cell, parameter="a->a", low=-1.95, high=1.95, points=14, seconds=0.3)
    weight, value = drawn(plot, "stable")
    assert value == approx(np.tanh(weight * value), abs=1e-9)
    assert (weight > -1).all() and (np.abs(value[weight > 1]) > 0.3).all() and (weight > 1).sum() == 8
    assert (np.abs(drawn(plot, "unstable")[0]) > 1).all()
    weight, peak = drawn(plot, "highest")
    assert weight == approx([-1.95, -1.65, -1.35, -1.05]) and peak == approx(np.tanh(-weight * peak))


def test_a_diagram_whose_runs_diverge_still_has_its_fixed_points(sim):
    cell = sim.add_neuron("a", rules.Linear(bias=1))
    plot = sim.plots.add("bifurcation", cell, parameter="a->a", low=0, high=3, points=3)
    assert drawn(plot, "unstable")[1] == approx([-2, -0.5]) and "diverge" in plot.chart().caption


def test_a_time_series_shows_further_variables(sim):
    plot = sim.plots.add("time-series", sim.add_neuron("a", rules.Izhikevich()), variable="voltage", also="u, q")
    sim.run(3)
    assert [line.name for line in plot.chart().series] == ["voltage", "u"]
    assert drawn(plot, "u")[1][-1] == sim["a"].state["u"] and "no q" in plot.chart().caption
