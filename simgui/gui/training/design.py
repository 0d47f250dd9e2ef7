"""Asks which kind of network to build for the task or the examples."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from simgui import rules, training
from simgui.editing.groups import Groups
from simgui.errors import InvalidValue
from simgui.gui.forms.dialog import Draft, FormDialog
from simgui.gui.shell.waiting import long_edit
from simgui.layers import layer_kinds
from simgui.model.network import NOBODY
from simgui.rules import Task
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import Circuit
from simgui.training.data import task_group
from simgui.training.sample_data import examples_of
from simgui.training.tiers import Untrainable
from simgui.training_data.parts import TRAINING

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_SPIKING = "spiking reservoir"
_SETTINGS = {
    "leaky": ("tau", "noise", "excitatory"),
    "reservoir": ("radius",),
    "convolutional": ("maps", "kernel"),
}


def _field(kind: type[Spec], name: str) -> Any:
    return kind.model_fields[name]


class Design(Spec):
    kind: Literal["usual", "dense", "convolutional", "recurrent", "lstm", "leaky", "reservoir", "spiking reservoir"] = (
        param("usual", "The hidden layer. A text also gets an embedding layer before it.", titles={"lstm": "LSTM"})
    )
    units: int | None = param(None, "The hidden layer's size.", ge=1, le=100_000, none="Usual")
    tau: float | None = _field(rules.Leaky, "tau")
    noise: float = _field(rules.Leaky, "noise")
    excitatory: float | None = _field(rules.Leaky, "excitatory")
    radius: float = _field(rules.Reservoir, "radius")
    maps: int = _field(rules.Convolutional, "maps")
    kernel: int = _field(rules.Convolutional, "kernel")
    autoencoder: bool = param(False, "Make the inputs the targets, and pass them through fewer hidden units.")
    replacing: bool = param(True, "Remove the groups that are trained now.", title="Replace the old one")

    def unused(self) -> set[str]:
        return {name for kind, names in _SETTINGS.items() if kind != self.kind for name in names}

    def build(self, sim: Simulation, task: Task | None) -> None:
        """For the task or, without one, for the examples."""
        spiking = self.kind == _SPIKING
        if task and self.autoencoder:
            raise InvalidValue("autoencoder", "needs a table, trials or pictures, and not a task")
        at = remove_network(sim, keep_task=bool(task)) if self.replacing else None
        sim.training.set(autoencoder=self.autoencoder)
        kind = "reservoir" if spiking else self.kind if self.kind in layer_kinds() else None
        if kind and layer_kinds()[kind].loops and not (task or (data := examples_of(sim.model[TRAINING])).timed):
            raise InvalidValue("kind", f"has a memory, but {data.noun}s are learned in no order; choose another")
        settings = self.model_dump(include=set(_SETTINGS.get(self.kind, ())), exclude_defaults=True)
        training.build_network(sim, task, kind=kind, units=self.units, at=at, spiking=spiking, **settings)


def remove_network(sim: Simulation, *, keep_task: bool = False) -> tuple[float, float] | None:
    """The groups that are trained, but no single neurons. Returns where it began, if its room is now free."""
    with suppress(Untrainable):
        circuit = Circuit(sim)
        owners = [sim.model.neurons.read("group", tier.ids[:1])[0] for tier in circuit.tiers]
        feeding = [each.source for each in sim.projections if circuit.liquid and each.target == circuit.liquid]
        owners = [*(each.ids[0] for each in feeding if isinstance(each, Groups)), *owners]
        groups = Groups(sim, list(dict.fromkeys(int(each) for each in owners if each != NOBODY)))
        if len(groups):
            start = tuple(min(groups.positions.tolist()))
            Groups(sim, [each.ids[0] for each in groups if not (keep_task and each == circuit.task_group)]).delete()
            return None if NOBODY in owners else start
    return None


def ask_for_design(window: Window) -> None:
    sim, panel = window.sim, window.features["training"].panel
    group, examples = task_group(sim), sim.model[TRAINING].has_examples and panel and panel.shows_examples
    task = group.role if group and not examples else None

    def run(design: Design) -> None:
        long_edit(window, sim, "Build network", lambda: design.build(sim, task))
        window.features["training"].present()

    draft = Draft(Design(autoencoder=sim.model[TRAINING].autoencoder))
    intro = "Its inputs and outputs will fit what it is to learn. Click a layer later for more settings."
    FormDialog(window, window.session, "Design a Network", draft, "Build", run, intro).open()
