"""Makes links and projections."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simgui.editing.groups import Dimensions, Group, Slice
from simgui.editing.handles import Rows, Single
from simgui.editing.links import Link, Links, name_modulator, require_spiking_ends, require_takes_input
from simgui.editing.matrices import delayed, drawn_delays, given_links, weighted
from simgui.editing.neurons import Neuron, Neurons, roles_of, rules_of
from simgui.editing.patterns import Ends, Pattern
from simgui.editing.projections import Projection, end_columns, ends_of, sliceable
from simgui.editing.weights import scale_of
from simgui.errors import InvalidValue, NotFound, suggest
from simgui.model.edits import insertion
from simgui.model.matrix import Matrix, SparseIndex
from simgui.model.slices import slice_text
from simgui.rules import Equations, LearningRule, SynapseModel

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_OPTIONS = (*Pattern.model_fields, "synapse", "synapse_model", "port", "delay", "frozen", "modulator")
_ALL_TO_ALL = Pattern.model_construct()


class Connector(NamedTuple):
    """A feature's own way of connecting. `fields` are the weight, the learning rule and the options that were given."""

    options: tuple[str, ...]
    """Those that it adds to `Simulation.connect`."""
    claims: Callable[[Any, Any, dict[str, Any]], bool]
    """Whether this source, target and fields are its to connect."""
    connect: Callable[[Simulation, Any, Any, dict[str, Any]], Any]
    drawn: Callable[[Simulation, Any, Any], dict[str, Any]]
    """The options of a link that is drawn on the canvas between ends that it claims."""


connectors: list[Connector] = []


def connect(sim: Simulation, source: Any, target: Any, weight: Any, learning: Any, options: dict[str, Any]) -> Any:
    known = [*_OPTIONS, *(name for connector in connectors for name in connector.options)]
    for name in options.keys() - known:
        raise InvalidValue(name, f"is not a known setting; {suggest(name, known)}")
    fields = {name: value for name, value in options.items() if value is not None} | {"learning": learning}
    if isinstance(fields.get("synapse"), SynapseModel):
        fields["synapse_model"] = fields.pop("synapse")
    name_modulator(sim, fields)
    source, target = _end(sim, source), _end(sim, target)
    targets = Neurons.of(sim, target.group if isinstance(target, Dimensions) else target)
    require_takes_input(targets)
    for connector in connectors:
        if connector.claims(source, target, fields | {"weight": weight}):
            return connector.connect(sim, source, target, fields | {"weight": weight})
    if weight is None and isinstance(fields.get("synapse_model"), SynapseModel):
        weight = fields["synapse_model"].usual_weight()
    if texts := {
        name: own for name, own in (("weight", weight), ("delay", fields.get("delay"))) if isinstance(own, str)
    }:
        # They may depend on each link's ends.
        plain = options | {"delay": None} if "delay" in texts else options
        links = connect(sim, source, target, 0.0 if "weight" in texts else weight, learning, plain)
        links.set(**texts)
        return links
    sources = Neurons.of(sim, source)
    width = target.role.size_in(len(targets)) if isinstance(target, Group) else len(targets)
    if isinstance(target, Group):
        fields.setdefault("synapse", target.role.usual_synapse)
    if isinstance(target, Group) and (usual := target.role.usual_weights(len(sources))):
        weight = usual if weight is None else weight
        fields.setdefault("pattern", _implied_pattern(fields) or "all-to-all")
    given = hasattr(weight, "tocsr") or fields.get("pattern") == "given"
    pattern = _pattern(source, (len(sources), width), weight, fields, given)
    if isinstance(learning, LearningRule) and learning.on_spikes:
        require_spiking_ends(sources, targets)
    if weight is None:
        fan_in = pattern.expected_count(len(sources), width) / max(width, 1)
        weight = _usual_weight(sim, sources, targets, fan_in, fields)

    slices = ("", "")
    if not any(isinstance(end, Neuron) for end in (source, target)):  # so few links are better kept single
        (source, target), slices = zip(_as_slice(source), _as_slice(target), strict=True)
    both = (source, target)
    if not (any(isinstance(end, Group) for end in both) and all(isinstance(end, Group | Neuron) for end in both)):
        if given or width != len(targets):
            raise InvalidValue("", "that needs a group at one end, and a group or one neuron at the other")
        return _single_links(sim, sources, targets, pattern, weight, fields)
    fields |= end_columns(source, "source") | end_columns(target, "target")
    fields |= {"source_slice": slices[0], "target_slice": slices[1]}
    ends = ends_of(source, target, sim.model.projection_shape(fields), slices)
    if given:
        fields |= {"links": given_links(weight, ends), "pattern": "given"}
    else:
        fields |= {name: value for name, value in pattern if name not in pattern.unused() - {"space"}}
        fields |= weighted(sim, pattern.wires(ends, sim.random), weight, ends, pattern)
    fields |= delayed(sim, fields["links"], fields.get("delay", 0.0), ends)
    edit = insertion(sim.model, "projections", 1, fields)
    sim.history.apply("", edit)
    projection = Projection(sim, edit.rows["id"])
    projection.require_fitting()
    return projection


