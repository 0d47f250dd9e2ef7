"""A first course, as labs that mark themselves. `tests/labs/solutions.py` solves each."""

import numpy as np

from simgui import Motor, Sensor, Simulation, environments, labs, rules
from simgui.experiments.evolution.evolving import settings_of
from simgui.labs import Count, Lab, Locks, Measured, MultipleChoice, Number, Step, TruthTable, Written
from simgui.model.world import Food
from simgui.training_data.settings import Examples

SEED = 7_000_000


def start(*notes: str, dt: float = 0.001) -> Simulation:
    sim = Simulation(seed=1, dt=dt)
    sim.markdown = "\n\n".join(notes)
    sim.preferences.new_learning = None
    return sim


def finish(sim: Simulation, title: str, locks: Locks, *steps: Step) -> Simulation:
    labs.set_lab(sim, Lab(title=title, steps=steps, locks=locks, seed=SEED))
    return sim


def choice(right: int, *options: str) -> MultipleChoice:
    return MultipleChoice(options="\n".join(options), right=right)


def table(inputs: str, outputs: str, *rows: tuple[float, ...], **more: float) -> TruthTable:
    return TruthTable(inputs=inputs, outputs=outputs, rows=rows, **more)


def gate(output: str, *answers: int) -> TruthTable:
    cases = (0, 0), (0, 1), (1, 0), (1, 1)
    return table("a, b", output, *((*case, answer) for case, answer in zip(cases, answers, strict=True)))


def first_network() -> Simulation:
    sim = start(
        "Link neurons, set a weight, and let a smell send the mouse to the cheese.",
        "Press **Check** in a step as often as you like. Ctrl+Z takes back anything.",
    )
    sim.preferences.new_rule = rules.Linear()
    sim.world.set(near=20, far=300, increment=3)
    sim.world.add_object("gouda", (200, 70))
    sim.world.creature.set(x=200, y=300, heading=90)
    sim.add_neuron("nose", rules.Linear(), (0, 260), label="Nose")
    sim.add_neuron("middle", rules.Linear(), (0, 130), label="Middle")
    sim.add_neuron("legs", rules.Linear(), (0, 0), label="Legs")
    return finish(
        sim,
        "Your first network",
        Locks(world=True),
        Step(
            title="Link two neurons",
            text="Click **Nose**, and then Shift-click **Middle**. A link now carries the activation of Nose to "
            "Middle, times its weight of 0.5.",
            hint="A link ends in a disc. If it points the wrong way, click the disc, press Del and try again.",
            points_at="nose",
            checks=[table("nose", "middle", (0, 0), (1, 0.5), tolerance=0.01)],
        ),
        Step(
            title="Predict",
            text="A linear neuron adds up each input times its weight:\n\n$$a = \\sum_i w_i x_i$$\n\n"
            "If Nose is at 0.8 and the weight is 0.5, what does Middle come to?",
            hint="Try it: click Nose, tick Clamped, set its activation and press Step. Untick Clamped afterwards.",
            points_at="control:step",
            question=Number(right=0.4, tolerance=0.005),
        ),
        Step(
            title="Set a weight",
            text="Link **Middle** to **Legs**. Click the new link's disc, and give it the weight that makes Legs "
            "equal to Nose.",
            hint="The first link halves the signal, so the second must double it.",
            points_at="panel:inspector",
            checks=[table("nose", "legs", (0, 0), (0.4, 0.4), (1, 1), tolerance=0.01)],
        ),
        Step(
            title="Reach the cheese",
            text="Click **Nose** and press `I`, which makes it an input that smells cheese. Click **Legs** and press "
            "`O`, which makes it an output. Press Play, and the mouse should walk up to the cheese.",
            hint="In the inspector, the direction of Legs should be north or forward, and Nose should not be clamped.",
            points_at="control:play",
            marks=2,
            checks=[Count(of="inputs", at_least=1), Measured(measure="distance:gouda", at_most=40, duration=500)],
        ),
    )


