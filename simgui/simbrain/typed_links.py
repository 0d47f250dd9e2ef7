"""Simbrain's spike responders, STDP and other links that do more than carry a weighted output, as equations."""

import functools
import math
from dataclasses import dataclass, field

from simgui import rules
from simgui.equations.quantities import Constants
from simgui.simbrain.draft import Fields, Unit
from simgui.simbrain.markup import Node
from simgui.simbrain.neuron_node import Dialect
from simgui.simbrain.typed_neurons import step_map

# By `Unit.sums`, what a link adds up in its target. It carries `signal`, and its source's value is `value`.
_SUMS = {
    "": {"input": "{signal}"},
    "delta rule": {"input": "{signal}"},
    "by sign": {"positive": "max({signal}, 0)", "negative": "min({signal}, 0)"},
    "by the weight's sign": {"positive": "(w > 0)*w*{value}", "negative": "(w <= 0)*w*{value}"},
    "squashed": {"input": f"w*{2 / math.pi}*arctan({math.pi / 2}*steepness_post*{{value}})"},
    "phases": {"pull": "w*sin({value} - x_post)", "sources": "1"},
    **{
        name: {
            "factors": "1",
            "zeros": f"1*({factor} == 0)",
            "negatives": f"1*({factor} < 0)",
            "logarithm": f"log(abs({factor}) + ({factor} == 0))",
        }
        for name, factor in (("product", "{value}"), ("weighted product", "{signal}"))
    },
}
_PAIRING = """gap = order*(last_pre - last_post)
change = where(gap < 0, gain*exp(gap / tau_plus), where(gap > 0, -loss*exp(-gap / tau_minus), change))
w = clip(w + {when}where(w < 0, -change, change), lower, upper)"""
_SIGNALS = {"getTrace": "trace_pre", "getDifference": "(activation_pre - trace_pre)"}


