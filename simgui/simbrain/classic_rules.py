"""Classic Simbrain's rules in terms of ours.

There, a step computes the activation, lets links learn, takes off `decay`, adds `bias` and clips.
Here, the bias joins the input, then `leak` is taken off, the result is clipped, and links learn last.
"""

import math

from simgui.rules import AntiHebbian, Binary, Hebbian, LearningRule, Linear, RateRule, Sigmoid, Threshold
from simgui.rules.base import clip
from simgui.simbrain.classic_rows import LinkRow, NeuronRow
from simgui.simbrain.draft import Fields
from simgui.simbrain.report import Report

_OUTPUTS = {"none": "activation", "threshold": "threshold", "linear": "rescaled", "sigmoidal": "sigmoid"}
_OUTPUTS |= {"tanh": "tanh", "sinusoidal": "tanh"}
_STAND_INS = {
    "random": "Random neurons are clamped at their saved activation",
    "greatest-of-n": "Greatest-of-n neurons are linear: they sum their inputs instead of taking the greatest",
}


def neuron_rule(row: NeuronRow, has_links_in: bool, report: Report) -> tuple[RateRule, bool]:
    """The neuron's rule, and whether it is clamped."""
    function, fields = row.activation_function, _shared_fields(row, report)
    if function in _STAND_INS:
        report.add(_STAND_INS[function], row.name)
    if function == "threshold":
        return _binary(row, fields, report), False
    if function == "sigmoidal":
        return _sigmoid(row, fields, report), False
    # Decay and bias acted on clamped neurons too. With no links in, that is an accumulating neuron.
    drifts = function == "clamped" and bool(row.decay or row.bias)
    if drifts and has_links_in:
        report.add("Clamped neurons that have links into them hold still, without their decay and bias", row.name)
    if function == "random" or (function == "clamped" and (has_links_in or not drifts)):
        return Linear(**fields), True
    if row.decay and row.bias:
        report.add("The bias is added before the decay, not after it, which matters close to 0", row.name)
    return Threshold(decay=0, **fields) if drifts or function == "add-linear" else Linear(**fields), False


def learning_rule(row: LinkRow, report: Report) -> LearningRule | None:
    """The link's learning rule, or None if its weight stays."""
    if row.rule == "random":
        report.add("Links with the Random rule keep their saved weight", row.name)
    if row.rule in ("none", "random"):
        report.add("Links that do not learn have no bounds, so you can set them to any weight")
        return None
    report.add("Links learn from activations after decay, bias and bounds have acted, not before")
    rule = Hebbian if (row.rule == "hebbian") == (row.rate >= 0) else AntiHebbian
    return rule(rate=abs(row.rate), lower=row.lower, upper=row.upper)


def _shared_fields(row: NeuronRow, report: Report) -> Fields:
    output = _OUTPUTS[row.output_function]
    if row.output_function == "sinusoidal":
        report.add("Sinusoidal outputs are tanh, which agrees only for small activations", row.name)
    if output == "rescaled" and row.lower == row.upper:
        report.add("A Linear output between equal bounds has no value, so it is the activation", row.name)
        output = "activation"
    if row.decay < 0:
        report.add("A negative decay is left out", row.name)
    levels = {"lower": row.lower, "upper": row.upper, "threshold": row.output_threshold}
    return levels | {"output": output, "signal": row.signal, "leak": max(row.decay, 0), "bias": row.bias}


def _binary(row: NeuronRow, fields: Fields, report: Report) -> RateRule:
    """It has only two activations, so decay and bias fold into those, and one threshold can do for two."""
    low, high = (_settled(level, row) for level in (row.lower, row.upper))
    exact = fields["output"] != "rescaled" or (low, high) == (row.lower, row.upper)
    if fields["output"] == "threshold":
        wanted = _signalling(low, high, row.output_threshold)
        if wanted == _signalling(low, high, row.activation_threshold):
            pass
        elif wanted == (False, True):
            fields["output"] = "rescaled"
        elif wanted == (False, False):
            fields["signal"] = 0
        else:
            exact = False
    if not exact:
        report.add("The outputs of some Threshold neurons differ: check their threshold and bounds", row.name)
    if low == high and fields["output"] == "rescaled":
        fields["output"] = "activation"
    fields.update(lower=low, upper=high, threshold=row.activation_threshold, leak=0, bias=0)
    return Binary(**fields)


def _sigmoid(row: NeuronRow, fields: Fields, report: Report) -> RateRule:
    """The logistic runs from 0 to 1 whatever the bounds, while our sigmoid spans its bounds."""
    if row.lower > 0 or row.upper < 1:
        report.add("Sigmoidal neurons run from 0 to 1, without their narrower bounds", row.name)
    if fields["output"] == "rescaled" and (row.lower, row.upper) != (0, 1):
        report.add("The Linear output of Sigmoidal neurons spans 0 to 1, not their bounds", row.name)
    fields.update(lower=0, upper=1)
    return Sigmoid(**fields)


def _settled(activation: float, row: NeuronRow) -> float:
    decayed = math.copysign(max(abs(activation) - max(row.decay, 0), 0), activation)
    return clip(decayed + row.bias, row.lower, row.upper)


def _signalling(low: float, high: float, threshold: float) -> tuple[bool, bool]:
    return low > 0 and low >= threshold, high > 0 and high >= threshold
