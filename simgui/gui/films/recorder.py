"""Runs a simulation, and draws some of its panels at even steps."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtGui import QImage

from simgui.errors import InvalidValue
from simgui.gui.canvas import Canvas
from simgui.gui.drawing.figure_style import FigureStyle
from simgui.gui.gauge import GaugePanel
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.figures import coloured, image_of
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import Session
from simgui.gui.world import WorldView
from simgui.progress import part
from simgui.simulation import Simulation
from simgui.spec import Spec, param

PANELS: dict[str, type[Panel]] = {"network": Canvas, "world": WorldView, "gauge": GaugePanel}
_MOST_PIXELS = 600_000_000
_MOST_PLOTS = 6


def panels_in_use(sim: Simulation) -> list[str]:
    """The network is left out only where there is nothing but a world."""
    names = [name for name, kind in PANELS.items() if kind.in_use(sim)]
    return names[1:] if "world" in names and not len(sim.model.neurons) else names


class Film(Spec):
    start: int = param(0, "The step at which it begins. It must lie on the timeline.", title="From step", ge=0)
    steps: int = param(
        300, "How many steps it shows. Beyond the timeline's end, the simulation runs on.", ge=1, le=10**9
    )
    panel: Literal["all", "network", "world", "gauge", "plots"] = param(
        "all", "What it shows.", title="Shows", titles={"all": "All that is in use"}
    )
    frames: int = param(150, "How many pictures it has at most.", ge=2, le=2000, advanced=True)
    frame_rate: int = param(25, "How many pictures play in a second.", ge=1, le=50, advanced=True)


class Frame(NamedTuple):
    step: int
    seconds: float
    pictures: list[QImage]


class Recorder:
    """The views of one film. Its simulation ends at the film's last step, as after `run`."""

    def __init__(self, session: Session, film: Film, style: FigureStyle, stack: ExitStack) -> None:
        """`session` is the film's own. The views last until `stack` closes."""
        self.session, self.film, sim = session, film, session.sim
        width, height = style.size(480, 400)
        self._style = style.replace(width=width, height=height, title="", background="theme")
        stack.enter_context(coloured(session, style.background))
        wanted = [*panels_in_use(sim), "plots"] if film.panel == "all" else [film.panel]
        self._plots = list(sim.plots)[:_MOST_PLOTS] if "plots" in wanted else []
        self._charts = [ChartView(session) for _ in self._plots]
        self._views = [*(kind(session) for name, kind in PANELS.items() if name in wanted), *self._charts]
        for view in self._views:
            stack.callback(view.deleteLater)
        for view, plot in zip(self._charts, self._plots, strict=True):
            view.figure_title = plot.title
        self.titles = [view.figure_title or view.title for view in self._views]
        self.steps = np.unique(
            np.linspace(film.start, film.start + film.steps, film.frames).round().astype(int)
        ).tolist()
        if not self._views:
            raise InvalidValue("panel", "there are no plots to film; add one first")
        if (pixels := len(self.steps) * len(self._views) * width * height) > _MOST_PIXELS:
            raise InvalidValue(
                "frames", f"that makes {pixels:,} pixels; the limit is {_MOST_PIXELS:,}, so take fewer or smaller"
            )

    def frames(self) -> Iterator[Frame]:
        sim = self.session.sim
        sim.rewind(self.film.start)
        for number, step in enumerate(self.steps):
            with part(number / len(self.steps), (number + 1) / len(self.steps)):
                sim.run(step - sim.steps)
            for view, plot in zip(self._charts, self._plots, strict=True):
                view.show_chart(plot.chart())
            self.session.advanced.emit()
            yield Frame(step, sim.time, [image_of(view, self._style, sharpness=1) for view in self._views])
