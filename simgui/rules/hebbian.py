"""Learning from coincident activity."""

from typing import Any

from simgui.rules.base import LearningRule


class Hebbian(LearningRule):
    """Strengthens a link whose two ends are active together."""

    kind = "hebbian"

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Any) -> float:
        return p.rate * pre * post


class AntiHebbian(LearningRule, title="Anti-Hebbian"):
    """Weakens a link whose two ends are active together."""

    kind = "anti-hebbian"

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Any) -> float:
        return -p.rate * pre * post
