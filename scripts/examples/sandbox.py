"""The example that opens on first launch."""

from simgui import Motor, Sensor, Simulation, rules

NOTES = [
    "Press Play: thirteen neurons lead the mouse from the cheese to the flower to the fish, round and round.",
    "Signals flow upwards. Each whisker turns the mouse to its own side, so it heads for the stronger smell. "
    "Close to an object, an At neuron reaches its threshold and stops Forward. Bored then fills up, fires, "
    "and sets off Turn away, which overrules the whiskers for a moment.",
    "The three links into Bored are Hebbian: they grow with each visit, so the mouse lingers less at things it knows. "
    "Network > Restore Weights makes everything new again.",
    "The gauge draws a dot for each new state of Cheese, Flower, Fish and their At neurons. "
    "Three arms appear, one for each object.",
    "Drag the mouse anywhere: it finds its way back. Or click the red disc under Turn away, which ends the link from "
    "Bored, and set its weight to 0 in the inspector: the mouse stays at the next thing it finds.",
]
# Each object has a smell channel of its own for the nose, and all share one for the whiskers.
OBJECTS = {"cheese": ("swiss", 1, (200, 90)), "flower": ("flower", 4, (92, 277)), "fish": ("fish", 7, (308, 277))}
SHARED_CHANNEL = 9  # beyond the usual signatures, so that added objects don't mislead the whiskers


def first_steps() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    sim.world.set(edges="wrap", far=130, increment=4)
    sim.world.creature.set(x=230, y=220, heading=100)

    walking, turning = rules.Linear(bias=1, lower=0, upper=1), rules.Threshold(threshold=0.015, decay=0.15)
    forward = sim.add_neuron("forward", walking, (110, 140), label="Forward", motor=Motor(direction="forward"))
    away = sim.add_neuron("turn-away", turning, (220, 40), label="Turn away", motor=Motor(direction="right", gain=3.3))
    # The bias makes it tire of anything in the end, even of an obstacle that it cannot smell.
    bored = sim.add_neuron("bored", rules.Threshold(decay=0, bias=0.002, lower=0), (330, 140), label="Bored")
    sim.connect(bored, away, 1)
    sim.connect(away, bored, -1)
    sim.connect(away, forward, 3)  # outweighs all three At neurons, should the objects be dragged together

    gauged = []
    for x, (name, (kind, channel, place)) in zip((110, 220, 330), OBJECTS.items(), strict=True):
        sim.world.add_object(kind, place, [{channel: 1, SHARED_CHANNEL: 0.5}.get(each, 0) for each in range(1, 10)])
        smell = sim.add_neuron(name, rules.Linear(), (x, 380), label=name.title(), sensor=Sensor(channel=channel))
        arrived = sim.add_neuron(f"at-{name}", rules.Threshold(threshold=0.85, decay=0.5), (x, 270), label=f"At {name}")
        sim.connect(smell, arrived, 0.5)
        sim.connect(arrived, forward, -1)
        sim.connect(arrived, bored, 0.015, rules.Hebbian(rate=0.002, lower=0, upper=0.05))
        gauged += [smell, arrived]

    for side, x in (("left", 0), ("right", 440)):
        sensor, motor = Sensor(channel=SHARED_CHANNEL, site=f"{side} whisker"), Motor(direction=side, gain=3.5)
        label = f"{side.title()} whisker"
        whisker = sim.add_neuron(f"{side}-whisker", rules.Linear(), (x, 380), label=label, sensor=sensor)
        turn = sim.add_neuron(f"turn-{side}", rules.Linear(lower=0), (x, 40), label=f"Turn {side}", motor=motor)
        sim.connect(whisker, turn, 1)
        sim.connect(away, turn, -2)

    sim.gauge.set(on=True, tolerance=0.03)
    sim.gauge.neurons = gauged
    return sim


EXAMPLES = {"first-steps": first_steps}
