"""Simbrain 3's networks. Deleted neurons linger in the file, so only its lists say what is there."""

import itertools
from collections.abc import Iterator

import numpy as np

from simgui import progress, rules
from simgui.errors import FileError
from simgui.simbrain import matrices, neuron_rules
from simgui.simbrain.draft import Cell, Draft, Layer, Style, TrainingSet, Unit
from simgui.simbrain.group_roles import check_known, give_role, group_kind
from simgui.simbrain.link_rules import link_style
from simgui.simbrain.markup import Node
from simgui.simbrain.neuron_node import Dialect
from simgui.simbrain.report import LOOSE_END, UPDATE_ACTION
from simgui.simbrain.tables import Rows, add_table, rows_of

MAX_NESTING = 20
_POLARITIES = {"EXCITATORY": 1, "INHIBITORY": -1}
_RECURRENT_ORDER = ("inputLayer", "contextLayer", "hiddenLayer", "outputLayer")


class Network:
    """Adds a network to the draft, and keeps what couplings may name."""

    def __init__(self, root: Node, component: str, draft: Draft) -> None:
        self._component, self._draft, self._report = component, draft, draft.report
        self._dialect = Dialect(3, max(root.number("timeStep", 0.1), 1e-6), root.number("time"))
        self._units: dict[Node, Unit] = {}
        self._layers: dict[Node, list[Layer]] = {}
        """For each group or subnetwork, its layers in the order in which they update."""
        self._bundles: dict[Node, None] = {}
        self._synapses: set[Node] = set()
        self._data: dict[Layer, Rows] = {}
        self.links: dict[str, int] = {}
        self.groups: dict[str, list[Unit]] = {}

        for group in root["groupList"].items():
            self._group(group, "", 0)
        loose = self._new_units(root["neuronList"])
        self.neurons = {unit.id: unit for unit in self._units.values()}
        for bundle in self._bundles:
            self._synapse_group(bundle)
        with progress.part(0.3, 0.9):
            for synapse in progress.through(root["synapseList"].items()):
                self._synapse(synapse)
        self._order(root["updateManager"], loose)
        for text in root["textList"].items():
            fields = {"text": text.text("text"), "x": text.number("x"), "y": text.number("y")}
            draft.texts.append((component, fields | {"size": text.number("fontSize", 12.0)}))

    def _new_units(self, neurons: Node) -> dict[Unit, Node]:
        units = {}
        for node in neurons.items():
            if node not in self._units:
                unit = self._draft.add_unit(node.text("id"), self._component, node.number("x"), node.number("y"))
                unit.label, unit.activation = node.text("label"), node.number("activation")
                unit.clamped, unit.polarity = node.flag("clamped"), _POLARITIES.get(node.text("polarity"), 0)
                neuron_rules.translate(node["updateRule"], unit, self._dialect, self._draft)
                self._units[node], units[unit] = unit, node
        return units

    def _group(self, node: Node, within: str, depth: int) -> list[Layer]:
        if depth > MAX_NESTING:
            raise FileError(f"has groups nested deeper than the limit of {MAX_NESTING} levels")
        if node["sourceNeuronGroup"]:
            self._bundles[node] = None
        if node in self._layers or node in self._bundles:
            return []
        self._layers[node] = []
        label = node.text("label")
        name = node.text("id") or label or "Group"
        check_known(node, name, self._report)
        if node["neuronGroupList"]:
            self._layers[node] = self._subnetwork(node, name, depth)
        elif units := list(self._new_units(node["neuronList"])):
            layer = Layer(name, self._component, ": ".join(filter(None, (within, label))), units)
            self._layers[node] = [layer]
            self._draft.layers.append(layer)
            self.groups.setdefault(label, units)
            self.groups[name] = units
            give_role(node, layer, self._report)
            self._test_data(node, layer)
        return self._layers[node]

    def _subnetwork(self, node: Node, name: str, depth: int) -> list[Layer]:
        parts = node["neuronGroupList"].items()
        layers = [layer for part in parts for layer in self._group(part, node.text("label"), depth + 1)]
        self._bundles |= dict.fromkeys(node["synapseGroupList"].items())
        if group_kind(node) == "hopfield" and layers:
            give_role(node, layers[0], self._report)
        named = [self._layers.get(node[part], []) for part in _RECURRENT_ORDER]
        if all(named):
            layers = list(dict.fromkeys([*(part[0] for part in named), *layers]))
            self._copy_to_context(named[2][0], named[1][0])
        if layers and (inputs := rows_of(node["trainingSet"]["inputData"])):
            self._training_set(node, layers, inputs, rows_of(node["trainingSet"]["targetData"]))
        return layers

    def _copy_to_context(self, hidden: Layer, context: Layer) -> None:
        self._report.add(
            "A context layer copies through added links of weight 1, which rule out training", context.label
        )
        for source, target in zip(hidden.units, context.units, strict=False):
            target.rule, target.clamped = rules.Linear(), False
            self._draft.add_links([source.index], [target.index], [1.0], Style(frozen=True))

    def _training_set(self, node: Node, layers: list[Layer], inputs: Rows, targets: Rows) -> None:
        """Pairs of inputs and targets go to the trainer. Inputs alone become a table, to be shown row by row."""
        first, name = (self._layers.get(node["inputLayer"]) or layers)[0], node.text("label", "Training")
        shape = [{len(first.units)}, {len(layers[-1].units)}, len(targets)]
        if not targets:
            self._data_table(f"{name} patterns", first, inputs)
        elif self._draft.training or [set(map(len, inputs)), set(map(len, targets)), len(inputs)] != shape:
            self._report.add("Training data that do not fit their network, or follow the first, are left out", name)
        else:
            self._draft.training = TrainingSet(first, layers[-1], np.hstack((inputs, targets)))

    def _test_data(self, node: Node, layer: Layer) -> None:
        if not (rows := rows_of(node["testData"])):
            return
        name = f"{node.text('label', layer.id)} data"
        if not node.flag("inputMode"):
            self._data_table(name, layer, rows)
        elif table := add_table(self._draft, name, rows, node.number("inputIndex"), plays=True):
            for column, unit in enumerate(layer.units[: len(rows[0])]):
                unit.inputs, unit.overwritten = [Cell(table, column)], True

    def _data_table(self, name: str, layer: Layer, rows: Rows) -> None:
        if self._data.get(layer) != rows and (table := add_table(self._draft, name, rows, plays=True)):
            self._data[layer], table.meant_for = rows, layer.units
            self._report.add("A group's own data are a table; connect it, and unclamp the group, to present them", name)

    def _synapse(self, node: Node) -> None:
        source, target = self._units.get(node["source"]), self._units.get(node["target"])
        name = node.text("id", "Synapse")
        if source is None or target is None:
            self._report.add(LOOSE_END, name)
        elif node not in self._synapses:
            self._synapses.add(node)
            self.links[name] = self._draft.link_count
            style = link_style(node, name, self._dialect, self._report, source, target)
            self._draft.add_links([source.index], [target.index], [node.number("strength")], style)

    def _synapse_group(self, node: Node) -> None:
        name = node.text("label") or node.text("id", "Synapse group")
        full = not node["compressedMatrixRep"]
        packed = node.text("fullSynapseRep" if full else "compressedMatrixRep")
        if not packed:
            for synapse in node["exSynapseSet"].items() + node["inSynapseSet"].items():
                self._synapse(synapse)
            return
        ends = [
            [self._units.get(neuron) for neuron in node[end]["neuronList"].items()]
            for end in ("sourceNeuronGroup", "targetNeuronGroup")
        ]
        if not all(units and all(units) for units in ends):
            self._report.add(LOOSE_END, name)
            return
        found = matrices.unpack(packed, (len(ends[0]), len(ends[1])), full=full)
        self._packed_links(node, name, [list(filter(None, units)) for units in ends], found)

    def _packed_links(self, node: Node, name: str, ends: list[list[Unit]], found: matrices.Weights) -> None:
        sources, targets = (np.array([unit.index for unit in units]) for units in ends)
        polarities = np.array([unit.polarity for unit in ends[0]])[found.sources]
        signs = ("excitatoryPrototype", found.weights >= 0), ("inhibitoryPrototype", found.weights < 0)
        examples = {unit.polarity: unit for unit in reversed(ends[0])}
        for (prototype, signed), source in itertools.product(signs, examples.values()):
            if not (own := signed & (polarities == source.polarity)).any():
                continue
            style = link_style(node[prototype], name, self._dialect, self._report, source, ends[1][0])
            if found.delays is not None:
                style = style._replace(delay=found.delays[own])
            bounds = node[prototype].number("lowerBound", -np.inf), node[prototype].number("upperBound", np.inf)
            weights = found.weights[own].clip(*bounds)
            if (weights != found.weights[own]).any():
                self._report.add("Weights beyond their group's bounds are clipped, as Simbrain does on opening", name)
            self._draft.add_links(sources[found.sources[own]], targets[found.targets[own]], weights, style)

    def _order(self, manager: Node, loose: dict[Unit, Node]) -> None:
        """Each turn in Simbrain's list of updates becomes a stage."""
        waiting, stages = dict.fromkeys(self._units.values()), itertools.count()
        for units in filter(None, self._turns(manager, loose)):
            self._draft.budget.spend_elements(len(units))
            self._draft.set_stage([unit for unit in units if unit in waiting], next(stages))
            for unit in units:
                if waiting.pop(unit, True):
                    self._report.add("Neurons that Simbrain updates twice in a step update once", unit.id)
        for unit in waiting:
            self._report.add("Neurons that no known update action reaches update first, and together", unit.id)

    def _turns(self, manager: Node, loose: dict[Unit, Node]) -> Iterator[list[Unit]]:
        if not manager:
            yield list(loose)
            yield from (layer.units for layer in dict.fromkeys(itertools.chain(*self._layers.values())))
        for action in manager["actionList"].items():
            if action.kind == "bufferedupdate":
                yield list(loose)
            elif action.kind == "priorityupdate":
                yield from ([unit] for unit in sorted(loose, key=lambda unit: loose[unit].number("updatePriority")))
            elif action.kind == "concurrentbufferedupdate":
                yield list(self._units.values())
            elif action.kind == "updategroup":
                yield from (layer.units for layer in self._layers.get(action["group"], []))
            else:
                self._report.add(UPDATE_ACTION, action.text("description", action.title))
