"""Networks that are bred. Each is saved before its first generation."""

from simgui import Motor, Sensor, Simulation, environments, rules
from simgui.experiments.evolution import settings_of
from simgui.model.world import Food, Range

CHEESE, APPLE, MOUSE, CAT = 1, 6, 9, 10


def whiskers(sim: Simulation, creature: str, smell: str, channel: int, x: float, y: float) -> list:
    return [
        sim.add_neuron(
            f"{creature}-{smell}-{side}".lstrip("-"),
            rules.Linear(),
            (x + shift, y),
            label=f"{smell.title()} {side}",
            sensor=Sensor(creature=creature, channel=channel, site=f"{side} whisker"),
        )
        for side, shift in (("left", 0), ("right", 120))
    ]


def evolve_a_forager() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = [
        "A mouse with two whiskers, two muscles and no links at all evolves into a forager.",
        "Press Play: it does nothing. Now press Evolve in the Evolution panel. Grow is ticked, so each child may gain "
        "a link or a neuron, and the mice that eat most have most children. The grey ghosts in the world are one "
        "generation, and the red one is its champion, whose brain is on the canvas.",
        "Click the first generation in the chart to watch its champion, and then the last. The first mice mostly run "
        "blind. The best mouse steers by smell, and eats about twice as much as one that runs straight ahead.",
        "The final score is often below the peaks of the chart. A champion is partly lucky in its starts, so the score "
        "comes from new ones.",
        "Select the links from a whisker and press Delete, to see what the mouse needs. Or undo, choose another seed, "
        "and evolve again: does the same brain come out?",
    ]
    sim.world.set(edges="wrap", near=10, far=110, increment=4)
    for place in ((70, 80), (210, 60), (330, 120), (140, 200), (280, 260), (60, 310), (190, 340), (350, 350)):
        sim.world.add_object("apple", place, food=Food(bites=1, regrow=200))
    sim.world.creature.set(x=220, y=160, heading=20)
    whiskers(sim, "", "apple", APPLE, 0, 260)
    sim.add_neuron("turn", rules.Tanh(), (0, 0), label="Turn left", motor=Motor(direction="left", gain=4))
    sim.add_neuron(
        "forward", rules.Linear(lower=0, upper=1), (120, 0), label="Forward", motor=Motor(direction="forward")
    )
    settings_of(sim).set(
        fitness="eaten", grow=True, recurrent=False, most_neurons=3, evaluations=2000, population=50, steps=600
    )
    return sim


def arms_race() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = [
        "Predator and prey evolve in turn, each against the other as it stands.",
        "All weights are 0, so both run blind. In the Evolution panel, Creature is the cat, and its fitness is the "
        "mice that it eats. Press Evolve, and it comes to hunt. Press Play best to watch.",
        "Set Creature to the mouse, and press Evolve. Its fitness is only the cheese that it eats, but a mouse that "
        "is caught loses 200 steps. So it comes to seek cheese and also to dodge, and is caught less often.",
        "Set Creature to the cat again, and press Evolve. It usually finds an answer, and catches more. Go on in "
        "turns: does either win for good?",
    ]
    sim.world.set(edges="wrap", width=500, height=500, near=0, far=260, increment=4)
    for at in ((110, 110), (390, 140), (250, 260), (120, 390), (380, 400)):
        sim.world.add_object("gouda", at, food=Food(bites=1, regrow=150), range=Range(near=0, far=130), solid=False)
    sim.world.creature.set(name="mouse", x=60, y=250, heading=60, diet="gouda", food=Food(bites=1, regrow=200))
    sim.world.add_creature("cat", (430, 280), "cat", heading=180, diet="mouse", radius=15, range=Range(near=0, far=150))
    for creature, smells, speed, y in (
        ("mouse", {"cheese": CHEESE, "cat": CAT}, 0.85, 0),
        ("cat", {"mouse": MOUSE}, 1.0, 330),
    ):
        sim.add_text(f"The {creature}", (-110, y - 10))
        turning, running = (
            Motor(creature=creature, direction="left", gain=3),
            Motor(creature=creature, direction="forward"),
        )
        turn = sim.add_neuron(f"{creature}-turn", rules.Tanh(slope=3), (180, y), label="Turn left", motor=turning)
        cruising = rules.Linear(bias=speed, lower=0, upper=speed)
        sim.add_neuron(f"{creature}-forward", cruising, (330, y), label="Forward", motor=running)
        for place, (smell, channel) in enumerate(smells.items()):
            sim.connect(
                whiskers(sim, creature, smell, channel, 240 * place + 120 * (2 - len(smells)), y + 140), turn, 0.0
            )
    settings_of(sim).set(creature="cat", evaluations=400, steps=1000, starts=4)
    return sim


def pole_balancing() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = [
        "Evolution finds six weights that balance two poles on one cart.",
        "Press Play: all weights are 0, and the poles fall within a second. Now press Evolve in the Evolution panel. "
        "Each move with both poles up earns 1, and it stops at the first network that lasts 5,000 moves.",
        "Click an early generation in the chart to see its champion fail, and then press Play best. "
        "The pale carts show how the networks of that generation ended.",
        "Select the short spin neuron and lesion it while the cart is balancing, and the poles fall: the network "
        "needs to know how fast they move.",
    ]
    sim.environment = environments.Pole(poles=2, most_moves=5000, jitter=1)
    sim.speed = 50
    sensors = sim.environment.sensors(sim.model)
    inputs = [
        sim.add_neuron(
            name.replace(" ", "-"), rules.Linear(), (90 * place, 200), label=name.capitalize(), sensor=sensor
        )
        for place, (name, sensor) in enumerate(sensors.items())
    ]
    push = sim.add_neuron("push", rules.Tanh(), (225, 0), label="Push", motor=Motor(direction="action"))
    sim.connect(inputs, push, 0.0)
    settings_of(sim).set(parameters=[{"path": "links.weight", "values": ""}], fitness="reward", goal=5000)
    return sim


EXAMPLES = {"evolve-a-forager": evolve_a_forager, "arms-race": arms_race, "pole-balancing": pole_balancing}