@dataclass
class TypedLink:
    """The equations of a link, as they are gathered. It needs none while it only carries its weighted signal."""

    source: Unit
    target: Unit
    signal: str = ""
    lines: list[str] = field(default_factory=list)
    on_pre: list[str] = field(default_factory=list)
    on_post: str = ""
    constants: Fields = field(default_factory=dict)
    teaches: bool = False
    fades: bool = False
    """Whether its response is a variable, which a file saves."""

    def learn_from_timing(self, rule: Node, rate: float, bounds: Fields) -> None:
        """Each spike pairs the two ends' latest ones. Spikes in one step repeat the last change, once."""
        self.lines.append("change : 1")
        self.on_pre.append(_PAIRING.format(when=""))
        self.on_post = _PAIRING.format(when="(gap != 0)*")
        self.constants |= bounds | {"order": 1 if rule.flag("hebbian", True) else -1}
        self.constants |= {"gain": rate * rule.number("W__plus", 10), "loss": rate * rule.number("W__minus", 10)}
        self.constants |= {"tau_plus": rule.number("tau__plus", 30), "tau_minus": rule.number("tau__minus", 60)}

    def learn_from_traces(self, rate: float, bounds: Fields) -> None:
        self.lines.append(step_map(w="clip(w + rate*earlier_pre*(x_post - trace_post), lower, upper)"))
        self.constants |= bounds | {"rate": rate}

    def carry_signal(self, label: str) -> None:
        """Version 2's signal synapse teaches an LMS neuron, or passes on what its label names in a trace neuron."""
        if self.target.sums == "delta rule":
            self.teaches = True
        elif label in _SIGNALS and has_trace(self.source):
            self.signal = f"(t > 0*ms)*w*{_SIGNALS[label]}"

    def respond(self, responder: Node, dialect: Dialect) -> bool:
        """Returns whether it knows this spike responder. Version 2 gives rates for each step in place of times."""
        number, step, kind = responder.number, dialect.step, responder.kind
        if kind in ("jumpanddecay", "convolvedjumpanddecay", "udf"):
            fading = responder["spikeDecay"] if kind == "udf" else responder
            tau = fading.number("timeConstant", step / (number("decayRate") or step / 3))
            self.constants |= {"height": fading.number("jumpHeight", 1), "base": fading.number("baseLine"), "tau": tau}
            self.lines += [step_map(response="response + dt/ms*(base - response) / tau", old="response")]
            self.on_pre.append("response = height*w" if kind == "jumpanddecay" else "response = old + height*w")
            self.fades = True
            if kind == "udf":
                self._add_short_term_plasticity(responder)
        elif kind == "step":
            duration = number("responseDuration", number("responseTime", 1) * step)
            self.constants |= {"height": number("responseHeight", 1), "duration": _counted_down(duration, step) * step}
            self.lines += ["dleft/dt = -min(left / dt, 1 / ms) : 1", "response = height*w*(left > 1e-9) : 1"]
            self.on_pre.append("left = duration")
        elif kind == "riseanddecay":
            tau = number("timeConstant", number("decayRate", 0.1) * step / 0.01)
            self.constants |= {"height": number("maximumResponse", 1), "tau": tau}
            rises = f"next = level + dt/ms*({math.e}*height*next_rise*(1 - level) - level) / tau : 1"
            ahead = "next_rise = rise*(1 - dt/ms / tau) : 1", rises, "response = w*next : 1"
            self.lines.append(step_map(*ahead, rise="next_rise", level="next"))
            self.on_pre.append("rise = 1")
        elif kind in ("probabilisticresponder", "probabilistic"):
            self.constants |= {"height": number("responseValue", 1), "chance": number("activationProbability", 0.5)}
            self.lines.append(step_map(response="0"))
            self.on_pre.append("response = height*w*(rand() < chance)")
        else:
            return False
        self.signal = "response"
        return True

    def _add_short_term_plasticity(self, responder: Node) -> None:
        """Short-term plasticity. Both variables are kept as their distance from where they start."""
        self.lines += ["more_used : 1", "spent : 1", "arrival : second"]
        self.on_pre[-1] = """use = U + (U + more_used)*(1 - U)*exp((arrival - t) / (F*ms))
spent = (1 - (1 - spent)*(1 - use))*exp((arrival - t) / (D*ms))
more_used = use - U
arrival = t
response = old + w*use*(1 - spent)"""
        self.constants |= {name: responder.number(name, usual) for name, usual in (("U", 0.5), ("D", 1100), ("F", 50))}

    def carried_on(self, saved: float, step: float) -> float:
        """What a saved response has faded to when the first step reads it."""
        return saved + step * (self.constants["base"] - saved) / (self.constants["tau"] or step) if self.fades else 0.0

    def model(self) -> rules.Synapse | None:
        """Simbrain's weighted input from a spiking neuron is its voltage times the weight."""
        spikes, sums = self.source.rule.spikes, self.target.sums
        if not (self.signal or self.lines or spikes or sums):
            return None
        value = "v_pre" if spikes else "output_pre"
        added = {"target": value, "teachers": "1"} if self.teaches else _SUMS[sums]
        signal = self.signal or f"w*{value}"
        lines = [
            f"{name}_post = {each.format(signal=signal, value=value)} : 1 (summed)" for name, each in added.items()
        ]
        if sums == "delta rule" and not self.teaches:
            lines.append(step_map(w=f"w + rate_post*error_post*{value}"))
        texts = "\n".join([*self.lines, *lines]), "\n".join(self.on_pre), self.on_post
        return _shared(*texts, tuple(self.constants.items()))


def has_trace(unit: Unit) -> bool:
    return any(variable.name == "trace" for variable in unit.rule.variables())


def _counted_down(duration: float, step: float) -> int:
    """For how many steps Simbrain's timer stays above 0. Its rounding errors often add one."""
    if duration / step > 10_000:
        return math.ceil(duration / step)
    steps = 0
    while duration > 0:
        duration, steps = duration - step, steps + 1
    return steps


@functools.lru_cache(1024)
def _shared(equations: str, on_pre: str, on_post: str, constants: tuple[tuple[str, float], ...]) -> rules.Synapse:
    return rules.Synapse(
        equations=equations, on_pre=on_pre, on_post=on_post, method="euler", constants=Constants(dict(constants))
    )
