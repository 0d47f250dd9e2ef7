"""The notes of the examples on neuron dynamics are true."""

import numpy as np
from pytest import approx

import simgui


def series(plot):
    return {each.name: each for each in plot.chart().series}


def peak(sim, **changes):
    sim.reset()
    sim["electrode"].set(**{f"role.{name}": value for name, value in changes.items()})
    sim.run(seconds=0.025)
    return sim.plots[0].chart().series[0].y.max()


def rate(sim, name, seconds=1.0):
    sim.run(seconds=seconds)
    spikes = sim.record(name, "spikes")
    sim.run(seconds=seconds)
    return len(spikes) / seconds


def test_the_action_potential_is_all_or_nothing_and_leaves_the_axon_refractory():
    sim = simgui.load("action-potential")
    assert peak(sim) == approx(0.04, abs=0.002)
    gates = series(sim.plots[1])
    assert gates["m"].y.argmax() < gates["h"].y.argmin() and gates["m"].y.argmax() < gates["n"].y.argmax()
    assert sim.plots[0].chart().series[0].y.min() < -0.075
    assert peak(sim, amplitude=0.8) > 0.035 and peak(sim, amplitude=0.6) < -0.055
    peak(sim, amplitude=2, period=0.008)
    assert rate(sim, "axon", 0.16) == 62.5
    sim["axon"].set(**{"rule.constants.gNa": 0})
    assert peak(sim) < -0.04


def test_type_i_starts_slowly_and_type_ii_with_a_jump():
    sim = simgui.load("type-i-and-ii")
    current, first, second = sim.plots[2].numbers().values.T
    assert current[first > 0][0] == approx(4e-9, abs=0.06e-9) and first[first > 0][0] < 1.5
    assert current[second > 0][0] == approx(9e-9, abs=0.2e-9) and second[second > 0][0] == approx(9, abs=0.7)

    def kinds(name, current):
        sim[name].set(**{"rule.constants.I": f"{current}*nA"})
        return [point.kind for point in simgui.fixed_points(sim[name])]

    assert kinds("type1", 3.9) == ["stable node", "saddle", "unstable focus"]
    assert kinds("type1", 4.1) == ["unstable focus"]
    assert (kinds("type2", 9.45), kinds("type2", 9.35), kinds("type2", 9)) == (
        ["unstable focus"],
        *[["stable focus"]] * 2,
    )
    v, w = simgui.fixed_points(sim["type2"])[0].state.values()
    sim.plots[1].click(v + 0.001, w)
    assert rate(sim, "type2") == 0
    sim.plots[1].click(0.0, 0.0)
    assert rate(sim, "type2") > 8


def test_fitzhugh_nagumo_has_a_threshold_and_fires_between_its_hopf_points():
    sim = simgui.load("fitzhugh-nagumo")
    spikes = sim.record("cell", "spikes")
    for v, count in ((-1.0, 0), (-0.5, 1)):
        sim.plots[0].click(v, -0.625)
        sim.run(seconds=0.2)
        assert len(spikes) == count and sim["cell"].state["v"] == approx(-1.2, abs=0.01)
    drawn = series(sim.plots[2])
    for currents in (drawn["unstable"].x, drawn["highest"].x[np.isfinite(drawn["highest"].y)]):
        assert (currents.min(), currents.max()) == approx((0.33, 1.42), abs=0.02)


def test_wilson_cowan_winds_on_to_one_cycle_that_needs_inhibition():
    sim = simgui.load("wilson-cowan")

    def swing(*start):
        sim.plots[0].click(*start)
        sim.run(seconds=1)
        activity = series(sim.plots[1])["E"].y
        return activity.min(), activity.max()

    assert swing(0.2, 0.1) == approx(cycle := swing(0.45, 0.0), abs=1e-3) and np.ptp(cycle) > 0.15
    drawn = series(sim.plots[2])
    at = np.abs(drawn["highest"].x - 1.25).argmin()
    assert (drawn["lowest"].y[at], drawn["highest"].y[at]) == approx(cycle, abs=1e-3)
    assert np.isnan(drawn["highest"].y[[0, -1]]).all() and drawn["stable"].y[[0, -1]] == approx([0, 0.29], abs=0.01)
    sim["column"].set(**{"rule.constants.c_ei": 0})
    assert np.ptp(swing(0.2, 0.1)) < 1e-6
