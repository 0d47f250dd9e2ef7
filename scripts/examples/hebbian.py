"""Learning by association."""

import math

from simgui import Motor, Sensor, Simulation, rules

NOTES = [
    "Hebbian links learn which flower grows beside which food, until the flower alone calls the food to mind.",
    "Press Play. The mouse walks in a circle, first past three lone flowers. The Expect neurons stay silent, "
    "because the nine links from the flowers start at 0.",
    "Then it passes each flower beside a food. The flower's neuron and one Expect neuron are active together, "
    "so the link between them grows. The other six links stay at 0.",
    "On the second lap, each lone flower lights up the food that goes with it.",
    "To teach it something else, stop, choose Network > Restore Weights and press Reset. Drag the cheese and the fish "
    "into each other's places, and press Play. The flower now comes to mean fish, and the tulip cheese.",
]
# Each flower and its smell channel, then its food's name, kind and channel.
PAIRS = [("flower", 4, "cheese", "swiss", 1), ("tulip", 5, "fish", "fish", 7), ("pansy", 6, "apple", "apple", 3)]
CENTRE, TRACK, VERGE = 200, 130, 35


def _place(radius: float, degrees: float) -> tuple[int, int]:
    angle = math.radians(degrees)
    return round(CENTRE + radius * math.cos(angle)), round(CENTRE - radius * math.sin(angle))


def _only(channel: int) -> list[float]:
    return [float(each == channel) for each in range(1, 9)]


def hebbian_associator() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    stride = 3
    sim.world.set(near=40, far=60, increment=stride, turn=round(math.degrees(stride / TRACK), 2))
    sim.world.creature.set(x=CENTRE, y=CENTRE + TRACK, heading=0)

    cues, expectations = [], []
    for row, (flower, cue_channel, food, kind, food_channel) in enumerate(PAIRS):
        alone, paired, y = 60 * row - 60, 60 * row + 120, 130 + 110 * row
        sim.world.add_object(flower, _place(TRACK + VERGE, alone), _only(cue_channel))
        sim.world.add_object(flower, _place(TRACK + VERGE, paired), _only(cue_channel))
        sim.world.add_object(kind, _place(TRACK - VERGE, paired), _only(food_channel))

        cue = sim.add_neuron(flower, rules.Linear(), (0, y), label=flower.title(), sensor=Sensor(channel=cue_channel))
        expect = sim.add_neuron(f"expect-{food}", rules.Linear(upper=1), (240, y), label=f"Expect {food}")
        smell = sim.add_neuron(food, rules.Linear(), (390, y), label=food.title(), sensor=Sensor(channel=food_channel))
        sim.connect(smell, expect, 1)
        cues.append(cue)
        expectations.append(expect)
    sim.connect(cues, expectations, 0, rules.Hebbian(rate=0.03, lower=0, upper=1))

    for name, label, direction, x in (("forward", "Forward", "forward", 140), ("turn", "Turn left", "left", 250)):
        motor = Motor(direction=direction)
        sim.add_neuron(name, rules.Linear(), (x, 10), label=label, activation=1, clamped=True, motor=motor)
    return sim


EXAMPLES = {"hebbian-associator": hebbian_associator}
