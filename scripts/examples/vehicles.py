"""Creatures steered by their whiskers."""

from simgui import Motor, Sensor, Simulation, rules

NOTES = [
    "A Braitenberg vehicle: four links from whiskers to wheels make the mouse shun fish and chase cheese.",
    "Press Play. The fish links go straight up, so the wheel nearer the fish runs faster and the mouse veers off. "
    "The cheese links cross, so the far wheel runs faster and the mouse charges at the cheese.",
    "Drag the cheese slowly away, and the mouse follows it.",
    "Now turn fear into love. Ctrl-click the discs at the top of the two fish links, set their weight to -0.6 in the "
    "inspector, and press Reset and Play. The mouse turns towards the fish, slows down and comes to rest in front of "
    "it.",
]


def braitenberg() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    sim.world.set(edges="wrap", near=15, far=160, increment=3, show_ranges=True)
    sim.world.add_object("fish", (90, 90))
    sim.world.add_object("gouda", (290, 220))
    sim.world.creature.set(x=60, y=380, heading=78)

    forward = sim.add_neuron("forward", rules.Linear(), (110, 0), label="Forward", motor=Motor(direction="forward"))
    turn = sim.add_neuron("turn", rules.Linear(), (220, 0), label="Turn left", motor=Motor(direction="left", gain=8))
    wheels = {}
    for side, x, steering in (("left", 0, -1), ("right", 330, 1)):
        cruising = rules.Linear(bias=0.5, lower=0)
        wheels[side] = sim.add_neuron(f"{side}-wheel", cruising, (x, 150), label=f"{side.title()} wheel")
        sim.connect(wheels[side], forward, 0.5)
        sim.connect(wheels[side], turn, steering)

    for x, smell, channel, side, wheel in (
        (0, "fish", 7, "left", "left"),
        (110, "cheese", 1, "left", "right"),
        (220, "cheese", 1, "right", "left"),
        (330, "fish", 7, "right", "right"),
    ):
        sensor, label = Sensor(channel=channel, site=f"{side} whisker"), f"{smell.title()} {side}"
        whisker = sim.add_neuron(f"{smell}-{side}", rules.Linear(), (x, 320), label=label, sensor=sensor)
        sim.connect(whisker, wheels[wheel], 0.6)
    return sim


EXAMPLES = {"braitenberg": braitenberg}
