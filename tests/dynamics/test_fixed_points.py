"""Fixed points and their eigenvalues, against closed forms and against the engine."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

import simgui
from simgui import rules


def neuron(rule, dt=1e-4):
    sim = simgui.Simulation(dt=dt)
    sim.engine.interpreted = True
    return sim.add_neuron("a", rule)


@pytest.mark.parametrize("drive", [0, 0.33, 0.34, 1.41, 1.43])
def test_fitzhugh_nagumo_is_stable_outside_its_two_hopf_points(drive):
    (point,) = simgui.fixed_points(neuron(rules.library("fitzhugh-nagumo", I=drive)))
    (v,) = (root.real for root in np.roots([-1 / 3, 0, 1 - 1 / 0.8, drive - 0.7 / 0.8]) if not root.imag)
    expected = np.linalg.eigvals([[1 - v**2, -1], [0.08, -0.08 * 0.8]]) * 1000
    assert point.state == approx({"v": v, "w": (v + 0.7) / 0.8})
    assert np.sort_complex(point.eigenvalues) == approx(np.sort_complex(expected), rel=1e-6)
    assert point.stable is not (0.3313 < drive < 1.4187)


def test_izhikevich_and_adex_answer_through_their_own_steps():
    rest, saddle = simgui.fixed_points(neuron(rules.Izhikevich(bias=3)))
    assert (rest.state, saddle.state) == (approx({"voltage": -65, "u": -13}), approx({"voltage": -55, "u": -11}))
    assert (rest.stable, saddle.kind) == (True, "saddle")
    assert np.sort(saddle.eigenvalues) == approx(np.sort(np.linalg.eigvals([[600, -1000], [4, -20]])), rel=1e-3)
    assert simgui.fixed_points(neuron(rules.Izhikevich(bias=4.01))) == []

    def current(v):
        return 30 * (-70.6 - v + 2 * np.exp((v + 50.4) / 2)) - 4 * (v + 70.6) + 300

    found = [point.state["voltage"] for point in simgui.fixed_points(neuron(rules.AdEx(bias=300)))]
    assert found == approx([brentq(current, -80, -50), brentq(current, -50, -30)])


@pytest.mark.parametrize(
    "rule", [rules.LIF(bias=1.1), rules.library("conductance-lif", I="101*pA")], ids=["built-in", "typed"]
)
def test_no_point_lies_beyond_a_threshold_that_resets(rule):
    assert simgui.fixed_points(neuron(rule)) == []


@pytest.mark.parametrize("name", ["hodgkin-huxley", "traub-miles", "wang-buzsaki"])
def test_it_finds_every_zero_of_the_steady_current(name):
    rule, v = rules.library(name), np.linspace(-0.12, 0.06, 18001) + 1e-7
    rates = rule.evaluate(rule.system.subexpressions, {"v": v})
    gates = {x: rates[f"alpha_{x}"] / (rates[f"alpha_{x}"] + rates[f"beta_{x}"]) for x in rule.system.rates if x != "v"}
    zeros = v[np.flatnonzero(np.diff(np.sign(rule.derivatives({"v": v, **gates})["v"])))]
    assert [point.state["v"] for point in simgui.fixed_points(neuron(rule))] == approx(zeros, abs=2e-5)


@pytest.mark.parametrize(
    "rule", [rules.library("continuous-rate", bias=2), rules.Sigmoid(bias=2)], ids=["typed", "map"]
)
def test_two_neurons_that_inhibit_each_other_settle_on_one_of_two_stable_points(rule):
    a = neuron(rule, dt=0.005)
    sim, b = a.sim, a.sim.add_neuron("b", rule)
    sim.connect(a, b, -8.0), sim.connect(b, a, -8.0)
    sim.connect(sim.add_stimulus("steady", 1.0), a, 2.1, synapse=0.0)
    sim.connect(sim.add_neuron("held", rules.Linear(), activation=0.5, clamped=True), b, 4.0)
    points = simgui.fixed_points(a, b)
    assert [point.stable for point in points] == [True, False, True]
    typed = isinstance(rule, rules.Equations)
    if not typed:
        a.activation = 1
    sim.run(250)
    now = [each.state["y"] if typed else each.activation for each in (a, b)]
    assert list(points[-1].state.values()) == approx(now, abs=1e-4)


def test_a_map_that_overshoots_is_unstable_although_its_flow_points_inwards():
    a = neuron(rules.Linear(bias=1))
    link = a.sim.connect(a, a, -0.5, self_links=True)
    (point,) = simgui.fixed_points(a)
    assert point.stable and point.state == approx({"activation": 2 / 3})
    link.weight = -1.5
    assert not simgui.fixed_points(a)[0].stable


def test_a_neurons_own_parameter_counts_and_noise_does_not():
    rule = rules.Equations("dx/dt = (drive - x) / ms + xi * ms**-0.5 : 1\ndrive : 1")
    cells = simgui.Simulation().add_population("cells", 3, rule)
    cells.state["drive"] = [1, 2, 3]
    assert [simgui.fixed_points(cell)[0].state["x"] for cell in cells] == approx([1, 2, 3])


def test_a_centre_and_a_line_of_points_are_neutral():
    (centre,) = simgui.fixed_points(neuron(rules.Equations("dx/dt = y/ms : 1\ndy/dt = -x/ms : 1")))
    line = simgui.fixed_points(neuron(rules.Equations("dx/dt = input/ms : 1")))
    assert {point.kind for point in (centre, *line)} == {"neutral"} and not centre.stable


def test_what_has_no_flow_is_refused():
    sim = simgui.Simulation()
    cells, encoder = sim.add_population("cells", 2), sim.add_neuron("e", rules.PoissonEncoder())
    for given in ([cells], [], ["cells"], [cells[0], cells[1]]):
        with pytest.raises(simgui.SimguiError, match="one neuron, or two graded"):
            simgui.fixed_points(*given)
    for given in (encoder, sim.add_stimulus("s", 1.0)):
        with pytest.raises(simgui.SimguiError, match="no flow"):
            simgui.fixed_points(given)
