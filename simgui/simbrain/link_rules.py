"""The synapses of Simbrain 2 and 3 in terms of our links."""

import functools
from collections.abc import Callable

from simgui import rules
from simgui.errors import InvalidValue
from simgui.simbrain.draft import Fields, Style, Unit
from simgui.simbrain.markup import Node, letters
from simgui.simbrain.neuron_node import Dialect
from simgui.simbrain.report import Report
from simgui.simbrain.typed_links import TypedLink, has_trace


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


_RULES: dict[str, Callable[[Node, float, Fields], rules.LearningRule]] = {
    "hebbian": _hebbian,
    "oja": _oja,
    "hebbiancpca": lambda node, rate, bounds: _shared(rules.CPCA, rate=rate, **bounds),
    "hebbianthreshold": _threshold,
}
_DEFAULT_RATES = {"hebbian": 1.0, "oja": 0.1, "hebbiancpca": 1.0, "hebbianthreshold": 0.1, "stdp": 0.01}
_STATIC = ("", "none", "static", "clamped")


def link_style(synapse: Node, name: str, dialect: Dialect, report: Report, source: Unit, target: Unit) -> Style:
    """The learning rule, delay and spike response of a synapse. Differences go into `report` under `name`."""
    rule, link = synapse if dialect.version == 2 else synapse["learningRule"], TypedLink(source, target)
    title = rule.text("rule", "None")[:100] if rule.kind == "standardsynapse" else rule.title.removesuffix("Rule")
    kind, bounds = letters(title).removesuffix("synapse"), _bounds(synapse, source.polarity)
    style = Style(None, synapse.flag("frozen"), max(synapse.number("delay"), 0))
    if kind == "stdp" and source.rule.spikes and target.rule.spikes:
        link.learn_from_timing(rule, _rate(rule, kind, name, report), bounds)
        if style.delay:
            report.add("STDP on a delayed link pairs spikes as one arrives, not as it leaves", name)
    elif kind == "trace" and has_trace(source) and has_trace(target):
        link.learn_from_traces(rule.number("learningRate", rule.number("momentum", 1.0)), bounds)
    elif kind == "signal":
        link.carry_signal(rule.text("label"))
    elif kind not in (*_STATIC, "stdp", "trace"):  # Simbrain skips those two between other neurons
        style = style._replace(learning=_learning(rule, title, kind, bounds, name, report))
    if not synapse.flag("enabled", True):
        report.add("Links that were switched off have a weight of 0, and are frozen", name)
        return style._replace(frozen=True, height=0.0)
    responder = synapse["spikeResponder"]
    if source.rule.spikes and target.responds and responder and not link.respond(responder, dialect):
        report.add(f"The {responder.title} spike responder has no counterpart, so links carry the voltage", name)
    try:
        model = link.model()
    except InvalidValue as error:
        report.add(f"Links carry only their source's output where a setting does not fit: {error}", name)
        return style
    if model and style.delay and link.signal != "response":
        report.add("Links that are typed as equations delay only spikes, and carry other signals at once", name)
        style = style._replace(delay=style.delay * model.takes_spikes)
    return style._replace(model=model, response=link.carried_on(synapse.number("psr"), dialect.step))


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


def _learning(
    node: Node, title: str, kind: str, bounds: Fields, name: str, report: Report
) -> rules.LearningRule | None:
    if kind not in _RULES:
        report.add(f"The {title} learning rule has no counterpart, so these links keep their weight", name)
        return None
    if kind == "hebbiancpca" and node.kind != "hebbiancpcarule":
        report.add("CPCA links lack Simbrain 2's maximum weight and contrast enhancement", name)
    if node.flag("useSlidingOutputThreshold"):
        report.add("A sliding threshold starts at 0, not at its saved value", name)
    try:
        return _RULES[kind](node, _rate(node, kind, name, report), bounds)
    except InvalidValue as error:
        report.add(f"Links with the {title} rule keep their weight where a setting does not fit: {error}", name)
        return None
