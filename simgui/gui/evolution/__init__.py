"""The evolution panel, and its commands."""

from typing import TYPE_CHECKING

from simgui.gui.evolution.controller import EvolutionController
from simgui.gui.shell.actions import Action
from simgui.gui.shell.lazy_dock import dock_actions

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def actions() -> list[Action]:
    return [
        *dock_actions(
            "evolution-panel",
            "Evolution Panel",
            lambda w: _controller(w).dock,
            menu="|Experiment",
            icon="dna",
            tip="Breed better versions of the network, and watch the generations",
        ),
        Action(
            "evolve",
            "Evolve",
            lambda w: _controller(w).start(),
            "Experiment",
            enabled=lambda w: not _controller(w).busy,
            tip="Breed from the network as it stands, and put the best in its place",
        ),
        Action(
            "stop-evolving",
            "Stop Evolving",
            lambda w: _controller(w).stop(),
            "Experiment",
            enabled=lambda w: _controller(w).busy,
            tip="Stop, and keep the best network so far",
        ),
        Action(
            "continue-evolving",
            "Continue Evolving",
            lambda w: _controller(w).resume(),
            "Experiment",
            enabled=lambda w: _controller(w).generations and not _controller(w).busy,
            tip="Breed more generations from the last one, in the world and with the fitness that it began with",
        ),
        Action(
            "play-champion",
            "Play Best Network",
            lambda w: _controller(w).play(),
            "Experiment",
            enabled=lambda w: _controller(w).generations,
            tip="Play the best network from the start. Click the chart for another generation's",
        ),
        Action(
            "show-ghosts",
            "Show Ghosts",
            lambda w: _controller(w).ghosts.toggle(),
            "Experiment",
            "ghost-outline",
            checked=lambda w: _controller(w).ghosts.on,
            tip="Draw in the world what the networks of the marked generation did",
        ),
        Action(
            "clear-generations",
            "Clear Generations",
            lambda w: _controller(w).clear(),
            "Experiment",
            enabled=lambda w: _controller(w).generations and not _controller(w).busy,
            tip="Take the generations out of the panel and the file. The network stays as it is",
        ),
    ]


def _controller(window: Window) -> EvolutionController:
    return window.features["evolution"]
