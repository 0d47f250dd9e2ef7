"""Learning from reward. Each link keeps an eligibility trace, and a modulator turns that into a change of weight."""

from typing import Any, ClassVar, Literal

from simgui.rules.arrays import Parameters
from simgui.rules.base import LearningRule, RateRule
from simgui.rules.spiking import duration
from simgui.rules.stdp import STDP
from simgui.rules.variables import Variable
from simgui.spec import param

ELIGIBILITY = Variable("eligibility", help="How much of the credit for a reward the link would get now.")
_FAR = 1e9


def discount(default: float) -> Any:
    return param(default, "γ: what a reward is worth one move earlier.", title="Discount (γ)", ge=0, le=1)


def trace_decay(default: float | None, **traits: Any) -> Any:
    help = "λ: how far back credit reaches, from only the last move at 0 to all of them at 1."
    return param(default, help, title="Trace decay (λ)", ge=0, le=1, **traits)


def _rate(default: float, help: str = "How fast the weight changes.") -> Any:
    return param(default, help, ge=0, le=1e6)


class ModulatedRule(LearningRule):
    """Changes a weight by its rate, times its modulator, times its eligibility trace.

    The modulator is the neuron that the link names or, if it names none, the environment's reward.
    """

    modulated: ClassVar[bool] = True

    def variables(self) -> tuple[Variable, ...]:
        return (ELIGIBILITY,)


class TraceRule(ModulatedRule):
    """A modulated rule for graded links. Subclasses give `credit`, and `trace_kept` among their `constants`."""

    per_move: ClassVar[bool] = True
    """Whether it acts once for each move of the environment, on what the source sends. If not, it acts at each step,
    on the source's activation."""

    traces: Literal["accumulating", "replacing"] = param(
        "accumulating", "A replacing trace never grows beyond 1, however often its link is used.", advanced=True
    )

    @staticmethod
    def credit(post: float, probability: float, chooses: bool) -> float:
        """What the trace gains for each unit of the source.

        `post` is the target's activation. If it `chooses`, it is in an action choice, where it had that `probability`.
        """
        raise NotImplementedError


class RewardHebbian(TraceRule, title="Reward-modulated Hebbian"):
    """Strengthens a link whose two ends were active together shortly before a reward."""

    kind = "reward-hebbian"
    equation = "rate × (modulator − baseline) × e; then e becomes trace_decay × e + x × y"
    per_move = False
    trace_decay: float = param(0.8, "The share of the eligibility trace that outlasts a step.", ge=0, le=1)
    baseline: float = param(0.0, "Taken off the modulator. Above 0, what goes unrewarded is unlearned.")

    def constants(self, dt: float) -> dict[str, float]:
        return {"trace_kept": self.trace_decay, "offset": self.baseline}

    @staticmethod
    def credit(post: float, probability: float, chooses: bool) -> float:
        return post


class _Discounted(TraceRule):
    rate: float = _rate(0.1)
    lower: float = param(-_FAR, "Learning never takes the weight below this.", advanced=True)
    upper: float = param(_FAR, "Learning never takes the weight above this.", advanced=True)
    discount: float = discount(0.95)
    trace_decay: float = trace_decay(0.0)

    def constants(self, dt: float) -> dict[str, float]:
        return {"trace_kept": self.discount * self.trace_decay, "offset": 0.0}


class TD(_Discounted, title="Temporal difference (TD)"):
    """Makes its target predict all the reward that is to come, by comparing each prediction with the next."""

    kind = "td"
    equation = "rate × δ × e, where δ = reward + γ × y − the last y; then e becomes γ × λ × e + x"
    off_policy: ClassVar[bool] = False
    """Whether it looks ahead to the best action, and not to the one that was chosen."""

    @staticmethod
    def credit(post: float, probability: float, chooses: bool) -> float:
        return post if chooses else 1.0


class SARSA(TD, title="SARSA"):
    """On links into an action choice, learns what each action is worth if the agent goes on exploring."""

    kind = "sarsa"
    equation = "as TD, with the value of the chosen action for y"


class QLearning(TD, title="Q-learning"):
    """On links into an action choice, learns what each action is worth if the best ones follow."""

    kind = "q-learning"
    equation = "as SARSA, but δ looks ahead to the best action, and exploring clears e"
    off_policy = True


class Actor(_Discounted, title="Actor (policy gradient)"):
    """On links into an action choice, favours what turned out better than expected. A critic's error modulates it."""

    kind = "actor"
    equation = "rate × modulator × e; then e becomes γ × λ × e + x × (y − its probability)"

    @staticmethod
    def credit(post: float, probability: float, chooses: bool) -> float:
        return post - probability if chooses else post


class DopamineSTDP(STDP, ModulatedRule, title="Dopamine-modulated STDP"):
    """The timing of spikes marks a link, and the weight follows that mark only while there is dopamine."""

    kind = "dopamine-stdp"
    equation = "rate × (modulator − baseline) × e × dt, where pairs of spikes change e as STDP would a weight"
    rate: float = _rate(1.0, "What a second adds to the weight, while the trace and the modulator are 1.")
    tau_eligibility: float = duration(1.0, "How long the mark of a pair of spikes lasts.")
    baseline: float = param(0.0, "Taken off the modulator.")


class PredictionError(RateRule, title="Prediction error"):
    """Shows how much better things went than expected. Its input is the reward, and it modulates a critic's links."""

    kind = "prediction-error"
    equation = "net + γ × the prediction − the last prediction, of the TD links that it modulates"

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        return net
