"""Classic models of cortical circuits. benchmarks/circuits.py builds two of them at their published size."""

import numpy as np

from simgui import Simulation, rules

PLASTICITY_NOTES = [
    "Short-term plasticity: the same spikes grow weaker through one synapse, and stronger through another.",
    "Press Play. The source fires eight times at 20 Hz, and once more after a pause. Each spike uses a share u of the "
    "synapse's resources x, which then recover.",
    "The upper synapse uses half of them at once and recovers slowly, so its eighth response is about an eighth of its "
    "first. The lower one starts by using a tenth, but each spike raises that share: its responses nearly quadruple.",
    "Click the disc of a link to see its equations, and drag U, tau_d or tau_f. The model is that of Tsodyks, Pawelzik "
    "and Markram (1998).",
]
BRUNEL_NOTES = [
    "Brunel's network: inhibition and drive decide whether neurons fire like clocks, at random, or in waves.",
    "Press Play. The first 400 cells excite and the last 100 inhibit, eight times as strongly. Inhibition holds the "
    "voltages near the threshold, so the cells fire irregularly: about 44 Hz, with a CV near 0.8.",
    "Drag Drive to 4. The spectrum's peak rises to 160 Hz, faster than the cells themselves fire. It comes from the "
    "delay with which inhibition acts.",
    "Set Drive to 2, click the blue projection's disc, and set its weight to -1.5. Now excitation has the upper hand, "
    "and the cells fire like clocks at 150 Hz. Then try -3 with a Drive of 0.9: they fire at 10 Hz, in slow waves.",
    "This is model A of Brunel (2000), in millivolts, with 500 cells in place of 12,500 and stronger links. The "
    "manual's page on spiking neurons builds it at full size.",
]
DECISION_NOTES = [
    "Wang's decision network: two pools of neurons compete for weak evidence, and the winner remembers it.",
    "Press Play. From 0.3 s to 1.7 s, Left gets 60 more spikes a second and Right gets 20, on top of 2,400. Each pool "
    "excites itself through slow NMDA synapses, and both drive the inhibition. Left climbs to over 30 Hz while Right "
    "stays low, and it keeps firing after the evidence has gone.",
    "Set the amplitude of both inputs to 40, and try several seeds in Run > Run Settings. Chance now decides, "
    "and sometimes neither wins.",
    "Every cell is linked to every other, so all cells of a pool get the same input. The four neurons in the middle "
    "add it up once for each pool, in place of two million links.",
    "The parameters are those of Wang (2002), but each of the Others stands for two cells, and links have no delay.",
]
RING_NOTES = [
    "A ring attractor holds a direction in mind, as a bump of activity that outlasts its cue.",
    "Press Play. Each of the 100 neurons excites its neighbours on a ring, and inhibits all the rest. A cue at 0.2 s "
    "starts a bump around neuron 25, which stays when the cue ends.",
    "At 1.2 s a second cue, around neuron 70, starts another. Inhibition leaves room for only one, so the new memory "
    "replaces the old.",
    "Click the disc of the ring's loop. Its Weight by distance is a formula of d, the distance around the ring. Change "
    "0.08 to 0.12 for a wider bump, or 0.3 to 0.6 for a ring that forgets.",
]
POLYCHRONY_NOTES = [
    "Polychronisation: with a delay on each link, STDP picks out the links whose spikes arrive together.",
    "Press Play. Each excitatory link takes from 1 to 20 ms, and every cell gets a random kick about once a second. "
    "Links whose spikes arrive just before their target fires grow, and the others shrink.",
    "The weights all start at 8.4. Within a simulated minute they have split: over a third are near the top, 14, and "
    "about half are near 0.",
    "What remains are chains in which cells fire at different moments so that their spikes arrive at once. Izhikevich "
    "(2006) called these polychronous groups. This is his network with 250 cells in place of 1,000, stronger links, "
    "and learning that is three times as fast.",
]


