"""A new time step loses neither the state nor the recordings."""

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.formats.native import network_text


@pytest.fixture
def sim():
    sim = simgui.Simulation(dt=0.0005)
    cell = sim.add_neuron("cell", rules.LIF(bias=2, refractory=0.01))
    sim.connect(cell, sim.add_neuron("next", rules.LIF(tau=0.002)), 50.0, delay=0.02)
    sim.connect(sim.add_stimulus("clock", "t"), sim.add_neuron("late", rules.Linear()), 1.0, delay=0.01)
    return sim


@pytest.mark.parametrize("dt", [0.0001, 0.001])
def test_the_run_carries_on_as_it_would_have(sim, dt):
    spikes, late = sim.record(["cell", "next"], "spikes"), sim.record("late")
    sim.run(seconds=0.08)
    first, second = spikes.times[spikes.neurons == 0][:3], spikes.times[spikes.neurons == 1][0]
    sim.rewind(sim.steps_in(0.018))  # amid a refractory period, with a spike on its way
    times, values, rate = late.times, late.values, sim["cell"].activation
    sim.dt = dt
    assert sim.time == pytest.approx(0.018) and sim["cell"].activation == rate
    assert np.array_equal(late.times, times) and np.array_equal(late.values, values)
    sim.run(seconds=0.062)
    assert late.times == pytest.approx([*times, *(0.018 + dt * np.arange(1, round(0.062 / dt) + 1))])
    assert late.values[:, 0] == pytest.approx((late.times - 0.01).clip(0), abs=0.0011)
    assert spikes.times[spikes.neurons == 0][:3] == pytest.approx(first, abs=0.0011)
    assert spikes.times[spikes.neurons == 1][0] == pytest.approx(second, abs=0.0011)


@pytest.mark.parametrize("dt", [0.0003, 0.007, 1.0])
def test_undo_is_exact(sim, dt):
    trace = sim.record("late")
    sim.run(37)
    text, values = network_text(sim.model), trace.values
    sim.dt = dt
    assert len(trace.values) == 37
    sim.undo()
    assert network_text(sim.model) == text
    sim.run(3)
    assert trace.steps.tolist() == list(range(1, 41)) and np.array_equal(trace.values[:37], values)


def test_undo_after_running_on_keeps_the_time_and_all_rows(sim):
    trace, stopped = sim.record("late"), sim.record("late")
    sim.run(20)
    stopped.stop()
    sim.dt = 0.001
    sim.run(10)
    assert stopped.times[-1] == pytest.approx(0.01)
    sim.undo()
    sim.run(20)
    assert (sim.dt, sim.steps, len(trace.times)) == (0.0005, 60, 50) and (np.diff(trace.times) > 0).all()
    sim.rewind(50)
    assert len(trace.times) == 40


def test_a_future_left_by_a_rewind_never_shows(sim):
    trace = sim.record("late")
    sim.run(100)
    sim.rewind(21)
    sim.dt = 0.01
    assert len(trace.times) == 21
    sim.run(1)
    assert len(trace.times) == 22


def test_two_changes_in_a_row_lose_no_row(sim):
    trace = sim.record("late")
    sim.run(29)
    sim.dt = 0.01
    sim.dt = 0.0001
    sim.run(1)
    assert len(trace.times) == 30 and (np.diff(trace.steps) >= 0).all()


def test_undoing_reset_brings_recordings_back(sim):
    trace = sim.record("late")
    sim.run(5)
    sim.reset()
    assert not len(trace.values)
    sim.undo()
    assert len(trace.values) == 5


@pytest.mark.parametrize("dt", [0.00001, 0.002])
def test_a_plot_keeps_what_it_shows(sim, dt):
    plot = sim.plots.add("time-series", "late")
    sim.run(seconds=0.1)
    sim.dt = dt
    sim.run(seconds=0.1)
    (line,) = plot.chart().series
    assert line.x[0] < 0.003 and line.x[-1] > 0.197
    assert line.y == pytest.approx((line.x - 0.01).clip(0), abs=0.0021)


def test_an_ensemble_keeps_its_value():
    sim = simgui.Simulation()
    sim.connect(sim.add_stimulus("level", 0.6), cells := sim.add_ensemble("cells", 100))
    sim.run(seconds=0.2)
    sim.dt = 0.0001
    trace = sim.record(cells)
    sim.run(seconds=0.02)
    assert trace.values.mean() == pytest.approx(0.6, abs=0.08)


def test_reset_after_a_new_time_step_empties_recordings(sim):
    trace = sim.record("late")
    sim.run(8)
    sim.dt = 0.001
    sim.reset()
    sim.run(2)
    assert trace.times.tolist() == [0.001, 0.002]


def test_a_far_longer_time_step_can_be_undone_after_running_on():
    sim = simgui.Simulation(dt=1e-6)
    near, far = (sim.add_population(name, 100, rules.Linear(bias=1)) for name in ("near", "far"))
    sim.dt = 0.01
    sim.connect(near, far, 1.0, pattern="one-to-one", delay=1.0)
    sim.run(120)
    while sim.dt != 1e-6:
        sim.undo()
    assert sim.time == pytest.approx(1.2) and not sim.model.transit.nbytes
    sim.redo()
    sim.redo()
    sim.step()
    assert far.activation == pytest.approx(2)
