"""One spiking neuron, spike codes, learning from spike timing, and a creature that runs on spikes."""

import numpy as np

from simgui import Motor, Sensor, Simulation, rules

LIF_NOTES = [
    "A leaky integrate-and-fire neuron turns a steady current into a train of spikes.",
    "Press Play. The voltage climbs towards the current, 1.5. At the threshold, 1, the neuron fires, drops to 0 and "
    "rests for 2 ms. That makes 42 spikes a second, shown here ten times slower than life.",
    "Drag the current's slider. Below 1 the voltage levels off and the neuron never fires; at 3 it fires about 100 "
    "times a second.",
    "Each spike sends a brief current into the listener. At first these fade before they add up to its threshold. "
    "With the current at 3 they come fast enough, and the listener fires too.",
    "Set the current to 0.9. Click the neuron, and set its noise, far down in the inspector, to 0.1. Now chance "
    "carries it over the threshold now and then.",
]
RATE_NOTES = [
    "Rate coding: a number becomes a firing rate, and counting the spikes gives the number back.",
    "Press Play and drag the slider. Values from 0 to 100 become rates from 0 to 100 Hz. The regular encoder spaces "
    "its spikes as evenly as the time step allows. The Poisson encoder tosses a coin in every step, and gets the "
    "same rate on average.",
    "The other two plots try every value for 10 seconds and estimate it from the count. The Poisson estimates "
    "scatter around the truth. Open the settings of Up to 100 Hz and count for 100 s: the scatter narrows.",
    "The third encoder, Too fast, is a Poisson encoder that is asked for up to 200 Hz. But a step lasts 0.01 s and "
    "holds one spike at most, so its estimate levels off at 50. Set the time step to 0.005 s in Run > Run Settings, "
    "and the plateau is gone.",
]
ENCODER_NOTES = [
    "Three ways to turn the same ten numbers into spikes, and a picture in a Poisson code.",
    "Press Play and compare the rasters. The Bernoulli encoders take each number as the chance of a spike in every "
    "step, so 1 means 1,000 spikes a second. The Poisson encoders scale that down, so that 1 means 63.75 Hz.",
    "The latency encoders fire just once in 100 ms: the larger the number, the sooner. In all three codes, 0 is "
    "silence.",
    "On the right, each pixel of a grey-scale picture drives one Poisson encoder, and the picture shows in their "
    "rates.",
]
STDP_NOTES = [
    "Spike-timing-dependent plasticity strengthens a link that fires before its target, and weakens one that fires "
    "after.",
    "Press Play. Five times a second, pulses make Early, Target and Late fire in turn, 10 ms apart. Both links start "
    "at 0.4. Within 7 simulated seconds the link from Early has reached its upper bound, 0.8, and the link from Late "
    "is at 0.",
    "Now click the disc of the link from Early, and raise Upper to 1.5. Once its weight passes 1, Early alone makes "
    "Target fire, ahead of the pulse: the neuron has learned to predict.",
]
VEHICLE_NOTES = [
    "A mouse that runs on spikes alone finds the cheese.",
    "Press Play. Each whisker drives 20 Poisson encoders, which fire faster the stronger the smell. They excite the "
    "neurons that turn the mouse to their own side, and inhibit those that turn it away.",
    "The forward neurons fire by themselves. The nose inhibits them, so the mouse slows down as the smell grows, and "
    "stays by the cheese.",
    "Drag the cheese somewhere else, and the mouse finds it again.",
]


def _without_world(notes: list[str], dt: float, speed: float) -> Simulation:
    sim = Simulation(seed=1, dt=dt)
    sim.notes = notes
    sim.settings.set(mode="none", speed=speed)
    return sim


def lif_neuron() -> Simulation:
    sim = _without_world(LIF_NOTES, dt=0.0001, speed=1000)
    current = sim.add_stimulus("current", rules.Constant(value=1.5, low=0, high=3), (0, 0), label="Current")
    neuron = sim.add_neuron("neuron", rules.LIF(), (220, 0), label="Neuron")
    listener = sim.add_neuron("listener", rules.LIF(), (380, 0), label="Listener")
    sim.connect(current, neuron)
    sim.connect(neuron, listener, 2.5, synapse=0.005)
    sim.plots.add("time-series", neuron, listener, variable="voltage", seconds=0.2, label="Voltage")
    for each in (neuron, listener):
        sim.plots.add("raster", each, seconds=0.2, label=f"Spikes of the {each.name}")
    return sim


