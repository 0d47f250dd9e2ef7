import numpy as np
import pytest
from scipy.integrate import solve_ivp

import simgui
from simgui import rules


def spike_times(rule, seconds=1.0, dt=0.0001):
    sim = simgui.Simulation(dt=dt)
    spikes = sim.record(sim.add_neuron("a", rule), "spikes")
    sim.run(seconds=seconds)
    return spikes.times


def solved(slope, state, peak, jump, milliseconds):
    """The spike times, in seconds, of a model given as equations in milliseconds."""

    def fires(t, y):
        return y[0] - peak

    fires.terminal, now, times = True, 0.0, []
    while (result := solve_ivp(slope, (now, milliseconds), state, events=fires, rtol=1e-6)).status == 1:
        now, state = result.t[-1], jump(*result.y[:, -1])
        times.append(now / 1000)
    return times


@pytest.mark.parametrize("dt", [0.001, 0.0001])
@pytest.mark.parametrize("refractory", [0, 0.002, 0.005])
def test_each_lif_interval_is_within_a_step_of_the_closed_form(dt, refractory):
    sim, currents = simgui.Simulation(dt=dt), np.array([0, 0.99, 1.01, 1.2, 1.5, 2, 3, 5, 10])
    cells = sim.add_population("cells", len(currents), rules.LIF(refractory=refractory))
    sim.connect(sim.add_stimulus("current", currents), cells)
    spikes = sim.record(cells, "spikes")
    sim.run(seconds=1)
    assert not spikes.counts[:2].any()
    for place, current in list(enumerate(currents))[2:]:
        intervals = np.diff(spikes.times[spikes.neurons == place])
        assert len(intervals) > 5
        assert intervals == pytest.approx(refractory + 0.02 * np.log(current / (current - 1)), abs=dt)


def test_millivolts_are_just_other_numbers():
    in_millivolts = rules.LIF(rest=-70, reset=-70, threshold=-50, bias=30)
    assert spike_times(in_millivolts).tolist() == spike_times(rules.LIF(bias=1.5)).tolist() != []


@pytest.mark.parametrize("dt", [0.01, 0.0001])
def test_the_voltage_is_exact_at_any_time_step(dt):
    sim = simgui.Simulation(dt=dt)
    trace = sim.record(sim.add_neuron("a", rules.LIF(bias=0.8), voltage=-0.5), "voltage")
    sim.run(seconds=0.1)
    assert trace.values[:, 0] == pytest.approx(0.8 - 1.3 * np.exp(-trace.times / 0.02), abs=1e-12)


@pytest.mark.parametrize("dt", [0.002, 0.0005])
def test_noise_has_the_stated_spread_at_any_time_step(dt):
    sim = simgui.Simulation(dt=dt)
    cells = sim.add_population("cells", 4000, rules.LIF(noise=0.1, bias=0.2))
    sim.run(seconds=0.15)
    before = cells.voltage
    assert (before.mean(), before.std()) == pytest.approx((0.2, 0.1), abs=0.005)
    sim.run(seconds=0.02)
    assert np.corrcoef(before, cells.voltage)[0, 1] == pytest.approx(np.exp(-1), abs=0.05)


@pytest.mark.parametrize("name", rules.Izhikevich.presets)
def test_izhikevich_presets_follow_their_equations(name):
    rule = rules.Izhikevich.preset(name, bias=10)

    def slope(t, y):
        return 0.04 * y[0] ** 2 + 5 * y[0] + 140 - y[1] + 10, rule.a * (rule.b * y[0] - y[1])

    expected = solved(slope, (-65, -65 * rule.b), 30, lambda v, u: (rule.c, u + rule.d), 100)[:6]
    assert len(expected) >= 3
    assert spike_times(rule, 0.11, dt=0.00001)[: len(expected)] == pytest.approx(expected, rel=0.02)


def test_the_presets_keep_their_character_at_the_usual_time_step():
    regular, fast, chattering = (
        np.diff(spike_times(rules.Izhikevich.preset(name, bias=10), dt=0.001))
        for name in ("Regular spiking", "fast spiking", "chattering")
    )
    assert regular[0] < 0.7 * regular[-1]
    assert fast[-1] < regular[-1] / 4
    assert chattering[-10:].max() > 8 * chattering[-10:].min()


def test_adex_follows_its_equations_and_adapts():
    def slope(t, y):
        onset = 2 * np.exp(min((y[0] + 50.4) / 2, 20))
        return (30 * (-70.6 - y[0] + onset) - y[1] + 1000) / 281, (4 * (y[0] + 70.6) - y[1]) / 144

    expected = solved(slope, (-70.6, 0), -25, lambda v, w: (-70.6, w + 80.5), 200)
    times = spike_times(rules.AdEx(bias=1000), 0.2, dt=0.00001)
    assert times == pytest.approx(expected, rel=0.01)
    assert np.diff(times)[-1] > 1.5 * np.diff(times)[0]


@pytest.mark.parametrize(
    "rule", [rules.Izhikevich(bias=-1000), rules.AdEx(bias=-1000, capacitance=1), rules.AdEx(bias=100, capacitance=1)]
)
def test_stiff_settings_cause_no_false_spikes(rule):
    assert not len(spike_times(rule, dt=0.001))


@pytest.mark.parametrize("kind", [rules.Izhikevich, rules.AdEx])
def test_a_linked_current_acts_like_the_bias(kind):
    sim, current = simgui.Simulation(dt=0.0001), kind().knob_scale()
    sim.connect(sim.add_stimulus("current", current), cell := sim.add_neuron("a", kind()))
    spikes = sim.record(cell, "spikes")
    sim.run(seconds=1)
    assert spikes.times.tolist() == spike_times(kind(bias=current)).tolist() != []


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        (rules.LIF, "tau", 0),
        (rules.LIF, "refractory", -0.001),
        (rules.LIF, "reset", 1),
        (rules.LIF, "noise", -1),
        (rules.LIF, "bias", float("nan")),
        (rules.Izhikevich, "c", 30),
        (rules.AdEx, "capacitance", 0),
        (rules.AdEx, "threshold", 5),
        (rules.PoissonEncoder, "v_max", 0),
        (rules.RegularEncoder, "f_min", -1),
        (rules.RegularEncoder, "f_max", 0),
        (rules.LatencyEncoder, "period", 0),
        (rules.STDP, "tau_plus", 0),
        (rules.STDP, "lower", 3),
        (rules.Pulses, "width", -1),
        (rules.Noise, "high", 0.01),
        (rules.Piecewise, "times", (1, 1)),
        (rules.Table, "values", [[1, 2], [3]]),
        (rules.Expression, "formula", "sin(x)"),
        (rules.Uniform, "low", 2),
        (rules.Normal, "sd", -1),
    ],
)
def test_an_impossible_parameter_is_refused_by_name(kind, field, value):
    with pytest.raises(simgui.SimguiError, match=f"^{field}"):
        kind(**{field: value})
