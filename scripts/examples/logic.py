"""Binary neurons as logic gates."""

from simgui import Sensor, Simulation, rules

NOTES = [
    "Binary neurons compute OR, AND and NOT, and a second layer computes XOR.",
    "Press Play, click A or B, and switch it on with the Up key and off with Down. A gate is on while the sum of its "
    "inputs is above its threshold. Click a gate to see that threshold in the inspector.",
    "XOR is on when exactly one input is. No single gate can do that, so it takes OR and subtracts AND. "
    "The gauge shows four dots, one for each row of the truth table.",
    "Lower the threshold of AND to 0.5: it becomes a second OR, and XOR never comes on. Then set it back to 1.5.",
    "Click the cross between Network and World in the toolbar once, so that it becomes an arrow from the world, and "
    "drag the mouse about. A now means near the cheese, and B near the fish. Between the two, AND is on.",
]
# Name: label, place, threshold, stage and incoming weights. Successive stages give the answer in one step.
GATES = {
    "not-a": ("NOT A", (0, 150), -0.5, 0, {"a": -1}),
    "or": ("OR", (110, 150), 0.5, 0, {"a": 1, "b": 1}),
    "and": ("AND", (250, 150), 1.5, 0, {"a": 1, "b": 1}),
    "not-b": ("NOT B", (360, 150), -0.5, 0, {"b": -1}),
    "xor": ("XOR", (180, 20), 0.5, 1, {"or": 1, "and": -1}),
}


def logic_gates() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    sim.mode = "none"
    sim.preferences.increment = 1
    sim.world.set(near=90, far=90, show_ranges=True)  # a smell is either there in full or absent
    sim.world.add_object("swiss", (140, 180), (1, 0))
    sim.world.add_object("fish", (260, 180), (0, 1))
    sim.world.creature.y = 330

    for name, x, channel in (("a", 110, 1), ("b", 250, 2)):
        sim.add_neuron(name, rules.Binary(), (x, 300), label=name.upper(), clamped=True, sensor=Sensor(channel=channel))
    for name, (label, place, threshold, stage, weights) in GATES.items():
        at_rest = float(threshold < 0)
        sim.add_neuron(name, rules.Binary(threshold=threshold), place, label=label, stage=stage, activation=at_rest)
        for source, weight in weights.items():
            sim.connect(source, name, weight)

    sim.gauge.on = True
    return sim


EXAMPLES = {"logic-gates": logic_gates}
