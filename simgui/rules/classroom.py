"""The neurons, learning rules and group dynamics of the classroom models."""

# ruff: noqa: I001
from simgui.rules.rate import Random, ReLU, Tanh
from simgui.rules.gradual import IAC, Decay, NakaRushton
from simgui.rules.hebbian import BCM, CPCA, Oja
from simgui.rules.competition import Cluster, Competitive, SelfOrganisingMap, WinnerTakeAll
from simgui.rules.hopfield import Hopfield

__all__ = [
    "BCM",
    "CPCA",
    "IAC",
    "Cluster",
    "Competitive",
    "Decay",
    "Hopfield",
    "NakaRushton",
    "Oja",
    "Random",
    "ReLU",
    "SelfOrganisingMap",
    "Tanh",
    "WinnerTakeAll",
]
