"""Spiking neurons that compute functions."""

import math

from simgui import Motor, Sensor, Simulation, rules

ACROSS, DOWN = 270, 230


def start(*notes: str, speed: float = 500) -> Simulation:
    sim = Simulation(seed=1)
    sim.notes, sim.speed = notes, speed
    return sim


def at(column: float, row: float = 0) -> tuple[float, float]:
    return column * ACROSS, row * DOWN


def addition() -> Simulation:
    sim = start(
        "Three ensembles of spiking neurons add two numbers.",
        "Press Play. Each ensemble stands for one number, which is decoded from its spikes. Nothing here is an adder: "
        "two connections into one ensemble simply add up, so -0.5 and 0.3 make sum settle at -0.2. Drag the sliders, "
        "and it follows.",
        "Set both sliders to 1. The sum cannot reach 2, because its radius is 1. Click sum, and press Fit Radius to "
        "Input in the inspector.",
    )
    total = sim.add_ensemble("sum", 100, at=at(2, 0.5))
    for row, (name, value) in enumerate((("a", -0.5), ("b", 0.3))):
        term = sim.add_ensemble(name, 100, at=at(1, row))
        sim.connect(sim.add_stimulus(f"input-{name}", value, at(0, row)), term)
        sim.connect(term, total)
    sim.plots.add("decoded", total)
    sim.plots.add("raster", total, seconds=0.2)
    return sim


def communication_channel() -> Simulation:
    sim = start(
        "One ensemble passes a sine wave on to another.",
        "Press Play. In the top row, a and b have neurons tuned at random, so each needs decoders of its own. "
        "In the bottom row both have the even layout, and their decoders are identical.",
        "To compare others, Ctrl-click the discs of two connections that leave ensembles, and choose Plot > Decoders. "
        "Right-click that plot and choose Show Numbers for a table.",
    )
    wave = sim.add_stimulus("wave", rules.Sine(), at(0, 0.5))
    even = {"layout": "even", "max_rates": 100, "intercepts": rules.Uniform(-0.9, 0.9)}
    for row, (prefix, tuning) in enumerate((("", {}), ("even-", even))):
        first, second = (sim.add_ensemble(prefix + n, 100, at=at(c, row), **tuning) for c, n in ((1, "a"), (2, "b")))
        sim.connect(wave, first)
        pair = sim.connect(first, second), sim.connect(second, sim.add_readout(f"{prefix}output", at=at(3, row)))
        sim.plots.add("decoders", *pair, label="Decoders: even pair" if row else "Decoders: a and b")
    sim.plots.add("decoded", "b", seconds=2)
    return sim


def squaring() -> Simulation:
    sim = start(
        "Thirty neurons square a noisy signal.",
        "Press Play. Both read-outs listen to the very same spikes. Only their decoders differ: one set was solved "
        "for x, and the other for x*x.",
        "Click the upper connection and type another function, such as abs(x) or sin(3*x), while it runs. Then click "
        "the ensemble and set its size to 300: the error, which the plots give as RMSE, falls.",
    )
    neurons = sim.add_ensemble("a", 30, at=at(1, 0.5), max_rates=rules.Uniform(80, 100))
    sim.connect(sim.add_stimulus("noise", rules.Noise(high=5, rms=0.35), at(0, 0.5)), neurons)
    square = sim.connect(neurons, sim.add_readout("square", at=at(2.2, 0)), function="x*x")
    sim.connect(neurons, sim.add_readout("same", at=at(2.2, 1)))
    sim.plots.add("decoded", "square")
    sim.plots.add("raster", neurons)
    sim.plots.add("fit", square)
    return sim


