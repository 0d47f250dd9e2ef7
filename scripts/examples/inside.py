"""Networks to train and then look inside: spirals, Elman's word classes, a flip-flop, and the context task."""

import numpy as np

import simgui
from simgui import Simulation, training
from simgui.training_data.settings import Examples, Recipe

SPIRALS = [
    "A network learns to tell two spirals apart, and its decision regions grow as you watch.",
    "Each row of the table is a point on one of two spirals. The plot colours the whole plane by the network's answer. "
    "Untrained, it does little better than guessing.",
    "Press Train. The boundary winds itself between the arms, and more than 95% of "
    "the held-out points end up on the right side.",
    "Select one hidden unit, and choose Plot > Look Inside > Decision Regions. By itself it "
    "only draws a straight line. The outputs add many such lines together.",
    "Make the hidden layer 2 units, forget the training, and train again. Two lines cannot part the spirals.",
]
WORDS = [
    "A recurrent network finds kinds of noun and verb from the order of words alone, as in Elman's experiment of 1990.",
    "It reads 1,200 sentences such as “otter nibbles plum”, a word at a time, and guesses each next word. No one tells "
    "it what any word means.",
    "Look at the Cluster Tree tab, which joins the words whose hidden states are most alike. Untrained, it is a "
    "jumble. Press Train. Now people, animals and each kind of verb have a branch of their own. Foods and things, "
    "after which a sentence always ends, share one.",
    "The Similarity Matrix shows the same classes as blocks. Choose Gauge > Look Inside > Gauge the Examples to see "
    "the words as dots, and Plot > Look Inside > Preferred Inputs to see what excites each unit.",
]
FLIP_FLOP = [
    "A recurrent network learns to hold three bits, and does it with eight attractors.",
    "Each input now and then gives a pulse of 1 or -1. Its output must hold that value until the next pulse.",
    "Choose Gauge > Look Inside > Find Fixed Points. Untrained, the network has hardly a state to rest in.",
    "Press Train, and find the fixed points again. Eight are stable, and they stand at the corners of a cube, one for "
    "each pattern of three bits. Point at one to see its outputs. Between them lie saddles, which a pulse must push "
    "the state across. Sussillo and Barak showed this in 2013.",
]
CONTEXT = [
    "A network of excitatory and inhibitory units learns to judge either motion or colour, whichever is cued.",
    "This is the task of Mante, Sussillo, Shenoy and Newsome (2013). The 64 leaky units obey Dale's law: the first 51 "
    "only excite, and the last 13 only inhibit.",
    "Press Train. It comes within five points of the ideal observer, and no weight changes its sign: in the Weight "
    "Matrix each row is all red or all blue.",
    "Choose Gauge > Look Inside > Gauge the Examples. The trials part by their answer. The Cluster Tree "
    "compares each answer under each cue. Find Fixed Points marks where the state can rest under either cue.",
]


def spirals() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = SPIRALS
    sim.mode = "none"
    along = np.sqrt(np.linspace(0.02, 1, 150))
    arm = 2.5 * along * np.exp(3j * np.pi * along)
    points = np.concatenate((arm, -arm)).view(float).reshape(-1, 2) + np.random.default_rng(1).normal(0, 0.06, (300, 2))
    sim.training.table = Examples(("x", "y"), points.round(3), ["first"] * 150 + ["second"] * 150)
    outputs = simgui.build_network(sim, units=32)
    sim.training.recipe = Recipe(steps=15_000, rate=0.01)
    sim.plots.add("decision-regions", outputs)
    return sim


def word_classes() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = WORDS
    sim.mode = "none"
    simgui.use_text(sim, training.grammar_text(1200))
    simgui.build_network(sim, kind="recurrent", units=24)
    sim.plots.add("cluster-tree", "hidden")
    sim.plots.add("similarity", "hidden")
    return sim


def flip_flop() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = FLIP_FLOP
    sim.mode = "none"
    random = np.random.default_rng(1)
    shape = 80, 30, 3
    pulsed = random.random(shape) < 0.1
    pulsed[:, 0] = True
    pulses = np.where(pulsed, random.choice([-1, 1], shape), 0)
    latest = np.maximum.accumulate(pulsed * np.arange(shape[1])[:, None], axis=1)
    simgui.use_sequences(sim, pulses, np.take_along_axis(pulses, latest, axis=1))
    simgui.build_network(sim, kind="recurrent", units=24)
    sim.training.recipe = Recipe(steps=2000, rate=0.01, batch=16)
    sim.gauge.neurons = sim["hidden"]
    sim.gauge.set(on=True, method="pca")
    return sim


def context_task() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = CONTEXT
    simgui.build_network(sim, "context-decision", kind="leaky", units=64, excitatory=0.8)
    sim.speed = 15
    sim.gauge.set(on=True, condition="answer")
    sim.plots.add("matrix", next(each for each in sim.projections if each.source == each.target))
    sim.plots.add("cluster-tree", "memory", by="context, answer")
    return sim


EXAMPLES = {"spirals": spirals, "word-classes": word_classes, "flip-flop": flip_flop, "context-task": context_task}
