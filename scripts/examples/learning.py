"""A mouse walks in a circle and learns from what it meets."""

import math

import numpy as np

from simgui import Motor, Sensor, Simulation, rules
from simgui.model.world import Food, Range

CENTRE, TRACK = 200, 130


def _place(radius: float, degrees: float) -> tuple[int, int]:
    angle = math.radians(degrees)
    return round(CENTRE + radius * math.cos(angle)), round(CENTRE - radius * math.sin(angle))


def _circling(notes: list[str], seed: int, lap: int, motors_at: tuple[float, float]) -> Simulation:
    """A mouse that goes round in `lap` steps, from the south."""
    sim = Simulation(seed=seed)
    sim.notes = notes
    sim.world.set(increment=round(2 * math.pi * TRACK / lap, 2), turn=360 / lap)
    sim.world.creature.set(x=CENTRE, y=CENTRE + TRACK, heading=-180 / lap)
    for place, (name, label, direction) in enumerate(
        (("forward", "Forward", "forward"), ("turn", "Turn left", "left"))
    ):
        at, motor = (motors_at[0], motors_at[1] + 110 * place), Motor(direction=direction)
        sim.add_neuron(name, rules.Linear(), at, label=label, activation=1, clamped=True, motor=motor)
    return sim


def _smelling(sim: Simulation, kind: str, kinds: list[str], size: int):
    """Put these things round the track, and feed their smells to a ready-made network."""
    sim.world.set(near=42, far=42, shape="step")
    for place, each in enumerate(kinds):
        sim.world.add_object(each, _place(TRACK + 33, 360 * (place + 0.7) / len(kinds) - 90))
    nose, learner = sim.insert(kind, "smell", at=(0, 0), inputs=8, size=size)
    nose.set(name="nose", label="Nose", clamped=False)
    for channel, neuron in enumerate(nose, 1):
        neuron.set(name=f"smell{channel}", sensor=Sensor(channel=channel))
    nose.neurons.arrange("line", spacing=75)
    return nose, learner


COMPETITIVE_NOTES = [
    "With no teacher, three competing neurons sort nine things into cheeses, flowers and fish.",
    "Press Play. At each thing, the neuron with the most input wins, and its weights move towards that smell. "
    "It is then more likely to win for similar smells.",
    "Within five laps each neuron has taken one family. Its column in the weight matrix has become that family's "
    "average smell.",
    "Right-click just outside the track, in a gap between two things, and add an apple. The mouse has never met one, "
    "but files it with the flowers, which it smells most like.",
    "The losers learn a little too. Click the Families tag and set its loser rate to 0. Right-click A, choose Select "
    "Links In, and set their weight to 0: that neuron never wins again, and the other two must share three families.",
]


def competitive_smells() -> Simulation:
    sim = _circling(COMPETITIVE_NOTES, 2, 120, (620, 20))
    kinds = ["gouda", "flower", "fish", "swiss", "tulip", "fish", "blue-cheese", "pansy", "fish"]
    nose, families = _smelling(sim, "competitive", kinds, 3)
    for fish, smell in zip(sim.world.objects[2::3], ((0.9, 0.3), (0.6, 0.6), (0.8, 0.1)), strict=True):
        fish.signature = (0, 0, 0, 0, 0, 0, *smell)
    families.set(name="families", label="Families", rate=0.05, loser_rate=0.002)
    families.neurons.set(name=np.array(list("abc"), object), label=np.array(list("ABC"), object))
    families.neurons.arrange("line", spacing=130)
    nose.neurons.y = 200
    sim.links.weight = sim.links.weight.round(3)
    sim.plots.add("matrix", sim.links, label="Weights")
    sim.plots.add("time-series", families, seconds=0.24, label="Winners")
    return sim


