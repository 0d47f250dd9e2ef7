"""What a student who follows each bundled lab does, and answers."""

import simgui
from simgui import Motor, Sensor, labs


def first_network(sim):
    sim.draw_link("nose", "middle")
    sim.draw_link("middle", "legs").weight = 2
    sim["nose"].sensor, sim["legs"].motor = Sensor(), Motor()
    return {2: "0,4"}


def logic_gates(sim):
    sim.connect(["a", "b"], "or", 1)
    sim.connect(["a", "b"], "and", 0.5)
    sim.connect("or", "xor", 1)
    sim.connect("and", "xor", -1)
    return {3: 3}


def forager(sim):
    sim["forward"].set(**{"rule.bias": 0.8})
    for side in ("left", "right"):
        sim.draw_link(f"smell-{side}", side)
    return {2: 1}


def association(sim):
    sim["bell"].activation = sim["food"].activation = 1
    sim.run(60)
    return {1: 2, 2: 40}


def spiking(sim):
    sim["current"].value = 1.7
    sim["neuron->listener"].weight = 2
    return {1: 1, 3: "500 Hz"}


def ensembles(sim):
    sim["cells"].size = 100
    sim.connect("cells", "square", function="x*x")
    return {3: 3}


def training(sim):
    simgui.train(sim)
    for name in ("h1", "h2", "h3", "h4"):
        sim.draw_link(name, "out")
    simgui.train(sim)
    return {1: 2}


def reward(sim):
    sim.run_episodes(100)
    sim["agent_input->agent_actions"].set(**{"learning.discount": 0.9})
    sim.run_episodes(1000)
    return {1: 1, 3: 0.81}


def evolution(sim):
    simgui.evolve(sim, workers=1)
    return {2: 3}


def solve(name, sim):
    for step, text in globals()[name.removeprefix("lab-").replace("-", "_")](sim).items():
        labs.answer(sim, step, text)
