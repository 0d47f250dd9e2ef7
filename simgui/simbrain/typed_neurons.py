"""Simbrain's neurons that have no built-in counterpart, as equations that take the same steps.

Each is a map: dx/dt = (next - x) / dt makes x its next value in one Euler step. As in Simbrain, all numbers are plain,
and `h` is the time step in milliseconds.
"""

import functools
import math
import re
from collections.abc import Callable

from simgui import rules
from simgui.equations.quantities import Constants
from simgui.simbrain.neuron_node import NeuronNode, distribution

_TIMES = """h = dt / ms : 1
last = max(lastspike / ms, before) : 1  # The time of the last spike.
before : 1  # That of the last one before the import."""


def step_map(*lines: str, **next_values: str) -> str:
    """Equations in which each named variable becomes the given expression. Other `lines` come after them."""
    maps = (f"d{name}/dt = ({value} - {name}) / dt : 1" for name, value in next_values.items())
    return "\n".join([*maps, *lines])


@functools.lru_cache(1024)
def _shared(equations: str, threshold: str, reset: str, constants: tuple[tuple[str, float], ...]) -> rules.Equations:
    return rules.Equations(
        equations=equations, threshold=threshold, reset=reset, method="euler", constants=Constants(dict(constants))
    )


def _rule(n: NeuronNode, equations: str, fires: str = "", reset: str = "", /, **constants: float) -> rules.Equations:
    """`noise` in the equations stands for the neuron's noise, if it has any."""
    if not n.node.flag("addNoise"):
        equations = equations.replace(" + noise", "")
    elif re.search(r"\bnoise\b", equations):
        mean, spread, shape = distribution(n.node["noiseGenerator"])
        draw = "randn()" if shape == "normal" else "sqrt(12)*(rand() - 0.5)"
        equations += f"\nnoise = noise_mean + noise_sd*{draw} : 1"
        constants |= {"noise_mean": mean, "noise_sd": spread}
    if _TIMES in equations:
        n.unit.state["before"] = n.number("lastSpikeTime") - n.time
    return _shared(equations, fires, reset, tuple(constants.items()))


def _read(n: NeuronNode, **fields: tuple[str, float]) -> dict[str, float]:
    """By our name, given Simbrain's and its default."""
    return {ours: n.number(*theirs) for ours, theirs in fields.items()}


def _integrate_and_fire(n: NeuronNode) -> rules.NeuronRule:
    """It keeps a clock that rounds as Simbrain's does, since that decides in which step a pause ends."""
    equations = step_map(
        "current = (clock >= last_reset + pause)*(input + bias) + noise : 1  # It goes on leaking while refractory.",
        "dclock/dt = 1 / ms : 1",
        "last_reset : 1",
        _TIMES,
        v="v + h*(rest - v + resistance*current) / tau",
        now="clock",
    )
    n.unit.state |= {"clock": n.time, "last_reset": n.number("lastSpikeTime")}
    constants = _read(
        n,
        bias=("backgroundCurrent", 0),
        resistance=("resistance", 1),
        rest=("restingPotential", 0),
        v_threshold=("threshold", 1),
        v_reset=("resetPotential", 0),
        tau=("timeConstant", n.number("time_constant", 1)),
        pause=("refractoryPeriod", 0),
    )
    return _rule(
        n, equations, "v >= v_threshold and now > last_reset + pause", "v = v_reset; last_reset = now", **constants
    )


