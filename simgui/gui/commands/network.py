"""The Network menu."""

from collections.abc import Callable
from operator import methodcaller
from typing import TYPE_CHECKING

import numpy as np

from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.editing.projections import Projections
from simgui.gui.canvas.selection import Placement, all_neurons
from simgui.gui.commands import adding, keyboard
from simgui.gui.commands.edit import groups, links, neurons, placed, projections
from simgui.gui.commands.settings import settings_form, switch
from simgui.gui.shell.actions import Action
from simgui.gui.shell.waiting import long_edit
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def _members(window: Window) -> Neurons:
    return all_neurons(window.session)


def _has_neurons(window: Window) -> bool:
    return bool(neurons(window) or groups(window))


def _weighted(window: Window) -> list[Rows]:
    return [handle for handle in (links(window), projections(window)) if handle]


def _neurons_or_all(window: Window) -> list[Rows]:
    """Without a stimulus's cells, whose activations follow from the time."""
    sim, chosen = window.sim, _members(window)
    return [chosen[~np.isin(chosen.column("group"), sim.model.given_groups)] if chosen else sim.neurons]


def _links_or_all(window: Window) -> list[Rows]:
    """The selected links and projections, or else those within the selection, or else all."""
    if chosen := _weighted(window):
        return chosen
    sim, members = window.sim, _members(window)
    within = np.ones(len(sim.projections), bool)
    for end in ("source", "target"):
        in_group = np.isin(sim.projections.column(f"{end}_group"), groups(window).ids)
        within &= in_group | np.isin(sim.projections.column(f"{end}_neuron"), members.ids)
    among = [handle for handle in (sim.links_between(members, members), sim.projections[within]) if handle]
    return among or [sim.links, sim.projections]


def _edit_each(window: Window, title: str, things: list[Rows], edit: Callable[[Rows], object]) -> None:
    long_edit(window, window.sim, title, lambda: [edit(handle) for handle in things])


def _on_levels(things: Callable[[Window], list[Rows]], method: str, done: str) -> Callable[[Window], None]:
    def run(window: Window) -> None:
        chosen = things(window)
        _edit_each(window, f"{method.capitalize()} {chosen[0].level}s", chosen, methodcaller(method))
        count = sum(sum(p.size for p in each) if isinstance(each, Projections) else len(each) for each in chosen)
        window.session.say(f"{done} {counted(count, chosen[0].level)}.")

    return run


def _nudged(window: Window) -> list[Rows]:
    return [handle for handle in (neurons(window), groups(window)) if handle] or _weighted(window)


def _nudge(window: Window, increments: int) -> None:
    things = _nudged(window)
    with window.sim.edit(f"Change {things[0].level}", window.session.held_key):
        for handle in things:
            if isinstance(handle, Neurons):  # members change with their selected group, and not twice
                handle = handle[~np.isin(handle.column("group"), groups(window).ids)]
            handle.nudge(increments)


def _switch(
    id_: str, title: str, things: Callable[[Window], list[Rows]], field: str, icon: str, key: str, tip: str
) -> Action:
    def on(window: Window) -> bool:
        chosen = things(window)
        # It is asked after every edit, and the first of each mostly settles it.
        return bool(chosen) and all(each[:1].column(field)[0] and each.column(field).all() for each in chosen)

    def run(window: Window) -> None:
        _edit_each(window, title, things(window), methodcaller("set", **{field: not on(window)}))

    return Action(id_, title, run, "Network", icon, [key], "network", things, on, tip)


def _clampable(window: Window) -> list[Rows]:
    return [members] if (members := _members(window)) else []


def _lesionable(window: Window) -> list[Rows]:
    """A lasso catches the links among its neurons too, but it is the neurons that are meant."""
    return _clampable(window) or _weighted(window)


def _toggling(side: str, menu: str, icon: str, tip: str) -> Action:
    def run(window: Window) -> None:
        toggle = methodcaller(f"toggle_{side}", window.world.wiring_name)
        _edit_each(window, f"Toggle {side}", [_members(window)], toggle)

    keys = [side[0].upper()]
    return Action(f"toggle-{side}", f"Toggle {side.title()}", run, menu, icon, keys, "network", _has_neurons, tip=tip)


def _mark_sources(window: Window) -> None:
    window.canvas.sources = window.session.selection
    count = sum(map(len, window.canvas.sources))
    window.session.say(f"Marked {counted(count, 'source')}. Now select the targets and press 2, or choose Connect.")


def _connect(window: Window) -> None:
    """The first press marks the selection as sources, and the second connects them to the new selection."""
    canvas = window.canvas
    if canvas.sources:
        canvas.offer_to_connect(canvas.sources, window.session.selection)
        canvas.sources = []
    else:
        _mark_sources(window)


def _arranging(method: str, axis: str, title: str, icon: str) -> Action:
    def run(window: Window) -> None:
        placement = Placement(window.session, window.canvas.picture.scene())
        if len(placement.centres) > 1:
            getattr(placement, method)(axis)

    return Action(
        f"{method}-{axis}", title, run, "Network/Arrange", icon, enabled=lambda w: sum(map(len, placed(w))) > 1
    )


