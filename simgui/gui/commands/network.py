"""The Network menu."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.errors import SimguiError
from simgui.gui.actions import Action
from simgui.gui.commands.edit import links, neurons
from simgui.gui.forms import FormDialog
from simgui.gui.widgets import counted
from simgui.rules import NeuronRule
from simgui.simulation.network import Levelled, Links, Neurons

if TYPE_CHECKING:
    from simgui.gui.window import Window


def _neurons_or_all(window: "Window") -> Neurons:
    return neurons(window) or window.sim.neurons


def _links_or_all(window: "Window") -> Links:
    """The selected links, or else those among the selected neurons, or else all."""
    return links(window) or window.sim.links_between(neurons(window), neurons(window)) or window.sim.links


def _on_levels(things: Callable[["Window"], Any], method: str, done: str) -> Callable[["Window"], None]:
    def run(window: "Window") -> None:
        chosen = things(window)
        getattr(chosen, method)()
        window.session.say(f"{done} {counted(len(chosen), chosen.level)}.")

    return run


def _nudged(window: "Window") -> Levelled:
    return neurons(window) or links(window)


def _nudge(window: "Window", increments: int) -> None:
    things = _nudged(window)
    with window.sim.edit(f"Change {things.level}", window.session.held_key):
        things.nudge(increments)


def _switch(
    id_: str, title: str, things: Callable[["Window"], Any], field: str, icon: str, key: str, tip: str
) -> Action:
    def on(window: "Window") -> bool:
        return bool(things(window)) and things(window).column(field).all()

    return Action(
        id_, title, lambda w: things(w).set(**{field: not on(w)}), "Network", icon, [key], "network", things, on, tip
    )


def _mark_sources(window: "Window") -> None:
    window.canvas.sources = neurons(window)
    if neurons(window):
        window.session.say(
            f"Marked {counted(len(neurons(window)), 'source')}. Now select the targets and press Connect."
        )


def _connect(window: "Window") -> None:
    """The first press marks the selection as sources, and the second connects them to the new selection."""
    canvas = window.canvas
    if not canvas.sources:
        return _mark_sources(window)
    canvas.offer_to_connect(canvas.sources, neurons(window))
    canvas.sources = canvas.sources[:0]
    return None


def _select_next(window: "Window", by: int) -> None:
    """Step through the neurons and then the links, so that the keyboard alone reaches each."""
    everything = [window.sim.neurons, window.sim.links]
    if not everything[0]:
        raise SimguiError("There are no neurons yet; press N to add one.")
    current, place = _nudged(window), -1 if by > 0 else 0
    if current:
        on_links = isinstance(current, Links)
        place = int(np.searchsorted(everything[on_links].ids, current.ids[0])) + on_links * len(everything[0])
    place = (place + by) % sum(map(len, everything))
    window.session.select(
        everything[0][place] if place < len(everything[0]) else everything[1][place - len(everything[0])]
    )


def _arranging(method: str, axis: str, title: str, icon: str) -> Action:
    def run(window: "Window") -> None:
        getattr(neurons(window), method)(axis)

    return Action(f"{method}-{axis}", title, run, "Network/Arrange", icon, enabled=lambda w: len(neurons(w)) > 1)


def _adding(kind: str, rule: Any) -> Action:
    return Action(
        f"add-{kind}",
        f"Add {rule.title()} Neuron",
        lambda w: w.canvas.add_neuron(rule()),
        "Network/Add",
        tip=rule.__doc__,
    )


def _preferences(window: "Window") -> None:
    FormDialog(window, window.session, "Network Preferences", window.sim.preferences).show()


def actions() -> list[Action]:
    menu, whole = "Network", "Acts on the selection, or on all if nothing is selected."
    return [
        Action(
            "add-neuron",
            "Add Neuron",
            lambda w: w.canvas.add_neuron(),
            menu,
            "plus-circle-outline",
            ["N"],
            "network",
            tip="Grows a row from the spot you last clicked.",
        ),
        *(_adding(kind, rule) for kind, rule in NeuronRule.kinds.items()),
        Action(
            "mark-sources", "Mark as Sources", _mark_sources, "|Network", keys=["1"], scope="network", enabled=neurons
        ),
        Action(
            "connect",
            "Connect…",
            _connect,
            menu,
            "ray-start-arrow",
            ["2"],
            "network",
            neurons,
            tip="Select the sources and press this; then select the targets and press it again.",
        ),
        Action(
            "toggle-input",
            "Toggle Input",
            lambda w: neurons(w).toggle_input(),
            "|Network",
            "import",
            ["I"],
            "network",
            neurons,
            tip="An input neuron smells one channel of the world.",
        ),
        Action(
            "toggle-output",
            "Toggle Output",
            lambda w: neurons(w).toggle_output(),
            menu,
            "export",
            ["O"],
            "network",
            neurons,
            tip="An output neuron moves the creature.",
        ),
        _switch(
            "clamp", "Clamp Neurons", neurons, "clamped", "lock-outline", "L", "A clamped neuron keeps its activation."
        ),
        _switch("freeze", "Freeze Weights", links, "frozen", "snowflake", "Shift+L", "A frozen link does not learn."),
        Action(
            "increase",
            "Increase",
            lambda w: _nudge(w, 1),
            "|Network",
            "",
            ["Up"],
            "network",
            _nudged,
            tip="Raises the selected activations or weights.",
        ),
        Action(
            "decrease",
            "Decrease",
            lambda w: _nudge(w, -1),
            menu,
            "",
            ["Down"],
            "network",
            _nudged,
            tip="Lowers the selected activations or weights.",
        ),
        Action(
            "randomise-activations",
            "Randomise Activations",
            _on_levels(_neurons_or_all, "randomise", "Randomised"),
            menu,
            "dice-5-outline",
            ["R"],
            "network",
            tip=whole,
        ),
        Action(
            "clear-activations",
            "Clear Activations",
            _on_levels(_neurons_or_all, "clear", "Cleared"),
            menu,
            "circle-off-outline",
            ["C"],
            "network",
            tip=whole,
        ),
        Action(
            "randomise-weights",
            "Randomise Weights",
            _on_levels(_links_or_all, "randomise", "Randomised"),
            menu,
            "shuffle-variant",
            ["Shift+R"],
            "network",
            tip=whole,
        ),
        Action(
            "clear-weights",
            "Clear Weights",
            _on_levels(_links_or_all, "clear", "Cleared"),
            menu,
            "eraser",
            ["Shift+C"],
            "network",
            tip=whole,
        ),
        Action(
            "restore-weights",
            "Restore Weights",
            _on_levels(_links_or_all, "restore", "Restored"),
            menu,
            "backup-restore",
            tip="Forgets what the links have learned.",
        ),
        _arranging("align", "horizontal", "Align in a Row", "align-vertical-center"),
        _arranging("align", "vertical", "Align in a Column", "align-horizontal-center"),
        _arranging("distribute", "horizontal", "Distribute Horizontally", "distribute-horizontal-center"),
        _arranging("distribute", "vertical", "Distribute Vertically", "distribute-vertical-center"),
        Action("select-next", "Select Next", lambda w: _select_next(w, 1), "", keys=["Right"], scope="network"),
        Action("select-previous", "Select Previous", lambda w: _select_next(w, -1), "", keys=["Left"], scope="network"),
        Action("network-preferences", "Network Preferences…", _preferences, "|Network", "tune-variant"),
    ]


def context_menu(window: "Window") -> list[str]:
    if neurons(window):
        return [
            *("toggle-input", "toggle-output", "clamp", "label", "|", "mark-sources", "connect", "|"),
            *("randomise-activations", "clear-activations", "|", "Network/Arrange", "copy", "duplicate", "delete"),
        ]
    if links(window):
        return ["freeze", "randomise-weights", "clear-weights", "restore-weights", "|", "delete"]
    return [
        "add-neuron",
        "Network/Add",
        "paste",
        "|",
        "select-all",
        "zoom-fit",
        "|",
        "export-network",
        "network-preferences",
    ]
