"""A reservoir of spiking neurons, which has no gradient. The engine itself runs it, on a copy."""

import numpy as np

from simgui.editing.groups import Group
from simgui.editing.neurons import Neurons
from simgui.model.copies import deep_copy
from simgui.progress import report
from simgui.rules.activations import Array
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit


class Liquid:
    """Turns inputs into the firing rates that the read-out sees. Each trial starts from a reset."""

    def __init__(self, circuit: Circuit) -> None:
        assert circuit.liquid
        self._sim = Simulation(model=deep_copy(circuit.sim.model))
        self._sim.preferences.learning = False
        self._inputs, self._cells = Neurons(self._sim, circuit.inputs), Group(self._sim, circuit.liquid.ids).neurons
        self._inputs.set(clamped=True)

    def __call__(self, inputs: Array) -> Array:
        """Steps x trials x inputs give steps x trials x neurons."""
        rates = np.empty((*inputs.shape[:2], len(self._cells)), np.float32)
        for trial in range(inputs.shape[1]):
            report()
            self._sim.reset()
            self._sim.history.clear()
            for step, values in enumerate(inputs[:, trial]):
                self._sim.feed(self._inputs, values)
                rates[step, trial] = self._sim.model.neurons.read("activation", self._cells.ids)
        return rates
