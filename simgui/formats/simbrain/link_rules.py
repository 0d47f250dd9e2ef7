"""The synapses of Simbrain 2 and 3 in terms of our links."""

import functools
from collections.abc import Callable

from simgui import rules
from simgui.errors import InvalidValue
from simgui.formats.simbrain.draft import Fields, Style, Unit
from simgui.formats.simbrain.markup import Node, letters
from simgui.formats.simbrain.neuron_rules import MILLISECOND, Dialect
from simgui.formats.simbrain.report import Report


@functools.lru_cache(maxsize=256)
def _shared(rule: Callable[..., rules.LearningRule], **fields: float) -> rules.LearningRule:
    """Most links of a file learn alike, and checking a rule takes longer than reading its link."""
    return rule(**fields)


def _hebbian(node: Node, rate: float, bounds: Fields) -> rules.LearningRule:
    return _shared(rules.Hebbian if rate >= 0 else rules.AntiHebbian, rate=abs(rate), **bounds)


def _oja(node: Node, rate: float, bounds: Fields) -> rules.LearningRule:
    return _shared(rules.Oja, rate=rate, norm=node.number("normalizationFactor", node.number("alpha", 1.0)), **bounds)


def _threshold(node: Node, rate: float, bounds: Fields) -> rules.LearningRule:
    if node.flag("useSlidingOutputThreshold"):
        window = max(1, round(1 / max(node.number("outputThresholdMomentum"), 1e-6)))
        return _shared(rules.BCM, rate=rate, window=window, **bounds)
    return _shared(rules.BCM, rate=rate, threshold=node.number("outputThreshold", 0.5), window=0, **bounds)


def _stdp(node: Node, rate: float, bounds: Fields) -> rules.LearningRule:
    if not node.flag("hebbian", True):
        raise InvalidValue("", "it is anti-Hebbian")
    gain, loss = node.number("W__plus", 10.0), node.number("W__minus", 10.0)
    taus = {name: node.number(name.replace("_", "__"), 30.0) * MILLISECOND for name in ("tau_plus", "tau_minus")}
    return _shared(rules.STDP, rate=rate * gain, depression=loss / (gain or 1.0), nearest=True, **taus, **bounds)


_RULES: dict[str, Callable[[Node, float, Fields], rules.LearningRule]] = {
    "hebbian": _hebbian,
    "oja": _oja,
    "hebbiancpca": lambda node, rate, bounds: _shared(rules.CPCA, rate=rate, **bounds),
    "hebbianthreshold": _threshold,
    "stdp": _stdp,
}
_DEFAULT_RATES = {"hebbian": 1.0, "oja": 0.1, "hebbiancpca": 1.0, "hebbianthreshold": 0.1, "stdp": 0.01}
_STATIC = ("", "none", "static", "clamped")
# For each spike responder, the field with its height and the field with how long it lasts.
_RESPONDERS = {
    "jumpanddecay": ("jumpHeight", "timeConstant"),
    "convolvedjumpanddecay": ("jumpHeight", "timeConstant"),
    "step": ("responseHeight", "responseDuration"),
    "riseanddecay": ("maximumResponse", "timeConstant"),
}


def link_style(synapse: Node, name: str, dialect: Dialect, report: Report, source: Unit, target: Unit) -> Style:
    """The learning rule, delay and spike response of a synapse. Differences go into `report` under `name`."""
    rule = synapse if dialect.version == 2 else synapse["learningRule"]
    learning = _learning(rule, _bounds(synapse, source.polarity), name, report)
    style = Style(learning, synapse.flag("frozen"), max(synapse.number("delay"), 0))
    if not synapse.flag("enabled", True):
        report.add("Links that were switched off have a weight of 0, and are frozen", name)
        return style._replace(frozen=True, height=0.0)
    if not (source.rule.spikes and target.rule.spikes):
        return style
    responder = synapse["spikeResponder"]
    if responder.kind == "jumpanddecay":
        report.add("Responses to spikes add up, where Simbrain's JumpAndDecay starts afresh at each spike", name)
    elif responder.kind != "convolvedjumpanddecay":
        title = responder.title or "missing"
        report.add(f"The {title} spike responder is a jump that fades and adds up, so firing rates differ", name)
    if responder.number("baseLine"):
        report.add("Responses to spikes fade to 0, not to their baseline", name)
    height, duration = _RESPONDERS.get(responder.kind, ("", ""))
    fading = responder.number(duration, responder.number("responseTime", 1.0) * dialect.step) / dialect.step
    return style._replace(height=responder.number(height, 1.0), fading=max(fading, 0))


def _bounds(synapse: Node, polarity: int) -> Fields:
    """Learning never takes the weight of an excitatory neuron below 0, nor that of an inhibitory one above."""
    lower, upper = synapse.number("lowerBound", -10.0), synapse.number("upperBound", 10.0)
    zero = min(max(0.0, lower), upper)
    return {"lower": zero if polarity > 0 else lower, "upper": zero if polarity < 0 else upper}


def _rate(node: Node, kind: str, name: str, report: Report) -> float:
    """Early files call it momentum. Simbrain 2 reads that name only in the standard synapse of 2004 and 2005."""
    if node.kind == "standardsynapse":
        return node.number("learningRate", node.number("momentum", _DEFAULT_RATES[kind]))
    rate = node.number("learningRate", _DEFAULT_RATES[kind])
    if node.number("momentum", rate) != rate:
        report.add(f"Links learn at a rate of {rate:g}, as in Simbrain 2, which ignores their saved momentum", name)
    return rate


def _learning(node: Node, bounds: Fields, name: str, report: Report) -> rules.LearningRule | None:
    title = node.text("rule", "None")[:100] if node.kind == "standardsynapse" else node.title.removesuffix("Rule")
    kind = letters(title).removesuffix("synapse")
    if kind in _STATIC:
        return None
    if kind not in _RULES:
        report.add(f"The {title} learning rule has no counterpart, so these links keep their weight", name)
        return None
    if kind == "hebbiancpca" and node.kind != "hebbiancpcarule":
        report.add("CPCA links lack Simbrain 2's maximum weight and contrast enhancement", name)
    if node.flag("useSlidingOutputThreshold"):
        report.add("A sliding threshold starts at 0, not at its saved value", name)
    if kind == "stdp":
        report.add("Weights under STDP can differ from Simbrain's, most of all on negative or delayed links", name)
    try:
        return _RULES[kind](node, _rate(node, kind, name, report), bounds)
    except InvalidValue as error:
        report.add(f"Links with the {title} rule keep their weight where a setting does not fit: {error}", name)
        return None
