"""The neurons of Simbrain 2 and 3 in terms of our rules. Both versions give the parameters the same names."""

import math
import re
from collections.abc import Callable

from simgui import rules
from simgui.errors import InvalidValue
from simgui.model.model import Run
from simgui.simbrain.draft import Cell, Draft, Fields, Unit
from simgui.simbrain.markup import Node, letters
from simgui.simbrain.neuron_node import Dialect, NeuronNode, distribution
from simgui.simbrain.typed_neurons import TYPED_RULES

MILLISECOND = 0.001


def _linear(n: NeuronNode) -> rules.NeuronRule:
    slope, bias, bounds = n.number("slope", 1.0), n.number("bias"), n.clipping()
    if n.old or not bias:
        return rules.Linear(slope=slope, bias=bias, **bounds, **n.noise(slope))
    if slope == 0:
        level = min(max(bias, bounds["lower"]), bounds["upper"])
        return rules.Linear(slope=0, lower=level, upper=level)
    # Simbrain 3 adds the bias after the slope, and we add it before.
    return rules.Linear(slope=slope, bias=bias / slope, **bounds, **n.noise(slope))


def _clamped(n: NeuronNode) -> rules.NeuronRule:
    n.unit.clamped = True
    return rules.Linear(**n.sorted_bounds)


def _binary(n: NeuronNode) -> rules.NeuronRule:
    threshold, bias = n.number("threshold", 0.5), n.number("bias")
    return rules.Binary(threshold=threshold, bias=bias, inverted=n.lower > n.upper, **n.sorted_bounds)


def _sigmoidal(n: NeuronNode) -> rules.NeuronRule:
    numbered = {"0": "TANH", "1": "ARCTAN"}.get(n.node.text("implementationIndex"), "LOGISTIC")
    curve, slope = n.node.text("sFunction", numbered), n.number("slope", 1.0)
    steepness = slope / (abs(n.upper - n.lower) or 1.0)
    fields = {"bias": n.number("bias"), **n.sorted_bounds, **n.noise(slope)}
    if curve == "TANH":
        return rules.Tanh(slope=2 * steepness, **fields)
    if curve == "ARCTAN":
        return rules.Sigmoid(curve="arctan", slope=math.pi * steepness, **fields)
    if n.old or curve != "LOGISTIC":
        n.differs("A sigmoidal neuron with another curve is logistic")
    return rules.Sigmoid(slope=steepness, **fields)


def _decay(n: NeuronNode) -> rules.NeuronRule:
    absolute = n.number("relAbs") == 1
    share, amount = (0.0, n.number("decayAmount", 0.1)) if absolute else (n.number("decayFraction", 0.1), 0.0)
    return rules.Decay(decay=min(share, 1), amount=amount, baseline=n.number("baseLine"), **n.clipping(), **n.noise())


def _iac(n: NeuronNode) -> rules.NeuronRule:
    step = 1.0 if n.old else n.step
    return rules.IAC(step=step, decay=n.number("decay"), rest=n.number("rest"), **n.bounds, **n.noise(step))


def _naka_rushton(n: NeuronNode) -> rules.NeuronRule:
    fields: Fields = {"step": n.step / (n.number("timeConstant", 1.0) or n.step)}
    if n.node.flag("useAdaptation"):
        fields["adaptation"] = n.number("adaptationParameter", 0.7)
        fields["adaptation_step"] = min(n.step / (n.number("adaptationTimeConstant", 1.0) or n.step), 1)
    return rules.NakaRushton(
        maximum=n.number("maximumSpikeRate", n.upper),
        semi_saturation=n.number("semiSaturationConstant", 120.0),
        steepness=n.number("steepness", 2.0),
        lower=-math.inf,
        **fields,
        **n.noise(),
    )


def _random(n: NeuronNode) -> rules.NeuronRule:
    mean, spread, shape = distribution(n.node["randomizer"])
    if shape == "normal":
        return rules.Linear(bias=mean, noise=spread, noise_shape="normal", **n.bounds)
    return rules.Random(**n.sorted_bounds)


def _sinusoidal(n: NeuronNode) -> rules.NeuronRule:
    n.differs("A sinusoidal neuron is a linear one that a sine stimulus drives")
    wave = rules.Sine(
        amplitude=(n.upper - n.lower) / 2,
        offset=(n.upper + n.lower) / 2,
        frequency=n.number("frequency", 0.1) / math.tau / MILLISECOND,
        phase=math.degrees(n.number("phase")),
    )
    n.unit.inputs.append(Cell(n.draft.add_source(f"{n.unit.id} wave", wave), 0))
    _keep_time(n)
    return rules.Linear(**n.noise())


_RULES: dict[str, Callable[[NeuronNode], rules.NeuronRule]] = {
    "linear": _linear,
    "identity": _linear,
    "clamped": _clamped,
    "threshold": _binary,
    "binary": _binary,
    "sigmoidal": _sigmoidal,
    "decay": _decay,
    "iac": _iac,
    "nakarushton": _naka_rushton,
    "random": _random,
    "sinusoidal": _sinusoidal,
    **TYPED_RULES,
}


def translate(node: Node, unit: Unit, dialect: Dialect, draft: Draft) -> None:
    """Give `unit` the rule that `node` describes. One that we lack holds its saved activation."""
    neuron, title = NeuronNode(node, unit, dialect, draft), node.title.removesuffix("Rule") or "unnamed"
    if node.kind == "standardneuron":  # of 2004 and 2005
        title = node.text("function", "Linear")[:100]
    draft.increments[node.number("increment")] += 1
    if translator := _RULES.get(re.sub(r"(neuron)?(rule)?$", "", letters(title))):
        try:
            unit.rule = translator(neuron)
            unit.responds = neuron.old or node.text("inputType", "SYNAPTIC" * unit.rule.spikes) == "SYNAPTIC"
            if unit.rule.spikes:
                _note_spiking(neuron)
            return
        except InvalidValue as error:
            neuron.differs(f"Neurons with the {title} rule are clamped where a setting does not fit: {error}")
    else:
        neuron.differs(f"The {title} rule has no counterpart, so these neurons are clamped at their saved activation")
    unit.rule, unit.clamped, unit.sums = rules.Linear(), True, ""


def _note_spiking(n: NeuronNode) -> None:
    n.differs("Spiking neurons show their firing rate as their activation; the saved value is the voltage")
    _keep_time(n)


def _keep_time(n: NeuronNode) -> None:
    dt = Run.check("dt", n.step * MILLISECOND)
    if n.draft.dt not in (None, dt):
        n.differs("All networks run with the time step of the first")
    n.draft.dt = n.draft.dt or dt
