"""Pictures for those who have no window: notebooks, Gymnasium and the command line."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage

from simgui.formats.disk import PathLike
from simgui.gui.export import offscreen, render
from simgui.gui.films.recorder import panels_in_use
from simgui.gui.plots.view import ChartView
from simgui.model.columns import Column
from simgui.simulation import Simulation
from simgui.simulation.charts import Chart

_HEIGHT = 480


def frame(sim: Simulation, panel: str) -> Column:
    """A panel as rows by columns by red, green and blue."""
    with TemporaryDirectory() as folder:
        render(sim, path := Path(folder, "frame.png"), panel)
        image = QImage(str(path))
    image = image.scaledToHeight(_HEIGHT, Qt.TransformationMode.SmoothTransformation)
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(_HEIGHT, -1, 4)[..., :3].copy()


def portrait(sim: Simulation) -> bytes:
    """A PNG of the network, beside the world if that matters."""
    panels = [name for name in panels_in_use(sim) if name != "gauge"]
    pixels, buffer = np.hstack([frame(sim, panel) for panel in panels]), QBuffer()
    image = QImage(pixels.data, pixels.shape[1], len(pixels), pixels.strides[0], QImage.Format.Format_RGB888)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def save_chart(chart: Chart, path: PathLike) -> None:
    """Write a chart as PNG or SVG."""
    with offscreen(ChartView, Simulation()) as view:
        view.show_chart(chart)
        view.export(path)
