"""Networks to be trained: on two cognitive tasks, on a truth table, and on the creature's smells."""

import numpy as np

from simgui import Simulation, rules, training
from simgui.training_data.settings import Examples

DECISION = [
    "An untrained LSTM faces the random-dots task: two noisy channels, one a little stronger, and a moment at the end "
    "in which to say which.",
    "Press Train. The 17,603 weights and biases learn to add up the evidence, and get nearly 90% of fresh trials "
    "right. Nothing can do better: a fifth of the trials hold no evidence at all. Results shows its curve beside "
    "the ideal observer's.",
    "Open Trial and press Play a Trial a few times. In the gauge each trial leaves from the same place, and those "
    "that end in left and in right pull apart.",
    "Click the task, double its noise, and press Test. Network and ideal observer both fall.",
]
MEMORY = [
    "An LSTM learns to hold a direction in mind.",
    "A sample points left or right. After a second of nothing comes a test. Are they the same?",
    "Press Test: untrained, it does no better than guessing. Press Train, and it gets almost every trial right.",
    "Open Trial and play a few. During the delay the inputs are the same whatever the sample was, yet the gauge "
    "shows two separate paths. That difference is the memory.",
    "Click the task, make the delay 3 s, and press Test to see how long the memory lasts. Train teaches it the "
    "new wait.",
]
XOR = [
    "XOR can be learned with a hidden layer, but not without one.",
    "XOR, or exclusive or, is on when exactly one input is. The Table page of the Training panel lists its four cases.",
    "Press Train. The output on the right, which hears the inputs through four hidden neurons, gets all four right. On "
    "the Table page, pick a row and press Show Row on Canvas to see how.",
    "Now click the output on the left, choose Use as Outputs for Training, and press Train. It never gets all four: "
    "one neuron can only draw a straight line between the cases, and no line parts these.",
]
DETECTOR = [
    "A network learns to name the nearest object from its smell.",
    "The table holds what the creature smelt at 1,000 random places, and which object was nearest. A fifth of the rows "
    "are held out for testing.",
    "Press Train. The network names the nearest object in more than nine of ten places that it has never met. Results "
    "shows which objects it confuses.",
    "Press Play and drag the creature about. The inputs are its nose, and the line under the outputs is its guess.",
    "Move an object. On the Table page press Clear, choose More > Record 500 Places, and train again.",
]


def _on_task(task: str, notes: list[str], condition: str) -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = notes
    training.build_network(sim, task)
    sim.speed = 15
    sim.gauge.set(on=True, condition=condition)
    return sim


def xor() -> Simulation:
    sim = Simulation(seed=2)
    sim.notes = XOR
    sim.mode = "none"
    sim.preferences.increment = 1
    inputs = [
        sim.add_neuron(name, rules.Linear(), (0, y), label=name.upper(), clamped=True)
        for name, y in (("a", 60), ("b", 180))
    ]
    hidden = [sim.add_neuron(f"h{i + 1}", rules.Sigmoid(), (240, 80 * i), label=f"H{i + 1}") for i in range(4)]
    deep = sim.add_neuron("with-hidden", rules.Sigmoid(), (480, 120), label="With hidden", stage=1)
    direct = sim.add_neuron("direct", rules.Sigmoid(), (-240, 120), label="Without")
    for sources, targets in ((inputs, hidden), (hidden, deep), (inputs, direct)):
        sim.connect(sources, targets, rules.Uniform(-1, 1))
    table = Examples(("a", "b", "xor"), [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    sim.training.set(table=table, outputs=deep.name)
    return sim


def object_detector() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = DETECTOR
    sim.mode = "world-to-network"
    sim.world.far = 330  # wherever one object is moved, no place is left without a smell
    for kind, place in {"gouda": (110, 100), "flower": (290, 110), "fish": (120, 290), "mushroom": (300, 280)}.items():
        sim.world.add_object(kind, place)
    training.record_smells(sim, 1000)
    table = sim.training.table
    sim.training.table = Examples(table.names, np.round(table.values, 3), table.labels)
    training.build_network(sim)
    return sim


EXAMPLES = {
    "decision-task": lambda: _on_task("perceptual-decision", DECISION, "answer"),
    "working-memory": lambda: _on_task("delayed-match", MEMORY, "sample"),
    "xor": xor,
    "object-detector": object_detector,
}
