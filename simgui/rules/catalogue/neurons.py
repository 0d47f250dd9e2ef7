"""The library's neurons. Those with units take a steady current `I`, `input` in nanoamperes, and `I_syn` from synapses.

Conductances that a paper gives for each unit of area are those of a cell of 0.0001 square centimetres, so that 1 µA/cm²
is 100 pA.
"""

from functools import partial

from simgui.rules.catalogue.entry import Entry, named
from simgui.rules.equations import Equations

_neuron = partial(Entry, Equations)
_SYNAPTIC = "I_syn : amp  # The current that synapses sum into it."
_CHANNELS = f"""dv/dt = (I_Na + I_K + gL*(EL - v) + I + I_syn + input*nA) / C : volt  # The membrane voltage.
        I_Na = gNa*m**3*h*(ENa - v) : amp  # The sodium current.
        I_K = gK*n**4*(EK - v) : amp  # The potassium current.
        {_SYNAPTIC}"""
_GATES = """dm/dt = alpha_m*(1 - m) - beta_m*m : 1  # Sodium activation.
        dh/dt = alpha_h*(1 - h) - beta_h*h : 1  # Sodium inactivation.
        dn/dt = alpha_n*(1 - n) - beta_n*n : 1  # Potassium activation."""


def _at_rest(voltage: str, gates: str) -> dict[str, str]:
    return {"v": voltage} | {gate: f"alpha_{gate} / (alpha_{gate} + beta_{gate})" for gate in gates}


def _peaks_above(level: str) -> dict[str, str]:
    """A spike that the equations shape themselves counts once, as it rises."""
    return {"threshold": f"v > {level}", "refractory": f"v > {level}"}


