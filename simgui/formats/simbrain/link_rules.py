"""The synapses of Simbrain 2 and 3 in terms of our links."""

import functools
from collections.abc import Callable
from typing import Any

from simgui import rules
from simgui.errors import InvalidValue
from simgui.formats.simbrain.draft import Fields, Style
from simgui.formats.simbrain.markup import Node, letters
from simgui.formats.simbrain.neuron_rules import MILLISECOND, Dialect
from simgui.formats.simbrain.report import Report


@functools.lru_cache(maxsize=256)
def _shared(rule: Any, **fields: Any) -> rules.LearningRule:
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
_STATIC = ("", "none", "static", "clamped")
# For each spike responder, the field with its height and the field with how long it lasts.
_RESPONDERS = {
    "jumpanddecay": ("jumpHeight", "timeConstant"),
    "convolvedjumpanddecay": ("jumpHeight", "timeConstant"),
    "step": ("responseHeight", "responseDuration"),
    "riseanddecay": ("maximumResponse", "timeConstant"),
}


def link_style(synapse: Node, name: str, dialect: Dialect, report: Report, *, spikes: bool) -> Style:
    """`spikes` says whether it joins two spiking neurons."""
    learning = _learning(synapse if dialect.version == 2 else synapse["learningRule"], synapse, name, report)
    style = Style(learning, synapse.flag("frozen"), max(synapse.number("delay"), 0))
    if not synapse.flag("enabled", True):
        report.add("Links that were switched off have a weight of 0, and are frozen", name)
        return style._replace(frozen=True, height=0.0)
    if not spikes:
        return style
    responder = synapse["spikeResponder"]
    if not responder.kind.endswith("jumpanddecay"):
        report.add(f"The {responder.title or 'missing'} spike responder is a jump that fades", name)
    height, duration = _RESPONDERS.get(responder.kind, ("", ""))
    fading = responder.number(duration, responder.number("responseTime", 1.0) * dialect.step) / dialect.step
    return style._replace(height=responder.number(height, 1.0), fading=max(fading, 0))


def _learning(node: Node, synapse: Node, name: str, report: Report) -> rules.LearningRule | None:
    title = node.text("rule", "None")[:100] if node.kind == "standardsynapse" else node.title.removesuffix("Rule")
    kind = letters(title).removesuffix("synapse")
    if kind in _STATIC:
        return None
    if kind not in _RULES:
        report.add(f"The {title} learning rule has no counterpart, so these links keep their weight", name)
        return None
    bounds = {"lower": synapse.number("lowerBound", -10.0), "upper": synapse.number("upperBound", 10.0)}
    try:
        return _RULES[kind](node, node.number("learningRate", node.number("momentum", 1.0)), bounds)
    except InvalidValue as error:
        report.add(f"Links with the {title} rule keep their weight where a setting does not fit: {error}", name)
        return None
