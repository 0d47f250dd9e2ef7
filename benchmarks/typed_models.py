"""Networks as plain data, which benchmarks/equations.py and benchmarks/brian2_equations.py both build.

Each has one population. Its first four fifths are excitatory, and `links` has their synapse and then the others'.
"""

_SYNAPTIC = """
dge/dt = -ge/(5*ms) : siemens
dgi/dt = -gi/(10*ms) : siemens
synaptic = ge*(0*mV - v) + gi*(-80*mV - v) : amp
"""
_CONDUCTANCES = {"ge": "(40 + 15*randn())*nS", "gi": "(200 + 120*randn())*nS"}
_STEPS = [{"on_pre": "ge += 6*nS"}, {"on_pre": "gi += 67*nS"}]
_LEAKY = {"threshold": "v > -50*mV", "reset": "v = -60*mV", "refractory": "5*ms"}
_USUAL = {"size": 4000, "probability": 0.02, "seconds": 1.0, "delay": 0.0, "poisson": None}
_CUBA = _USUAL | {
    "title": "CUBA",
    "equations": """dv/dt = (ge + gi - (v + 49*mV)) / (20*ms) : volt (unless refractory)
        dge/dt = -ge / (5*ms) : volt
        dgi/dt = -gi / (10*ms) : volt""",
    "neuron": _LEAKY | {"method": "exact"},
    "state": {"v": "-60*mV + rand()*10*mV"},
    "links": [{"on_pre": "ge += 1.62*mV"}, {"on_pre": "gi += -9*mV"}],
}


def _depressing(port, weight):
    return {
        "equations": "du/dt = -u/(50*ms) : 1 (event-driven)\ndx/dt = (1 - x)/(200*ms) : 1 (event-driven)\nw : volt",
        "on_pre": f"u += 0.5*(1 - u)\n{port} += w*u*x\nx -= u*x",
        "state": {"w": weight, "x": "1"},
    }


_TRIPLET = {
    "equations": """dr1/dt = -r1/(16.8*ms) : 1 (event-driven)
        dr2/dt = -r2/(101*ms) : 1 (event-driven)
        do1/dt = -o1/(33.7*ms) : 1 (event-driven)
        do2/dt = -o2/(125*ms) : 1 (event-driven)
        w : volt""",
    "on_pre": "ge += w\nw = clip(w - o1*(0.007 + 0.00023*r2)*mV, 0*mV, 3*mV)\nr1 += 1\nr2 += 1",
    "on_post": "w = clip(w + r1*0.0062*o2*mV, 0*mV, 3*mV)\no1 += 1\no2 += 1",
    "state": {"w": "1.62*mV"},
}

MODELS = {
    "hh": _USUAL
    | {
        "title": "Hodgkin-Huxley network",
        "equations": _SYNAPTIC
        + """dv/dt = (10*nS*(-60*mV - v) + synaptic + 20*uS*m**3*h*(50*mV - v) + 6*uS*n**4*(-90*mV - v))
                / (200*pF) : volt
            u = v/mV + 63 : 1
            dm/dt = (1.28/exprel((13 - u)/4)*(1 - m) - 1.4/exprel((u - 40)/5)*m)/ms : 1
            dh/dt = (0.128*exp((17 - u)/18)*(1 - h) - 4/(1 + exp((40 - u)/5))*h)/ms : 1
            dn/dt = (0.16/exprel((15 - u)/5)*(1 - n) - 0.5*exp((10 - u)/40)*n)/ms : 1""",
        "neuron": {"threshold": "v > -20*mV", "refractory": "3*ms", "method": "exponential_euler"},
        "state": {"v": "-65*mV + randn()*5*mV", **_CONDUCTANCES},
        "links": _STEPS,
    },
    "coba": _USUAL
    | {
        "title": "Conductance LIF network",
        "equations": _SYNAPTIC + "dv/dt = (10*nS*(-60*mV - v) + synaptic + 200*pA)/(200*pF) : volt (unless refractory)",
        "neuron": _LEAKY | {"method": "euler"},
        "state": {"v": "-60*mV + rand()*10*mV", **_CONDUCTANCES},
        "links": _STEPS,
    },
    "cuba": _CUBA,
    "brunel": {
        "title": "Brunel, 12,500 neurons",
        "size": 12_500,
        "probability": 0.1,
        "seconds": 0.3,
        "delay": 0.0015,
        "poisson": {"sources": 1000, "rate": 20.0, "weight": 1e-4},
        "equations": "dv/dt = -v / (20*ms) : volt (unless refractory)",
        "neuron": {"threshold": "v > 20*mV", "reset": "v = 10*mV", "refractory": "2*ms", "method": "exact"},
        "state": {},
        "links": [{"on_pre": "v += 0.1*mV"}, {"on_pre": "v += -0.5*mV"}],
    },
    "stp": _CUBA
    | {"title": "Short-term plasticity", "links": [_depressing("ge", "4*mV"), _depressing("gi", "-24*mV")]},
    "triplet": _CUBA | {"title": "Triplet STDP", "links": [_TRIPLET, _CUBA["links"][1]]},
}