def draw_link(sim: Simulation, source: Any, target: Any) -> Any:
    source, target = _end(sim, source), _end(sim, target)
    for connector in connectors:
        if connector.claims(source, target, {}):
            return sim.connect(source, target, **connector.drawn(sim, source, target))
    return sim.connect(source, target, learning=usual_learning(sim, source, target))


def usual_learning(sim: Simulation, source: Any, target: Any) -> LearningRule | None:
    """The preferences' rule, where it suits: spike timing between spiking neurons, another between plain ones."""
    rule, ends = sim.preferences.new_learning, Neurons.of(sim, [source, target])
    suits = (
        rule
        and not rule.only_for
        and (ends.spiking.all() if rule.on_spikes else not (ends.spiking.any() or ends.cells.any()))
    )
    return rule if suits else None


def _end(sim: Simulation, thing: Any) -> Any:
    thing = sim[thing] if isinstance(thing, str) else thing
    if isinstance(thing, Dimensions):
        _end(sim, thing.group)
        return thing
    if isinstance(thing, Group) and thing.sim is not sim:
        raise NotFound(f"{thing!r} belongs to another simulation")
    return thing if isinstance(thing, Group) and not thing.role.hand_placed else Neurons.of(sim, thing)


def _as_slice(end: Any) -> tuple[Any, str]:
    """The group and the text of a slice that runs forwards through a population. Anything else stays as it is."""
    if isinstance(end, Slice) and len(end):
        group = Group(end.sim, end.column("group")[0])
        places = np.searchsorted(group.neurons.ids, end.ids)
        if sliceable(group) and not group.role.hand_placed and (np.diff(places) > 0).all():
            return group, slice_text(places, len(group))
    return end, ""


def _pattern(source: Rows, shape: tuple[int, int], weight: Any, fields: dict[str, Any], given: bool) -> Pattern:
    """Takes the pattern's settings out of `fields`."""
    settings = {name: fields.pop(name) for name in Pattern.model_fields if name in fields}
    if settings.get("weight_profile") and (given or isinstance(weight, list | tuple | np.ndarray)):
        raise InvalidValue("weight_profile", "multiplies one weight or a distribution, not weights given link by link")
    if given:
        return _ALL_TO_ALL
    if implied := _implied_pattern(settings):
        settings.setdefault("pattern", implied)
    if settings.get("pattern") == "random" and settings.get("probability_profile"):
        settings.setdefault("probability", 1.0)
    is_stimulus = isinstance(source, Group) and not source.role.size_in(1)
    if is_stimulus and shape[0] != shape[1] and Neurons.of(source.sim, source).spiking.any():
        settings.setdefault("pattern", "all-to-all")
    if is_stimulus and "pattern" not in settings and shape[0] > 1 and not _is_matrix(weight):
        if shape[0] != shape[1]:
            remedy = "make them equal, or give a pattern or a matrix"
            raise InvalidValue("", f"the stimulus has {shape[0]:,} values and its target takes {shape[1]:,}; {remedy}")
        settings["pattern"] = "one-to-one"
    if not settings:
        return _ALL_TO_ALL
    pattern = Pattern(**settings)
    for name in sorted(settings.keys() & pattern.unused() - {"space"}):
        owner = "fixed in-degree" if name == "in_degree" else "random"
        raise InvalidValue(name, f"belongs to the {owner} pattern, not to {pattern.pattern}")
    return pattern