ENTRIES = {
    "hodgkin-huxley": _neuron(
        "Hodgkin-Huxley",
        "Hodgkin and Huxley (1952), J. Physiol. 117, 500",
        f"""{_CHANNELS}
        {_GATES}
        alpha_m = 1 / exprel(-(v + 40*mV) / (10*mV)) / ms : hertz
        beta_m = 4*exp(-(v + 65*mV) / (18*mV)) / ms : hertz
        alpha_h = 0.07*exp(-(v + 65*mV) / (20*mV)) / ms : hertz
        beta_h = 1 / (1 + exp(-(v + 35*mV) / (10*mV))) / ms : hertz
        alpha_n = 0.1 / exprel(-(v + 55*mV) / (10*mV)) / ms : hertz
        beta_n = 0.125*exp(-(v + 65*mV) / (80*mV)) / ms : hertz""",
        **_peaks_above("-20*mV"),
        constants=named(
            "I = 0*nA, C = 100*pF, gNa = 12*uS, gK = 3.6*uS, gL = 30*nS, ENa = 50*mV, EK = -77*mV, EL = -54.387*mV"
        ),
        initial=_at_rest("-65*mV", "mhn"),
    ),
    "traub-miles": _neuron(
        "Traub-Miles",
        "Traub and Miles (1991), as in Brette et al. (2007), J. Comput. Neurosci. 23, 349",
        f"""{_CHANNELS}
        {_GATES}
        alpha_m = 1.28 / exprel((13*mV - v + VT) / (4*mV)) / ms : hertz
        beta_m = 1.4 / exprel((v - VT - 40*mV) / (5*mV)) / ms : hertz
        alpha_h = 0.128*exp((17*mV - v + VT) / (18*mV)) / ms : hertz
        beta_h = 4 / (1 + exp((40*mV - v + VT) / (5*mV))) / ms : hertz
        alpha_n = 0.16 / exprel((15*mV - v + VT) / (5*mV)) / ms : hertz
        beta_n = 0.5*exp((10*mV - v + VT) / (40*mV)) / ms : hertz""",
        **_peaks_above("-20*mV"),
        constants=named(
            "I = 0*nA, C = 200*pF, gNa = 20*uS, gK = 6*uS, gL = 10*nS, ENa = 50*mV, EK = -90*mV, EL = -60*mV,"
            "VT = -63*mV"
        ),
        initial=_at_rest("EL", "mhn"),
    ),
    "wang-buzsaki": _neuron(
        "Wang-Buzsáki",
        "Wang and Buzsáki (1996), J. Neurosci. 16, 6402",
        f"""{_CHANNELS}
        m = alpha_m / (alpha_m + beta_m) : 1  # Sodium activation, which is instant.
        dh/dt = phi*(alpha_h*(1 - h) - beta_h*h) : 1  # Sodium inactivation.
        dn/dt = phi*(alpha_n*(1 - n) - beta_n*n) : 1  # Potassium activation.
        alpha_m = 1 / exprel(-(v + 35*mV) / (10*mV)) / ms : hertz
        beta_m = 4*exp(-(v + 60*mV) / (18*mV)) / ms : hertz
        alpha_h = 0.07*exp(-(v + 58*mV) / (20*mV)) / ms : hertz
        beta_h = 1 / (1 + exp(-(v + 28*mV) / (10*mV))) / ms : hertz
        alpha_n = 0.1 / exprel(-(v + 34*mV) / (10*mV)) / ms : hertz
        beta_n = 0.125*exp(-(v + 44*mV) / (80*mV)) / ms : hertz""",
        **_peaks_above("-20*mV"),
        constants=named(
            "I = 0*nA, C = 100*pF, gNa = 3.5*uS, gK = 900*nS, gL = 10*nS, ENa = 55*mV, EK = -90*mV, EL = -65*mV,phi = 5"
        ),
        initial=_at_rest("-64*mV", "hn"),
    ),
    "morris-lecar": _neuron(
        "Morris-Lecar",
        "Morris and Lecar (1981), Biophys. J. 35, 193, with the type II values of Rinzel and Ermentrout (1989)",
        f"""dv/dt = (gCa*m*(ECa - v) + gK*w*(EK - v) + gL*(EL - v) + I + I_syn + input*nA) / C : volt
        dw/dt = phi*(w_inf - w)*cosh((v - V3) / (2*V4)) : 1  # Potassium activation.
        m = (1 + tanh((v - V1) / V2)) / 2 : 1  # Calcium activation, which is instant.
        w_inf = (1 + tanh((v - V3) / V4)) / 2 : 1
        {_SYNAPTIC}""",
        **_peaks_above("10*mV"),
        constants=named(
            "I = 0*nA, C = 2*nF, gCa = 440*nS, gK = 800*nS, gL = 200*nS, ECa = 120*mV, EK = -84*mV, EL = -60*mV,"
            "V1 = -1.2*mV, V2 = 18*mV, V3 = 2*mV, V4 = 30*mV, phi = 40*Hz"
        ),
        initial={"v": "-60.9*mV", "w": "w_inf"},
    ),
    "fitzhugh-nagumo": _neuron(
        "FitzHugh-Nagumo",
        "FitzHugh (1961), Biophys. J. 1, 445",
        """dv/dt = (v - v**3/3 - w + I + input) / tau : 1  # Excitation.
        dw/dt = epsilon*(v + a - b*w) / tau : 1  # Recovery.""",
        **_peaks_above("1"),
        constants=named("I = 0, a = 0.7, b = 0.8, epsilon = 0.08, tau = 1*ms"),
        initial={"v": "-1.2", "w": "-0.625"},
    ),
    "hindmarsh-rose": _neuron(
        "Hindmarsh-Rose",
        "Hindmarsh and Rose (1984), Proc. R. Soc. B 221, 87",
        """dv/dt = (y - a*v**3 + b*v**2 - z + I + input) / tau : 1  # The membrane potential.
        dy/dt = (c - d*v**2 - y) / tau : 1  # Fast recovery.
        dz/dt = r*(s*(v - v_rest) - z) / tau : 1  # Slow adaptation, which ends each burst.""",
        **_peaks_above("1"),
        constants=named("I = 0, a = 1, b = 3, c = 1, d = 5, r = 0.001, s = 4, v_rest = -1.6, tau = 1*ms"),
        initial={"v": "v_rest", "y": "c - d*v**2"},
    ),
    "conductance-lif": _neuron(
        "Conductance-based integrate-and-fire",
        "Vogels and Abbott (2005), J. Neurosci. 25, 10786",
        f"""dv/dt = (gL*(EL - v) + ge*(Ee - v) + gi*(Ei - v) + I + I_syn + input*nA) / C : volt (unless refractory)
        dge/dt = -ge / tau_e : siemens  # The excitatory conductance.
        dgi/dt = -gi / tau_i : siemens  # The inhibitory conductance.
        {_SYNAPTIC}""",
        threshold="v > VT",
        reset="v = V_reset",
        refractory="t_ref",
        constants=named(
            "I = 0*nA, C = 200*pF, gL = 10*nS, EL = -60*mV, Ee = 0*mV, Ei = -80*mV, tau_e = 5*ms, tau_i = 10*ms,"
            "VT = -50*mV, V_reset = -60*mV, t_ref = 5*ms"
        ),
        initial={"v": "EL"},
    ),
    "quadratic-if": _neuron(
        "Quadratic integrate-and-fire",
        "Latham et al. (2000), J. Neurophysiol. 83, 808",
        f"""dv/dt = (gL*(v - EL)*(v - VT) / (VT - EL) + I + I_syn + input*nA) / C : volt
        {_SYNAPTIC}""",
        threshold="v > V_peak",
        reset="v = V_reset",
        constants=named("I = 0*nA, C = 100*pF, gL = 10*nS, EL = -65*mV, VT = -50*mV, V_peak = 20*mV, V_reset = -80*mV"),
        initial={"v": "EL"},
    ),
    "exponential-if": _neuron(
        "Exponential integrate-and-fire",
        "Fourcaud-Trocmé et al. (2003), J. Neurosci. 23, 11628",
        f"""dv/dt = (gL*(EL - v + Delta*exp((v - VT) / Delta)) + I + I_syn + input*nA) / C : volt (unless refractory)
        {_SYNAPTIC}""",
        threshold="v > V_peak",
        reset="v = V_reset",
        refractory="t_ref",
        constants=named(
            "I = 0*nA, C = 100*pF, gL = 10*nS, EL = -65*mV, VT = -59.9*mV, Delta = 3.48*mV, V_peak = -30*mV,"
            "V_reset = -68*mV, t_ref = 1.7*ms"
        ),
        initial={"v": "EL"},
    ),
    "wilson-cowan": _neuron(
        "Wilson-Cowan",
        "Wilson and Cowan (1972), Biophys. J. 12, 1",
        """dE/dt = ((1 - E)*S_e - E) / tau_e : 1  # The active share of the excitatory cells.
        dI/dt = ((1 - I)*S_i - I) / tau_i : 1  # That of the inhibitory cells.
        S_e = 1/(1 + exp(-a_e*(c_ee*E - c_ei*I + P + input - theta_e))) - 1/(1 + exp(a_e*theta_e)) : 1
        S_i = 1/(1 + exp(-a_i*(c_ie*E - c_ii*I + Q - theta_i))) - 1/(1 + exp(a_i*theta_i)) : 1""",
        constants=named(
            "P = 1.25, Q = 0, c_ee = 16, c_ei = 12, c_ie = 15, c_ii = 3, a_e = 1.3, theta_e = 4, a_i = 2,"
            "theta_i = 3.7, tau_e = 8*ms, tau_i = 8*ms"
        ),
    ),
    "continuous-rate": _neuron(
        "Continuous-time rate",
        "Beer (1995), Adapt. Behav. 3, 469",
        """dy/dt = (I + input - y) / tau : 1  # The mean potential.
        r = 1 / (1 + exp(-gain*(y + bias))) : 1  # The firing rate.""",
        output="r",
        constants=named("I = 0, tau = 10*ms, gain = 1, bias = 0"),
    ),
    "kuramoto": _neuron(
        "Kuramoto oscillator",
        "Kuramoto (1975), Lect. Notes Phys. 39, 420",
        """dtheta/dt = 2*pi*(f + detuning) + coupling + input/second : 1  # The phase.
        detuning : hertz  # How far its own frequency lies from f.
        coupling : hertz  # What links sum into it.""",
        output="sin(theta)",
        constants=named("f = 10*Hz"),
    ),
}
