"""The neurons of Simbrain 2 and 3 in terms of our rules. Both versions give the parameters the same names."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from simgui import rules
from simgui.errors import InvalidValue
from simgui.formats.simbrain.draft import Cell, Draft, Fields, Unit
from simgui.formats.simbrain.markup import Node, letters
from simgui.model.model import Run

MILLISECOND = 0.001


class Dialect(NamedTuple):
    """Simbrain's version, 2 or 3, and the network's time step."""

    version: int
    step: float
    """The network's time step, which spiking neurons take for milliseconds."""


class _Neuron:
    """One neuron on its way over. Each rule below reads its parameters, and may note a difference."""

    def __init__(self, node: Node, unit: Unit, dialect: Dialect, draft: Draft) -> None:
        self.node, self.unit, self.draft, self.number = node, unit, draft, node.number
        self.old, self.step = dialect.version == 2, dialect.step
        self.lower = node.number("lowerBound", node.number("floor", -1.0))
        self.upper = node.number("upperBound", node.number("ceiling", 1.0))
        self.bounds: Fields = {"lower": self.lower, "upper": self.upper}
        self.sorted_bounds: Fields = {"lower": min(self.lower, self.upper), "upper": max(self.lower, self.upper)}
        """For rules that Simbrain also runs with the floor above the ceiling."""

    def differs(self, sentence: str) -> None:
        self.draft.report.add(sentence, self.unit.id)

    def clipping(self) -> Fields:
        return self.bounds if self.node.flag("clipping", True) else {"lower": -math.inf, "upper": math.inf}

    def noise(self, gain: float = 1.0) -> Fields:
        """`gain` is how much the activation moves for a small input."""
        if not self.node.flag("addNoise"):
            return {}
        self.differs("Noise joins a neuron's input, before its rule, and is centred on 0")
        _, spread, shape = _distribution(self.node["noiseGenerator"])
        return {"noise": spread / (abs(gain) or 1.0), "noise_shape": shape}


def _distribution(node: Node) -> tuple[float, float, str]:
    """Mean, standard deviation and shape."""
    if node.text("distributionIndex") == "1" or node.text("pdf") == "NORMAL":
        return (
            node.number("mean", node.number("param1")),
            node.number("standardDeviation", node.number("param2")),
            "normal",
        )
    low = node.number("param1", node.number("lowerBound", -1.0))
    high = node.number("param2", node.number("upperBound", 1.0))
    return (low + high) / 2, abs(high - low) / math.sqrt(12), "uniform"


def _linear(n: _Neuron) -> rules.NeuronRule:
    slope, bias, bounds = n.number("slope", 1.0), n.number("bias"), n.clipping()
    if n.old or not bias:
        return rules.Linear(slope=slope, bias=bias, **bounds, **n.noise(slope))
    if slope == 0:
        level = min(max(bias, bounds["lower"]), bounds["upper"])
        return rules.Linear(slope=0, lower=level, upper=level)
    # Simbrain 3 adds the bias after the slope, and we add it before.
    return rules.Linear(slope=slope, bias=bias / slope, **bounds, **n.noise(slope))


def _clamped(n: _Neuron) -> rules.NeuronRule:
    n.unit.clamped = True
    return rules.Linear(**n.sorted_bounds)


def _binary(n: _Neuron) -> rules.NeuronRule:
    threshold, bias = n.number("threshold", 0.5), n.number("bias")
    return rules.Binary(threshold=threshold, bias=bias, inverted=n.lower > n.upper, **n.sorted_bounds)


def _sigmoidal(n: _Neuron) -> rules.NeuronRule:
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


def _decay(n: _Neuron) -> rules.NeuronRule:
    absolute = n.number("relAbs") == 1
    share, amount = (0.0, n.number("decayAmount", 0.1)) if absolute else (n.number("decayFraction", 0.1), 0.0)
    return rules.Decay(decay=min(share, 1), amount=amount, baseline=n.number("baseLine"), **n.clipping(), **n.noise())


def _iac(n: _Neuron) -> rules.NeuronRule:
    step = 1.0 if n.old else n.step
    return rules.IAC(step=step, decay=n.number("decay"), rest=n.number("rest"), **n.bounds, **n.noise(step))


def _running_average(n: _Neuron) -> rules.NeuronRule:
    n.differs(
        "Running-average neurons accumulate and decay from their saved activation, "
        "and the weights into them are multiplied by their rate"
    )
    rate = n.number("rateConstant", 0.5)
    n.unit.gains = rate, rate
    return rules.Threshold(decay=rate, output="activation", lower=-math.inf, upper=math.inf)


def _trace(n: _Neuron) -> rules.NeuronRule:
    n.differs("Trace neurons are linear, and keep no trace for their links to learn from")
    return _linear(n)


def _naka_rushton(n: _Neuron) -> rules.NeuronRule:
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


def _random(n: _Neuron) -> rules.NeuronRule:
    mean, spread, shape = _distribution(n.node["randomizer"])
    if shape == "normal":
        return rules.Linear(bias=mean, noise=spread, noise_shape="normal", **n.bounds)
    return rules.Random(**n.sorted_bounds)


