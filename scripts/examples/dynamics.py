"""Single neurons and small systems, typed as equations, with the plots that show their dynamics."""

from simgui import Simulation, rules

TYPE_I = {"gCa": "400*nS", "V3": "12*mV", "V4": "17.4*mV", "phi": "66.7*Hz"}
"""Rinzel and Ermentrout's other values for the Morris-Lecar neuron."""


def action_potential() -> Simulation:
    sim = Simulation(seed=1, dt=0.00002)
    pulses = rules.Pulses(amplitude=2.0, width=0.001, period=0.025, start=0.003)
    electrode = sim.add_stimulus("electrode", pulses, at=(0, 0), label="Current (nA)")
    axon = sim.add_neuron("axon", rules.library("hodgkin-huxley"), at=(280, 0), label="Axon")
    sim.connect(electrode, axon, 1.0, synapse=0.0)
    sim.notes = [
        "The action potential of Hodgkin and Huxley's squid axon, with the gates that make it.",
        "Press Play. A pulse of 2 nA opens the sodium gate m, and the inward sodium current drives the voltage to "
        "about +40 mV. The slower gates then end the spike: h shuts the sodium channels, and n opens the potassium "
        "channels, which pull the voltage below rest.",
        "Click the stimulus and lower its amplitude. At 0.8 the spike is nearly as tall as before, and at 0.6 there "
        "is none: it is all or nothing. With an amplitude of 2 and a period of 8 ms, every other pulse falls into the "
        "refractory period and fails.",
        "Click the axon and drag gNa to 0, as tetrodotoxin would. Edit Equations shows the whole model.",
    ]
    sim.settings.set(mode="none", speed=500)
    sim.plots.add("time-series", axon, variable="voltage", seconds=0.025, label="Voltage")
    sim.plots.add("time-series", axon, variable="m", also="h, n", seconds=0.025, label="Gates")
    sim.plots.add("time-series", axon, variable="I_Na", also="I_K", seconds=0.025, label="Currents into the cell")
    return sim


def type_i_and_ii() -> Simulation:
    sim = Simulation(seed=1, dt=0.0002)
    first = sim.add_neuron("type1", rules.library("morris-lecar", I="3*nA", **TYPE_I), at=(0, 0), label="Type I")
    second = sim.add_neuron("type2", rules.library("morris-lecar", I="8*nA"), at=(200, 0), label="Type II")
    sim.notes = [
        "Two Morris-Lecar neurons that begin to fire in the two ways that Hodgkin told apart.",
        "The firing-rate curves show the difference. Type I starts at 4 nA, as slowly as you like. Type II is silent "
        "up to about 9 nA, and then jumps to about 9 Hz.",
        "Press Play, click Type I, and drag its current I upwards. In its phase plane the resting point meets the "
        "saddle and both vanish. The trajectory still crawls through the place where they were, which is why it fires "
        "so slowly.",
        "Do the same for Type II. Its only fixed point stays, but turns unstable at 9.4 nA: a Hopf bifurcation. At 9 "
        "nA it can both rest and fire. Click its phase plane on the fixed point, and then far from it.",
    ]
    sim.settings.set(mode="none", speed=1500)
    plane = {"left": "-80*mV", "right": "50*mV", "bottom": -0.1, "top": 0.6, "seconds": 0.5}
    sim.plots.add("phase-plane", first, label="Type I", **plane)
    sim.plots.add("phase-plane", second, label="Type II", **plane)
    sim.plots.add(
        "firing-rate-curve", first, second, low=0, high="11*nA", points=221, seconds=4.5, label="Firing rates"
    )
    return sim


def fitzhugh_nagumo() -> Simulation:
    sim = Simulation(seed=1, dt=0.0001)
    cell = sim.add_neuron("cell", rules.library("fitzhugh-nagumo"), at=(0, 0), label="FitzHugh-Nagumo")
    sim.notes = [
        "The simplest excitable neuron, whose two variables let you see a spike as a path in a plane.",
        "Press Play, and click in the phase plane to start there. From a little to the right of the resting point, "
        "the state comes straight back. From beyond the middle branch of the cubic nullcline, it makes a whole spike "
        "first.",
        "Click the neuron and drag its current I. The cubic rises, and at 0.33 the fixed point turns unstable, so the "
        "neuron fires for ever. Above 1.42 it is stable again, and the neuron is stuck at a high voltage. The "
        "bifurcation diagram shows all of this at once.",
    ]
    sim.settings.set(mode="none", speed=400)
    sim.plots.add("phase-plane", cell, left=-2.5, right=2.5, bottom=-1, top=2.5, seconds=0.2, label="Phase plane")
    sim.plots.add("time-series", cell, variable="v", also="w", seconds=0.2, label="Over time")
    sim.plots.add("bifurcation", cell, low=0, high=1.8, seconds=0.9, label="Bifurcation diagram")
    return sim


def wilson_cowan() -> Simulation:
    sim = Simulation(seed=1, dt=0.0005)
    column = sim.add_neuron("column", rules.library("wilson-cowan"), at=(0, 0), label="E and I")
    sim.notes = [
        "An excitatory and an inhibitory population that chase each other round a limit cycle.",
        "Press Play. Excitation E builds itself up, recruits inhibition I, and is shut down by it. Click anywhere in "
        "the phase plane: every start winds on to the same cycle, around an unstable fixed point.",
        "Click the neuron and drag the drive P. With little drive the populations are quiet, and with much they "
        "settle at a steady, high activity. The bifurcation diagram shows the range between, in which they oscillate. "
        "Set the inhibition c_ei to 0, and the rhythm is gone.",
    ]
    sim.settings.set(mode="none", speed=200)
    plane = {"left": -0.05, "right": 0.5, "bottom": -0.05, "top": 0.5, "seconds": 0.2}
    sim.plots.add("phase-plane", column, label="Phase plane", **plane)
    sim.plots.add("time-series", column, variable="E", also="I", seconds=0.3, label="Over time")
    sim.plots.add("bifurcation", column, low=0, high=2.5, seconds=3, label="Bifurcation diagram")
    return sim


EXAMPLES = {
    "action-potential": action_potential,
    "type-i-and-ii": type_i_and_ii,
    "fitzhugh-nagumo": fitzhugh_nagumo,
    "wilson-cowan": wilson_cowan,
}