def brunel_network(g: float, drive: float, size: int = 12_500, in_degree: int = 1250, jump: float = 0.1) -> Simulation:
    """Model A of Brunel (2000), in millivolts. A `drive` of 1 brings the mean voltage just to the threshold."""
    sim, split = Simulation(seed=1, dt=0.0001), size * 4 // 5
    cell = rules.LIF(threshold=20, reset=10, tau=0.02, refractory=0.002)
    cells = sim.add_population("cells", size, cell, (260, 0), label="Cells")
    for sources, share, weight in ((cells[:split], 0.8, jump), (cells[split:], 0.2, -g * jump)):
        sim.connect(sources, cells, weight, in_degree=round(share * in_degree), delay=0.0015)
    level = sim.add_stimulus("drive", rules.Constant(value=drive, low=0, high=5), at=(-80, 0), label="Drive")
    sim.connect(level, cells, jump, synapse=rules.PoissonInput(sources=round(cell.threshold / (jump * cell.tau))))
    return sim


def brunel_regimes() -> Simulation:
    sim = brunel_network(8, 2, size=500, in_degree=55, jump=0.5)
    sim.notes = BRUNEL_NOTES
    sim.settings.set(mode="none", speed=2000)
    sim.plots.add("raster", "cells", seconds=0.2, label="Spikes")
    sim.plots.add("intervals", "cells", seconds=1, label="Intervals")
    sim.plots.add("spectrum", "cells", seconds=1, highest=600, label="Spectrum")
    return sim


WANG_CELL = """\
dv/dt = (g_leak*(e_leak - v) - excitation*v + gaba*g_gaba*(e_gaba - v)) / c : volt (unless refractory)
excitation = outside*g_outside + ampa*g_ampa + nmda*g_nmda / (1 + exp(-0.062*v/mV)/3.57) : siemens
doutside/dt = -outside / (2*ms) : 1  # Poisson input adds to this.
dfast/dt = -fast / tau_fast : 1  # The open share of the AMPA or GABA channels that it controls.
dslow/dt = -slow / (100*ms) + rise*(1 - slow) / (2*ms) : 1  # That of the NMDA channels.
drise/dt = -rise / (2*ms) : 1
ampa : 1
nmda : 1
gaba : 1"""


def wang_cell(refractory: str, **constants: str) -> rules.Equations:
    return rules.Equations(
        WANG_CELL,
        threshold="v > -50*mV",
        reset="v = -55*mV; fast += 1; rise += 1",
        refractory=refractory,
        method="rk2",
        constants={"e_leak": "-70*mV", "e_gaba": "-70*mV", **constants},
        initial={"v": "-55*mV"},
        reference_rate=40,
    )


