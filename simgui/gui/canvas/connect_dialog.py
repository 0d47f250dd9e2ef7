"""Asks how to connect two sets of neurons."""

from typing import Any

from PySide6.QtWidgets import QWidget

from simgui.gui.forms import Draft, FormDialog
from simgui.gui.session import Session
from simgui.gui.widgets import counted
from simgui.rules import LearningRule
from simgui.simulation.connecting import Pattern
from simgui.simulation.network import Neurons
from simgui.spec import param


class _Connection(Pattern):
    weight: float = param(0.5, "The weight of each new link.")
    learning: LearningRule | None = param(None, "How the new links learn.")


def offer_to_connect(parent: QWidget, session: Session, sources: Neurons, targets: Neurons) -> None:
    sim = session.sim

    def connect(how: _Connection) -> None:
        chance = how.probability if how.pattern == "random" else None
        options: dict[str, Any] = {"pattern": how.pattern, "probability": chance, "self_links": how.self_links}
        links = sim.connect(_in_reading_order(sources), _in_reading_order(targets), how.weight, how.learning, **options)
        session.select(links)
        session.say(f"Added {counted(len(links), 'link')}.")

    draft = Draft(
        _Connection(weight=sim.preferences.new_weight, learning=sim.preferences.new_learning, self_links=False)
    )
    intro = f"From {counted(len(sources), 'source')} to {counted(len(targets), 'target')}."
    FormDialog(parent, session, "Connect", draft, "Connect", connect, intro).open()


def _in_reading_order(neurons: Neurons) -> Neurons:
    """Along the longer side of the set, so that one-to-one links do not cross."""
    points = neurons.positions
    extent = points.max(axis=0) - points.min(axis=0)
    return neurons[points[:, extent.argmax()].argsort(kind="stable")]
