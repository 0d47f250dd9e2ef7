"""Draw the examples' thumbnails: python scripts/thumbnails.py [NAME ...]"""

import sys

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

import simgui
from simgui.environments.smell.parts import WORLD
from simgui.formats import examples
from simgui.gui.canvas import Canvas
from simgui.gui.drawing import theme
from simgui.gui.help import thumbnails
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.session import Session
from simgui.gui.world import WorldView
from simgui.model.environment import DEFAULT_KIND

WIDTH, HEIGHT = 2 * thumbnails.WIDTH, 2 * thumbnails.HEIGHT
STEPS, TIMED_STEPS = 25, 300
MARGIN = 12


def painted(kind, sim, width, height):
    """A panel, drawn larger than it is wanted so that it has its details."""
    session = Session(sim)
    view = kind(session)
    view.resize(*((width * 2, height * 2) if kind is Canvas else (520, 380)))
    if kind is Canvas:
        view.fit()
    image = QImage(view.size(), QImage.Format.Format_RGB32)
    image.fill(theme.colours().surface)
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        view.draw(painter, exporting=True)
    session.close()
    view.deleteLater()
    if kind is WorldView and sim.environment.kind == DEFAULT_KIND:
        image = image.copy(ground(view, sim.model[WORLD]))
    else:
        image = image if kind is Canvas else image.copy(view.stage.room.toRect())
        image = image.copy(inked(image))
    return image.scaled(width, height, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


def inked(image):
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    rows, columns = np.nonzero(pixels != theme.colours().surface.rgb())
    return QRect(int(columns.min()), int(rows.min()), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1)


def ground(view, world):
    return QRectF(view.camera.pixel(0, 0), view.camera.pixel(world.width, world.height)).normalized().toRect()


def plotted(sim):
    session = Session(sim)
    view = ChartView(session)
    view.resize(WIDTH, HEIGHT)
    view.show()
    view.show_chart(sim.plots[0].chart())
    QApplication.processEvents()
    image = view.grab().toImage()
    session.close()
    view.deleteLater()
    return image


def thumbnail(sim):
    """The network, beside its world if that matters. Of a lone neuron or two, the first plot says more."""
    neurons = sim.model.neurons
    if len(neurons) <= 2 and len(sim.plots) and not len(sim.model.groups):
        return plotted(sim)
    wired = any(neurons[column].astype(bool).any() for column in ("sensor", "motor"))
    kinds = [WorldView] if not len(neurons) else [Canvas, WorldView] if wired else [Canvas]
    image, width = QImage(WIDTH, HEIGHT, QImage.Format.Format_RGB32), WIDTH // len(kinds)
    image.fill(theme.colours().surface)
    with QPainter(image) as painter:
        for place, kind in enumerate(kinds):
            part = painted(kind, sim, width - 2 * MARGIN, HEIGHT - 2 * MARGIN)
            painter.drawImage(place * width + (width - part.width()) // 2, (HEIGHT - part.height()) // 2, part)
    return image


if __name__ == "__main__":
    app = QApplication(["thumbnails", "-platform", "offscreen"])
    thumbnails.FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or examples.networks() | examples.worlds():
        sim = simgui.load(name)
        sim.texts.delete()  # too small to read
        sim.run(STEPS if sim.model.period == 1 else TIMED_STEPS)
        for scheme in ("light", "dark"):
            theme.apply(scheme)
            thumbnail(sim).save(str(thumbnails.path(name)), quality=80)
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
