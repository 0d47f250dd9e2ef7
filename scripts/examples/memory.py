"""Networks that remember: by association, by settling, and by spreading activation."""

import numpy as np

from simgui import Simulation, rules

COMPLETION_NOTES = [
    "Features that were active together are linked, so that any one of them brings back the rest.",
    "Press Play. Barks starts alone, and soon Wags and Fetches join it. The network has learned the dog and the cat: "
    "they are the two blocks in the weight matrix.",
    "Press C to clear the activations. Click Climbs and press Up, and the cat comes back. To clear them all again, "
    "press Esc and then C. Sings brings back nothing, because the bird has not been learned.",
    "Teach it the bird. Clear all, Ctrl-click Sings, Flies and Nests, tick Clamped in the inspector and set their "
    "activation to 1. After 30 steps a third block has grown. Untick Clamped, click the empty canvas, press C, and try "
    "Sings again.",
    "Now clear all, and raise Barks and Purrs together. Hebbian links learn whatever happens, so the two memories "
    "fuse, and from then on Barks brings back the cat too. To take that back, clear all and then choose Network > "
    "Restore Weights.",
]
ANIMALS = [("Barks", "Wags", "Fetches"), ("Purrs", "Climbs", "Pounces"), ("Sings", "Flies", "Nests")]


def pattern_completion() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes, sim.speed = COMPLETION_NOTES, 10
    labels = np.array(ANIMALS, object).ravel()
    names = np.array([label.lower() for label in labels], object)
    features = sim.add_neurons(9, rules.Decay(decay=0.3, lower=0), name=names, label=labels)
    features.arrange("ring", spacing=120)
    known = np.kron(np.diag([0.3, 0.3, 0]), np.ones((3, 3)))
    links = sim.connect(features, features, known, rules.Hebbian(rate=0.01, lower=0, upper=0.3), self_links=False)
    sim["barks"].activation = 1
    sim.plots.add("bars", features, label="Features")
    sim.plots.add("matrix", links, label="Weights")
    return sim


HOPFIELD_NOTES = [
    "A Hopfield network has stored the letters T, X and L, and repairs a damaged copy of any of them.",
    "Press Play. The neurons update two at a time, the damaged T mends, and the energy falls until nothing is left "
    "to change. It never rises.",
    "Click a thumbnail beside the grid, and choose Network > Hopfield > Add Noise, and then Recall.",
    "Stop, and press C to clear the grid. Take the brush (B; Shift erases), paint the upright of an L down the left "
    "edge, two neurons wide, and choose Network > Hopfield > Recall.",
    "Press R for a random start, and Recall again. It ends in a letter, in a letter's negative, or in a blend that was "
    "never stored.",
    "Clear the grid, paint a pattern of your own and choose Store Pattern in the same menu. Or press R and store that. "
    "With ten random patterns on top, the memory gives way: paint each letter and Recall, and not all of them stay. "
    "Forget Patterns empties it.",
    "Every neuron is linked to every other. The links are hidden, and the weight matrix shows them.",
]
LETTERS = {
    "T": "###### ###### ..##.. ..##.. ..##.. ..##..",
    "X": "#....# .#..#. ..##.. ..##.. .#..#. #....#",
    "L": "##.... ##.... ##.... ##.... ###### ######",
}
DAMAGE = [1, 8, 12, 17, 21, 25, 35]


def letter(name: str) -> np.ndarray:
    return np.array([1.0 if mark == "#" else -1.0 for mark in LETTERS[name].replace(" ", "")])


def hopfield_memory() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes, sim.speed = HOPFIELD_NOTES, 10
    (memory,) = sim.insert("hopfield", "memory", size=36)
    memory.set(label="Memory", per_step=2)
    for name in LETTERS:
        memory.store(letter(name))
    sim.links.weight = sim.links.weight.round(6)
    cue = letter("T")
    cue[DAMAGE] *= -1
    memory.activation = cue
    sim.preferences.set(show_links=False, increment=2)
    sim.plots.add("time-series", memory, variable="energy", seconds=0.06, label="Energy")
    sim.plots.add("matrix", sim.links, label="Weights")
    return sim


