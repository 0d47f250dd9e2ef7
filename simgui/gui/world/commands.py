"""The World menu."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QCursor

from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.environments.smell.parts import CREATURES
from simgui.environments.smell.world import Creatures, WorldObjects
from simgui.gui.commands.keyboard import DIRECTIONS, next_among
from simgui.gui.commands.settings import settings_form, switch
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.shell.actions import Action
from simgui.gui.shell.waiting import long_edit
from simgui.model.columns import mapped
from simgui.model.environment import DEFAULT_KIND
from simgui.model.wiring import COMPASS, Drive, Probe
from simgui.model.world import LOOKS, SIGNATURES, Food
from simgui.plots.entries import PlotKind

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

# The letters round S, the keypad's digits, and what the keypad sends without Num Lock.
_KEYS = ("W 8 Up", "E 9 PgUp", "D 6 Right", "C 3 PgDown", "X 2 Down S", "Z 1 End", "A 4 Left", "Q 7 Home")
_ADD_MENU, _WIRING_MENU = "World/Add", "World/Wiring"
_SHIFT = 10
_ROLES = "sensor", "motor"


def _bodies(window: Window) -> list[Rows]:
    return [things for things in window.session.selection if isinstance(things, WorldObjects | Creatures)]


def _edible(window: Window) -> bool:
    return bool(_bodies(window)) and all(things.food.astype(bool).all() for things in _bodies(window))


def _toggle_edible(window: Window) -> None:
    edible = _edible(window)
    with window.sim.edit("Change food"):
        for things in _bodies(window):
            things[things.food.astype(bool) == edible].set(food=None if edible else Food())


def _rewirable(window: Window) -> bool:
    if len(window.sim.model[CREATURES]) == 1:
        return False
    return any(_wired(window, column) for column in _ROLES)


def _wired(window: Window, column: str) -> Neurons:
    neurons = window.session.selected(Neurons)
    return neurons[neurons.filled(column)]


def _further(column: str, noun: str, role: Probe | Drive, intro: str) -> Action:
    def ask(window: Window) -> None:
        neurons = _wired(window, column)

        def add(role: Probe | Drive) -> None:
            def rewire() -> None:
                neurons.set(**{column: mapped(neurons.column(column), lambda old: old.replace(also=(*old.also, role)))})

            long_edit(window, window.sim, f"Add a further {noun.lower()}", rewire)

        draft = Draft(role.replace(creature=window.world.wiring_name))
        FormDialog(window, window.session, f"Add a Further {noun}", draft, "Add", add, intro).open()

    title = f"Add a Further {noun}…"
    return Action(f"further-{column}", title, ask, _WIRING_MENU, enabled=lambda w: _wired(w, column), tip=intro)


def _has_further(window: Window) -> bool:
    return any(each.also for column in _ROLES for each in _wired(window, column).different(column))


def _remove_further(window: Window) -> None:
    wired = {column: _wired(window, column) for column in _ROLES}

    def rewire() -> None:
        for column, neurons in wired.items():
            neurons.set(**{f"{column}.also": ()})

    long_edit(window, window.sim, "Remove further inputs and outputs", rewire)


def _wire_to_creature(window: Window) -> None:
    neurons, name = window.session.selected(Neurons), window.world.wiring_name
    long_edit(window, window.sim, "Wire to creature", lambda: neurons.wire_to(name))


def _select_next_in_world(window: Window) -> None:
    world = window.sim.world
    window.session.select(next_among(window, [world.objects, world.creatures, world.walls], 1))


def _walk_to_selected(window: Window) -> None:
    thing = window.session.selected(WorldObjects)[0]
    window.features["world"].walk_to(thing.x, thing.y)


def _moving_in_world(direction: str) -> Action:
    def run(window: Window) -> None:
        window.world.shift_selection(np.multiply(DIRECTIONS[direction], _SHIFT))

    title = f"Move {direction} in the World"
    return Action(f"move-{direction.lower()}-in-world", title, run, keys=[f"Ctrl+{direction}"], scope="world")


def _pushing(direction: str, keys: str) -> Action:
    title = f"Push {direction.title()}"
    return Action(
        f"push-{direction}",
        title,
        lambda w: w.features["world"].push(direction),
        "World/Push",
        keys=keys.split(),
        scope="world",
    )


def _adding(kind: str) -> Action:
    title = f"Add {kind.replace('-', ' ').title()}"
    return Action(f"add-{kind}", title, lambda w: w.world.add_object(kind), _ADD_MENU, f"sprite:{kind}")


def _adding_creature(number: int, look: str) -> Action:
    menu, tip = _ADD_MENU if number else f"|{_ADD_MENU}", "Another creature, to wire to neurons of its own."
    return Action(
        f"add-{look}", f"Add {look.title()}", lambda w: w.world.add_creature(look), menu, f"sprite:{look}", tip=tip
    )


def _choose_object(window: Window) -> None:
    window.world.spot = None
    window.menus[_ADD_MENU].popup(QCursor.pos())


def _showing(what: str, title: str, menu: str, icon: str, tip: str) -> Action:
    return switch(f"show-{what}", title, f"world.show_{what}", menu, icon, tip=tip)


_FURTHER = [
    _further("sensor", "Input", Probe(), "What it senses is added to what the selected inputs sense already."),
    _further("motor", "Output", Drive(), "The selected outputs drive this movement as well as their own."),
    Action("remove-further", "Remove Further Inputs and Outputs", _remove_further, _WIRING_MENU, enabled=_has_further),
]
_OF_SMELL_WORLD = [
    Action("add-object", "Add Object or Creature", _choose_object, icon="plus-circle-outline"),
    *map(_adding, SIGNATURES),
    *(_adding_creature(number, look) for number, look in enumerate(LOOKS)),
    Action(
        "draw-walls",
        "Draw Walls",
        lambda w: w.world.draw_walls(not w.world.drawing_walls),
        "World",
        "wall",
        checked=lambda w: w.world.drawing_walls,
        tip="Drag in the world to draw a wall. Click to stop drawing.",
    ),
    Action(
        "edit-signature",
        "Edit Signature…",
        lambda w: w.world.edit_signature(_bodies(w)[0][0]),
        "World",
        "scent",
        enabled=lambda w: sum(map(len, _bodies(w))) == 1,
    ),
    Action(
        "edible",
        "Edible",
        _toggle_edible,
        "World",
        enabled=_bodies,
        checked=_edible,
        tip="Creatures eat it in bites, and it grows back.",
    ),
    Action(
        "add-retina",
        "Add a Retina",
        lambda w: w.canvas.present(w.world.creature.add_retina(at=w.canvas.next_spot())),
        _WIRING_MENU,
        "eye-outline",
        tip="Gives the creature eyes, and adds a population with an input for each ray.",
    ),
    Action(
        "select-creature-neurons",
        "Select the Creature's Neurons",
        lambda w: w.session.select(w.world.creature.neurons),
        _WIRING_MENU,
    ),
    Action(
        "wire-to-creature",
        "Wire Neurons to the Creature",
        _wire_to_creature,
        _WIRING_MENU,
        enabled=_rewirable,
        tip="Gives the selected inputs and outputs to the creature that was clicked last.",
    ),
    *map(_pushing, COMPASS, _KEYS, strict=True),
    _showing("ranges", "Show Smell Ranges", "|World", "radar", "Circles show how far each smell reaches."),
    _showing("trail", "Show Trail", "World", "map-marker-path", "A line shows where each creature has been."),
    Action(
        "show-response",
        "Show Response Map",
        lambda w: w.world.heat.switch(not w.world.heat.on),
        "World",
        "fire",
        checked=lambda w: w.world.heat.on,
        tip="Colour each place by how the selected neuron responds with the creature there.",
    ),
    settings_form("world-preferences", "World Preferences", "world", "World"),
    *map(_moving_in_world, DIRECTIONS),
    Action("select-next-in-world", "Select Next in the World", _select_next_in_world, keys=["N"], scope="world"),
    Action(
        "walk-to-selected",
        "Walk to the Selected Object",
        _walk_to_selected,
        keys=["G"],
        scope="world",
        enabled=lambda w: w.session.selected(WorldObjects),
    ),
]


def _only_in_smell_world(action: Action) -> Action:
    def enabled(window: Window) -> object:
        return window.sim.environment.kind == DEFAULT_KIND and (not action.enabled or action.enabled(window))

    return replace(action, enabled=enabled)


def actions() -> list[Action]:
    return [*map(_only_in_smell_world, _OF_SMELL_WORLD), *_FURTHER]


def plot_actions() -> list[Action]:
    def plotting(id_: str, title: str, kind: str, **settings: object) -> Action:
        def run(window: Window) -> None:
            window.sim.plots.add(kind, window.sim.world.creature, **settings)

        return Action(f"plot-creature-{id_}", title, run, "Plot/Creature", PlotKind.kinds[kind].icon)

    return [
        plotting("pose", "Position and Heading", "time-series"),
        plotting("heading", "Heading", "time-series", variable="heading"),
        plotting("path", "Path", "xy", seconds=10),
    ]
