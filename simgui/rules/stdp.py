"""Learning from the timing of spikes."""

from typing import Any, ClassVar

from simgui.rules.base import LearningRule
from simgui.rules.spiking import duration
from simgui.spec import param


class SpikeTimingRule(LearningRule):
    """Changes a weight at each spike of either end, by the other end's trace.

    A trace rises by 1 at a spike and decays: the source's with `tau_plus`, the target's with `tau_minus`. The source's
    spike counts when it arrives, after the link's delay. A link that was given a negative weight stays inhibitory.
    """

    on_spikes: ClassVar[bool] = True
    tau_plus: float = duration(0.02, "How long after a source's spike a target's spike strengthens the link.")
    tau_minus: float = duration(0.02, "How long after a target's spike a source's spike weakens the link.")
    nearest: bool = param(False, "Pair each spike only with the other end's latest one.", advanced=True)

    @staticmethod
    def at_source_spike(weight: float, target_trace: float, p: Any) -> float:
        raise NotImplementedError

    @staticmethod
    def at_target_spike(weight: float, source_trace: float, p: Any) -> float:
        raise NotImplementedError


class STDP(SpikeTimingRule, title="Spike timing (STDP)"):
    """Strengthens a link whose source fires just before its target, and weakens it in the opposite order."""

    kind = "stdp"
    rate: float = param(0.01, "What the closest pair of spikes adds to the weight.", ge=0)
    lower: float = param(0.0, "Learning never takes the weight below this. From 0 up, the bounds apply to its size.")
    depression: float = param(1.05, "How much stronger weakening is than strengthening.", ge=0)

    @staticmethod
    def at_source_spike(weight: float, target_trace: float, p: Any) -> float:
        return -p.rate * p.depression * target_trace

    @staticmethod
    def at_target_spike(weight: float, source_trace: float, p: Any) -> float:
        return p.rate * source_trace
