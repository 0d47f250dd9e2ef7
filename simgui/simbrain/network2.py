"""Simbrain 2's networks, whose couplings sit inside the neurons."""

import itertools
import re
from collections.abc import Callable

from simgui.errors import FileError
from simgui.model.wiring import COMPASS, MAX_CHANNELS
from simgui.simbrain import neuron_rules
from simgui.simbrain.draft import Action, Body, Cell, Draft, Layer, Reading, Source, Unit
from simgui.simbrain.group_roles import check_known, give_role
from simgui.simbrain.link_rules import link_style
from simgui.simbrain.markup import Node
from simgui.simbrain.network3 import MAX_NESTING
from simgui.simbrain.neuron_node import Dialect
from simgui.simbrain.report import LOOSE_END

_SITES = {"center": "nose", "left": "left whisker", "right": "right whisker"}
_MOVES = {point: (point, 1) for point in (*COMPASS, "forward", "left", "right")} | {"backward": ("forward", -1)}
_SPACING = 50
_LEFT_OUT = "Couplings to what is not here, or has no counterpart, are left out"


class Network:
    """Adds a network to the draft. Its worlds and tables, if it has any, must be there already."""

    def __init__(self, panel: Node, component: str, draft: Draft) -> None:
        self._component, self._draft, self._report = component, draft, draft.report
        root = panel["network"]
        self._dialect = Dialect(2, max(root.number("timeStep", 0.01), 1e-6))
        self._drawn = {node.text("neuron"): node for node in panel.all("pnode")}
        self._bodies = {body.id: body for body in draft.bodies}
        self._tables = {source.id: source for source in draft.sources}
        self._units: dict[str, Unit] = {}
        self._synapses: list[tuple[Node, bool]] = []
        self._stages = itertools.count()
        self._read(root, depth=0, clamped=False, frozen=False)
        for synapse, frozen in self._synapses:
            self._synapse(synapse, frozen)
        for node in panel.all("pnode"):
            if text := node.text("text"):
                draft.texts.append(
                    (component, {"text": text, "x": node.number("x"), "y": node.number("y"), "size": 12})
                )

    def _read(self, node: Node, *, depth: int, clamped: bool, frozen: bool) -> None:
        """A network's own neurons update first, and then each of its subnetworks in turn."""
        if depth > MAX_NESTING:
            raise FileError(f"has networks nested deeper than the limit of {MAX_NESTING} levels")
        clamped, frozen = clamped or node.flag("clampNeurons"), frozen or node.flag("clampWeights")
        name = node.text("id", "Group")
        if units := [self._neuron(neuron, clamped) for neuron in node.all("neuron")]:
            self._draft.set_stage(units, next(self._stages))
        if depth:
            check_known(node, name, self._report)
        if depth and units:
            self._draft.layers.append(Layer(name, self._component, node.title.replace("-", " "), units))
            give_role(node, self._draft.layers[-1], self._report)
        self._synapses += [(synapse, frozen) for synapse in node.all("synapse")]
        for part in node.all("sub-net"):
            self._read(part, depth=depth + 1, clamped=clamped, frozen=frozen)
        for child in node.children:
            if child.children and child.tag not in ("neuron", "synapse", "sub-net"):
                self._report.add("Parts of the network that have no counterpart are left out", child.title)

    def _neuron(self, node: Node, clamped: bool) -> Unit:
        drawn = self._drawn.get(node.text("id"), node)
        place = node if node.text("x") else drawn
        row, column = divmod(len(self._units), 10)
        x, y = place.number("x", column * _SPACING), place.number("y", row * _SPACING)
        unit = self._draft.add_unit(node.text("id"), self._component, x, y)
        self._units[unit.id] = unit
        unit.label, unit.activation, unit.clamped = node.text("label"), node.number("activation"), clamped
        neuron_rules.translate(node, unit, self._dialect, self._draft)
        self._couple(node["sensoryCoupling"] or drawn["sensoryCoupling"], "sensor-array", self._input, unit)
        self._couple(node["motorCoupling"] or drawn["motorCoupling"], "command-array", self._output, unit)
        self._labelled_couplings(node, unit)
        return unit

    def _labelled_couplings(self, node: Node, unit: Unit) -> None:
        """Before 2006 they were words, as in a classic file."""
        given = [node.text(label, "not_").lower()[:40] for label in ("inputLabel", "outputLabel")]
        body = next(iter(self._bodies.values()), None)
        if smell := re.fullmatch(r"([lr]?)([1-9]\d{0,2})", given[0]):
            site = _SITES[{"": "center", "l": "left", "r": "right"}[smell[1]]]
            unit.inputs, unit.overwritten = [Reading(body, {"site": site, "channel": int(smell[2])})], True
        if move := _MOVES.get(given[1].replace("straight", "forward")):
            unit.actions.append(Action(body, *move))
        for word, understood in zip(given, (smell, move), strict=True):
            if not (understood or word.startswith("not_")):
                self._report.add(_LEFT_OUT, f"{unit.id}: {word}")

    def _couple(self, node: Node, tag: str, join: Callable[[Node, list[str], Unit], bool], unit: Unit) -> None:
        words = [word.value().strip().lower() for word in node.all(tag)]
        if node and not (words and join(node, words, unit)):
            what = " ".join([node.text("type"), *words])[:60]
            self._report.add(_LEFT_OUT, f"{unit.id}: {what}")

    def _input(self, node: Node, words: list[str], unit: Unit) -> bool:
        number = int(words[-1]) if words[-1].isdecimal() and len(words[-1]) < 9 else 0
        if node.text("type") == "DataWorld":
            table = self._table(node)
            if table is None or not 0 < number <= (table.role.fixed_size() or 0):
                return False
            unit.inputs.append(Cell(table, number - 1))
        elif node.text("type") == "OdorWorld" and words[0] in _SITES and 0 < number <= MAX_CHANNELS:
            unit.inputs.append(Reading(self._body(node), {"site": _SITES[words[0]], "channel": number}))
        else:
            return False
        return True

    def _output(self, node: Node, words: list[str], unit: Unit) -> bool:
        if node.text("type") != "OdorWorld" or words[0] not in _MOVES:
            return False
        direction, sign = _MOVES[words[0]]
        if direction in COMPASS:
            self._report.add("Only the most active compass neuron moves the creature, and by a full step", unit.id)
        unit.actions.append(Action(self._body(node), direction, sign))
        return True

    def _table(self, node: Node) -> Source | None:
        return self._tables.get(node.text("world")) or self._tables.get(node.text("agent"))

    def _body(self, node: Node) -> Body | None:
        agent = node.text("agent")
        if agent not in self._bodies and (self._bodies or agent != "Mouse 1"):
            self._report.add("Neurons whose creature is not here are wired to the first one", agent)
        return self._bodies.get(agent)

    def _synapse(self, node: Node, frozen: bool) -> None:
        source, target = self._units.get(node.text("src")), self._units.get(node.text("tar"))
        name = node.text("id", "synapse")
        if source is None or target is None:
            self._report.add(LOOSE_END, name)
            return
        style = link_style(node, name, self._dialect, self._report, source, target)
        self._draft.add_links([source.index], [target.index], [node.number("strength")], style._replace(frozen=frozen))