def two_inputs(sim: Simulation, inputs: list, function: str, name: str, radii: tuple[float, ...]) -> Simulation:
    both = sim.add_ensemble("both", 220, 2, at(2, 0.5), radius=radii[1])
    for place, (letter, value) in enumerate(zip("ab", inputs, strict=True)):
        factor = sim.add_ensemble(letter, 100, at=at(1, place), radius=radii[0])
        sim.connect(sim.add_stimulus(f"input-{letter}", value, at(0, place)), factor)
        sim.connect(factor, both[place])
    sim.connect(both, sim.add_ensemble(name, 100, at=at(3.2, 0.5), radius=radii[2]), function=function)
    sim.plots.add("decoded", "both", seconds=8)
    sim.plots.add("decoded", name, seconds=8)
    return sim


def steps(scale: float) -> list:
    return [{0: 0, 2.5: scale, 4: -scale}, {0: scale, 1.5: scale / 5, 3: 0, 4.5: scale / 5}]


def multiplication() -> Simulation:
    sim = start(
        "An ensemble with two dimensions multiplies two numbers.",
        "Connections can only add, so the two factors first go to different dimensions of one ensemble. The "
        "connection that leaves it has the function x[0]*x[1].",
        "Press Play. The inputs change over five seconds: the product is 0.2 from 2.5 to 3 s, and -0.2 from 4.5 s. "
        "Press Reset to see it again.",
        speed=1000,
    )
    return two_inputs(sim, steps(1), "x[0]*x[1]", "product", (1, 1, 1))


def multiplication_saturated() -> Simulation:
    sim = start(
        "One times one comes out too small, because the pair does not fit into the radius.",
        "Press Play. Each factor fits a radius of 1, but the vector (1, 1) is 1.41 long, so the ensemble that holds "
        "it says that it is saturating.",
        "Click that one and press Fit Radius to Input. The product rises from 0.5 to about 0.9. The rest of the "
        "error lies in the other ensembles, which work at the very edge of their radius.",
    )
    return two_inputs(sim, [1.0, 1.0], "x[0]*x[1]", "product", (1, 1, 1))


def multiplication_radius_10() -> Simulation:
    sim = start(
        "Larger radii let the same network multiply larger numbers.",
        "The factors reach 10, so their pair needs a radius of about 14, and the product one of 20.",
        "Press Play. The product is near 20 from 2.5 to 3 s, and near -20 from 4.5 s. The errors grow with the "
        "radius, since the same neurons have more to cover.",
        speed=1000,
    )
    return two_inputs(sim, steps(10), "x[0]*x[1]", "product", (10, 15, 20))


def square_plus_y() -> Simulation:
    sim = start(
        "One connection squares one input and adds the other.",
        "The two inputs stay apart as two dimensions of one ensemble, so the function x[0]**2 + x[1] can treat "
        "them differently.",
        "Press Play. The result is 1 at first, and 1.2 from 2.5 to 3 s, which is why its radius is 1.5.",
        speed=1000,
    )
    return two_inputs(sim, steps(1), "x[0]**2 + x[1]", "result", (1, 1.5, 1.5))


def integrator() -> Simulation:
    sim = start(
        "An ensemble that feeds itself remembers, and sums its input over time.",
        "The loop hands the value back through a slow synapse of 0.1 s. The input passes the same synapse and is "
        "scaled by 0.1, so an input of 1 raises the value by 1 each second.",
        "Press Play. The value climbs to 0.8, holds it with no input, and then falls to -0.4.",
        "Click the loop, set its scale to 0.9, and press Reset and Play: now the memory leaks.",
    )
    memory = sim.add_ensemble("memory", 200, at=at(1.2))
    push = sim.add_stimulus("push", {0: 0, 0.2: 1, 1: 0, 2: -2, 2.6: 0}, at(0))
    sim.connect(push, memory, transform=0.1, synapse=0.1)
    sim.connect(memory, memory, synapse=0.1)
    sim.plots.add("time-series", push, memory, seconds=8, smoothing=0.01, label="The push and its sum")
    return sim


