"""The Train menu, and the layers of the Add menu."""

from functools import partial
from typing import TYPE_CHECKING

from simgui import training
from simgui.editing.groups import Group, Groups
from simgui.editing.neurons import Neurons
from simgui.gui.shell.actions import Action
from simgui.gui.shell.lazy_dock import dock_actions
from simgui.gui.shell.waiting import long_edit
from simgui.gui.training import sources
from simgui.gui.training.design import ask_for_design
from simgui.gui.training.sources import is_idle
from simgui.layers import layer_kinds
from simgui.rules import Layer
from simgui.training.building import task_kinds
from simgui.training.data import task_group
from simgui.training_data.parts import TRAINING

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window
    from simgui.gui.training.feature import TrainingFeature

_USUAL_SIZES = {"softmax": 3, "recurrent": 64, "leaky": 64, "reservoir": 500}
_MOST_NAMED = 100


def feature(window: Window) -> TrainingFeature:
    return window.features["training"]


def choose_task(kind: str, window: Window) -> None:
    long_edit(window, window.sim, "Choose task", lambda: training.use_task(window.sim, kind))
    feature(window).controller.forget()
    feature(window).present()


def _build(window: Window) -> None:
    long_edit(window, window.sim, "Build network", lambda: training.build_network(window.sim))
    feature(window).present()


def _add_layer(kind: str, window: Window) -> None:
    """After the selected group, if there is one, and linked from it."""
    sim, chosen = window.sim, window.session.selected(Groups)
    source = chosen[0] if len(chosen) == 1 and not chosen[0].role.hand_placed else None
    spot = window.canvas.next_spot()

    def add() -> Group:
        layer = sim.add_layer(None, _USUAL_SIZES.get(kind, 16), kind, at=spot)
        if source:
            sim.connect(source, layer)
        return layer

    window.canvas.present(long_edit(window, sim, "Add layer", add))


def _start(method: str, window: Window) -> None:
    feature(window).dock.show().turn_to("Results" if method == "test" else "Learning")
    getattr(feature(window).controller, method)()


def _chosen_names(window: Window) -> list[str]:
    """Those of one selected group, or of a few plain neurons."""
    groups, neurons = window.session.selected(Groups), window.session.selected(Neurons)
    if len(groups) == 1 and not len(neurons):
        return [groups[0].name]
    return list(neurons.name) if not len(groups) and len(neurons) <= _MOST_NAMED else []


def _name_ends(end: str, window: Window) -> None:
    window.sim.training.set(**{end: ", ".join(_chosen_names(window))})
    feature(window).dock.show()


def _offers_outputs(window: Window) -> bool:
    layered = any(isinstance(role, Layer) for role in window.session.selected(Groups).column("role"))
    return bool(_chosen_names(window)) and (layered or window.sim.model[TRAINING].has_examples)


def actions() -> list[Action]:
    layers = [
        Action(
            f"add-{word}",
            kind.title(),
            partial(_add_layer, word),
            "Network/Add/Layer",
            "layers-outline",
            tip=kind.__doc__ or "",
        )
        for word, kind in layer_kinds().items()
    ]
    tasks = [
        Action(
            f"task-{word}",
            kind.title(),
            partial(choose_task, word),
            "Train/Task",
            enabled=is_idle,
            tip=kind.__doc__ or "",
        )
        for word, kind in task_kinds().items()
    ]
    return [
        *layers,
        *dock_actions(
            "training-panel",
            "Training Panel",
            lambda w: feature(w).dock,
            menu="Train",
            icon="school-outline",
            tip="Learn a task, a table, sequences, pictures or a text",
        ),
        *tasks,
        *sources.actions(),
        Action(
            "build-network",
            "Build Network",
            _build,
            "Train",
            "auto-fix",
            tip="Add the usual network for the examples",
            enabled=lambda w: w.sim.model[TRAINING].has_examples and is_idle(w),
        ),
        Action(
            "design-network",
            "Design Network…",
            ask_for_design,
            "Train",
            tip="Build a leaky, convolutional or other kind of network, a reservoir or an autoencoder",
            enabled=lambda w: (w.sim.model[TRAINING].has_examples or task_group(w.sim)) and is_idle(w),
        ),
        Action(
            "train",
            "Train",
            partial(_start, "train"),
            "|Train",
            tip="Learn, from the weights as they stand",
            enabled=is_idle,
        ),
        Action(
            "stop-training",
            "Stop",
            lambda w: feature(w).controller.stop(),
            "Train",
            tip="Stop, and keep what it has learned",
            enabled=lambda w: not is_idle(w),
        ),
        Action(
            "continue-training",
            "Continue",
            partial(_start, "carry_on"),
            "Train",
            tip="Finish a stopped run, or add another",
            enabled=lambda w: feature(w).controller.can_continue,
        ),
        Action(
            "test-network",
            "Test",
            partial(_start, "test"),
            "Train",
            tip="Score it on fresh trials or held-out rows",
            enabled=is_idle,
        ),
        Action(
            "forget-training",
            "Forget",
            lambda w: long_edit(w, w.sim, "Forget training", lambda: training.start_afresh(w.sim)),
            "Train",
            tip="Start again from small random weights",
            enabled=is_idle,
        ),
        Action(
            "play-trial",
            "Play a Trial",
            lambda w: feature(w).play_trial(),
            "|Train",
            "play-outline",
            tip="Run one trial on the canvas",
            enabled=lambda w: task_group(w.sim) is not None,
        ),
        Action(
            "train-outputs",
            "Use as Outputs for Training",
            partial(_name_ends, "outputs"),
            "|Train",
            tip="Train the selection to give the answers",
            enabled=_chosen_names,
            offered=_offers_outputs,
        ),
        Action(
            "train-inputs",
            "Use as Inputs for Training",
            partial(_name_ends, "inputs"),
            "Train",
            tip="Give the table's columns to the selection",
            enabled=_chosen_names,
        ),
        Action(
            "record-smell",
            "Record Smell Here",
            lambda w: _record(w, None),
            "|Train",
            "map-marker-plus-outline",
            tip="Add a row for where the creature stands, labelled with the nearest object",
        ),
        Action(
            "record-smells",
            "Record 500 Places",
            lambda w: _record(w, 500),
            "Train",
            "map-marker-multiple-outline",
            tip="Add rows for random places in the world",
        ),
    ]


def _record(window: Window, places: int | None) -> None:
    training.record_smells(window.sim, places) if places else training.record_smell(window.sim)
    feature(window).dock.show()
