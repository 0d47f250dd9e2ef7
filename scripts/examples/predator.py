"""Two creatures that smell one another."""

from simgui import Motor, Sensor, Simulation, rules
from simgui.editing.neurons import Neuron
from simgui.model.world import Food, Range

NOTES = [
    "A cat hunts a mouse that hunts cheese, each with a few neurons of its own.",
    "Press Play. The cat is the faster, and turns towards the whisker that smells more mouse. The mouse turns towards "
    "cheese in the same way, but it turns away from the cat, and speeds up when the cat comes close. "
    "A mouse that is caught starts again.",
    "Click a creature to see what it smells and how much it has eaten.",
    "Press Reset, run 10,000 steps with Run > Run Steps, and see how many mice the cat has eaten.",
    "Now make the mouse fearless: select Cat left and Cat right, and press Delete. Press Reset and run as many steps "
    "again. It is caught about twice as often.",
]
CHEESE, MOUSE, CAT = 1, 9, 10


def predator_and_prey() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = NOTES
    sim.world.set(edges="wrap", width=500, height=500, near=0, far=260, increment=4)
    for at in ((110, 110), (390, 140), (250, 260), (120, 390), (380, 400)):
        sim.world.add_object("gouda", at, food=Food(bites=3, regrow=250), range=Range(near=0, far=130), solid=False)
    mouse = sim.world.creature
    mouse.set(name="mouse", x=60, y=250, heading=60, diet="gouda", food=Food(bites=1, regrow=40))
    sim.world.add_creature("cat", (430, 280), "cat", heading=180, diet="mouse", radius=15, range=Range(near=0, far=150))

    def motors(creature: str, x: float, y: float, cruising: float) -> tuple[Neuron, Neuron]:
        running, steering = rules.Linear(bias=cruising, lower=0, upper=1.5), rules.Linear()
        forward, left = (
            Motor(creature=creature, direction="forward"),
            Motor(creature=creature, direction="left", gain=2),
        )
        return (
            sim.add_neuron(f"{creature}-turn", steering, (x, y), label="Turn left", motor=left),
            sim.add_neuron(f"{creature}-forward", running, (x + 150, y), label="Forward", motor=forward),
        )

    def whiskers(creature: str, smell: str, channel: int, x: float, y: float) -> list[Neuron]:
        return [
            sim.add_neuron(
                f"{creature}-smells-{smell}-{side}",
                rules.Linear(),
                (x + shift, y),
                label=f"{smell.title()} {side}",
                sensor=Sensor(creature=creature, channel=channel, site=f"{side} whisker", noise=0.005),
            )
            for side, shift in (("left", 0), ("right", 110))
        ]

    sim.add_text("The mouse", (-110, -10))
    turn, forward = motors("mouse", 120, 0, cruising=0.6)
    sim.connect(whiskers("mouse", "cheese", CHEESE, 0, 140), turn, [3, -3])
    alarm = whiskers("mouse", "cat", CAT, 220, 140)
    sim.connect(alarm, turn, [-3.2, 3.2])
    sim.connect(alarm, forward, 0.15)

    sim.add_text("The cat", (-110, 330))
    turn, _ = motors("cat", 120, 340, cruising=0.8)
    sim.connect(whiskers("cat", "mouse", MOUSE, 65, 460), turn, [5, -5])
    return sim


EXAMPLES = {"predator-and-prey": predator_and_prey}
