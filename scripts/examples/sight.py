"""A creature with eyes."""

from simgui import Eyes, Food, Motor, Sensor, Simulation, rules

NOTES = [
    "A mouse smells a cheese through walls, and sees its way round them.",
    "Press Play. The whiskers turn the mouse towards the smell. Each ray of its eyes tells how near the first thing in "
    "its way is, and turns it to the other side. The rays end in a dot where they meet something.",
    "Now blind it. Click the name of the retina, tick Lesioned under More in the inspector, and press Reset and Play. "
    "The mouse heads straight for the smell, and sticks at the first wall.",
    "Draw walls of your own, or click the mouse and change the range of its eyes. It has no memory and no map, so a "
    "deep dead end traps it.",
]
WALLS = [((110, 290), (290, 290)), ((0, 190), (120, 190)), ((280, 190), (400, 190)), ((150, 120), (250, 120))]


def round_the_walls() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    sim.world.set(near=0, far=500, increment=3, blocked="stop")
    sim.world.add_object("gouda", (200, 40), food=Food(bites=1, regrow=0))
    for start, end in WALLS:
        sim.world.add_wall(start, end)
    sim.world.creature.set(x=190, y=370, eyes=Eyes(rays=5, angle_of_view=180, range=50))

    cruising = rules.Linear(bias=1)
    sim.add_neuron("forward", cruising, (420, 0), label="Forward", motor=Motor(direction="forward"))
    turn = sim.add_neuron("turn", rules.Linear(), (240, 0), label="Turn left", motor=Motor(direction="left"))
    rays = sim.add_neurons(5, rules.Linear(), [(70 * ray, 220) for ray in range(5)])
    sim.group(rays, "retina")
    for channel, (ray, weight) in enumerate(zip(rays, (-6, -12, 12, 12, 6), strict=True), 1):
        ray.sensor = Sensor(senses="sight", channel=channel)
        sim.connect(ray, turn, weight)
    for x, side, sign in ((410, "left", 1), (520, "right", -1)):
        sensor = Sensor(site=f"{side} whisker")
        whisker = sim.add_neuron(side, rules.Linear(), (x, 220), label=f"{side.title()} whisker", sensor=sensor)
        sim.connect(whisker, turn, 45 * sign)
    return sim


EXAMPLES = {"round-the-walls": round_the_walls}