IAC_NOTES = [
    "An interactive activation network answers questions about nine animals, with no search and no index.",
    "Each animal excites its home, food and coat, and they excite it. Within a pool, all inhibit one another. "
    "View > Show Links draws all that.",
    "Press Play. Otter is clamped, and Water, Meat and Fur rise: the network has looked up what it knows.",
    "Ask it backwards. To end a question, untick Clamped on its neurons, click the empty canvas and press C to clear "
    "all. Do that for Otter. Then Ctrl-click Air and Fur, tick Clamped and set their activation to 1. Bat wins, and "
    "brings Meat with it.",
    "End that question, and ask for a generalisation: clamp Feathers alone at 1. No single animal is meant, but Air "
    "and Plants come out on top, as they do for most of these birds.",
    "Describe something that does not exist, such as Air, Plants and Scales. The nearest matches, Parrot and "
    "Tortoise, rise all the same.",
]
FACTS = {
    "Owl": ("Air", "Meat", "Feathers"),
    "Parrot": ("Air", "Plants", "Feathers"),
    "Duck": ("Water", "Plants", "Feathers"),
    "Bat": ("Air", "Meat", "Fur"),
    "Otter": ("Water", "Meat", "Fur"),
    "Wolf": ("Land", "Meat", "Fur"),
    "Rabbit": ("Land", "Plants", "Fur"),
    "Shark": ("Water", "Meat", "Scales"),
    "Tortoise": ("Land", "Plants", "Scales"),
}
# Each pool's name, members, layout and middle.
POOLS = [
    ("Animal", list(FACTS), "ring", (0, 0)),
    ("Home", ["Air", "Water", "Land"], "ring", (-330, -30)),
    ("Food", ["Meat", "Plants"], "column", (290, -110)),
    ("Coat", ["Feathers", "Fur", "Scales"], "ring", (330, 130)),
]


def interactive_activation() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = IAC_NOTES
    for title, labels, layout, middle in POOLS:
        members = [sim.add_neuron(label.lower(), rules.IAC(decay=1), middle, label=label) for label in labels]
        pool = sim.group(members, title.lower(), label=title)
        pool.neurons.arrange(layout, spacing=95)
        sim.connect(pool, pool, -1, self_links=False)
    for animal, facts in FACTS.items():
        sim.connect(animal.lower(), [fact.lower() for fact in facts], 1)
        sim.connect([fact.lower() for fact in facts], animal.lower(), 1)
    sim.preferences.show_links = False
    sim["otter"].set(activation=1, clamped=True)
    sim.plots.add("bars", sim["animal"].neurons, label="Animals")
    sim.plots.add("bars", "home", "food", "coat", label="Properties")
    return sim


ATTRACTOR_NOTES = [
    "Three pairs of neurons show where activity can end up: at rest, in one of two states, or on a cycle.",
    "Press Play. Each plot draws one neuron of a pair against the other, so that a state is a point and a run a path.",
    "Press R a few times to throw all three somewhere new. The first pair always spirals in to 0: one point attractor.",
    "In the second pair, whichever neuron started higher ends positive, and the other negative. It has two point "
    "attractors, and so remembers one bit.",
    "The third pair never rests. From inside or outside, it finds the same loop: a limit cycle.",
    "The first and third pairs differ only in their self-links, the small loops. Ctrl-click the discs of the third "
    "pair's two, and lower their weight from 1.1 to 0.9: the cycle collapses. The change comes near 0.95, and is "
    "called a bifurcation.",
]
# Each pair's name, label, weights from and to each neuron, and start.
PAIRS = [
    ("rest", "One point", [[0.9, 0.3], [-0.3, 0.9]], (0.9, 0.9)),
    ("switch", "Two points", [[0.95, -0.2], [-0.2, 0.95]], (0.9, 0.8)),
    ("cycle", "Limit cycle", [[1.1, 0.3], [-0.3, 1.1]], (0.02, 0.0)),
]


def attractors() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = ATTRACTOR_NOTES
    for place, (name, label, weights, start) in enumerate(PAIRS):
        members = [
            sim.add_neuron(f"{name}-{axis}", rules.Tanh(), (320 * place + shift, shift), label=axis, activation=level)
            for axis, shift, level in zip("xy", (0, 110), start, strict=True)
        ]
        pair = sim.group(members, name, label=label)
        sim.connect(pair, pair, weights)
        sim.plots.add("xy", *members, seconds=0.3, label=label)
    return sim


EXAMPLES = {
    "pattern-completion": pattern_completion,
    "hopfield-memory": hopfield_memory,
    "interactive-activation": interactive_activation,
    "attractors": attractors,
}
