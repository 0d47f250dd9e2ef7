"""What `everything.py` times: each feature from Python, in the window and on the command line.

A feature's constructor makes its input, at scale 1 (a usual size) or 10, from a seed. Only its methods are timed.
"""

import functools
from pathlib import Path

import numpy as np
from importing import made_network

import simgui
from simgui import rules

NEURONS, FAN_OUT = 500, 10
FEATURES = {}


def linked(count, fan_out, seed):
    """Scattered neurons of two kinds, with links to their neighbours, a third of which learn."""
    sim, random, width = simgui.Simulation(seed=seed), np.random.default_rng(seed), round(count**0.5)
    places = np.column_stack(np.divmod(np.arange(count), width)) * 70.0 + random.uniform(-12, 12, (count, 2))
    neurons = sim.add_neurons(count, rules.Tanh(), at=places)
    neurons[random.random(count) < 0.3].rule = rules.Sigmoid()
    sources = np.repeat(np.arange(count), fan_out)
    targets = (sources + random.integers(-3, 4, (len(sources), 2)) @ (1, width)) % count
    links = sim.connect(neurons[sources], neurons[targets], rules.Uniform(-1.5, 1.5), pattern="one-to-one")
    links[random.random(len(links)) < 1 / 3].learning = rules.Hebbian(rate=1e-4)
    neurons.randomise()
    return simgui.Simulation(model=sim.model)


def spiking(size, fan_out, seed):
    sim = simgui.Simulation(seed=seed)
    cells = sim.add_population("cells", size, rules.LIF(bias=1.1))
    cells.neurons.randomise()
    sim.connect(cells, cells, rules.Uniform(-0.05, 0.04), probability=fan_out / size, synapse=0.005)
    return sim


def press(window, *actions):
    for action in actions:
        assert window.registry[action].isEnabled(), action
        window.registry[action].trigger()


def accept(window, kind=None, **settings):
    """Fill in the dialog that is open, and press its button."""
    from simgui.gui.forms import FormDialog

    dialog = window.findChild(kind or FormDialog)
    if settings:
        dialog.form.handle.set(**settings)
    dialog.accept()


class Feature:
    """`python()` does it; `window(window)` begins it, and `done(window)` says when it is over."""

    size = f"{NEURONS} neurons, {NEURONS * FAN_OUT:,} links"
    job = 10
    """By how much the work itself grows from scale 1 to 10."""
    python = window = command = None

    def __init_subclass__(cls, name=None):
        if name:
            FEATURES[name] = cls

    def __init__(self, scale, seed, folder):
        self.scale, self.seed, self.folder, self.random = scale, seed, Path(folder), np.random.default_rng(seed)
        self.sim = self.build(scale, seed)
        self.prepare()

    def build(self, scale, seed):
        return linked(NEURONS * scale, FAN_OUT, seed)

    def prepare(self):
        self.sim.step()

    def prepare_window(self, window):
        pass

    def done(self, window):
        return not window.player.running

    @functools.cached_property
    def file(self):
        self.sim.save(path := self.folder / "input.net")
        return path

    def answer(self, window, name):
        """In place of the system's file dialog."""
        window.files.ask_open = window.files.ask_save = lambda *_: self.folder / name


_FIRST_FRAME = """
import os, sys
from simgui.cli import main
from simgui.gui.canvas import Canvas
paint = Canvas.paintEvent
Canvas.paintEvent = lambda canvas, event: (paint(canvas, event), canvas.session.sim.neurons and os._exit(0))
main(sys.argv[1:])
"""


class StartUp(Feature, name="start-up"):
    """Each in a process of its own: up to a script's first step, the window's first frame, and the command's end."""

    def script(self):
        return ["-c", f"import simgui; simgui.load({str(self.file)!r}).step()"]

    def launch(self):
        return ["-c", _FIRST_FRAME, self.file]

    def command(self):
        return ["run", self.file, "--steps", 1]


class Open(Feature, name="open"):
    def prepare(self):
        self.path = self.file

    def python(self):
        simgui.load(self.path)

    def prepare_window(self, window):
        self.answer(window, self.path.name)
        window.session.open(simgui.Simulation())

    def window(self, window):
        press(window, "open")
        assert window.sim.neurons

    def command(self):
        return ["info", self.path]


