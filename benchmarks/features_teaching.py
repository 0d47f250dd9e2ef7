"""What `everything.py` times of training on data, looking inside, labs and films."""

import numpy as np
from features import Feature, Train, accept, linked, press
from features_running import Plotted

import simgui
from simgui import inside, labs, rules
from simgui.training.recipes import usual_recipe


class Pictures(Train, name="train-pictures"):
    size = "300 of 14 × 14, 2 epochs"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        self.use_examples(sim, scale)
        simgui.build_network(sim, units=24)
        sim.training.recipe = usual_recipe(sim.model, None).replace(epochs=2)
        return sim

    def use_examples(self, sim, scale):
        labels = self.random.integers(6, size=300 * scale)
        pictures = self.random.random((6, 14, 14))[labels] + self.random.normal(0, 0.5, (len(labels), 14, 14))
        simgui.use_images(sim, pictures, labels)


class Sequences(Pictures, name="train-sequences"):
    size = "200 trials of 20 to 40 steps, 2 epochs"

    def use_examples(self, sim, scale):
        trials = [self.random.normal(size=(steps, 3)) for steps in self.random.integers(20, 41, 200 * scale)]
        simgui.use_sequences(sim, trials, [trial[:, :1].cumsum(axis=0) / 5 for trial in trials])


class Text(Pictures, name="train-text"):
    size = "3,000 words of 200 kinds, 2 epochs"

    def use_examples(self, sim, scale):
        words = ["".join(letters) for letters in self.random.choice(list("aeioubdgklmnprst"), (200, 5))]
        sentences = np.array(words)[self.random.zipf(1.3, (300 * scale, 10)) % 200]
        simgui.use_text(sim, ". ".join(map(" ".join, sentences)))


class Predict(Pictures, name="predict"):
    size = "300 pictures"
    window = command = None

    def python(self):
        simgui.predict(self.sim)


class Regions(Plotted, name="decision-regions"):
    size, kind = "300 rows, 30 hidden units", "decision-regions"

    def build(self, scale, seed):
        sim, rows = simgui.Simulation(seed=seed), self.random.normal(size=(300 * scale, 2))
        simgui.use_table(sim, rows, np.where(np.sin(3 * rows).sum(axis=1) > 0, "up", "down"))
        simgui.build_network(sim, units=30 * scale)
        return sim


class Tree(Plotted, name="cluster-tree"):
    size, kind = "3,000 words, an LSTM of 16", "cluster-tree"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        Text.use_examples(self, sim, 1)
        simgui.build_network(sim, units=16 * scale)
        return sim


class Fields(Plotted, name="receptive-fields"):
    size, kind = "300 pictures, 16 hidden units", "receptive-fields"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        Pictures.use_examples(self, sim, 1)
        simgui.build_network(sim, units=16 * scale)
        return sim


class Attractors(Feature, name="attractors"):
    size, job = "10 recurrent units", 100

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        Sequences.use_examples(self, sim, 1)
        simgui.build_network(sim, kind="recurrent", units=10 * scale)
        return sim

    def python(self):
        inside.gauge_fixed_points(self.sim)

    def window(self, window):
        press(window, "find-fixed-points")


class Check(Feature, name="lab-check"):
    size = "200 neurons; 8 rows of a truth table, 5 runs"

    def build(self, scale, seed):
        sim = linked(200 * scale, 10, seed)
        table = labs.TruthTable(inputs="n1, n2, n3", outputs="n4", rows=self.random.integers(2, size=(8, 4)).tolist())
        mean = labs.Measured(measure="mean:n5", duration=500, runs=5, at_least=0)
        labs.set_lab(sim, labs.Lab(title="Timing", steps=[labs.Step(checks=[table, mean])], seed=seed))
        return sim

    def python(self):
        assert not any(verdict.error for verdict in labs.check(self.sim, 1).verdicts)

    def prepare_window(self, window):
        window.features["labs"].steps.turn_to(1)

    def window(self, window):
        window.features["labs"].steps.check.click()


class Mark(Check, name="lab-mark"):
    size = "4 hand-ins of that lab"

    def build(self, scale, seed):
        return super().build(1, seed)

    def prepare(self):
        self.handins, copy = self.folder / f"handins-{self.scale}", labs.student_copy(self.sim)
        self.handins.mkdir(exist_ok=True)
        for number in range(4 * self.scale):
            copy.links.randomise()
            copy.save(self.handins / f"student-{number}.net", overwrite=True)

    def python(self):
        assert not any(labs.mark(self.sim, self.handins)["problem"])

    def window(self, window):
        window.files.ask_folder = lambda *_: self.handins
        press(window, "mark-folder")

    def command(self):
        return ["mark", self.file, self.handins]


class Film(Feature, name="film-webp"):
    """Of the network, its world and a plot."""

    size, name, action, frames = "50 neurons and a cart, 10 frames", "film.webp", "export-film", 10

    def build(self, scale, seed):
        sim = linked(50 * scale, 10, seed)
        sim.neurons.set(rule=rules.Tanh(noise=0.2))
        sim.environment = simgui.environments.Pole()
        sim.plots.add("time-series", sim.insert("controller")[0])
        return sim

    def python(self):
        simgui.render(self.sim, self.folder / self.name, steps=200, frames=self.frames)

    def prepare_window(self, window):
        (self.folder / self.name).unlink(missing_ok=True)

    def window(self, window):
        self.answer(window, self.name)
        press(window, self.action)
        accept(window, steps=200, frames=self.frames)

    def done(self, window):
        return (self.folder / self.name).exists()

    def command(self):
        return ["render", self.file, self.folder / self.name, "--steps", 200, "--frames", self.frames]


class Gif(Film, name="film-gif"):
    name = "film.gif"


class Page(Film, name="film-html"):
    name, action = "film.html", "export-page"
