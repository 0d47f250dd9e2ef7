"""Network > Insert: a dialog for each ready-made network."""

from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from simgui.classroom.ready_made import ReadyMade, free_name, is_free_corner
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.shell.actions import Action
from simgui.gui.shell.waiting import long_edit
from simgui.model.network import Name, unique_name
from simgui.spec import Spec
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_ICONS = {
    "winner-take-all": "podium-gold",
    "competitive": "scatter-plot-outline",
    "self-organising-map": "grid",
    "hopfield": "head-lightbulb-outline",
    "simple-recurrent": "autorenew",
    "controller": "steering",
}


def _heading(network: type[ReadyMade]) -> str:
    return f"{network.title()} network".title()


def _ask(window: Window, network: type[ReadyMade]) -> None:
    sim = window.sim

    def insert(filled: Spec) -> None:
        spot = window.canvas.next_spot()
        build = partial(sim.insert, network.kind, at=spot if is_free_corner(sim, spot) else None, **dict(filled))
        groups = long_edit(window, sim, f"Insert {network.title()} network", build)
        window.canvas.present(groups)
        window.canvas.fit()
        window.session.say(f"Added {counted(len(groups.neurons), 'neuron')}. {network.advice}")

    fields: dict[str, Any] = {name: (field.annotation, field) for name, field in network.model_fields.items()}
    named = create_model(network.__name__, __base__=Spec, name=(Name, unique_name()), **fields)
    draft = Draft(named(name=free_name(sim, network.stem)))
    about = network.__doc__ or ""
    FormDialog(window, window.session, f"Insert {_heading(network)}", draft, "Insert", insert, about).open()


def _inserting(network: type[ReadyMade]) -> Action:
    title, tip = f"{_heading(network)}…", network.__doc__ or ""
    icon = _ICONS.get(network.kind, "graph-outline")
    return Action(f"insert-{network.kind}", title, lambda w: _ask(w, network), "Network/Insert", icon, tip=tip)


def actions() -> list[Action]:
    """A command for each registered ready-made network."""
    return [_inserting(network) for network in ReadyMade.kinds.values()]
