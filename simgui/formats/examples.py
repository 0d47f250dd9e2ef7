"""The networks and worlds that come with the program, in teaching order."""

import functools
import itertools
import re
import tomllib
from importlib.resources import files
from pathlib import Path

TOPICS = {
    "First Steps": "first-steps logic-gates attractors rewind ask-a-dot",
    "Creatures": "braitenberg round-the-walls predator-and-prey sweep-a-forager",
    "Evolution": "evolve-a-forager arms-race pole-balancing",
    "Association and Memory": "hebbian-associator conditioning pattern-completion hopfield-memory "
    "interactive-activation",
    "Reward": "operant-conditioning dopamine-signal bandit cliff water-maze spiking-reinforcement",
    "Self-Organisation": "competitive-smells smell-map",
    "Training": "xor object-detector working-memory decision-task",
    "Training on Data": "draw-a-digit overfitting catastrophic-interference chaotic-series",
    "Looking Inside": "spirals word-classes flip-flop context-task",
    "Spiking Neurons": "lif-neuron rate-coding spike-encoders spiking-vehicle stdp cuba",
    "Neuron Dynamics": "action-potential type-i-and-ii fitzhugh-nagumo wilson-cowan",
    "Classic Circuits": "short-term-plasticity brunel-regimes wang-decision ring-attractor polychronisation",
    "Computing with Ensembles": "communication-channel addition squaring square-plus-y multiplication "
    "multiplication-saturated multiplication-radius-10",
    "Ensembles over Time": "integrator oscillator learning-a-function lesion-an-ensemble ensemble-creature",
    "Labs": "lab-first-network lab-logic-gates lab-forager lab-association lab-spiking lab-ensembles lab-training "
    "lab-reward lab-evolution",
    "Worlds": "lone-cheese two-smells cheeses-and-flowers picnic orchard maze",
}
UNSORTED = "More"
_ORDER = " ".join(TOPICS.values()).split()
_CAPITALS = {"cuba", "ii", "lif", "stdp", "xor"}
_NAMES = {"fitzhugh-nagumo": "FitzHugh-Nagumo", "wilson-cowan": "Wilson-Cowan"}
_MINOR_WORDS = {"a", "an", "and", "of", "the", "plus"}


def _bundled(package: str, suffix: str) -> dict[str, Path]:
    found = {path.stem: path for path in sorted(Path(str(files(package))).glob(f"*{suffix}"))}
    return {name: found[name] for name in (*_ORDER, *found) if name in found}


def networks() -> dict[str, Path]:
    return _bundled("simgui.networks", ".net")


def worlds() -> dict[str, Path]:
    return _bundled("simgui.worlds", ".wld")


def by_topic() -> dict[str, list[str]]:
    bundled = networks() | worlds()
    topics = {topic: [name for name in names.split() if name in bundled] for topic, names in TOPICS.items()}
    topics[UNSORTED] = [name for name in bundled if name not in _ORDER]
    return {topic: names for topic, names in topics.items() if names}


def title(name: str) -> str:
    if name in _NAMES:
        return _NAMES[name]
    words = name.replace("lab-", "lab:-", name.startswith("lab-")).split("-")
    return " ".join(w.upper() if w in _CAPITALS else w if w in _MINOR_WORDS else w.capitalize() for w in words)


@functools.cache
def summary(name: str) -> str:
    """The first sentence of its notes. They stand before the first section, so only that much is read."""
    network = Path(str(files("simgui.networks"))) / f"{name}.net"
    with (network if network.exists() else worlds()[name]).open(encoding="utf-8") as lines:
        notes = tomllib.loads("".join(itertools.takewhile(lambda line: line[0] != "[", lines))).get("notes") or ""
    return re.split(r"(?<=\.)\s", notes if isinstance(notes, str) else notes[0], maxsplit=1)[0]