def rate_coding() -> Simulation:
    sim = _without_world(RATE_NOTES, dt=0.01, speed=100)
    value = sim.add_stimulus("value", 30, (0, 100), label="Value")
    code = {"v_max": 100, "rate_window": 0.5}
    regular = sim.add_neuron("regular", rules.RegularEncoder(**code), (260, 0), label="Regular")
    poisson = sim.add_neuron("poisson", rules.PoissonEncoder(**code), (260, 100), label="Poisson")
    fast = sim.add_neuron("too-fast", rules.PoissonEncoder(**code, f_max=200), (260, 200), label="Too fast")
    for encoder in (regular, poisson, fast):
        sim.connect(value, encoder)
    sim.plots.add("raster", regular, poisson, fast, seconds=1, label="Spikes")
    sim.plots.add("coding", regular, poisson, seconds=10, label="Up to 100 Hz")
    sim.plots.add("coding", fast, seconds=10, label="Up to 200 Hz")
    return sim


def spike_encoders() -> Simulation:
    sim = _without_world(ENCODER_NOTES, dt=0.001, speed=200)
    numbers = rules.Constant(value=(1, 0.8, 0.6, 0.4, 0.2, 0, 0.1, 0.3, 0.5, 0.9), low=0)
    values = sim.add_stimulus("values", numbers, (0, 110), label="Ten numbers", columns=10)
    poisson = rules.PoissonEncoder(f_max=63.75, reference_rate=63.75, rate_window=0.2)
    codes = {"bernoulli": rules.BernoulliEncoder(), "poisson": poisson, "latency": rules.LatencyEncoder()}
    for place, (name, rule) in enumerate(codes.items()):
        cells = sim.add_population(name, 10, rule, (420, 110 * place), label=name.title(), columns=10)
        sim.connect(values, cells)
        sim.plots.add("raster", cells, seconds=0.3, label=name.title())
    from_centre = np.hypot(*np.mgrid[-5.5:6, -5.5:6])
    ring = np.clip(1.25 - np.abs(from_centre - 4) / 1.5, 0, 1)
    picture = sim.add_stimulus("picture", ring.round(2), (720, 110), label="Picture")
    sim.connect(picture, sim.add_population("retina", ring.size, poisson, (950, 110), label="Retina"))
    return sim


def stdp() -> Simulation:
    sim = _without_world(STDP_NOTES, dt=0.001, speed=500)
    neurons = []
    for place, name in enumerate(("early", "target", "late")):
        pulses = rules.Pulses(width=0.001, period=0.2, start=(4 + place) / 100)
        neurons.append(sim.add_neuron(name, rules.LIF(), (200 * place, 0), label=name.title()))
        sim.connect(sim.add_stimulus(f"{name}-pulse", pulses, (200 * place, 160), label="Pulse"), neurons[-1], 30)
    early, target, late = neurons
    links = [sim.connect(source, target, 0.4, rules.STDP(rate=0.02, upper=0.8)) for source in (early, late)]
    sim.plots.add("time-series", *links, seconds=10, label="Weights")
    sim.plots.add("raster", *neurons, seconds=0.4, label="Spikes")
    return sim


def spiking_vehicle() -> Simulation:
    sim = Simulation(seed=1)
    sim.notes, sim.speed = VEHICLE_NOTES, 500
    sim.world.set(near=10, far=500, increment=3)
    sim.world.add_object("gouda", (310, 90))
    sim.world.creature.set(x=70, y=330, heading=340, whisker_length=30, whisker_angle=60)

    def smelling(name: str, site: str, x: float) -> object:
        rule = rules.PoissonEncoder(f_max=800, reference_rate=800)
        return sim.add_population(name, 20, rule, (x, 220), label=site.capitalize(), sensor=Sensor(site=site))

    def moving(name: str, direction: str, x: float, bias: float, gain: float) -> object:
        rule, motor = rules.LIF(bias=bias, noise=0.1, rate_window=0.02), Motor(direction=direction, gain=gain)
        return sim.add_population(name, 4, rule, (x, 0), label=name.replace("-", " ").capitalize(), motor=motor)

    sides = {"left": 0, "right": 400}
    whiskers = [smelling(f"{side}-whisker", f"{side} whisker", x) for side, x in sides.items()]
    turning = [moving(f"turn-{side}", side, x, 1.0, 0.4) for side, x in sides.items()]
    for own, other, target in zip(whiskers, whiskers[::-1], turning, strict=True):
        sim.connect(own, target, 0.06, synapse=0.02)
        sim.connect(other, target, -0.06, synapse=0.02)
    forward = moving("forward", "forward", 620, 16.0, 0.3)
    sim.connect(smelling("nose", "nose", 620), forward, -0.0225, synapse=0.05)
    sim.plots.add("raster", *whiskers, seconds=0.05, label="Whiskers")
    sim.plots.add(
        "time-series", *turning, forward, variable="rate", mean=True, smoothing=0.05, seconds=5, label="Motor neurons"
    )
    return sim


EXAMPLES = {
    "lif-neuron": lif_neuron,
    "rate-coding": rate_coding,
    "spike-encoders": spike_encoders,
    "stdp": stdp,
    "spiking-vehicle": spiking_vehicle,
}
