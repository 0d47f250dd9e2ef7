"""Guided experiments that take many runs."""

from simgui import Motor, Sensor, Simulation, rules
from simgui.model.world import Food


def sweep_a_forager() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes = [
        "A sweep finds how hard a mouse should steer towards apples, which one lucky run cannot tell.",
        "Press Run in the Sweep panel. It tries seven weights for the two steering links, each from 20 random "
        "starts, and counts the apples eaten. Below 0 the mouse shuns apples, at 0 it meets them by chance, and "
        "at 0.5 it eats twice as many. Steering harder does not help.",
        "Double-click a point to open that run in a new window, and press Play there.",
        "Now ask a question of your own: is a faster mouse better fed? Click Forward, press Vary, choose its bias, and "
        "press Run. Each speed gets a line.",
    ]
    sim.world.set(edges="wrap", near=10, far=110, increment=4)
    for place in ((70, 80), (210, 60), (330, 120), (140, 200), (280, 260), (60, 310), (190, 340), (350, 350)):
        sim.world.add_object("apple", place, food=Food(bites=1, regrow=200))
    sim.world.creature.set(x=220, y=160, heading=20)
    cruising = rules.Linear(bias=0.6)
    sim.add_neuron("forward", cruising, (130, 0), label="Forward", motor=Motor(direction="forward"))
    for side, x in (("left", 0), ("right", 260)):
        sensor, motor = Sensor(channel=6, site=f"{side} whisker"), Motor(direction=side, gain=4)
        smell = sim.add_neuron(f"smell-{side}", rules.Linear(), (x, 170), label=f"Apple {side}", sensor=sensor)
        turn = sim.add_neuron(side, rules.Linear(), (x, 0), label=f"Turn {side}", motor=motor)
        sim.connect(smell, turn, 0.5)
    sim.sweep.set(
        parameters=[{"path": "links.weight", "values": "-0.5 to 1 by 0.25"}],
        measures=["eaten"],
        duration=2000,
        seeds=20,
        random_start=True,
    )
    return sim


def lesion_an_ensemble() -> Simulation:
    sim = Simulation(seed=1)
    sim.speed = 500
    sim.notes = [
        "Lesion an ensemble that carries a sine wave, and see how many neurons it can spare.",
        "Press Play, click the ensemble named cells, and set its Damage to 0.3 in the inspector. The output shrinks "
        "but keeps its shape, because no one neuron holds the value. Set Damage back to 0, and all is well again.",
        "Press Performance Against Damage in the inspector. The error grows steadily, with no sudden collapse. This is "
        "called graceful degradation.",
        "Now set its size to 10, and press that button again. The runs lie much further apart: in a small group it "
        "matters which neurons are lost.",
    ]
    wave = sim.add_stimulus("wave", rules.Sine(), (0, 0))
    cells, output = sim.add_ensemble("cells", 100, at=(270, 0)), sim.add_readout("output", at=(540, 0))
    sim.connect(wave, cells)
    sim.connect(cells, output)
    sim.plots.add("decoded", output, seconds=2)
    sim.sweep.set(measures=["error:output"], duration=1, unit="seconds")
    return sim


EXAMPLES = {"sweep-a-forager": sweep_a_forager, "lesion-an-ensemble": lesion_an_ensemble}
