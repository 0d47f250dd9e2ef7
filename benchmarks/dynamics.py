"""How soon the editor and the plots of dynamics answer: python benchmarks/dynamics.py"""

import statistics
import time

import simgui
from simgui import rules
from simgui.engine.program import compile_variants

MODELS = {
    "FitzHugh-Nagumo": lambda: rules.library("fitzhugh-nagumo"),
    "Hodgkin-Huxley": lambda: rules.library("hodgkin-huxley"),
}


def seconds(work, *args):
    start = time.process_time()
    work(*args)
    return time.process_time() - start


def measure(rule):
    sim = simgui.Simulation(dt=1e-4)
    cell = sim.add_neuron("cell", rule)
    plane = sim.plots.add("phase-plane", cell)
    sim.run(1000)

    def slide(notch):
        cell.set(**{"rule.constants.I": notch * (1e-11 if rule.quantities["I"].dimension.symbol else 0.01)})
        sim.step()
        plane.chart()

    def retype():
        """With a term that no earlier run has compiled."""
        factor = f"(1 + {time.time_ns() % 10**9}e-12*tanh(t/second))"
        cell.rule = rule.replace(equations=rule.equations.replace("+ I +", f"+ I*{factor} +"))
        compile_variants(sim.engine.program(sim.taps()).uncompiled())

    def plot(kind):
        """The first chart compiles, unless an earlier run has."""
        made = sim.plots.add(kind, cell, seconds=0.003)
        made.chart()
        made.seconds = 1.5
        return seconds(made.chart)

    return [
        statistics.median(seconds(slide, notch) for notch in range(1, 21)),
        plot("bifurcation"),
        plot("firing-rate-curve"),
        seconds(retype),
    ]


if __name__ == "__main__":
    simgui.set_threads(1)
    print("| Neuron | Slider to new phase plane | Bifurcation diagram | Firing-rate curve | New equations compiled |")
    print("|---|---|---|---|---|")
    for name, build in MODELS.items():
        slider, *others = measure(build())
        print(f"| {name} | {slider * 1000:.0f} ms |", " | ".join(f"{each:.2f} s" for each in others), "|")