def _sinusoidal(n: _Neuron) -> rules.NeuronRule:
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


def _integrate_and_fire(n: _Neuron) -> rules.NeuronRule:
    if n.number("refractoryPeriod") > 0:
        n.differs(
            "Integrate-and-fire neurons hold their voltage while refractory, where Simbrain's go on leaking, "
            "so their firing rates differ"
        )
    resistance = n.number("resistance", 1.0)
    n.unit.gains = resistance, resistance
    return rules.LIF(
        bias=resistance * n.number("backgroundCurrent"),
        rest=n.number("restingPotential"),
        threshold=n.number("threshold", 1.0),
        reset=n.number("resetPotential"),
        tau=n.number("timeConstant", n.number("time_constant", 1.0)) * MILLISECOND,
        refractory=n.number("refractoryPeriod") * MILLISECOND,
    )


def _spiking_threshold(n: _Neuron) -> rules.NeuronRule:
    """It fires whenever its input reaches the threshold, as does a neuron that forgets within a step."""
    n.differs(
        "Spiking threshold neurons are integrate-and-fire neurons that forget within a step, "
        "and can fire far more or less often than in Simbrain"
    )
    threshold = math.nextafter(n.number("threshold", 0.5), -math.inf)
    return rules.LIF(threshold=threshold, reset=min(0, threshold - 1), tau=n.step * MILLISECOND / 100, refractory=0)


def _izhikevich(n: _Neuron) -> rules.NeuronRule:
    n.differs("Izhikevich neurons are integrated more finely, so their spikes drift from Simbrain's")
    if n.number("threshold", 30.0) != 30:
        n.differs("Izhikevich neurons fire at 30 mV, whatever their threshold in Simbrain")
    rule = rules.Izhikevich(bias=n.number("iBg"), **{name: n.number(name) for name in "abcd" if n.node.text(name)})
    n.unit.state["u"] = n.number("recovery")
    return rule


def _adex(n: _Neuron) -> rules.NeuronRule:
    n.differs("Links into adaptive exponential neurons carry the current that their conductance gives at threshold")
    threshold = n.number("v__Th", -50.4)
    n.unit.state["w"] = n.number("w")
    n.unit.gains = (
        n.number("g__e__bar", 10.0) * (n.number("exReversal") - threshold),
        n.number("g__i__bar", 10.0) * (threshold - n.number("inReversal", -75.0)),
    )
    names = {"bias": "i__bg", "capacitance": "memCapacitance", "conductance": "g__L", "rest": "leakReversal"}
    names |= {"sharpness": "slopeFactor", "reset": "v__Reset", "peak": "v__Peak", "a": "a"}
    return rules.AdEx(
        threshold=threshold,
        b=n.number("b", 0.0805) * 1000,
        tau_w=n.number("tauW", 40.0) * MILLISECOND,
        **{ours: n.number(theirs) for ours, theirs in names.items() if n.node.text(theirs)},
    )


_RULES: dict[str, Callable[[_Neuron], rules.NeuronRule]] = {
    "linear": _linear,
    "identity": _linear,
    "clamped": _clamped,
    "threshold": _binary,
    "binary": _binary,
    "sigmoidal": _sigmoidal,
    "decay": _decay,
    "iac": _iac,
    "runningaverage": _running_average,
    "trace": _trace,
    "nakarushton": _naka_rushton,
    "random": _random,
    "sinusoidal": _sinusoidal,
    "integrateandfire": _integrate_and_fire,
    "spikingthreshold": _spiking_threshold,
    "izhikevich": _izhikevich,
    "adexif": _adex,
}


def translate(node: Node, unit: Unit, dialect: Dialect, draft: Draft) -> None:
    """Give `unit` the rule that `node` describes. One that we lack holds its saved activation."""
    neuron, title = _Neuron(node, unit, dialect, draft), node.title.removesuffix("Rule") or "unnamed"
    if node.kind == "standardneuron":  # of 2004 and 2005
        title = node.text("function", "Linear")[:100]
    draft.increments[node.number("increment")] += 1
    if translator := _RULES.get(re.sub(r"(neuron)?(rule)?$", "", letters(title))):
        try:
            unit.rule = translator(neuron)
            if unit.rule.spikes:
                _note_spiking(neuron)
            return
        except InvalidValue as error:
            neuron.differs(f"Neurons with the {title} rule are clamped where a setting does not fit: {error}")
    else:
        neuron.differs(f"The {title} rule has no counterpart, so these neurons are clamped at their saved activation")
    unit.rule, unit.clamped, unit.gains = rules.Linear(), True, (1.0, 1.0)


def _note_spiking(n: _Neuron) -> None:
    n.differs("Spiking neurons show their firing rate and send that to graded neurons; the saved value is the voltage")
    if n.node.flag("addNoise"):
        n.differs("The noise of spiking neurons is left out")
    _keep_time(n)


def _keep_time(n: _Neuron) -> None:
    dt = Run.check("dt", n.step * MILLISECOND)
    if n.draft.dt not in (None, dt):
        n.differs("All networks run with the time step of the first")
    n.draft.dt = n.draft.dt or dt