def logic_gates() -> Simulation:
    sim = start(
        "Build OR, AND and XOR from neurons that are either on or off.",
        "A binary neuron is on when its summed input is above its threshold $\\theta$:",
        "$$\\sum_i w_i x_i > \\theta$$",
        "To try your gates, press Play, click A or B, and switch it with the Up and Down keys.",
    )
    sim.mode = "none"
    sim.preferences.set(increment=1, new_rule=rules.Binary(threshold=0.5))
    for name, x in (("a", 0), ("b", 200)):
        sim.add_neuron(name, rules.Binary(), (x, 300), label=name.upper(), clamped=True)
    for name, place in (("or", (0, 150)), ("and", (200, 150)), ("xor", (100, 0))):
        sim.add_neuron(name, rules.Binary(threshold=0.5), place, label=name.upper())
    return finish(
        sim,
        "Logic gates",
        Locks(things=["a", "b"]),
        Step(
            title="OR",
            text="Make **OR** come on when A is on, or B, or both. Click a neuron and Shift-click another to link "
            "them, and click a link's disc to set its weight.",
            hint="The threshold is 0.5, and the input must be *above* it.",
            points_at="or",
            checks=[gate("or", 0, 1, 1, 1)],
        ),
        Step(
            title="AND",
            text="Make **AND** come on only when both A and B are on.",
            hint="One input alone must stay at or below the threshold, and two together must pass it.",
            points_at="and",
            checks=[gate("and", 0, 0, 0, 1)],
        ),
        Step(
            title="One neuron's limit",
            text="Which of these can a single binary neuron **not** compute from A and B, whatever its weights?",
            hint="A neuron draws one straight line through the square of the four cases.",
            question=choice(3, "A but not B", "Neither A nor B", "Exactly one of A and B", "Not both A and B"),
        ),
        Step(
            title="XOR",
            text="Make **XOR** come on when exactly one input is on, without adding a neuron.",
            hint="XOR is OR, unless AND. A negative weight says *unless*.",
            points_at="xor",
            marks=2,
            checks=[gate("xor", 0, 1, 1, 0), Count(at_most=5)],
        ),
    )


def orchard(sim: Simulation) -> None:
    """Apples, and a mouse with whiskers and motors that are not yet linked."""
    sim.world.set(near=10, far=130, increment=4, edges="wrap")
    for place in ((70, 80), (320, 110), (190, 210), (80, 320), (330, 330)):
        sim.world.add_object("apple", place, food=Food(bites=1, regrow=200))
    sim.world.creature.set(x=200, y=120, heading=20)
    sim.add_neuron("forward", rules.Linear(upper=1), (130, 0), label="Forward", motor=Motor(direction="forward"))
    for side, x in (("left", 0), ("right", 260)):
        sensor, motor = Sensor(channel=6, site=f"{side} whisker"), Motor(direction=side, gain=4)
        sim.add_neuron(f"smell-{side}", rules.Linear(), (x, 170), label=f"Apple {side}", sensor=sensor)
        sim.add_neuron(side, rules.Linear(), (x, 0), label=f"Turn {side}", motor=motor)


def forager() -> Simulation:
    sim = start(
        "Wire a mouse that steers towards apples, wherever it starts.",
        "It has two whiskers that smell apples, and three motors. An eaten apple grows again after a while.",
    )
    orchard(sim)
    return finish(
        sim,
        "A forager",
        Locks(world=True, things=["smell-left", "smell-right"]),
        Step(
            title="Get moving",
            text="Click **Forward** and give it a bias between 0.3 and 1. A bias is an input that is always there. "
            "Press Play.",
            points_at="forward",
            checks=[Measured(measure="final:forward.rule.bias", duration=0, at_least=0.3, at_most=1)],
        ),
        Step(
            title="Which way?",
            text="An apple lies ahead and to the left, so the left whisker smells more. Which links turn the mouse "
            "towards it?",
            question=choice(
                1,
                "Each whisker excites the turn to its own side",
                "Each whisker excites the turn to the other side",
                "Both whiskers excite both turns equally",
            ),
        ),
        Step(
            title="Forage",
            text="Link the whiskers to the turns. The mouse should eat 20 apples in 2,000 steps, from each of three "
            "starts, with at most 6 neurons. Marking uses starts that you have not seen.",
            hint="Two links of the same weight are enough. If it eats too few, make it faster.",
            points_at="smell-left, smell-right",
            marks=3,
            checks=[Measured(measure="eaten", at_least=20, duration=2000, runs=3, random_start=True), Count(at_most=6)],
        ),
        Step(
            title="Explain",
            text="Make one steering weight much larger than the other, watch, and undo it. What happened, and why?",
            question=Written(),
        ),
    )