def _take_brush(window: Window) -> None:
    window.canvas.brushing = not window.canvas.brushing
    hint = "Drag to paint activation, and hold Shift to erase. B puts the brush down."
    window.session.say(hint if window.canvas.brushing else "")


def actions() -> list[Action]:
    menu, levels = "Network", "Network/Activations and Weights"
    whole = "Acts on the selection, or on all if nothing is selected."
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
        *adding.actions(),
        Action(
            "mark-sources",
            "Mark as Sources",
            _mark_sources,
            "|Network",
            keys=["1"],
            scope="network",
            enabled=_has_neurons,
        ),
        Action(
            "connect",
            "Connect…",
            _connect,
            menu,
            "ray-start-arrow",
            ["2"],
            "network",
            _has_neurons,
            tip="Select the sources and press this; then select the targets and press it again.",
        ),
        _toggling("input", "|Network", "import", "An input neuron senses one channel of the world."),
        _toggling("output", menu, "export", "An output neuron acts in the world."),
        _switch(
            "clamp",
            "Clamp Neurons",
            _clampable,
            "clamped",
            "lock-outline",
            "L",
            "A clamped neuron keeps its activation.",
        ),
        _switch(
            "freeze", "Freeze Weights", _weighted, "frozen", "snowflake", "Shift+L", "A frozen link does not learn."
        ),
        _switch(
            "lesion", "Lesion", _lesionable, "lesioned", "flash-off", "X", "Switches the selection off, or on again."
        ),
        Action(
            "heal",
            "Heal All",
            lambda w: long_edit(w, w.sim, "Heal", w.sim.heal),
            menu,
            "bandage",
            tip="Switches all that is lesioned on again.",
        ),
        Action(
            "restore-weights",
            "Restore Weights",
            _on_levels(_links_or_all, "restore", "Restored"),
            "|Network",
            "backup-restore",
            tip="Forgets what the links have learned.",
        ),
        Action(
            "increase",
            "Increase",
            lambda w: _nudge(w, 1),
            levels,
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
            levels,
            "",
            ["Down"],
            "network",
            _nudged,
            tip="Lowers the selected activations or weights.",
        ),
        Action(
            "brush",
            "Paint Activation",
            _take_brush,
            f"|{levels}",
            "brush",
            ["B"],
            "network",
            checked=lambda w: w.canvas.brushing,
            tip="Drag over neurons and cells to make them active. Shift erases.",
        ),
        Action(
            "randomise-activations",
            "Randomise Activations",
            _on_levels(_neurons_or_all, "randomise", "Randomised"),
            levels,
            "dice-5-outline",
            ["R"],
            "network",
            tip=whole,
        ),
        Action(
            "clear-activations",
            "Clear Activations",
            _on_levels(_neurons_or_all, "clear", "Cleared"),
            levels,
            "circle-off-outline",
            ["C"],
            "network",
            tip=whole,
        ),
        Action(
            "randomise-weights",
            "Randomise Weights",
            _on_levels(_links_or_all, "randomise", "Randomised"),
            f"|{levels}",
            "shuffle-variant",
            ["Shift+R"],
            "network",
            tip=whole,
        ),
        Action(
            "clear-weights",
            "Clear Weights",
            _on_levels(_links_or_all, "clear", "Cleared"),
            levels,
            "numeric-0-circle-outline",
            ["Shift+C"],
            "network",
            tip=whole,
        ),
        _arranging("align", "horizontal", "Align in a Row", "align-vertical-center"),
        _arranging("align", "vertical", "Align in a Column", "align-horizontal-center"),
        _arranging("distribute", "horizontal", "Distribute Horizontally", "distribute-horizontal-center"),
        _arranging("distribute", "vertical", "Distribute Vertically", "distribute-vertical-center"),
        *keyboard.ACTIONS,
        switch(
            "show-links",
            "Show Links",
            "preferences.show_links",
            "View",
            keys=["H"],
            scope="network",
            tip="Hidden links still carry signals.",
        ),
    ]


PREFERENCES = settings_form("network-preferences", "Network Preferences", "preferences", "Network")


def context_menu(window: Window) -> list[str]:
    fitting = ["Plot", *window.registry.offered(), "|"]
    if _has_neurons(window):
        arranging = ["Network/Arrange"] if groups(window) or sum(map(len, placed(window))) > 1 else []
        return [
            *("toggle-input", "toggle-output", "clamp", "lesion", "label", "|", "connect", "select-links-in", "|"),
            *("randomise-activations", "clear-activations", "|", *fitting, *arranging, "copy", "duplicate", "delete"),
        ]
    if _weighted(window):
        return ["freeze", "lesion", "randomise-weights", "clear-weights", "restore-weights", "|", *fitting, "delete"]
    if placed(window):
        return ["label", "Network/Arrange", "copy", "duplicate", "delete"]
    return [
        *("add-neuron", "Network/Add", "paste", *window.registry.offered(), "|"),
        *("select-all", "zoom-fit", "show-links", "|", "export-network", "network-preferences"),
    ]
