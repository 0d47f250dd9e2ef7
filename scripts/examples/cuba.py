"""The CUBA benchmark network. benchmarks/spiking.py builds it at other sizes too."""

from typing import Any

import numpy as np

from simgui import Simulation, rules

NOTES = [
    "The CUBA benchmark: 4,000 leaky integrate-and-fire neurons whose excitation and inhibition hold each other in "
    "check.",
    "Press Play. Every neuron rests 1 mV above its threshold, so alone it would fire like a clock, 19 times a second. "
    "Each gets about 80 random links, and these slow it to an irregular 5 or 6 spikes a second.",
    "Ctrl-click the discs of the two blue projections, which leave the inhibitory population, and press Delete. The "
    "firing runs away to over 100 Hz.",
    "Voltages and weights are in millivolts. The network is benchmark 2 of Brette and others (2007), with the "
    "parameters that Brian2 documents for it.",
]
CELL = rules.LIF(rest=-49, threshold=-50, reset=-60, tau=0.02, refractory=0.005, reference_rate=20)
EXCITATION, INHIBITION = 1.62, -9.0
LEARNING = rules.STDP(rate=0.01 * EXCITATION, upper=2 * EXCITATION)


def network(size: int = 4000, stdp: bool = False) -> Simulation:
    """Each neuron gets 80 links on average, whatever the size."""
    sim = Simulation(seed=1, dt=0.0001)
    excitatory = sim.add_population("excitatory", size * 4 // 5, CELL, (0, 0))
    inhibitory = sim.add_population("inhibitory", size // 5, CELL, (420, 0))
    sim.neurons.voltage = sim.random().uniform(CELL.reset, CELL.threshold, size)
    for target in (excitatory, inhibitory):
        sim.connect(excitatory, target, EXCITATION, LEARNING if stdp else None, probability=80 / size, synapse=0.005)
        sim.connect(inhibitory, target, INHIBITION, probability=80 / size, synapse=0.01)
    return sim


def rewire(sim: Simulation, sources: Any, targets: Any, voltages: Any) -> None:
    """Give the network the links and starting voltages that another simulator drew."""
    from scipy.sparse import csr_array

    split, size = len(sim["excitatory"]), len(voltages)
    weights = csr_array((np.where(sources < split, EXCITATION, INHIBITION), (sources, targets)), (size, size))
    rows = {"excitatory": slice(split), "inhibitory": slice(split, size)}
    for projection in sim.projections:
        projection.matrix = weights[rows[projection.source.name], rows[projection.target.name]]
    sim.neurons.voltage = voltages


def cuba() -> Simulation:
    sim = network()
    sim.notes = NOTES
    sim.settings.set(mode="none", speed=2000)
    sim.plots.add("raster", *sim.groups, seconds=0.3, label="Spikes")
    return sim


EXAMPLES = {"cuba": cuba}