def association() -> Simulation:
    sim = start(
        "Teach a network that a bell means food, as Pavlov taught his dogs.",
        "A Hebbian link grows while the neurons at both its ends are active:",
        "$$\\Delta w = \\eta \\, x_{pre} \\, x_{post}$$",
        "The links are locked, so only learning can change their weights.",
    )
    sim.mode, sim.preferences.increment = "none", 1
    drool = sim.add_neuron("drool", rules.Linear(upper=1), (130, 0), label="Drool")
    for name, x in (("food", 0), ("bell", 130), ("light", 260)):
        cue = sim.add_neuron(name, rules.Linear(), (x, 180), label=name.title(), clamped=True)
        learning = None if name == "food" else rules.Hebbian(rate=0.02, lower=0, upper=1)
        sim.connect(cue, drool, float(name == "food"), learning)
    return finish(
        sim,
        "Learning by association",
        Locks(things=["drool", "food->drool", "bell->drool", "light->drool"]),
        Step(
            title="The bell alone",
            text="Click **Bell**, press Up to switch it on, and press Play for a while. Why does its link stay at 0?",
            points_at="bell",
            question=choice(2, "The rate is too low", "Drool is silent, so the product is 0", "Bell is clamped"),
        ),
        Step(
            title="How long?",
            text="With Food on too, Bell and Drool are both at 1. The rate $\\eta$ is 0.02. How many steps take the "
            "weight from 0 to 0.8?",
            question=Number(right=40, tolerance=1, unit="steps"),
        ),
        Step(
            title="Condition it",
            text="Switch on **Bell** and **Food** together, and play until the bell alone causes drooling. The light "
            "must still do nothing.",
            hint="If the light has learned too, choose Network > Restore Weights and begin again.",
            points_at="bell, food",
            marks=2,
            checks=[table("food, bell, light", "drool", (0, 0, 0, 0), (0, 1, 0, 1), (0, 0, 1, 0), tolerance=0.2)],
        ),
        Step(
            title="Extinction",
            text="A real dog stops drooling if the bell keeps ringing with no food. Does this network? Say why.",
            question=Written(),
        ),
    )


def spiking() -> Simulation:
    sim = start(
        "Find out how a spiking neuron turns a current into a firing rate.",
        "Its voltage $v$ relaxes towards the current $I$:",
        "$$\\tau \\frac{dv}{dt} = I - v$$",
        "When $v$ passes 1, it fires, drops to 0 and rests for 2 ms. Here $\\tau$ is 20 ms.",
        dt=0.0001,
    )
    sim.settings.set(mode="none", speed=1000)
    current = sim.add_stimulus("current", rules.Constant(value=0.5, low=0, high=3), (0, 0), label="Current")
    neuron = sim.add_neuron("neuron", rules.LIF(), (220, 0), label="Neuron")
    listener = sim.add_neuron("listener", rules.LIF(), (380, 0), label="Listener")
    sim.connect(current, neuron)
    sim.connect(neuron, listener, 0.5, synapse=0.005)
    sim.plots.add("time-series", [neuron, listener], variable="voltage", seconds=0.2)
    second = {"duration": 1, "unit": "seconds"}
    return finish(
        sim,
        "A spiking neuron",
        Locks(time_step=True, things=["neuron", "listener", "current->neuron"]),
        Step(
            title="The least current",
            text="Press Play and drag the slider of **Current**. Above which current does the neuron fire?",
            hint="The voltage can never pass the current.",
            points_at="current",
            question=Number(right=1, tolerance=0.06),
        ),
        Step(
            title="Fifty spikes a second",
            text="Leave the current at a value that makes **Neuron** fire at 50 Hz, give or take 3.",
            hint="The time between spikes is $t_{ref} + \\tau \\ln \\frac{I}{I - 1}$.",
            points_at="current",
            checks=[Measured(measure="rate:neuron", at_least=47, at_most=53, **second)],
        ),
        Step(
            title="The ceiling",
            text="However strong the current, the rest of 2 ms after each spike limits the rate. To what?",
            question=Number(right=500, tolerance=5, unit="Hz"),
        ),
        Step(
            title="Adding up in time",
            text="Set the weight of the link to **Listener** so that it is silent at a current of 1.5, but fires at "
            "a current of 3.",
            hint="Each spike lifts the listener's voltage a little. Only quick spikes add up before they fade.",
            points_at="neuron->listener",
            marks=2,
            checks=[
                Measured(measure="rate:listener", at_most=0, given="current = 1.5", **second),
                Measured(measure="rate:listener", at_least=5, given="current = 3", **second),
            ],
        ),
    )