def wang_decision() -> Simulation:
    """Wang (2002). All cells of a pool get the same sums from the others, so four neurons work those out once."""
    sim = Simulation(seed=1, dt=0.0001)
    conductances = ("g_leak", "g_outside", "g_ampa", "g_nmda", "g_gaba")

    def in_nanosiemens(*values: float) -> dict[str, str]:
        return {name: f"{value}*nS" for name, value in zip(conductances, values, strict=True)}

    pyramid = wang_cell("2*ms", c="500*pF", tau_fast="2*ms", **in_nanosiemens(25, 2.1, 0.05, 0.165, 1.3))
    interneuron = wang_cell("1*ms", c="200*pF", tau_fast="5*ms", **in_nanosiemens(20, 1.62, 0.04, 0.13, 1.0))
    pools = [
        sim.add_population("left", 240, pyramid, (0, 0), label="Left"),
        sim.add_population("right", 240, pyramid, (0, 340), label="Right"),
        sim.add_population("others", 560, pyramid, (700, 0), label="Others"),
        sim.add_population("inhibitory", 400, interneuron, (700, 340), label="Inhibitory"),
    ]
    totals = rules.Equations("ampa : 1\nnmda : 1\ngaba : 1", output="nmda / 1600")
    sums = sim.add_population("sums", 4, totals, (350, 170), label="Sums")
    excites = rules.Synapse("ampa_post = w*fast_pre : 1 (summed)\nnmda_post = w*slow_pre : 1 (summed)")
    inhibits = rules.Synapse("gaba_post = -w*fast_pre : 1 (summed)")
    shares = rules.Synapse("\n".join(f"{name}_post = w*{name}_pre : 1 (summed)" for name in ("ampa", "nmda", "gaba")))
    strong = 1.7
    weak = 1 - 0.15 * (strong - 1) / 0.85
    onto = [strong, weak, 1, 1], [weak, strong, 1, 1], [2 * weak, 2 * weak, 2, 2], [-1] * 4
    for pool in pools:
        pool.stage = 1  # after the sums
    for place, (pool, weights) in enumerate(zip(pools, onto, strict=True)):
        sim.connect(pool, sums, np.tile(weights, (len(pool), 1)), synapse=inhibits if weights[0] < 0 else excites)
        sim.connect(sums[place : place + 1], pool, 1, synapse=shares)
    poisson = {"synapse": rules.PoissonInput(), "port": "outside"}
    background = sim.add_stimulus("background", 2400, at=(350, 520), label="Background (Hz)")
    for pool in pools:
        sim.connect(background, pool, 1, **poisson)
    for pool, rate, y in zip(pools, (60, 20), (0, 340), strict=False):
        motion = rules.Pulses(amplitude=rate, start=0.3, width=1.4, period=1000)
        sim.connect(
            sim.add_stimulus(f"{pool.name}ward", motion, at=(-330, y), label=f"To {pool.name} (Hz)"),
            pool,
            1,
            **poisson,
        )
    sim.notes = DECISION_NOTES
    sim.settings.set(mode="none", speed=4000)
    sim.plots.add("time-series", *pools[:2], variable="rate", mean=True, seconds=3, label="Firing rates")
    sim.plots.add("raster", *pools[:2], seconds=3, label="Spikes")
    return sim


def ring_attractor() -> Simulation:
    sim = Simulation(seed=1)
    cell = rules.Equations(
        "dr/dt = (tanh(max(input + bias, 0)) - r) / tau : 1", constants={"bias": -0.2, "tau": "20*ms"}
    )
    ring = sim.add_population("ring", 100, cell, (300, 0), label="Ring")
    sim.connect(ring, ring, 0.4, weight_profile="exp(-(d/0.08)**2) - 0.3")
    for name, start, first, y in (("first", 0.2, 20, -90), ("second", 1.2, 65, 90)):
        pulse = rules.Pulses(amplitude=4, start=start, width=0.3, period=1000)
        sim.connect(
            sim.add_stimulus(name, pulse, at=(0, y), label=f"{name.capitalize()} cue"), ring[first : first + 11]
        )
    sim.notes = RING_NOTES
    sim.settings.set(mode="none", speed=400)
    sim.plots.add("heat-map", ring, seconds=2.5, label="Activity around the ring")
    sim.plots.add("bars", ring, label="The bump")
    return sim


# The paper's own steps: two halves of a millisecond for v, and then one for u.
IZHIKEVICH_MAP = """\
half = v + 0.5*h*(0.04*v**2 + 5*v + 140 - u + current) : 1
whole = half + 0.5*h*(0.04*half**2 + 5*half + 140 - u + current) : 1
h = dt / ms : 1
dv/dt = (whole - v) / dt : 1
du/dt = a*(0.2*whole - u) / ms : 1
dcurrent/dt = -current / dt : 1  # What arrives counts for one step."""
SLOW_STDP = """\
dw/dt = (drift + change) / second : 1 (event-driven)
dchange/dt = -change / (10*second) : 1 (event-driven)  # Pairs of spikes act on the weight through this.
dsource/dt = -source / tau : 1 (event-driven)  # The trace of the last spike that arrived.
dearlier/dt = -earlier / tau : 1 (event-driven)  # That of the one before.
dtarget/dt = -target / tau : 1 (event-driven)"""
ON_ARRIVAL = """\
w = clip(w, 0, w_max)
current_post += w
change -= 1.2*rate*target
earlier = source
source = 1"""
ON_FIRING = """\
w = clip(w, 0, w_max)
change += rate*where(source < 1, source, earlier - 1.2*(1 - target))  # A spike in this very step came too late.
target = 1"""


