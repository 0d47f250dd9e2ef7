"""A small CUBA network against what Brian2 did with the same wiring. benchmarks/brian2_cuba.py makes the fixtures."""

import runpy
from pathlib import Path

import numpy as np
import pytest

TESTS = Path(__file__).parents[1]
CUBA = runpy.run_path(str(TESTS.parent / "scripts" / "examples" / "cuba.py"))


@pytest.mark.parametrize("name", ["brian2-cuba", "brian2-cuba-stdp", "brian2-cuba-stdp-delayed"])
def test_every_spike_and_weight_is_that_of_brian2(name):
    with np.load(TESTS / "fixtures" / f"{name}.npz") as file:
        peer = dict(file)
    sim = CUBA["network"](len(peer["voltages"]), stdp=len(peer["learned"]) > 0)
    CUBA["rewire"](sim, peer["sources"], peer["targets"], peer["voltages"])
    sim["inhibitory->excitatory"].delay = sim["inhibitory->inhibitory"].delay = float(peer["delay"])
    sim["excitatory->excitatory"].delay = sim["excitatory->inhibitory"].delay = float(peer.get("learning_delay", 0))
    spikes = sim.record(sim.neurons, "spikes")
    sim.run(seconds=float(peer["seconds"]))
    assert len(spikes) > 400
    assert (spikes.steps.tolist(), spikes.neurons.tolist()) == (peer["steps"].tolist(), peer["neurons"].tolist())
    weights = np.hstack([sim[f"excitatory->{target}"].matrix for target in ("excitatory", "inhibitory")])
    learned = slice(len(peer["learned"]))
    assert weights[peer["sources"][learned], peer["targets"][learned]] == pytest.approx(peer["learned"], abs=1e-10)
