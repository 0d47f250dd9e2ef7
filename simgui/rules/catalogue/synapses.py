"""The library's synapses and learning rules.

Conductances sum their current into `I_syn`, which the library's neurons have. The others deliver where the link would
without them, so they suit any spiking neuron, and their weight has any unit.
"""

from functools import partial

from simgui.rules.catalogue.entry import Entry, named
from simgui.rules.typed_synapses import Synapse

_synapse = partial(Entry, Synapse)
_BRUNEL_WANG = "Brunel and Wang (2001), J. Comput. Neurosci. 11, 63"
_CONDUCTANCE = """w : siemens  # The conductance when s is 1.
        I_syn_post = w*s*(E - v_post) : amp (summed)"""
_FADING = f"""ds/dt = -s / tau : 1 (clock-driven)  # How far its channels are open.
        {_CONDUCTANCE}"""
_USUAL = {"w": "1*nS"}

ENTRIES = {
    "ampa": _synapse(
        "AMPA", _BRUNEL_WANG, _FADING, on_pre="s += 1", constants=named("E = 0*mV, tau = 2*ms"), initial=_USUAL
    ),
    "gaba": _synapse(
        "GABA", _BRUNEL_WANG, _FADING, on_pre="s += 1", constants=named("E = -70*mV, tau = 10*ms"), initial=_USUAL
    ),
    "nmda": _synapse(
        "NMDA",
        _BRUNEL_WANG,
        """ds/dt = alpha*x*(1 - s) - s / tau_decay : 1 (clock-driven)  # The share of its channels that are open.
        dx/dt = -x / tau_rise : 1 (clock-driven)  # The transmitter.
        w : siemens  # The conductance when s is 1.
        I_syn_post = w*s*(E - v_post) / (1 + Mg/(3.57*mM)*exp(-0.062*v_post/mV)) : amp (summed)""",
        on_pre="x += 1",
        constants=named("E = 0*mV, tau_rise = 2*ms, tau_decay = 100*ms, alpha = 500*Hz, Mg = 1*mM"),
        initial=_USUAL,
    ),
    "alpha": _synapse(
        "Alpha function",
        "Rall (1967), J. Neurophysiol. 30, 1138",
        f"""ds/dt = (e*x - s) / tau : 1 (clock-driven)  # It peaks at 1, tau after a spike.
        dx/dt = -x / tau : 1 (clock-driven)
        {_CONDUCTANCE}""",
        on_pre="x += 1",
        constants=named("E = 0*mV, tau = 5*ms"),
        initial=_USUAL,
    ),
    "gap-junction": _synapse(
        "Gap junction",
        "Bennett (1966), Ann. N. Y. Acad. Sci. 137, 509",
        """w : siemens
        I_syn_post = w*(v_pre - v_post) : amp (summed)
        I_syn_pre = w*(v_post - v_pre) : amp (summed)  # One link carries both ways.""",
        initial=_USUAL,
    ),
    "tsodyks-markram": _synapse(
        "Tsodyks-Markram",
        "Tsodyks, Pawelzik and Markram (1998), Neural Comput. 10, 821",
        """du/dt = -u / tau_f : 1 (event-driven)  # The share of the resources that a spike uses.
        dx/dt = (1 - x) / tau_d : 1 (event-driven)  # The resources that are left.""",
        on_pre="u += U*(1 - u)\nport_post += w*u*x\nx -= u*x",
        constants=named("U = 0.5, tau_f = 50*ms, tau_d = 750*ms"),
        initial={"x": "1"},
    ),
    "triplet-stdp": _synapse(
        "Triplet STDP",
        "Pfister and Gerstner (2006), J. Neurosci. 26, 9673, with their values for visual cortex",
        """dr1/dt = -r1 / tau_plus : 1 (event-driven)  # The fast trace of the source's spikes.
        dr2/dt = -r2 / tau_x : 1 (event-driven)
        do1/dt = -o1 / tau_minus : 1 (event-driven)  # The fast trace of the target's spikes.
        do2/dt = -o2 / tau_y : 1 (event-driven)""",
        on_pre="port_post += w\nw = clip(w - w_max*o1*(A2_minus + A3_minus*r2), 0, w_max)\nr1 += 1\nr2 += 1",
        on_post="w = clip(w + w_max*r1*(A2_plus + A3_plus*o2), 0, w_max)\no1 += 1\no2 += 1",
        constants=named(
            "w_max = 1, A2_plus = 5e-10, A3_plus = 0.0062, A2_minus = 0.007, A3_minus = 0.00023,"
            "tau_plus = 16.8*ms, tau_minus = 33.7*ms, tau_x = 101*ms, tau_y = 125*ms"
        ),
    ),
    "inhibitory-stdp": _synapse(
        "Inhibitory STDP",
        "Vogels et al. (2011), Science 334, 1569",
        """dx/dt = -x / tau : 1 (event-driven)  # The trace of the source's spikes.
        dy/dt = -y / tau : 1 (event-driven)  # That of the target's.""",
        on_pre="x += 1\nw = w_max*clip(w/w_max + eta*(y - 2*rate*tau), 0, 1)\nport_post += w",
        on_post="y += 1\nw = w_max*clip(w/w_max + eta*x, 0, 1)",
        constants=named("w_max = -1, eta = 0.0001, rate = 5*Hz, tau = 20*ms"),
    ),
}
