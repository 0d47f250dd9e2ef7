"""What the notes of the ensemble examples claim."""

import numpy as np
import pytest

from simgui import load


def course(sim, name, seconds):
    trace = sim.record(name, synapse=0.02)
    sim.run(seconds=seconds)
    return lambda start, stop: trace.values[(trace.times > start) & (trace.times <= stop)]


def rmse(plot):
    return float(plot.chart().caption.split()[1])


def test_addition_adds_and_saturates():
    sim = load("addition")
    assert course(sim, "sum", 0.5)(0.2, 0.5).mean() == pytest.approx(-0.2, abs=0.02)
    sim["input-a"].value = sim["input-b"].value = 1
    assert course(sim, "sum", 0.5)(0.7, 1).mean() < 1.5
    assert sim["sum"].fitting_radius == 2


def test_only_the_even_pair_has_identical_decoders():
    sim = load("communication-channel")
    sim.run(seconds=2)
    assert [plot.chart().caption for plot in sim.plots[:2]] == ["", "Identical"]
    assert rmse(sim.plots[2]) < 0.03


def test_squaring_takes_other_functions_and_improves_with_more_neurons():
    sim = load("squaring")
    sim.run(seconds=1)
    few = rmse(sim.plots[0])
    sim["a"].size = 300
    sim.run(seconds=1.5)
    assert rmse(sim.plots[0]) < few / 2 < 0.03
    sim["a->square"].function = "sin(3*x)"
    sim.run(seconds=1.5)
    assert rmse(sim.plots[0]) < 0.1  # the square would be about 0.7 away


@pytest.mark.parametrize(
    ("example", "name", "values", "error"),
    [
        ("multiplication", "product", (0, 0.2, -0.2), 0.04),
        ("multiplication-radius-10", "product", (0, 20, -20), 3),
        ("square-plus-y", "result", (1, 1.2, 1.2), 0.06),
    ],
)
def test_functions_of_two_inputs(example, name, values, error):
    between = course(load(example), name, 5)
    assert [between(*span).mean() for span in ((0.3, 1.5), (2.7, 3), (4.7, 5))] == pytest.approx(values, abs=error)


def test_a_fitting_radius_mends_the_saturated_product():
    sim = load("multiplication-saturated")
    assert course(sim, "product", 0.5)(0.3, 0.5).mean() == pytest.approx(0.5, abs=0.05)
    assert [group.name for group in sim.groups if group.warning] == ["both"]
    sim["both"].radius = sim["both"].fitting_radius
    assert course(sim, "product", 0.5)(0.8, 1).mean() == pytest.approx(0.9, abs=0.06)


def test_the_integrator_holds_unless_its_loop_is_weakened():
    sim = load("integrator")
    between = course(sim, "memory", 4)
    assert [between(1.8, 2).mean(), between(3.5, 4).mean()] == pytest.approx([0.8, -0.4], abs=0.06)
    sim["memory->memory"].scale = 0.9
    assert abs(course(sim, "memory", 3)(6.8, 7).mean()) < 0.1


@pytest.mark.parametrize(("turn", "hertz"), [("0.628", 1), ("1.257", 2)])
def test_the_oscillator_keeps_its_frequency(turn, hertz):
    sim = load("oscillator")
    sim["ring->ring"].function = sim["ring->ring"].function.replace("0.628", turn)
    path = course(sim, "ring", 6)(2, 6) @ [1, 1j]
    assert np.abs(path).min() > 0.7
    assert np.ptp(np.unwrap(np.angle(path))) / (8 * np.pi) == pytest.approx(hertz, rel=0.06)


def test_the_kick_does_not_saturate_the_oscillator():
    sim = load("oscillator")
    for _ in range(20):
        sim.run(seconds=0.05)
        assert not sim["ring"].saturating


def test_the_learner_follows_its_teacher():
    sim = load("learning-a-function")
    between = course(sim, "error", 10)
    assert between(9, 10).std() < 0.05 < between(0, 1).std() / 3
    sim["a->right"].function = "-x"
    assert course(sim, "error", 10)(19, 20).std() < 0.07


@pytest.mark.parametrize("remembers", [True, False])
def test_the_creature_circles_far_from_the_smell_only_if_it_remembers(remembers):
    sim = load("ensemble-creature")
    if not remembers:
        sim["memory->memory"].delete()
    sim.run(seconds=3)
    nose, pose = sim.record("nose"), sim.record("creature", "heading")
    sim.run(seconds=6.5 if remembers else 2)
    turned = np.ptp(np.unwrap(pose.values[:, 0], period=360))
    assert turned > 360 and not nose.values.any() if remembers else turned < 5