def _spiking_threshold(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map(_TIMES, v="(input + noise >= level)")
    return _rule(n, equations, "v > 0.5", level=n.number("threshold", 0.5))


def _stochastic(n: NeuronNode) -> rules.NeuronRule:
    chance = n.number("firingProbability", 0.05)
    if n.old:
        return _rule(n, step_map(x="where(rand() < chance, upper, lower)"), chance=chance, **n.bounds)
    return _rule(n, step_map(_TIMES, v="(rand() < chance)"), "v > 0.5", chance=chance)


def _izhikevich(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map(
        "next_u = u + h*a*(b*v - u) : 1",
        _TIMES,
        v="v + h*(0.04*v**2 + 5*v + 140 - next_u + input + bias + noise)",
        u="next_u",
    )
    n.unit.state["u"] = n.number("recovery")
    constants = _read(n, bias=("iBg", 0), a=("a", 0.02), b=("b", 0.2), c=("c", -65), d=("d", 8), peak=("threshold", 30))
    return _rule(n, equations, "v >= peak", "v = c; u += d", **constants)


def _adex(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map(
        "old = where(v > peak - 1e-9, v_reset, v) : 1  # The peak shows for one step.",
        "excitation = g_e*(positive + max(input, 0))*(e_e - old) : 1",
        "inhibition = -g_i*(negative + min(input, 0))*(e_i - old) : 1",
        "own = g_leak*(rest - old + sharpness*exp((old - v_threshold) / sharpness)) - adaptation : 1",
        "new = old + h*(own + excitation + inhibition + bias + noise) / capacitance : 1",
        "positive : 1",
        "negative : 1",
        _TIMES,
        v="min(new, peak)",
        adaptation="adaptation + h*(a*(old - rest) - adaptation) / tau + 1000*b*(new >= peak)",
    )
    n.unit.state["adaptation"], n.unit.sums = n.number("w"), "by sign"
    constants = _read(
        n,
        bias=("i__bg", 0),
        capacitance=("memCapacitance", 281),
        g_leak=("g__L", 30),
        rest=("leakReversal", -70.6),
        v_threshold=("v__Th", -50.4),
        sharpness=("slopeFactor", 2),
        v_reset=("v__Reset", -48),
        peak=("v__Peak", 20),
        a=("a", 4),
        b=("b", 0.0805),
        tau=("tauW", 40),
        pause=("refractoryPeriod", 1),
        g_e=("g__e__bar", 10),
        g_i=("g__i__bar", 10),
        e_e=("exReversal", 0),
        e_i=("inReversal", -75),
    )
    return _rule(n, equations, "v > peak - 1e-9 and t/ms > last + pause", **constants)


def _morris_lecar(n: NeuronNode) -> rules.NeuronRule:
    """Heun's method, but for each variable in turn."""

    def slope(v: str) -> str:
        calcium = f"g_ca*(1 + tanh(({v} - v1) / v2)) / 2*({v} - e_ca)"
        return f"(input + bias + noise - {calcium} - g_k*k*({v} - e_k) - g_leak*({v} - e_leak)) / capacitance"

    def opening(v: str, k: str) -> str:
        return f"phi*cosh(({v} - v3) / (2*v4))*((1 + tanh(({v} - v3) / v4)) / 2 - {k})"

    equations = step_map(
        f"slope = {slope('v')} : 1",
        f"next_v = v + h/2*(slope + {slope('v_ahead')}) : 1",
        f"opening = {opening('v', 'k')} : 1",
        "v_ahead = v + h*slope : 1",
        "k_ahead = k + h*opening : 1",
        _TIMES,
        v="next_v",
        k=f"k + h/2*(opening + {opening('next_v', 'k_ahead')})",
    )
    n.unit.state["k"] = n.number("w__K")
    constants = _read(
        n,
        bias=("i__bg", 46),
        capacitance=("cMembrane", 5),
        g_ca=("g__Ca", 4),
        g_k=("g__K", 8),
        g_leak=("g__L", 2),
        e_ca=("vRest__Ca", 120),
        e_k=("vRest__k", -80),
        e_leak=("vRest__L", -60),
        v1=("v__m1", -1.2),
        v2=("v__m2", 18),
        v3=("v__w1", 2),
        v4=("v__w2", 17.4),
        phi=("phi", 0.06667),
        level=("threshold", 40),
    )
    return _rule(n, equations, "v > level", **constants)


def _fitzhugh_nagumo(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map(
        "next_u = u + h*a*(b*v + 0.7 - c*u) : 1",
        _TIMES,
        v="v + h*(v - v**3/3 - next_u + input + bias + noise)",
        u="next_u",
    )
    n.unit.state["u"] = n.number("w")
    constants = _read(n, bias=("iBg", 0), level=("threshold", 1.9))
    constants |= (
        _read(n, a=("a", 0.08), b=("b", 1), c=("c", 0.8)) if n.node.text("a") else {"a": 0.08, "b": 1, "c": 0.8}
    )
    return _rule(n, equations, "v >= level", **constants)


def _hodgkin_huxley(n: NeuronNode) -> rules.NeuronRule:
    """Simbrain's takes its input for the voltage, with the signs of 1952."""
    equations = step_map(
        "ionic = g_k*n**4*(input - e_k) + g_na*m**3*h*(input - e_na) + g_leak*(input - e_leak) : 1",
        x="-(input - step*ionic / capacitance + rest)",
        m="m + step*((1 - m) / exprel((input + 25) / 10) - 4*exp(input / 18)*m)",
        h="h + step*(0.07*exp(input / 20)*(1 - h) - h / (exp((input + 30) / 10) + 1))",
        n="n + step*(0.1*(1 - n) / exprel((input + 10) / 10) - 0.125*exp(input / 80)*n)",
    )
    n.unit.state |= {gate: n.number(gate) for gate in "mhn"}
    constants = _read(n, g_na=("gna", 120), g_k=("gk", 36), g_leak=("gl", 0.3), capacitance=("cm", 1))
    constants |= _read(n, e_na=("vna", -115), e_k=("vk", 12), e_leak=("vl", -10.613), rest=("resting__v", 65))
    return _rule(n, equations, step=n.step, **constants)


def _continuous_sigmoidal(n: NeuronNode) -> rules.NeuronRule:
    curves = {"TANH": "(1 + tanh(2*z)) / 2", "ARCTAN": f"0.5 + arctan({math.pi}*z) / {math.pi}"}
    equations = step_map(
        "next_net = net + step*(input + bias + noise - leak*net) / tau : 1",
        "z = slope*next_net / (upper - lower) : 1",
        x=f"lower + (upper - lower)*({curves.get(n.node.text('sFunction'), '(1 + tanh(z / 2)) / 2')})",
        net="next_net",
    )
    n.unit.state["net"] = n.number("netActivation")
    constants = _read(n, bias=("bias", 0), slope=("slope", 1), leak=("leak", 1), tau=("tau", 10))
    return _rule(n, equations, step=n.step, **constants, **n.bounds)


def _three_value(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map(x="where(input < below, low, where(input > above, high, middle))")
    levels = _read(n, low=("lowerValue", -1), middle=("middleValue", 0), high=("upperValue", 1))
    return _rule(n, equations, **_read(n, below=("lowerThreshold", 0), above=("upperThreshold", 1)), **levels)


def _logistic(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map(x="clip(lower + growth*(x - lower)*(upper - x) / (upper - lower), lower, upper)")
    return _rule(n, equations, growth=n.number("growthRate", 3.9), **n.bounds)


def _clipped(n: NeuronNode, value: str) -> str:
    return f"clip({value}, lower, upper)" if n.node.flag("clipping", True) else value


def _additive(n: NeuronNode) -> rules.NeuronRule:
    n.unit.sums = "squashed"
    equations = step_map(x=_clipped(n, "x + step*(input - x / resistance) + noise"))
    constants = _read(n, resistance=("resistance", 1), steepness=("lambda", 1.4))
    return _rule(n, equations, step=n.step, **constants, **n.bounds)


def _product(n: NeuronNode) -> rules.NeuronRule:
    n.unit.sums = "weighted product" if n.node.flag("useWeights") else "product"
    equations = step_map(
        "product = (factors > 0 and zeros == 0)*(1 - 2*(negatives % 2))*exp(logarithm) : 1",
        *(f"{name} : 1" for name in ("factors", "zeros", "negatives", "logarithm")),
        x=_clipped(n, "product + noise"),
    )
    return _rule(n, equations, **n.bounds)


def _kuramoto(n: NeuronNode) -> rules.NeuronRule:
    n.unit.sums = "phases"
    equations = step_map(
        "phase = x + step*(frequency + pull / max(sources, 1)) : 1",
        "pull : 1",
        "sources : 1",
        x=f"sign(phase)*(abs(phase) % {math.tau})",
    )
    return _rule(n, equations, step=n.step, frequency=n.number("naturalFrequency", 1))


def _point(n: NeuronNode) -> rules.NeuronRule:
    outputs = {
        "RATE_CODE": "clip(excess / (excess + 1), lower, upper)",
        "LINEAR": "clip(excess, lower, upper)",
        "NOISY_RATE_CODE": "1",
        "NONE": "new",
    }
    output = outputs.get(n.node.text("outputFunction"))
    equations = step_map(
        "next_e = excitation + rate*(positive - excitation) : 1",
        "next_i = inhibition + rate*(negative - inhibition) : 1",
        "new = u - step*(g_e*next_e*(u - e_e) + g_i*next_i*(u - e_i) + g_leak*(u - e_leak)) : 1",
        "excess = gain*max(new - level, 0) : 1",
        "positive : 1",
        "negative : 1",
        x=output or "(new > level)",
        u="new" if output else "where(new > level, u_reset, new)",
        excitation="next_e",
        inhibition="next_i",
    )
    n.unit.sums = "by the weight's sign"
    n.unit.state |= _read(
        n,
        u=("membranePotential", 0.15),
        excitation=("excitatoryConductance", 0),
        inhibition=("inhibitoryConductance", 0),
    )
    constants = _read(
        n,
        rate=("netTimeConstant", 0.7),
        step=("potentialTimeConstant", 0.1),
        g_e=("excitatoryMaxConductance", 0.4),
        g_i=("inhibitoryMaxConductance", 1),
        e_e=("excitatoryReversal", 1),
        e_i=("inhibitoryReversal", 0.15),
        e_leak=("leakReversal", 0.15),
        gain=("gain", 600),
        level=("thresholdPotential", 0.25),
        u_reset=("refractoryPotential", 0),
    )
    leak = n.number("leakConductance", 1) * n.number("leakMaxConductance", 2.8)
    return _rule(n, equations, g_leak=leak, **constants, **n.bounds)


def _running_average(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map("next = rate*input + (1 - rate)*average : 1", x="next", average="next")
    n.unit.state["average"] = n.number("val")
    return _rule(n, equations, rate=n.number("rateConstant", 0.5))


def _trace(n: NeuronNode) -> rules.NeuronRule:
    equations = step_map(x=_clipped(n, "slope*(input + bias) + noise"), trace="c1*trace + c2*x", earlier="trace")
    constants = _read(n, slope=("slope", 1), bias=("bias", 0), c1=("c1", 0.5), c2=("c2", 0.5))
    return _rule(n, equations, **constants, **n.bounds)


def _least_mean_squares(n: NeuronNode) -> rules.NeuronRule:
    n.unit.sums = "delta rule"
    equations = step_map(
        "target : 1", "teachers : 1", x="clip(input, lower, upper)", error="(teachers > 0)*(target - input)"
    )
    return _rule(n, equations, rate=n.number("learningRate", 0.01), **n.bounds)


TYPED_RULES: dict[str, Callable[[NeuronNode], rules.NeuronRule]] = {
    "integrateandfire": _integrate_and_fire,
    "spikingthreshold": _spiking_threshold,
    "stochastic": _stochastic,
    "izhikevich": _izhikevich,
    "adexif": _adex,
    "morrislecar": _morris_lecar,
    "fitzhughnagumo": _fitzhugh_nagumo,
    "hodgkinhuxley": _hodgkin_huxley,
    "continuoussigmoidal": _continuous_sigmoidal,
    "threevalue": _three_value,
    "logistic": _logistic,
    "additive": _additive,
    "product": _product,
    "kuramoto": _kuramoto,
    "point": _point,
    "runningaverage": _running_average,
    "trace": _trace,
    "lms": _least_mean_squares,
}
