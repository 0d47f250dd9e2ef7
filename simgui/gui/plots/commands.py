"""The Plot menu. Each kind of plot brings its own entries."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from simgui.gui.plots.dock import PlotDock
from simgui.gui.plots.view import EXPORTS
from simgui.gui.shell.actions import Action
from simgui.plots.entries import PlotKind
from simgui.plots.handles import is_offered, offers, suited

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def _adding(id_: str, title: str, spec: PlotKind, tip: str) -> Action:
    def able(window: Window) -> bool:
        selection = window.session.selection
        return is_offered(spec, window.sim, selection) if selection else spec.self_choosing

    def run(window: Window) -> None:
        shown = offers(spec, window.sim, window.session.selection)
        window.sim.plots.add(spec.suggested(shown), *shown)

    offered = able if spec.offered else None
    return Action(f"plot-{id_}", title, run, spec.menu, spec.icon, enabled=able, tip=tip, offered=offered)


def _kind_actions(kind: type[PlotKind]) -> list[Action]:
    tip = (kind.__doc__ or "").partition("\n")[0]
    presets = [_adding(name.replace(" ", "-"), name.title(), kind.preset(name), tip) for name in kind.presets]
    return [_adding(kind.kind, kind.title(), kind(), tip), *presets]


def _current(window: Window) -> PlotDock | None:
    return window.features["plots"].current


def _on_current(
    id_: str, title: str, run: Callable[[Window, PlotDock], object], menu: str = "Plot", **more: Any
) -> Action:
    more.setdefault("enabled", _current)
    return Action(f"plot-{id_}", title, lambda w: (dock := _current(w)) and run(w, dock), menu, **more)


def _exporting(suffix: str) -> Action:
    return _on_current(
        f"export-{suffix[1:]}", EXPORTS[suffix][0], lambda _, dock: dock.view.ask_export(suffix), "Plot/Current Plot"
    )


def actions(of_features: Iterable[Action] = ()) -> list[Action]:
    return [
        *(action for kind in PlotKind.kinds.values() for action in _kind_actions(kind)),
        *of_features,
        _on_current(
            "include",
            "Add Selection to Plot",
            lambda w, dock: dock.plot.include(*suited(dock.plot.spec, w.sim, w.session.selection)),
            "|Plot",
            icon="plus",
            enabled=lambda w: (dock := _current(w)) and dock.plot.accepts(*w.session.selection),
            tip="Show it in the newest plot, or in the one clicked last.",
        ),
        _on_current(
            "settings",
            "Plot Settings…",
            lambda w, dock: w.features["plots"].edit_settings(dock.plot),
            "Plot/Current Plot",
            icon="tune-variant",
        ),
        _on_current(
            "numbers",
            "Show Numbers",
            lambda _, dock: dock.view.show_table(not dock.view.shows_table),
            "Plot/Current Plot",
            checked=lambda w: (dock := _current(w)) and dock.view.shows_table,
            tip="A table instead of the picture.",
        ),
        _on_current(
            "zoom-out",
            "Fit Everything In",
            lambda _, dock: dock.view.figure.fit(),
            "Plot/Current Plot",
            tip="After zooming with the wheel or dragging. A double-click does the same.",
        ),
        *map(_exporting, EXPORTS),
        _on_current("close", "Close Plot", lambda _, dock: dock.plot.remove(), "Plot/Current Plot", icon="close"),
    ]
