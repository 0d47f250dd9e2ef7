"""The guided example of asking a dot."""

from simgui import Motor, Sensor, Simulation, rules

NOTES = [
    "The mouse tours three things, and its nose cannot tell two of them apart.",
    "Press Play and let it go round twice, then stop. Each dot in the gauge is a state of the three smell neurons, "
    "coloured by the object that was nearest. There are three objects, but only two arms.",
    "Point at a dot: the canvas shows that state, and a ghost shows where the mouse stood. Click it to go back to "
    "that moment. Later dots turn faint.",
    "Drag a loop round the tip of the arm that the swiss cheese and the mushroom share. Two places light up in the "
    "world: to this network, the mushroom is cheese. Right-click in the gauge to name the region.",
    "Click the Cheese neuron and choose World > Show Response Map. Its response has two peaks.",
    "Now give the network a way to tell them apart. Click Mould, press More at the foot of the inspector, and set "
    "Gain, under Input, to 1. Its map has one peak, at the mushroom. Press Play, and a third arm grows.",
]
OBJECTS = {"swiss": ((200, 85), 1, 0, 0), "flower": ((100, 258), 0, 1, 0), "mushroom": ((300, 258), 1, 0, 1)}


def ask_a_dot() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    sim.speed = 60
    sim.world.set(near=20, far=100, increment=4, turn=2)
    sim.world.creature.set(x=330, y=200, heading=90)
    for kind, (place, *signature) in OBJECTS.items():
        sim.world.add_object(kind, place, signature, solid=False)

    smells = [
        sim.add_neuron(name, rules.Linear(), (x, 200), label=name.title(), sensor=Sensor(channel=channel, gain=gain))
        for name, x, channel, gain in (("cheese", 0, 1, 1), ("flower", 120, 2, 1), ("mould", 240, 3, 0))
    ]
    # Steady motors walk a circle, so that the tour owes nothing to what is smelt.
    for name, x, direction, bias in (("forward", 60, "forward", 1), ("turn", 180, "left", 0.93)):
        sim.add_neuron(name, rules.Linear(bias=bias), (x, 40), label=name.title(), motor=Motor(direction=direction))
    sim.gauge.neurons = smells
    sim.gauge.set(on=True, tolerance=0.03, colour="object")
    return sim


EXAMPLES = {"ask-a-dot": ask_a_dot}
