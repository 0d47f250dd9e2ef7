"""The kinds of plot that look inside a network. The analyses are imported only when one is drawn."""

from collections.abc import Callable, Hashable, Sequence
from typing import Literal

from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.editing.recording import Recording
from simgui.errors import SimguiError
from simgui.inside.live import trainers
from simgui.model.copies import deep_copy
from simgui.plots.entries import PlotKind
from simgui.rules import Layer
from simgui.simulation.charts import Chart
from simgui.spec import param
from simgui.training_data.parts import TRAINING
lazy from simgui.inside import charts, probe, regions, similarity
lazy from simgui.simulation.simulation import Simulation
lazy from simgui.training.circuit import Circuit
lazy from simgui.training.tiers import Untrainable


class OfNetwork(PlotKind):
    """It is worked out on a copy of the network, and again whenever that changes."""

    several, menu, self_choosing = False, "Plot/Look Inside", True

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        if isinstance(thing, Group):
            return isinstance(thing.role, Layer) or thing.role.kind == "population" or thing.role.hand_placed
        return isinstance(thing, Neurons)

    def usual(self, sim: Simulation) -> list[Rows]:
        return [_whole(Neurons(sim, probe.hidden_ids(Circuit(sim))))]

    def depends(self, things: Sequence[Rows]) -> Hashable:
        model = (sim := things[0].sim).model
        learning = any(any(table.different("learning")) for table in (model.projections, model.links))
        wiring = [table.stamp(*table.fields) for table in (model.links, model.projections)]
        units = model.neurons.stamp("rule", "clamped", "lesioned", "name", "label", "stage", "activation")
        groups = model.groups.stamp("role", "name", "damage", "stage")
        return *wiring, units, groups, model[TRAINING], model.run.seed, model.run.dt, learning and sim.steps

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Callable[[], Chart]:
        sim = things[0].sim
        model, ids, draw = deep_copy(sim.model), Neurons.of(sim, things[0]).ids, self.drawing(sim)

        def work() -> Chart:
            try:
                return draw(Neurons(Simulation(model=model), ids))
            except SimguiError as error:
                return Chart(hint=f"{str(error)[:1].upper()}{str(error)[1:]}.")

        return work

    def drawing(self, sim: Simulation) -> Callable[[Neurons], Chart]:
        """The function that draws the chart from the units of a copy."""
        raise NotImplementedError


def _whole(units: Neurons) -> Rows:
    """Their group, if they are all of it."""
    return next((group for group in units.sim.groups if group.neurons == units), units)


class DecisionRegions(OfNetwork, title="Decision Regions"):
    """What a network with two inputs answers at each point of their plane, live while it trains."""

    kind, icon = "decision-regions", "chart-scatter-plot"
    resolution: int = param(100, "How many points are tried along each side.", ge=2, le=300)

    def usual(self, sim: Simulation) -> list[Rows]:
        try:
            return [_whole(Neurons(sim, Circuit(sim).outputs))]
        except Untrainable:
            return [_whole(Neurons(sim, regions.far_end(sim)))]

    def depends(self, things: Sequence[Rows]) -> Hashable:
        trainer = trainers.get(things[0].sim)
        return super().depends(things), trainer and trainer.step

    def drawing(self, sim: Simulation) -> Callable[[Neurons], Chart]:
        trainer = trainers.get(sim)
        parameters, caption = (trainer.network.parameters.copy(), f"step {trainer.step:,}") if trainer else (None, "")
        return lambda units: charts.regions_chart(
            regions.regions_of(units.sim, units, self.resolution, parameters), caption
        )


class OfStates(OfNetwork):
    by: str = param(
        "usual",
        "States that share this are averaged: word, answer, example, or a task's period or condition, with commas.",
        title="Group by",
        max_length=200,
        suggestions=["usual", "answer", "example", "word", "period"],
    )


class ClusterTree(OfStates, title="Cluster Tree"):
    """Joins the most alike hidden states first, so that the network's own categories show as branches."""

    kind, icon = "cluster-tree", "file-tree"

    def drawing(self, sim: Simulation) -> Callable[[Neurons], Chart]:
        return lambda units: charts.tree_chart(*similarity.cluster_tree(units.sim, units, by=self.by))


class SimilarityMatrix(OfStates, title="Similarity Matrix"):
    """How alike the hidden states are for each pair of words, classes or examples."""

    kind, icon = "similarity", "checkerboard"
    measure: Literal["correlation", "cosine", "distance"] = param("correlation", "How two states are compared.")

    def drawing(self, sim: Simulation) -> Callable[[Neurons], Chart]:
        return lambda units: charts.similarity_chart(
            *similarity.similarity_matrix(units.sim, units, by=self.by, measure=self.measure), self.measure
        )


class ReceptiveFields(OfNetwork, title="Receptive Fields"):
    """Which inputs raise each unit's activation, in red, and which lower it, in blue."""

    kind, icon = "receptive-fields", "eye-outline"
    most: int = param(64, "Of more units it shows so many, evenly spread.", title="Units", ge=1, le=256)

    def drawing(self, sim: Simulation) -> Callable[[Neurons], Chart]:
        return lambda units: charts.fields_chart(probe.Probe(units.sim, units), self.most)


class PreferredInputs(OfNetwork, title="Preferred Inputs"):
    """The pictures, words, rows or moments that excite each unit most."""

    kind, icon = "preferred-inputs", "star-outline"
    most: int = param(8, "Of more units it shows so many, evenly spread.", title="Units", ge=1, le=256)
    count: int = param(4, "How many inputs it shows for each unit.", title="Inputs", ge=1, le=20)

    def drawing(self, sim: Simulation) -> Callable[[Neurons], Chart]:
        return lambda units: charts.preferences_chart(probe.Probe(units.sim, units), self.most, self.count)