class Import(Open, name="import"):
    def prepare(self):
        self.path = made_network(self.folder, NEURONS * self.scale)


class Save(Feature, name="save"):
    def python(self):
        self.sim.save(self.folder / "saved.net")

    def window(self, window):
        self.answer(window, "saved.net")
        press(window, "save-as")

    def command(self):
        return ["run", self.file, "--steps", 0, "--save", self.folder / "saved.net"]


class SelectAll(Feature, name="select-all"):
    def window(self, window):
        press(window, "select-all")


class OnAll(Feature):
    actions = ()

    def prepare_window(self, window):
        press(window, "select-all")

    def window(self, window):
        press(window, *self.actions)


class Copy(OnAll, name="copy"):
    actions = ("copy",)

    def python(self):
        self.sim.copy(self.sim.neurons)


class Paste(Feature, name="paste"):
    def prepare(self):
        self.text = self.sim.copy(self.sim.neurons)

    def python(self):
        self.sim.paste(self.text)

    def prepare_window(self, window):
        press(window, "select-all", "copy")

    def window(self, window):
        press(window, "paste")

    def done(self, window):
        return len(self.sim.neurons) == 2 * NEURONS * self.scale


class Delete(OnAll, name="delete"):
    actions = ("delete",)

    def python(self):
        self.sim.neurons.delete()


class Undo(Feature, name="undo"):
    def prepare(self):
        self.sim.step()
        self.sim.neurons.delete()

    def python(self):
        self.sim.undo()

    def window(self, window):
        press(window, "undo")


class Connect(Feature, name="connect"):
    size = "100 to 100 neurons, all to all"

    def prepare(self):
        count = round(100 * self.scale**0.5)
        self.ends = self.sim.neurons[:count], self.sim.neurons[-count:]

    def python(self):
        self.sim.connect(*self.ends)

    def prepare_window(self, window):
        for end in self.ends:
            window.session.select(end)
            press(window, "connect")

    def window(self, window):
        accept(window)
        assert self.sim.history.undo_title == "Connect"


class ConnectSingly(Feature, name="connect-singly"):
    size = "500 calls"

    def python(self):
        neurons = self.sim.neurons
        for source, target in self.random.integers(len(neurons), size=(500 * self.scale, 2)).tolist():
            self.sim.connect(neurons[source], neurons[target], 0.1, rules.BCM(), synapse=0.005, delay=0.002)


class AddSingly(Feature, name="add-singly"):
    size = "200 populations"

    def python(self):
        for _ in range(200 * self.scale):
            self.sim.add_population(None, 20)


class Run(Feature, name="run"):
    size = "3,000 spiking cells, 1,000 steps"
    steps = 1000

    def build(self, scale, seed):
        return spiking(3000 * scale, 60, seed)

    def python(self):
        self.sim.run(self.steps)

    def window(self, window):
        window.player.run(self.steps)

    def command(self):
        return ["run", self.file, "--steps", self.steps]


class StepSingly(Feature, name="step-singly"):
    size = "1,000 calls, on 500 neurons"

    def python(self):
        for _ in range(1000):
            self.sim.step()


class EditAndStep(Feature, name="edit-and-step"):
    """A new link, while the network plays."""

    def python(self):
        self.sim.connect(self.sim.neurons[3], self.sim.neurons[-3])
        self.sim.step()

    def prepare_window(self, window):
        self.sim.speed = 1000
        press(window, "play")

    def window(self, window):
        self.edited = self.sim.steps
        window.canvas.link([self.sim.neurons[3]], self.sim.neurons[-3])

    def done(self, window):
        return self.sim.steps > self.edited


class Lesion(EditAndStep, name="lesion"):
    """A tenth of the neurons, while the network plays."""

    def python(self):
        self.sim.neurons[::10].lesioned = True
        self.sim.step()

    def prepare_window(self, window):
        window.session.select(self.sim.neurons[::10])
        super().prepare_window(window)

    def window(self, window):
        self.edited = self.sim.steps
        press(window, "lesion")


