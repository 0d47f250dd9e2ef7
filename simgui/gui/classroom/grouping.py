"""Commands for groups of hand-placed neurons."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from simgui import rules
from simgui.editing.groups import Group, Groups
from simgui.editing.neurons import Neurons
from simgui.gui.canvas.selection import hand_placed
from simgui.gui.shell.actions import Action
from simgui.model.columns import unique
from simgui.model.network import NOBODY
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def _neurons(window: Window) -> Neurons:
    """The selected neurons that were placed by hand."""
    neurons = window.session.selected(Neurons)
    return neurons[~neurons.cells]


def _groups(window: Window) -> Groups:
    return hand_placed(window.session.selected(Groups))


def _members(window: Window) -> Neurons:
    neurons = window.session.selected(Neurons)
    grouped = neurons[neurons.column("group") != NOBODY]
    return grouped[~grouped.cells]


def _touched(window: Window) -> Groups:
    """The selected groups, and those of the selected neurons."""
    return Groups(window.sim, unique(np.append(_groups(window).ids, _members(window).column("group"))))


def _newcomers(window: Window) -> Neurons:
    """The selected neurons outside the one group that the selection picks out."""
    groups, neurons = _groups(window) or _touched(window), _neurons(window)
    return neurons[neurons.column("group") != groups.ids[0]] if len(groups) == 1 else neurons[:0]


def _arranged(window: Window) -> Neurons:
    return Neurons(window.sim, unique(np.append(_neurons(window).ids, _groups(window).neurons.ids)))


def _hopfield(window: Window) -> Group | None:
    """The Hopfield group in the selection or, failing that, the only one there is."""
    for groups in (_touched(window), window.sim.groups):
        found = groups[np.array([isinstance(role, rules.Hopfield) for role in groups.column("role")], bool)]
        if len(found):
            return found[0] if len(found) == 1 else None
    return None


def _group(window: Window) -> None:
    group = window.sim.group(_neurons(window))
    window.session.select(group)
    window.session.say(f"Grouped {counted(len(group), 'neuron')}. Name the group and choose its kind in the inspector.")


def _ungroup(window: Window) -> None:
    members = _touched(window).neurons
    _touched(window).ungroup()
    window.session.select(members)


def _join(window: Window) -> None:
    group, neurons = (_groups(window) or _touched(window))[0], _newcomers(window)
    group.join(neurons)
    window.session.say(f"Added {counted(len(neurons), 'neuron')} to {group.name}.")


def _store(window: Window, group: Group) -> None:
    with window.canvas.keeping_all_in_sight():
        group.store()
    window.session.say(f"Stored the pattern in {group.name}. Choose Add Noise, and then Recall.")


def _recall(window: Window, group: Group) -> None:
    def settle() -> None:
        settled = group.recall()
        window.session.say(f"{group.name} has settled." if settled else f"{group.name} does not settle.")

    window.player.stop()
    window.player.when_ready(settle)


def _add_noise(window: Window, group: Group) -> None:
    window.session.say(f"Flipped {counted(group.add_noise(), 'neuron')}. Now choose Recall.")


def _forget(window: Window, group: Group) -> None:
    group.forget()
    window.session.say(f"{group.name} has forgotten its patterns.")


def _on_memory(id_: str, title: str, run: Callable[[Window, Group], None], icon: str, tip: str) -> Action:
    def run_on_group(window: Window) -> None:
        if group := _hopfield(window):
            run(window, group)

    def offered(window: Window) -> bool:
        return (group := _hopfield(window)) is not None and group.ids[0] in _touched(window).ids

    return Action(
        id_,
        title,
        run_on_group,
        "Network/Hopfield",
        icon,
        enabled=_hopfield,
        tip=tip,
        offered=offered,
    )


def _arranging(layout: str, icon: str) -> Action:
    return Action(
        f"arrange-{layout}",
        f"Lay Out as a {layout.capitalize()}",
        lambda w: _arranged(w).arrange(layout),
        "|Network/Arrange" if layout == "line" else "Network/Arrange",
        icon,
        enabled=lambda w: len(_arranged(w)) > 1,
        tip="Puts the selected neurons, or a group's members, in order of age.",
    )


def actions() -> list[Action]:
    """The commands of Network > Groups, Arrange and Hopfield."""
    menu = "Network/Groups"
    return [
        Action(
            "group",
            "Group",
            _group,
            menu,
            "group",
            ["Ctrl+G"],
            enabled=_neurons,
            tip="Gives the selected neurons a name, and lets them act as one.",
            offered=lambda w: len(_neurons(w)) > 1 and not _touched(w),
        ),
        Action(
            "ungroup",
            "Ungroup",
            _ungroup,
            menu,
            "ungroup",
            ["Ctrl+Shift+G"],
            enabled=_touched,
            tip="Dissolves the group. Its neurons and links stay.",
            offered=_groups,
        ),
        Action(
            "join-group",
            "Join Group",
            _join,
            menu,
            "location-enter",
            enabled=_newcomers,
            tip="Select some neurons together with a group, or with one of its members.",
            offered=_newcomers,
        ),
        Action(
            "leave-group",
            "Leave Group",
            lambda w: _members(w).leave_group(),
            menu,
            "location-exit",
            enabled=_members,
            tip="Takes the selected neurons out of their group.",
            offered=_members,
        ),
        _arranging("line", "dots-horizontal"),
        _arranging("column", "dots-vertical"),
        _arranging("grid", "dots-grid"),
        _arranging("ring", "dots-circle"),
        _on_memory(
            "store-pattern",
            "Store Pattern",
            _store,
            "content-save-plus-outline",
            "Adds the present pattern to the weights.",
        ),
        _on_memory("noise-pattern", "Add Noise", _add_noise, "blur", "Flips 15% of the members, chosen at random."),
        _on_memory(
            "recall-pattern", "Recall", _recall, "head-lightbulb-outline", "Runs until the pattern stops changing."
        ),
        _on_memory(
            "forget-patterns",
            "Forget Patterns",
            _forget,
            "head-remove-outline",
            "Sets the weights among the members to 0.",
        ),
    ]
