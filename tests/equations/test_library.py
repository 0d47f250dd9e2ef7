"""The library's neurons, against recorded runs of Brian2 and figures from their papers."""

import json
from pathlib import Path

import numpy as np
import pytest

from simgui import SimguiError, Simulation, rules

PEER = json.loads((Path(__file__).parents[1] / "fixtures" / "brian2-library.json").read_text())


def driven(cell, inputs, dt):
    sim = Simulation()
    sim.dt = dt
    cells = sim.add_population("cells", len(inputs), cell)
    sim.connect(sim.add_stimulus("input", inputs), cells)
    return sim, cells


@pytest.mark.parametrize("name", [name for name, entry in rules.LIBRARY.items() if entry.family is rules.Equations])
def test_it_does_what_brian2_does_with_rk4(name):
    peer, cell = PEER[name], rules.library(name)
    every = 1 if cell.reset else 100  # a reset waits for the end of its step, so it needs Brian2's
    sim, cells = driven(cell, [peer["input"]], 1e-5 * every)
    sim.engine.interpreted = every > 1
    trace = sim.record(cells, peer["variable"])
    spikes = sim.record(cells, "spikes") if cell.spikes else None
    sim.run(6000 // every)
    values = trace.values[500 // every - 1 :: 500 // every, 0]
    assert values == pytest.approx(peer["values"], abs=0.005 * np.abs(peer["values"]).max())
    assert (spikes.steps if spikes else []) == pytest.approx(np.array(peer["spikes"]) / every, abs=1)


def rates(name, inputs):
    sim, cells = driven(rules.library(name), inputs, 1e-3)
    sim.run(500)
    spikes = sim.record(cells, "spikes")
    sim.run(2000)
    return np.bincount(spikes.neurons, minlength=len(inputs)) / 2


def test_the_squid_axon_jumps_to_firing_near_6_microamperes():
    assert rates("hodgkin-huxley", [0.61, 0.64, 1.0]) == pytest.approx([0, 54, 68.3], abs=1)


def test_the_interneuron_fires_from_slowly_up_to_400_hertz():
    silent, slow, gamma, fast = rates("wang-buzsaki", [0.015, 0.017, 0.1, 2.0])
    assert silent == 0 < slow < 6
    assert (gamma, fast) == pytest.approx((60, 400), rel=0.03)


def test_an_unknown_name_or_constant_gets_a_suggestion():
    with pytest.raises(SimguiError, match="did you mean 'hodgkin-huxley'"):
        rules.library("hodgkin huxley")
    with pytest.raises(SimguiError, match="did you mean 'gNa'"):
        rules.library("hodgkin-huxley", gna=1)