def ensembles() -> Simulation:
    sim = start(
        "Let a group of spiking neurons carry a number, and compute with it.",
        "A read-out weighs each neuron's activity $a_i$ by a decoder $d_i$:",
        "$$\\hat{x} = \\sum_i d_i a_i$$",
    )
    sim.settings.set(mode="none", speed=500)
    wave = sim.add_stimulus("wave", rules.Sine(), (0, 70))
    cells = sim.add_ensemble("cells", 4, at=(230, 70))
    sim.connect(wave, cells)
    sim.connect(cells, sim.add_readout("copy", at=(480, 0)))
    sim.add_readout("square", at=(480, 140))
    sim.plots.add("decoded", "copy", seconds=2)
    return finish(
        sim,
        "Computing with ensembles",
        Locks(time_step=True, things=["wave"]),
        Step(
            title="More neurons",
            text="Press Play. Four neurons make a rough copy of the wave. Click **cells** and raise its size until "
            "the error is below 0.04, with at most 200 neurons.",
            points_at="cells",
            checks=[
                Measured(measure="error:copy", at_most=0.04, duration=1, unit="seconds"),
                table("wave", "copy", (-0.8, -0.8), (0.5, 0.5), steps=200, tolerance=0.2),
                Measured(measure="final:cells.size", duration=0, at_most=200),
            ],
        ),
        Step(
            title="Square it",
            text="Click **cells** and Shift-click **square**. Give the new connection the function that makes the "
            "read-out $x^2$.",
            hint="Click the arrow, and type `x*x` as its function.",
            points_at="square",
            marks=2,
            checks=[table("wave", "square", (-0.9, 0.81), (0, 0), (0.5, 0.25), (0.9, 0.81), steps=200, tolerance=0.2)],
        ),
        Step(
            title="What changed?",
            text="Both read-outs listen to the same ensemble. What differs between them?",
            question=choice(3, "The spikes that they get", "The neurons' tuning curves", "Their decoders"),
        ),
    )


def training() -> Simulation:
    sim = start(
        "Train a network on a truth table, and see why one layer is not enough.",
        "Training moves each weight a little way down the slope of the error $E$:",
        "$$\\Delta w = -\\eta \\frac{\\partial E}{\\partial w}$$",
    )
    sim.mode, sim.preferences.increment = "none", 1
    sim.preferences.new_rule = rules.Sigmoid()
    inputs = [
        sim.add_neuron(name, rules.Linear(), (0, y), label=name.upper(), clamped=True)
        for name, y in (("a", 60), ("b", 180))
    ]
    hidden = [sim.add_neuron(f"h{i + 1}", rules.Sigmoid(), (200, 80 * i), label=f"H{i + 1}") for i in range(4)]
    output = sim.add_neuron("out", rules.Sigmoid(), (400, 120), label="Out", stage=1)
    sim.connect(inputs, hidden, rules.Uniform(-1, 1))
    sim.connect(inputs, output, rules.Uniform(-1, 1))
    sim.training.set(table=Examples(("a", "b", "xor"), [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]), outputs="out")
    return finish(
        sim,
        "Training",
        Locks(table=True, things=["a", "b"]),
        Step(
            title="Without help",
            text="**Out** hears only A and B. Press Train. Why does it never get all four rows right?",
            points_at="control:train",
            question=choice(
                2,
                "It needs to train for longer",
                "No straight line parts the rows that are on from those that are off",
                "Four rows are too few to learn from",
            ),
        ),
        Step(
            title="Use the hidden layer",
            text="Link each of **H1** to **H4** to **Out**, and train again until it computes XOR.",
            hint="Drag a rectangle round the four, and Shift-click Out. If training sticks, randomise the weights.",
            points_at="h1, h2, h3, h4",
            marks=3,
            checks=[gate("out", 0, 1, 1, 0)],
        ),
        Step(
            title="Look inside",
            text="Press Play, and switch A and B with the Up and Down keys. What does one of the hidden neurons "
            "answer to, and how does Out use it?",
            question=Written(),
        ),
    )


