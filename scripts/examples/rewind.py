"""Going back to find out why."""

from simgui import Motor, Sensor, Simulation, rules

NOTES = [
    "The mouse misses the cheese: rewind to the moment it goes wrong, change one weight, and compare.",
    "Press Play, and stop after about 100 steps. The mouse heads for the cheese until it smells the flower, and "
    "then turns aside and gets stuck at it.",
    "Drag the timeline under the toolbar back to about step 20, before the flower's line in the plot begins to "
    "rise. Everything is as it was then. Press Play and the same mistake happens again, exactly.",
    "Go back again, click the small disc that ends the link from Flower, and set its weight to 0. That starts a "
    "branch. Press Play: the mouse reaches the cheese, and the first attempt stays as a faint trail and faint lines.",
]


def rewind() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    sim.world.set(near=15, far=260, increment=3, blocked="stop")
    sim.world.add_object("gouda", (215, 90))
    sim.world.add_object("flower", (250, 210), range={"near": 15, "far": 100})
    sim.world.creature.set(x=190, y=380, heading=90)
    turn = sim.add_neuron("turn", rules.Linear(), (65, 0), label="Turn left", motor=Motor(direction="left", gain=5))
    sim.add_neuron("run", rules.Linear(bias=1), (420, 0), label="Forward", motor=Motor(direction="forward"))
    for x, name, label, sensor, weight in (
        (0, "cheese-left", "Cheese left", Sensor(site="left whisker"), 1),
        (130, "cheese-right", "Cheese right", Sensor(site="right whisker"), -1),
        (340, "flower", "Flower", Sensor(channel=4), -0.15),
    ):
        sim.connect(sim.add_neuron(name, rules.Linear(), (x, 190), label=label, sensor=sensor), turn, weight)
    sim.plots.add("time-series", ["flower", "cheese-left"], seconds=0.2, label="What the mouse smells")
    return sim


EXAMPLES = {"rewind": rewind}
