"""The Gauge menu."""

from dataclasses import replace
from typing import TYPE_CHECKING

from simgui.formats.disk import PathLike
from simgui.formats.sheets import FILTER, Sheet, read_points, write_sheet
from simgui.gui.commands.edit import neurons
from simgui.gui.commands.settings import settings_form, switch
from simgui.gui.gauge import asking
from simgui.gui.shell.actions import Action

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

METHODS = {
    "sammon": ("Sammon", "", "Move all dots until their distances match those of the states."),
    "triangulation": ("Triangulation", "vector-triangle", "Place new states among their neighbours; the rest stay."),
    "pca": ("PCA", "", "Show the two directions in which the states vary most."),
    "coordinates": ("Two Coordinates", "", "Plot one neuron against another. Select the two first."),
}
_CSV = "Patterns (*.csv)"


def _is_sammon(window: Window) -> bool:
    return window.sim.gauge.method == "sammon"


def _choose_method(window: Window, method: str) -> None:
    """Choosing a method again returns to Sammon, so that its button is a switch."""
    gauge, axes = window.sim.gauge, {}
    if method == "coordinates" and len(neurons(window)) == 2:
        columns = [column for column, id_ in enumerate(gauge.neurons.ids, 1) if id_ in neurons(window).ids]
        axes = {"across": columns[0], "up": columns[1]} if len(columns) == 2 else {}
    gauge.set(method="sammon" if gauge.method == method and not axes else method, **axes)


def _method(method: str) -> Action:
    title, icon, tip = METHODS[method]
    return Action(
        f"gauge-{method}",
        title,
        lambda w: _choose_method(w, method),
        "Gauge/Method",
        icon,
        checked=lambda w: w.sim.gauge.method == method,
        one_of="gauge-method",
        tip=tip,
    )


def _open_patterns(window: Window) -> None:
    files = window.files

    def read(path: PathLike) -> Sheet:
        sheet = files.wait_for("Reading the patterns…", lambda: read_points(path))
        if sheet.notes:
            window.session.say(" ".join(sheet.notes))
        return replace(sheet, notes=())

    if (path := files.ask_open("Open Patterns", FILTER)) and files.attempt(
        "The patterns could not be opened.", lambda: window.sim.gauge.open_patterns(path, read)
    ):
        window.reveal(window.gauge)


def _save_patterns(window: Window) -> None:
    if not window.sim.gauge.datapoints:
        window.session.say("The gauge has no states to save yet: switch it on and run the network.")
    elif path := window.files.ask_save("Save Patterns", _CSV, ".csv"):
        names, states = window.sim.gauge.names, window.sim.gauge.states.copy()
        window.files.write_in_background(path, lambda path: write_sheet(path, names, states))


ACTIONS = [
    switch("gauge-on", "Gauge On", "gauge.on", "Gauge", "power", tip="Collect a dot for each new state."),
    Action("gauge-clear", "Clear Gauge", lambda w: w.sim.gauge.clear(), "Gauge", "eraser", tip="Removes all dots."),
    Action(
        "gauge-play",
        "Play Gauge",
        lambda w: w.gauge.layout_worker.play(),
        "|Gauge",
        "play-outline",
        enabled=lambda w: _is_sammon(w) and not w.gauge.layout_worker.playing,
        tip="Let the dots move to lower the error.",
    ),
    Action(
        "gauge-stop",
        "Stop Gauge",
        lambda w: w.gauge.layout_worker.stop(),
        "Gauge",
        "pause",
        enabled=lambda w: _is_sammon(w) and w.gauge.layout_worker.playing,
        tip="Hold the dots still.",
    ),
    Action(
        "gauge-step",
        "Step Gauge",
        lambda w: w.gauge.layout_worker.step(),
        "Gauge",
        "skip-next-outline",
        enabled=_is_sammon,
        tip="Move the dots once.",
    ),
    *map(_method, METHODS),
    Action(
        "gauge-all",
        "Gauge All Neurons",
        lambda w: setattr(w.sim.gauge, "neurons", None),
        "|Gauge",
        checked=lambda w: w.sim.gauge.dots.chosen is None and not w.sim.gauge.dots.headings,
    ),
    Action(
        "gauge-selection",
        "Gauge Selected Neurons",
        lambda w: setattr(w.sim.gauge, "neurons", neurons(w)),
        "Gauge",
        enabled=lambda w: len(neurons(w)),
    ),
    *asking.ACTIONS,
    Action("open-patterns", "Open Patterns…", _open_patterns, "|Gauge"),
    Action("save-patterns", "Save Patterns…", _save_patterns, "Gauge"),
    settings_form("gauge-preferences", "Gauge Preferences", "gauge", "Gauge"),
]
TOOLS = "gauge-on as On", "gauge-clear as Clear", "gauge-colours as Colour"
MORE_TOOLS = "gauge-play", "gauge-stop", "gauge-step", "|", "gauge-triangulation", "gauge-preferences"


def context_menu(window: Window) -> list[str]:
    """Only what can be done now, with the lit dots' commands first."""
    ids = (
        *("name-region", "rename-region", "remove-region", "|"),
        *("Gauge/Method", asking.COLOUR_MENU, "gauge-trajectory", "|", "gauge-all", "gauge-selection", "gauge-clear"),
        *("|", "open-patterns", "save-patterns", "export-gauge", "gauge-preferences"),
    )
    return [id_ for id_ in ids if id_ not in window.registry.records or window.registry[id_].isEnabled()]