MAP_NOTES = [
    "A self-organising map lays nine smells out on a sheet, with similar ones near each other.",
    "Press Play. The neuron whose weights are nearest the smell lights up. It and its neighbours move their weights "
    "towards that smell.",
    "At first the neighbourhood is wide, and the whole sheet is dragged about. The line under the map shows the "
    "radius and the rate shrinking. Raise the speed: after about 3,000 steps it has settled.",
    "Each thing now has a neuron of its own. Stop, click a corner of the map and choose World > Show Response Map, "
    "which shows what that neuron answers. Try others: the three cheeses lie close together, and so do the three "
    "flowers. Many neurons in between answer nothing.",
    "Click the Map tag and set its radius to 0. Click the empty canvas, choose Network > Restore Weights, and press "
    "Reset and Play. With no neighbours to pull along, a few neurons take all the smells, and most of the weight "
    "matrix never changes.",
]


def smell_map() -> Simulation:
    sim = _circling(MAP_NOTES, 2, 60, (620, 60))
    kinds = ["gouda", "flower", "fish", "swiss", "tulip", "mushroom", "blue-cheese", "pansy", "apple"]
    nose, sheet = _smelling(sim, "self-organising-map", kinds, 25)
    sheet.set(name="map", label="Map", rate=0.1, rate_decay=0.001, radius_decay=0.1, final_radius=40)
    sheet.neurons.name = np.array([f"map{number}" for number in range(1, 26)], object)
    sim.links.weight = sim.links.weight.round(3)
    sim.preferences.show_links = False
    sim.plots.add("bars", nose.neurons, label="Smell")
    sim.plots.add("matrix", sim.links, label="Weights")
    return sim


CONDITIONING_NOTES = [
    "A mouse learns that a flower means food, and unlearns it when the food stops coming.",
    "Press Play. On each lap the mouse eats the cheese beside the flower, and passes a tulip with nothing beside it.",
    "Surprise is the food less what was expected. The links from the flowers are anti-Hebbian, so they change until "
    "they cancel the surprise. This is the Rescorla-Wagner rule.",
    "Acquisition: in six laps the flower's weight falls to nearly -1, and Expect comes to answer the flower almost "
    "fully. It stays silent at the tulip.",
    "Blocking: now drag the tulip squarely onto the flower. It goes with food on every lap, but learns next to "
    "nothing, because the food is no longer a surprise.",
    "Overshadowing: click the empty canvas and choose Network > Restore Weights. Starting together, the two share the "
    "credit. If one is smelt at slightly better moments, it slowly takes over.",
    "Extinction: drag the cheese into the middle. Surprise turns negative at the flowers, and the expectation fades.",
]


def conditioning() -> Simulation:
    sim = _circling(CONDITIONING_NOTES, 1, 120, (520, 50))
    sim.speed = 60
    sim.world.add_object("swiss", _place(TRACK, 0), food=Food(bites=7, regrow=40), solid=False)
    surprise = sim.add_neuron("surprise", rules.Linear(), (190, 60), label="Surprise", stage=1)
    expect = sim.add_neuron("expect", rules.Linear(), (370, 130), label="Expect", stage=2)
    food = sim.add_neuron("food", rules.Linear(), (190, 220), label="Food", sensor=Sensor(senses="food"))
    for place, (kind, channel, degrees) in enumerate((("flower", 4, 0), ("tulip", 5, 180))):
        smell = [float(each == channel) for each in range(1, 9)]
        sim.world.add_object(kind, _place(TRACK + 33, degrees), smell, range=Range(near=41, far=41, shape="step"))
        cue = sim.add_neuron(kind, rules.Linear(), (0, 120 * place), label=kind.title(), sensor=Sensor(channel=channel))
        sim.connect(cue, surprise, 0, rules.AntiHebbian(rate=0.07))
    sim.connect(food, [surprise, expect], 1)
    sim.connect(surprise, expect, -1)
    sim.plots.add("time-series", expect, surprise, seconds=1.2, label="Expectation and surprise")
    sim.plots.add("time-series", sim.links[:2], seconds=2.4, label="Weights")
    return sim


EXAMPLES = {"competitive-smells": competitive_smells, "smell-map": smell_map, "conditioning": conditioning}