class Plots(Run, name="plots"):
    """Three plots of a population, through a run."""

    kinds = ("raster", "histogram", "time-series")

    def python(self):
        plots = [self.sim.plots.add(kind, self.sim["cells"]) for kind in self.kinds]
        self.sim.run(self.steps)
        for plot in plots:
            plot.chart()

    def prepare_window(self, window):
        window.session.select(self.sim["cells"])

    def window(self, window):
        from PySide6.QtCore import QTimer

        actions = [f"plot-{kind}" for kind in self.kinds]

        def click():
            press(window, actions.pop(0))
            QTimer.singleShot(30, click) if actions else window.player.run(self.steps)

        click()

    def done(self, window):
        return self.sim.steps > self.steps

    def command(self):
        return [*super().command(), "--spikes", self.folder / "spikes.csv"]


class Gauge(Feature, name="gauge"):
    size, job = "300 states of 20 neurons", 100

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        neurons = sim.add_neurons(20, rules.Tanh(noise=0.3))
        sim.connect(neurons, neurons, rules.Uniform(-0.6, 0.6))
        sim.gauge.on = True
        return sim

    def python(self):
        self.sim.run(300 * self.scale)
        self.sim.gauge.project()

    def window(self, window):
        window.player.run(300 * self.scale)

    def done(self, window):
        gauge = self.sim.gauge
        return super().done(window) and simgui.gauge.is_finished(gauge.dots.layout, gauge.datapoints, gauge.spec)

    def command(self):
        self.sim.run(300 * self.scale)
        self.sim.gauge.save_patterns(path := self.folder / "states.csv")
        return ["project", path]


class Rewind(Feature, name="rewind"):
    size = "500 neurons, in 2,000 steps"

    def prepare(self):
        self.sim.run(2000)
        self.goal = int(self.random.integers(500, 1500))

    def python(self):
        self.sim.rewind(self.goal)

    def window(self, window):
        window.player.rewind(self.goal)

    def done(self, window):
        return self.sim.steps == self.goal


class Solve(Feature, name="solve"):
    """Sizes an ensemble, and solves for its value and for a function of it."""

    size, job = "an ensemble of 300", 1000

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        sim.connect(sim.add_ensemble("pair", 50, 2), sim.add_readout("product"), function="x[0] * x[1]")
        return sim

    def python(self):
        self.sim["pair"].size = 300 * self.scale

    def prepare_window(self, window):
        window.session.select(self.sim["pair"])

    def window(self, window):
        from PySide6.QtCore import Qt
        from PySide6.QtTest import QTest

        field = window.inspector.form_now("groups").editors["size"]
        field.selectAll()
        QTest.keyClicks(field, str(300 * self.scale))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def done(self, window):
        return len(self.sim["pair"]) == 300 * self.scale

    def command(self):
        return ["run", self.file, "--steps", 0, "--set", f"pair.size={300 * self.scale}"]


class Train(Feature, name="train"):
    size = "2,000 rows, 32 hidden units"

    def build(self, scale, seed):
        sim, rows = simgui.Simulation(seed=seed), self.random.normal(size=(2000 * scale, 12))
        simgui.use_table(sim, rows, (rows @ self.random.normal(size=(12, 4))).argmax(axis=1))
        inputs = sim.add_population("inputs", 12, rules.Linear(), clamped=True)
        sim.connect(inputs, hidden := sim.add_layer("hidden", 32 * scale))
        sim.connect(hidden, sim.add_layer("output", 4, "softmax"))
        return sim

    def python(self):
        simgui.train(self.sim)

    def window(self, window):
        press(window, "train")

    def done(self, window):
        return window.features["training"].controller.score is not None

    def command(self):
        return ["train", self.file]


class ExportPicture(Feature, name="export-png"):
    name = "picture.png"

    def python(self):
        simgui.render(self.sim, self.folder / self.name)

    def window(self, window):
        self.answer(window, self.name)
        press(window, "export-network")

    def command(self):
        return ["render", self.file, self.folder / self.name]


class ExportDrawing(ExportPicture, name="export-svg"):
    name = "picture.svg"


class ExportNumbers(Feature, name="export-csv"):
    size = "20 neurons, 1,000 steps"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        sim.plots.add("time-series", sim.add_neurons(20, rules.Linear(noise=0.3)), seconds=scale)
        sim.run(1000 * scale)
        return sim

    def python(self):
        self.sim.plots[0].save_csv(self.folder / "numbers.csv")

    def window(self, window):
        self.answer(window, "numbers.csv")
        press(window, "plot-export-csv")

    def command(self):
        return ["run", self.file, "--steps", 1000 * self.scale, "--csv", self.folder / "numbers.csv"]