def _implied_pattern(settings: dict[str, Any]) -> str:
    if "in_degree" in settings:
        return "fixed in-degree"
    return "random" if settings.keys() & {"probability", "probability_profile"} else ""


def _is_matrix(weight: Any) -> bool:
    return isinstance(weight, list | tuple | np.ndarray) and len(weight) > 0 and np.ndim(weight[0]) > 0


def _usual_weight(sim: Simulation, sources: Neurons, targets: Neurons, fan_in: float, fields: dict[str, Any]) -> float:
    """Enough for a fully active source to make a spiking target fire. A stimulus passes its value on as it is."""
    spiking, rules = [rule.spikes for rule in rules_of(sources)], rules_of(targets)
    spikes = all(spiking)
    jumps, port, synapse = spikes and not fields.get("synapse"), fields.get("port"), fields.get("synapse_model")
    synapse, port = synapse if isinstance(synapse, SynapseModel) else None, port if isinstance(port, str) else ""
    size = scale_of(None, "", jumps, rules).size
    if (synapse or port) and (own := scale_of(synapse, port, jumps, rules).size) != size:
        return own
    if any(not role.size_in(1) for role in roles_of(sources)) and not any(spiking):
        return 1.0
    if not any(rule.spikes for rule in rules) or any(role.has_inlet(1) for role in roles_of(targets)):
        weight = 1.0 if any(spiking) else sim.preferences.new_weight
    else:
        # Through a time constant, spikes reach a typed neuron's plain `input` rather than its voltage.
        weight = max(rule.usual_weight(jumps if isinstance(rule, Equations) else spikes) or size for rule in rules)
    # A population's cells act as one source, so they share the weight.
    return weight / fan_in if fan_in > 1 and sources.cells.all() else weight


def _single_links(
    sim: Simulation, sources: Neurons, targets: Neurons, pattern: Pattern, weight: Any, fields: dict[str, Any]
) -> Any:
    sim.model.links.require_room(pattern.expected_count(len(sources), len(targets)))
    ends = Ends((len(sources), len(targets)))
    ends.identities = sources.ids, targets.ids
    wires = pattern.wires(ends, sim.random)
    if not pattern.self_links:  # which one-to-one does not leave out by itself
        different = sources.ids[wires.sources] != targets.ids[wires.targets]
        wires = SparseIndex.of_pairs(wires.sources[different], wires.targets[different], ends.shape)
    i, j = wires.sources, wires.targets
    weight = weight.sample(len(i), sim.random()) if hasattr(weight, "sample") else ends.of_links(weight, wires)
    if pattern.weight_profile:
        weight = Matrix(wires, weight).weights * ends.profile_of(wires, pattern.weight_profile, pattern.space)
    if (delay := fields.get("delay")) is not None:
        drawn = hasattr(delay, "sample")
        fields["delay"] = drawn_delays(sim, delay, len(i)) if drawn else ends.of_links(delay, wires, "delay")
    edit = insertion(
        sim.model, "links", len(i), fields | {"source": sources.ids[i], "target": targets.ids[j], "weight": weight}
    )
    sim.history.apply("", edit)
    if fields["learning"]:
        Links(sim, edit.rows["id"][:1]).require_fitting_learning()
    if fields.keys() & {"synapse_model", "port"}:
        Links(sim, edit.rows["id"]).require_fitting_synapses()
    one = isinstance(sources, Single) and isinstance(targets, Single) and len(i) == 1
    return (Link if one else Links)(sim, edit.rows["id"])
