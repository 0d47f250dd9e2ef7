"""Loops in Python, and many recordings, take memory in proportion to what is kept."""

import tracemalloc

import numpy as np
import pytest

import simgui
from simgui import rules


@pytest.fixture
def sim():
    sim = simgui.Simulation()
    sim.connect(
        sim.add_population("given", 500, rules.Linear(), clamped=True), sim.add_neuron("sum", rules.Linear()), 1
    )
    sim.run(10)
    return sim


def held_after(work):
    tracemalloc.start()
    work()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held


def test_feeding_keeps_nothing(sim):
    sim.feed("given", 0)
    assert held_after(lambda: [sim.feed("given", np.full(500, 2.0)) for _ in range(300)]) < 50_000
    assert (sim["sum"].activation, sim.steps, sim.timeline.start) == (1000, 311, 311)


def test_feeding_in_the_past_gives_up_the_future(sim):
    trace = sim.record("sum")
    sim.run(10)
    sim.rewind(12)
    sim.feed("given", 1, steps=2)
    sim.run(1)
    assert trace.values.ravel().tolist() == [0, 0, 500, 500, 500]
    with pytest.raises(simgui.SimguiError, match="clamped"):
        sim.feed("sum", 1)


def test_a_stimulus_that_is_set_again_and_again_keeps_to_the_budget(sim):
    level = sim.add_stimulus("level", np.zeros(500))
    sim.timeline.budget = 400_000
    for step in range(60):
        level.value = np.full(500, step)
        sim.step()
    assert sim.timeline.start > 30


def test_many_small_recordings_share_their_buffers(sim):
    assert held_after(lambda: ([sim.record(cell) for cell in sim["given"]], sim.run(100))) < 15_000_000