def oscillator() -> Simulation:
    sim = start(
        "An ensemble that feeds itself a turned copy of its value goes round in circles.",
        "Press Play. A short kick starts it, and it then circles once a second by itself.",
        "The loop's function adds a little of each dimension to the other. Click the loop, and change 0.628 to 1.257 "
        "in both places to double the frequency.",
    )
    ring = sim.add_ensemble("ring", 400, 2, at(1.2))
    sim.connect(sim.add_stimulus("kick", {0: 0.5, 0.1: 0}, at(0)), ring[0])
    turn = round(2 * math.pi * 0.1, 3)
    sim.connect(ring, ring, function=f"x[0] - {turn}*x[1], x[1] + {turn}*x[0]", transform=1.02, synapse=0.1)
    sim.plots.add("decoded", ring, seconds=3)
    sim.plots.add("xy", ring, smoothing=0.02)
    sim.plots.add("raster", ring)
    return sim


def learning_a_function() -> Simulation:
    sim = start(
        "A connection that starts out knowing nothing learns to square its input.",
        "The error ensemble holds the answer less the right answer. Along the dashed line it teaches the connection "
        "marked learns, which starts at 0 and changes its decoders so as to shrink that error.",
        "Press Play. Within ten seconds the answer follows the square. Then click the connection marked x*x and type "
        "another function, such as -x: the learner follows that one instead.",
        speed=2000,
    )
    neurons, answer = sim.add_ensemble("a", 100, at=at(1)), sim.add_ensemble("answer", 100, at=at(3.6))
    right = sim.add_readout("right", at=at(1.7, 1))
    sim.connect(sim.add_stimulus("wave", rules.Sine(amplitude=0.9), at(0)), neurons)
    sim.connect(neurons, right, function="x*x")
    learner = sim.connect(neurons, answer, function="0", learning=rules.PES(rate=2e-4))
    error = learner.add_error()
    error.move_to(at(2.7, 1))
    sim.connect(right, error, transform=-1)
    sim.plots.add("decoded", answer, right, seconds=4, ideal=False)
    sim.plots.add("fit", learner, label="What has been learned")
    return sim


def ensemble_creature() -> Simulation:
    sim = start(
        "The mouse remembers the smell of a fish after it has left it behind.",
        "Press Play. The memory ensemble feeds itself, so the smell pushes its value up and it stays up. That value "
        "steers, after a delay of 1.5 s: long after the fish, the mouse starts to circle and never stops.",
        "Click the loop on memory and press Delete, then Reset and Play. Now the mouse only swerves a little and runs "
        "on.",
        speed=1000,
    )
    sim.world.set(edges="wrap", near=25, far=60, increment=2, show_ranges=True)
    sim.world.add_object("fish", (330, 300))
    sim.world.creature.set(x=295, y=390, heading=90)
    nose = sim.add_neuron("nose", rules.Linear(), at(0), label="Fish", sensor=Sensor(channel=7))
    memory = sim.add_ensemble("memory", 200, at=at(0.9))
    turn = sim.add_neuron("turn", rules.Linear(), at(2), label="Turn left", motor=Motor(direction="left"))
    sim.add_neuron("run", rules.Linear(bias=1), at(2, 0.6), label="Forward", motor=Motor(direction="forward"))
    sim.connect(nose, memory, transform=0.3, synapse=0.1)
    sim.connect(memory, memory, function="x > 0.3", transform=0.8, synapse=0.1)
    sim.connect(memory, turn, transform=0.15, synapse=0.05, delay=1.5)
    sim.plots.add("time-series", nose, memory, seconds=10, smoothing=0.02, label="The smell and its memory")
    return sim


EXAMPLES = {
    build.__name__.replace("_", "-"): build
    for build in (
        *(addition, communication_channel, squaring, multiplication, multiplication_saturated),
        *(multiplication_radius_10, square_plus_y, integrator, oscillator, learning_a_function, ensemble_creature),
    )
}
