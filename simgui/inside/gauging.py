"""Puts hidden states and fixed points into the gauge."""

import copy
from typing import Any

import numpy as np

from simgui.editing.neurons import Neurons
from simgui.gauge.dots import Dots
from simgui.gauge.labels import FIXED_POINT, PICTURE, WORD, thumbnail
from simgui.gauge.parts import DOTS
from simgui.inside.attractors import FixedPoint, fixed_points
from simgui.inside.probe import Probe, hidden_ids, pattern
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, NeuronChoice
from simgui.training.sample_data import data_of

_MOST_DOTS = 1000


def gauge_examples(sim: Simulation, layer: NeuronChoice | None = None) -> None:
    """Replace the gauge's dots with up to 1,000 states of `layer`, or of the last hidden layer, as one edit.

    Each has its word or picture, and is coloured by its right answer. A text gives the mean state after each word.
    """
    ids = np.sort(hidden_ids(Circuit(sim)) if layer is None else Neurons.of(sim, layer).ids)
    probe, dots = Probe(sim, Neurons(sim, ids), _MOST_DOTS), Dots(ids)
    values, facts = probe.states.values, dict(probe.states.facts)
    if WORD in facts:
        words, values = Probe(sim, Neurons(sim, ids)).states.means()
        facts = {WORD: words}
    elif (pictures := probe.pictures) is not None:
        facts[PICTURE] = list(map(thumbnail, pictures))
    dots.follow(sim.model.neurons)
    dots.append(values, [dict(zip(facts, words, strict=True)) for words in zip(*facts.values(), strict=True)])
    with sim.edit("Gauge examples"):
        sim.history.apply("", DOTS.assign(dots))
        if "answer" not in facts:
            sim.gauge.set(colour="plain")
        elif sim.gauge.colour != "condition" or sim.gauge.condition not in facts:
            sim.gauge.set(colour="condition", condition="answer")


def gauge_fixed_points(sim: Simulation, **search: Any) -> list[FixedPoint]:
    """Find the fixed points as `fixed_points` does, and add them to the gauge as one edit.

    Unless the gauge holds states of hidden units, it is first filled from the examples.
    """
    circuit, gauged = Circuit(sim), sim.gauge.neurons.ids
    suits = bool(len(gauged)) and np.isin(gauged, circuit.inner_ids).all()
    layer = Neurons(sim, gauged if suits else np.sort(hidden_ids(circuit)))
    points, data = fixed_points(sim, layer, **search), data_of(circuit)
    with sim.edit("Find fixed points"):
        if not (suits and sim.gauge.datapoints):
            gauge_examples(sim, layer)
        dots = copy.deepcopy(sim.gauge.dots)
        old = dots.states[[row for row in range(dots.count) if FIXED_POINT in dots.facts(row)]]
        new = [point for point in points if not np.isclose(old, point.activation, atol=1e-3).all(axis=1).any()]
        facts = [
            {
                FIXED_POINT: point.kind,
                "eigenvalue": f"{abs(point.eigenvalues[0]):.3f}",
                "output": data.answers[point.outputs.argmax()]
                if data.exclusive
                else pattern(point.outputs[:8].round(1)),
            }
            for point in new
        ]
        if new:
            dots.append(np.array([point.activation for point in new]), facts)
            sim.history.apply("", DOTS.assign(dots))
    return points