def polychronous_network(size: int = 1000, links: int = 100, scale: float = 1, speed: float = 1) -> Simulation:
    """Izhikevich (2006). `scale` multiplies the weights, and `speed` the rate of learning."""
    sim, split = Simulation(seed=1, dt=0.001), size * 4 // 5
    regular, fast = (
        rules.Equations(
            IZHIKEVICH_MAP,
            threshold="v >= 30",
            reset="v = -65; u += d",
            method="euler",
            constants={"a": a, "d": d},
            initial={"v": "-65", "u": "-13"},
            reference_rate=20,
        )
        for a, d in ((0.02, 8), (0.1, 2))
    )
    excitatory = sim.add_population("excitatory", split, regular, (0, 0), label="Excitatory")
    inhibitory = sim.add_population("inhibitory", size - split, fast, (460, 0), label="Inhibitory")
    stdp = rules.Synapse(
        SLOW_STDP,
        on_pre=ON_ARRIVAL,
        on_post=ON_FIRING,
        constants={"w_max": 10 * scale, "rate": 0.1 * scale * speed, "drift": 0.01 * scale * speed, "tau": "19.5*ms"},
    )
    for target in (excitatory, inhibitory):
        plastic = sim.connect(excitatory, target, 6 * scale, probability=links / size, self_links=False, synapse=stdp)
        plastic.delay = sim.random().integers(0, 20, plastic.size) / 1000  # beyond the step that every link takes
    sim.connect(inhibitory, excitatory, -5 * scale, probability=links / split, port="current")
    thalamus = sim.add_stimulus("thalamus", rules.Constant(value=1, low=0, high=5), at=(230, 260), label="Input (Hz)")
    for target in (excitatory, inhibitory):
        sim.connect(thalamus, target, 20, synapse=rules.PoissonInput(), port="current")
    return sim


def polychronisation() -> Simulation:
    sim = polychronous_network(250, 50, scale=1.4, speed=3)
    sim.notes = POLYCHRONY_NOTES
    sim.settings.set(mode="none", speed=5000)
    sim.plots.add("raster", "excitatory", "inhibitory", seconds=1, label="Spikes")
    sim.plots.add("histogram", sim.projections[0], label="Weights")
    return sim


def short_term_plasticity() -> Simulation:
    sim = Simulation(seed=1, dt=0.0005)
    burst = rules.SpikeTimes(times=[*(np.arange(1, 9) / 20).tolist(), 1.2], period=4)
    source = sim.add_stimulus("source", burst, at=(0, 100), label="Spikes")
    for name, y, weight, constants in (
        ("depressing", 0, 1, {"U": 0.5, "tau_f": "20*ms", "tau_d": "750*ms"}),
        ("facilitating", 200, 1, {"U": 0.1, "tau_f": "750*ms", "tau_d": "50*ms"}),
    ):
        target = sim.add_neuron(name, rules.LIF(tau=0.01, threshold=1), (320, y), label=name.capitalize())
        sim.connect(source, target, weight, synapse=rules.library("tsodyks-markram", **constants))
        sim.plots.add("time-series", target, variable="voltage", seconds=1.5, label=f"{target.label} synapse")
    sim.notes = PLASTICITY_NOTES
    sim.settings.set(mode="none", speed=600)
    return sim


EXAMPLES = {
    "short-term-plasticity": short_term_plasticity,
    "brunel-regimes": brunel_regimes,
    "wang-decision": wang_decision,
    "ring-attractor": ring_attractor,
    "polychronisation": polychronisation,
}
