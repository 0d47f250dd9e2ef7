"""Asks for Poisson input to the selected neurons and groups."""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from simgui import rules
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons, all_spiking, rules_of
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.shell.waiting import long_edit
from simgui.model.network import port, synapse
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


class _Input(Spec):
    rate: float = param(10.0, "Of each source. It gets a slider on the canvas.", unit="Hz", ge=0, le=1e9)
    sources: int = param(100, "How many sources each neuron has to itself.", ge=1, le=10**9)
    weight: float = param(0.05, "What each spike adds.")
    synapse: float = synapse()
    port: str = port()


def poisson_targets(window: Window) -> Iterator[Rows]:
    """The selected groups and neurons that spike."""
    return filter(all_spiking, chain(window.session.selected(Groups), [window.session.selected(Neurons)]))


def offer_poisson_input(window: Window) -> None:
    sim, targets = window.sim, list(poisson_targets(window))

    def add(new: _Input) -> None:
        spot = window.canvas.next_spot()

        def build() -> Rows:
            slider = rules.Constant(value=(new.rate,), low=0, high=2 * new.rate or 100)
            rate = sim.add_stimulus(None, slider, at=spot, label="Poisson rate (Hz)")
            model = rules.PoissonInput(sources=new.sources)
            for target in targets:
                sim.connect(rate, target, new.weight, synapse_model=model, synapse=new.synapse, port=new.port)
            return rate

        window.canvas.present(long_edit(window, sim, "Add Poisson input", build))

    # The usual weight makes a target fire at once. At a twentieth, 1,000 spikes a second keep it near its threshold.
    weight = (rules_of(targets[0])[0].usual_weight(True) or 1.0) / 20
    draft = Draft(_Input(weight=float(f"{weight:.3g}")))
    intro = "Each selected neuron gets random spikes of its own."
    FormDialog(window, window.session, "Add Poisson Input", draft, "Add", add, intro).open()
