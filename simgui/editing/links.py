"""Handles on single links, and what their ends must be like."""

import builtins
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.editing.formulas import delays_from, weights_from
from simgui.editing.handles import Rows, Single, title_of
from simgui.editing.levels import Levelled
from simgui.editing.neurons import Neuron, Neurons, roles_of, rules_of
from simgui.editing.weights import follow_unit, link_scales
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, distinct
from simgui.model.consistency import ends_by_synapse
from simgui.model.network import NOBODY
from simgui.model.state import port_of
from simgui.rules import SynapseModel

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Links(Levelled):
    """Any number of single links. Each field reads as an array, and takes one value for all or one for each."""

    table_name = "links"
    level = "weight"

    def get(self, name: str) -> Any:
        return Neurons(self.sim, self.column(name)) if name in ("source", "target") else super().get(name)

    def set_fields(self, **changes: Any) -> None:
        for end in changes.keys() & {"source", "target"}:
            ids = Neurons.of(self.sim, changes[end]).ids
            if end == "target":
                require_takes_input(Neurons(self.sim, ids))
            changes[end] = ids[0] if len(ids) == 1 else ids
        name_modulator(self.sim, changes)
        with self.sim.edit(title_of(changes)):
            for name, read in (("weight", weights_from), ("delay", delays_from)):
                if isinstance(changes.get(name), str):
                    changes[name] = read(changes[name], self)
            super().set_fields(**changes)
            if changes.keys() & {"learning", "source", "target"}:
                self.require_fitting_learning()
            if {path.partition(".")[0] for path in changes} & {"synapse_model", "port", "source", "target"}:
                self.require_fitting_synapses()
                follow_unit(self, changes)

    def unused(self) -> builtins.set[str]:
        return unused_of_synapses(self)

    def require_fitting_synapses(self) -> None:
        for synapse, port, ends in ends_by_synapse(self.sim.model, self.ids):
            require_fitting_synapse(synapse, port, *(Neurons(self.sim, ids) for ids in ends))

    def require_fitting_learning(self) -> None:
        rules, codes = distinct(self.column("learning"))
        kinds = np.array([rule.kind if rule else "" for rule in rules])
        for kind, rule in {rule.kind: rule for rule in rules if rule}.items():
            self[(kinds == kind)[codes]].require_suited("learning", rule)

    def require_suited(self, name: str, choice: Any) -> None:
        if name == "learning":
            choice.require_plain()
        if name == "learning" and choice.on_spikes:
            require_spiking_ends(*(Neurons(self.sim, self.column(end)) for end in ("source", "target")))
        for port in self.different("port") if name == "synapse_model" else ():
            alike = self[self.column("port") == port]
            require_fitting_synapse(choice, port, alike.source, alike.target)

    def limits(self) -> Floats:
        return self._limits_from("learning")

    def scales(self) -> Floats:
        return link_scales(self.sim.model, self.ids)

    def restore(self) -> None:
        """Forget what was learned: return each weight to what it was last set to."""
        with self.sim.edit("Restore weights"):
            self.set(weight=self.column("start_weight"))

    def _sets_start(self) -> bool:
        return True


modulator_of = property(
    lambda link: None if link.get("modulator") == NOBODY else Neuron(link.sim, link.get("modulator")),
    lambda link, neuron: link.set(modulator=neuron),
    doc="The neuron from which it learns, or None for the environment's reward.",
)


def name_modulator(sim: Simulation, fields: dict[str, Any]) -> None:
    """Replace the modulator among these fields, if it is a neuron, its name or None, by its id."""
    if (given := fields.get("modulator", NOBODY)) is None:
        fields["modulator"] = NOBODY
    elif not isinstance(given, int | np.integer | np.ndarray):
        if len(ids := Neurons.of(sim, given).ids) != 1:
            raise InvalidValue("modulator", f"should be one neuron, not {len(ids):,}")
        fields["modulator"] = int(ids[0])


class Link(Single, Links):
    modulator = modulator_of

    def get(self, name: str) -> Any:
        return Neuron(self.sim, self.column(name)) if name in ("source", "target") else super().get(name)


def require_takes_input(targets: Neurons) -> None:
    if any(not role.size_in(1) for role in roles_of(targets)):
        raise InvalidValue("", "a stimulus takes no input; link from it instead")


def require_fitting_synapse(model: SynapseModel | None, port: str, sources: Rows, targets: Rows) -> None:
    if port:
        port_of(rules_of(targets), port)
    if model:
        model.require_ends(rules_of(sources), rules_of(targets), port)


def unused_of_synapses(links: Rows) -> builtins.set[str]:
    """Forms leave out the port unless a target has one, and the synapse model while there is none to choose."""
    rules = links.sim.model.neurons.different("rule")
    ports = any(links.different("port")) or any(variable.port for rule in rules for variable in rule.variables())
    models = SynapseModel.kinds or any(links.different("synapse_model"))
    modulated = all(rule and rule.modulated for rule in links.different("learning"))
    return {name for name, used in (("port", ports), ("synapse_model", models), ("modulator", modulated)) if not used}


def require_spiking_ends(*ends: Rows) -> None:
    if not all(rule.spikes for end in ends for rule in rules_of(end)):
        raise InvalidValue("learning", "learning from spike timing needs spiking neurons at both ends")
