"""Regenerate the manual's pictures: python scripts/screenshots.py [NAME ...]"""

import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QEventLoop, QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication, QWidget

import simgui
from simgui.gui.equations.editor import EquationEditor
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.settings import settings

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
SIZE = 1366, 768


def wait(milliseconds=0, until=lambda: True):
    while True:
        loop = QEventLoop()
        QTimer.singleShot(milliseconds or 50, loop.quit)
        loop.exec()
        if until():
            return


def run(window, steps):
    """The last steps are a frame of their own, so that spikes flash as they do while playing."""
    for count in (steps - 4, 4):
        window.player.run(count)
        wait(until=lambda: not window.player.running)


def example(name, steps, selected=None):
    def stage(window):
        window.session.open(simgui.load(name))
        run(window, steps)
        window.session.select(*([window.sim[selected]] if selected else []))

    return stage


def built(window):
    """The tutorial's network."""
    sim = window.sim
    lower, upper = (sim.add_neurons(3, at=[(x, y) for x in (0, 110, 220)]) for y in (170, 0))
    for source, target in ((0, 0), (1, 0), (1, 1), (2, 2)):
        sim.draw_link(lower[source], upper[target])
    sim.draw_link(upper[0], upper[2]).weight = -0.6
    sim.draw_link(upper[1], upper[1])
    lower[0].activation, lower[1].activation = 0.8, -0.4
    window.session.select(lower[0])
    window.canvas.fit()
    return lower, upper


def wired(window):
    lower, upper = built(window)
    lower.toggle_input()
    upper[2].toggle_output()
    sim = window.sim
    sim.mode, sim.gauge.on = "world-to-network", True
    sim.world.show_ranges = True
    for thing in sim.world.objects[:3]:
        sim.world.creature.walk_to(thing.x + 20, thing.y + 20)
    window.session.select()
    window.session.advanced.emit()


def branched(window):
    example("rewind", 100)(window)
    window.sim.rewind(20)
    window.sim["flower->turn"].weight = 0
    run(window, 70)


def trained(window):
    window.session.open(simgui.load("decision-task"))
    controller = window.features["training"].controller
    window.registry["train"].trigger()
    wait(until=lambda: not controller.busy)
    run(window, 400)


def drawn(window):
    window.session.open(sim := simgui.load("draw-a-digit"))
    simgui.train(sim)
    seven = [".######.", ".....##.", "....##..", "....##..", "...##...", "...##...", "..##....", "..##...."]
    sim["inputs"].activation = [float(mark == "#") for mark in "".join(seven)]
    run(window, 5)


def asked(window):
    example("ask-a-dot", 400)(window)
    window.sim.gauge.lit = window.sim.gauge.states[:, 0] > 0.7


def swept(window):
    window.session.open(simgui.load("sweep-a-forager"))
    wait(200)
    window.registry["run-sweep"].trigger()
    wait(until=lambda: not window.features["sweeps"].busy)


def evolved(window):
    window.session.open(simgui.load("evolve-a-forager"))
    wait(200)
    window.registry["evolve"].trigger()
    wait(until=lambda: not window.features["evolution"].busy)
    wait(1500)


def on_the_grid(window):
    sim = window.sim
    sim.environment = simgui.environments.Grid(layout="..m#..G .#.#.~~ .#...#X .#g#... S..#.CC", senses="coordinates")
    window.canvas.present(sim.insert("controller", hidden=4))
    run(window, 8)
    window.session.select(sim.episode)


def spiked(window):
    window.session.open(simgui.load("fitzhugh-nagumo"))
    window.sim["cell"].set(**{"rule.constants.I": 0.5})
    window.session.select(window.sim["cell"])
    window.docks["notes"].hide()
    run(window, 1500)
    wait(500, until=lambda: not Job.any_running())


def mistyped(window):
    """Returns the editor, which is all that its picture shows."""
    window.session.select(window.sim.add_neuron("cell", simgui.rules.library("morris-lecar")))
    window.registry["edit-equations"].trigger()
    editor = window.findChild(EquationEditor)
    wait(500, until=lambda: not Job.any_running())
    box = editor.boxes["equations"]
    box.setPlainText(box.toPlainText().replace("(v - V1) / V2", "v - V1"))
    return editor


SCENES = {
    "overview": example("first-steps", 900),
    "tutorial-built": built,
    "tutorial-wired": wired,
    "spiking": example("cuba", 3000, "excitatory"),
    "ensembles": example("multiplication", 4900, "both->product"),
    "classroom": example("smell-map", 1498),
    "world": example("predator-and-prey", 300),
    "environments": on_the_grid,
    "dynamics": spiked,
    "equations": mistyped,
    "plots": example("squaring", 1000),
    "rewind": branched,
    "training": trained,
    "drawing": drawn,
    "gauge": asked,
    "sweeps": swept,
    "evolution": evolved,
}
DARK = {"spiking", "plots"}


def main(names):
    QStandardPaths.setTestModeEnabled(True)
    app = QApplication([])
    IMAGES.mkdir(exist_ok=True)
    for name in names or SCENES:
        with tempfile.TemporaryDirectory() as folder:
            QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
            settings().setValue("theme", "dark" if name in DARK else "light")
            window = simgui.show()
            window.resize(*SIZE)
            wait(100)
            window.reset_layout()
            wait(200)
            shown = SCENES[name](window)
            wait(1500)
            (shown if isinstance(shown, QWidget) else window).grab().save(str(IMAGES / f"{name}.png"), quality=0)
            window.close()
            Job.wait_for_all()
            window.deleteLater()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        print(IMAGES / f"{name}.png")


if __name__ == "__main__":
    main(sys.argv[1:])