def reward() -> Simulation:
    sim = start(
        "Let an agent learn the way through a maze from reward alone.",
        "Each weight is the worth $Q$ of one move from one square. After a move it is nudged towards",
        "$$r + \\gamma \\, \\max_{a} Q(s', a)$$",
        "where $r$ is the reward, $s'$ the new square and $\\gamma$ the discount.",
    )
    sim.environment = environments.Grid(layout=("...G", ".#.X", "S..."))
    sim.insert("q-learning", "agent", discount=0, trace_decay=0, exploration=0.3)
    for group, place in (("error", (60, -150)), ("reward", (240, -150))):
        sim[f"agent_{group}"].neurons.move_to(place)
    for group, top in (("actions", 0), ("input", 230)):
        neurons = sim[f"agent_{group}"].neurons
        places = np.arange(len(neurons))
        neurons.set(x=130.0 * (places % 4), y=top + 110.0 * (places // 4))
    for group, label in (("error", "Error"), ("reward", "Reward"), ("actions", "Moves"), ("input", "Squares")):
        sim[f"agent_{group}"].label = label
    path = "agent_input->agent_actions"
    exploiting = "preferences.learning = false; agent_actions.role.exploration = 0"
    return finish(
        sim,
        "Learning from reward",
        Locks(world=True),
        Step(
            title="No foresight",
            text="The discount $\\gamma$ is 0. Choose Run > Run Episodes. Which moves come to be worth something?",
            points_at="control:run-episodes",
            question=choice(1, "Only those that earn a reward at once", "All on the shortest way", "None"),
        ),
        Step(
            title="Look ahead",
            text="Press **Show Me**, which selects the links that learn. In the inspector, set their discount to 0.9.",
            points_at=path,
            checks=[Measured(measure=f"final:{path}.learning.discount", duration=0, at_least=0.89, at_most=0.91)],
        ),
        Step(
            title="Discounting",
            text="A reward of 1 comes with the third move from now. With $\\gamma = 0.9$, what is the first of those "
            "moves worth, if the others earn nothing?",
            hint="The last move is worth 1, and each earlier one $\\gamma$ times the next.",
            question=Number(right=0.81, tolerance=0.005),
        ),
        Step(
            title="Learn the way",
            text="Run episodes until the agent knows the way. The check stops its learning and exploring, and counts "
            "its reward in 200 steps.",
            hint="A thousand episodes are plenty.",
            points_at="control:run-episodes",
            marks=3,
            checks=[Measured(measure="reward", at_least=20, duration=200, runs=3, given=exploiting)],
        ),
    )


def evolution() -> Simulation:
    sim = start(
        "Breed a forager, instead of wiring it by hand.",
        "Evolution tries many sets of weights, keeps those that score best, and varies them again.",
    )
    orchard(sim)
    sim.connect(["smell-left", "smell-right"], ["left", "right", "forward"], 0.0)
    settings_of(sim).set(fitness="eaten", evaluations=600)
    return finish(
        sim,
        "Evolution",
        Locks(world=True, things=["smell-left", "smell-right"]),
        Step(
            title="Evolve",
            text="All weights are 0, so the mouse stands still. Choose Experiment > Evolve. The best mouse should eat "
            "20 apples in 2,000 steps, on average over starts that it has never met.",
            hint="If it falls short, evolve again: the search carries on from the best so far.",
            points_at="control:evolve",
            marks=3,
            checks=[
                Measured(measure="eaten", at_least=20, duration=2000, runs=5, random_start=True, judged="their mean"),
                Count(at_most=8),
            ],
        ),
        Step(
            title="Why several starts?",
            text="Each mouse is scored from several random starts. What would go wrong with one fixed start?",
            question=choice(
                3,
                "No mouse would ever eat",
                "The weights could not change",
                "A blind route that happens to pass the apples could win",
            ),
        ),
        Step(
            title="Read the result",
            text="Look at the weights of the best mouse. How does it steer, and would you have wired it so?",
            points_at="links",
            question=Written(),
        ),
    )


EXAMPLES = {
    "lab-first-network": first_network,
    "lab-logic-gates": logic_gates,
    "lab-forager": forager,
    "lab-association": association,
    "lab-spiking": spiking,
    "lab-ensembles": ensembles,
    "lab-training": training,
    "lab-reward": reward,
    "lab-evolution": evolution,
}
