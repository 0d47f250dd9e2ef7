"""Typed neurons and synapses in the window: their editor, their rows in forms, and the library's place in the menus."""

from typing import TYPE_CHECKING

from simgui.editing.links import Links
from simgui.editing.projections import Projections
from simgui.gui.equations.editor import EquationEditor
from simgui.gui.equations.rows import rows_of_equations, weight_for
from simgui.gui.equations.summary import Summary
from simgui.gui.forms import editors, rows
from simgui.gui.forms.rows import different_values
from simgui.gui.shell.actions import Action
from simgui.gui.shell.waiting import long_edit
from simgui.rules import Equations, library
from simgui.rules.catalogue import LIBRARY
from simgui.rules.typed import TypedModel

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

rows.row_makers["equations"] = rows_of_equations
editors.editor_makers["equations"] = Summary

_ICONS = {
    "hodgkin-huxley": "gate",
    "traub-miles": "triangle-outline",
    "wang-buzsaki": "waveform",
    "morris-lecar": "chart-bell-curve",
    "fitzhugh-nagumo": "vector-curve",
    "hindmarsh-rose": "barcode",
    "conductance-lif": "sawtooth-wave",
    "quadratic-if": "format-superscript",
    "exponential-if": "exponent",
    "wilson-cowan": "scale-balance",
    "continuous-rate": "chart-ppf",
    "kuramoto": "rotate-right",
}


def _neuron(name: str) -> Action:
    def add(window: Window) -> None:
        window.canvas.add_neuron(library(name))
        window.player.ready()

    entry = LIBRARY[name]
    tip = f"Equations to run or edit, from {entry.source}."
    return Action(
        f"add-{name}", f"Add {entry.title}", add, "Network/Add/Library", _ICONS.get(name, "function"), tip=tip
    )


def _links(window: Window) -> list[Links | Projections]:
    projections = window.session.selected(Projections)
    return [each for each in (window.session.selected(Links), projections[~projections.derived]) if len(each)]


def _synapse(name: str) -> Action:
    def give(window: Window) -> None:
        synapse, chosen = library(name), _links(window)
        changes = {"synapse_model": synapse, **weight_for(synapse)}
        long_edit(window, window.sim, "Change synapse model", lambda: [links.set(**changes) for links in chosen])
        window.player.ready()

    entry = LIBRARY[name]
    tip = f"Give the selected links these equations, from {entry.source}."
    return Action(
        f"synapse-{name}", entry.title, give, "Network/Synapse from Library", "function", enabled=_links, tip=tip
    )


def _typed(window: Window) -> tuple[str, str] | None:
    """The table and the field of the first thing in the selection that has equations."""
    for things in window.session.selection:
        for field in ("rule", "synapse_model"):
            first = next(iter(things[:1].different(field)), None) if field in things.schema.model_fields else None
            if isinstance(first, TypedModel) and len(set(map(type, different_values(things, field)))) == 1:
                return things.table_name, field
    return None


def _edit(window: Window) -> None:
    if found := _typed(window):
        EquationEditor.showing(window.inspector.form_now(found[0]), found[1])


def actions() -> list[Action]:
    tip = "Change the equations of the selected neurons or links."
    return [
        Action(
            "edit-equations",
            "Edit Equations…",
            _edit,
            "Network",
            "function-variant",
            enabled=_typed,
            offered=_typed,
            tip=tip,
        ),
        *((_neuron if entry.family is Equations else _synapse)(name) for name, entry in LIBRARY.items()),
    ]
