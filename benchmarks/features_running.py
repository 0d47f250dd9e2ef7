"""What `everything.py` times of typed equations, their dynamics, environments, reward and evolution."""

import time

import numpy as np
from features import Feature, Run, accept, press

import simgui
from simgui import environments, rules
from simgui.experiments.evolution import settings_of


def gated(gates, random):
    """A neuron with so many currents, each behind a gate of its own."""
    halves, slopes, taus = random.uniform(-60, -30, gates), random.uniform(4, 9, gates), random.uniform(2, 30, gates)
    currents = " + ".join(f"m{n}*({random.choice([-80, 10])}*mV - v)/{gates}" for n in range(gates))
    lines = [f"dv/dt = (-65*mV - v + {currents} + drive) / (10*ms) : volt"]
    for n, (half, slope, tau) in enumerate(zip(halves, slopes, taus, strict=True)):
        lines.append(f"dm{n}/dt = (1/(1 + exp(({half}*mV - v)/({slope}*mV))) - m{n}) / ({tau}*ms) : 1")
    return rules.Equations(
        "\n".join(lines),
        threshold="v > -45*mV",
        reset="v = -65*mV",
        constants={"drive": "30*mV"},
        initial={"v": "-65*mV"},
    )


class Compile(Feature, name="equations-compile"):
    """From text that no cache holds to the first step."""

    size = "a neuron with 1 gate"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed, dt=1e-4)
        sim.add_population("cells", 100, gated(1, self.random))
        return sim

    def prepare(self):
        self.text = gated(self.scale, self.random).equations.replace("(10*ms)", f"(10.{time.time_ns()}*ms)")

    def python(self):
        self.sim["cells"].set(**{"rule.equations": self.text})
        self.sim.step()

    def prepare_window(self, window):
        window.session.select(self.sim["cells"])

    def window(self, window):
        from simgui.gui.equations.editor import EquationEditor

        press(window, "edit-equations")
        window.findChild(EquationEditor).boxes["equations"].setPlainText(self.text)
        accept(window, EquationEditor)
        window.player.run(1)

    def command(self):
        self.sim["cells"].set(**{"rule.equations": self.text})
        return ["run", self.file, "--steps", 1]


class RunEquations(Run, name="equations-run"):
    size = "300 Morris-Lecar cells, 1,000 steps"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed, dt=1e-4)
        cells = sim.add_population("cells", 300 * scale, rules.library("morris-lecar", I="10*nA"))
        cells.state["v"] = "-60*mV + rand()*40*mV"
        sim.connect(cells, cells, "0.1*mV", in_degree=30)
        return sim


class RunSynapses(Run, name="synapses"):
    size = "300 cells, 9,000 links each of NMDA and triplet STDP, 1,000 steps"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed, dt=1e-4)
        cells = sim.add_population("cells", 300 * scale, rules.library("exponential-if", I="1*nA"))
        cells.state["v"] = "-70*mV + rand()*20*mV"
        sim.connect(cells, cells, "0.1*nS", in_degree=30, synapse=rules.library("nmda"))
        learning = rules.library("triplet-stdp", w_max=2e-4)
        sim.connect(cells, cells, "0.1*mV", in_degree=30, synapse=learning, delay="rand()*3*ms")
        return sim


class Plotted(Feature):
    """A plot of one `kind`, of what is `shown`."""

    def python(self):
        assert not self.sim.plots.add(self.kind, *self.shown()).chart().empty

    def shown(self):
        return []

    def prepare_window(self, window):
        window.session.select(*self.shown())

    def window(self, window):
        press(window, f"plot-{self.kind}")

    def done(self, window):
        return any(not dock.view.chart.empty for dock in window.features["plots"].docks.values())


class PhasePlane(Plotted, name="phase-plane"):
    size, kind = "a neuron with 1 gate", "phase-plane"

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed, dt=1e-4)
        sim.add_neuron("cell", gated(scale, self.random).replace(threshold="v > 20*mV"))
        return sim

    def shown(self):
        return [self.sim["cell"]]


class FixedPoints(PhasePlane, name="fixed-points"):
    window = None

    def python(self):
        assert simgui.fixed_points(self.sim["cell"])


class Pole(Run, name="pole"):
    size, steps = "20 hidden neurons, 20,000 steps", 20_000

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        sim.environment = self.environment(scale)
        sim.insert("controller", hidden=20 * scale)
        return sim

    def environment(self, scale):
        return environments.Pole(poles=2)


class Hosted(Pole, name="gymnasium"):
    size, steps = "MountainCar, 20 hidden neurons, 5,000 steps", 5000

    def environment(self, scale):
        return environments.Gymnasium("MountainCar-v0")


class Grid(Run, name="grid"):
    size, steps = "Q-learning in 90 cells, 20,000 steps", 20_000

    def build(self, scale, seed):
        side = round((90 * scale) ** 0.5)
        cells = self.random.choice(list(".#m~"), (side, side), p=[0.8, 0.08, 0.06, 0.06])
        cells[0], cells[:, -1], cells[0, 0], cells[-1, -1] = ".", ".", "S", "G"
        sim = simgui.Simulation(seed=seed)
        sim.environment = environments.Grid(layout=" ".join(np.apply_along_axis("".join, 1, cells)))
        sim.insert("q-learning")
        return sim


class Episodes(Feature, name="episodes"):
    size = "2,000 of an actor-critic on the frozen lake"

    def build(self, scale, seed):
        sim, self.count = simgui.Simulation(seed=seed), 2000 * scale
        sim.environment = environments.Grid.preset("frozen lake")
        sim.insert("actor-critic")
        return sim

    def python(self):
        self.sim.run_episodes(self.count)

    def window(self, window):
        press(window, "run-episodes")
        accept(window, episodes=self.count)

    def command(self):
        return ["run", self.file, "--episodes", self.count, "--csv", self.folder / "episodes.csv"]


class Evolve(Feature, name="evolve"):
    size, grow = "300 networks with 4 hidden neurons, on the cart", False

    def build(self, scale, seed):
        sim = simgui.Simulation(seed=seed)
        sim.environment = environments.Pole(poles=2, velocities=False)
        sim.insert("controller", hidden=4 * scale)
        settings_of(sim).set(evaluations=300, steps=200, grow=self.grow)
        return sim

    def python(self):
        simgui.evolve(self.sim)

    def window(self, window):
        press(window, "evolution-panel", "evolve")

    def done(self, window):
        controller = window.features["evolution"]
        return controller.generations and not controller.busy

    def command(self):
        return ["evolve", self.file]


class Grow(Evolve, name="grow"):
    grow = True
