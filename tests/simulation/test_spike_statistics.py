"""Against closed forms, and with Poisson spikes as the null case."""

import numpy as np
import pytest

import simgui
from simgui import Simulation, rules
from simgui.analysis.statistics import Spectrum, Trains

KINDS = ("intervals", "fano", "psth", "correlogram", "spectrum", "heat-map")


def encoders(rule=rules.PoissonEncoder, drive="0.2 + 0*t", size=50):
    sim = Simulation(seed=1)
    sim.connect(sim.add_stimulus("drive", drive), sim.add_population("cells", size, rule()))
    return sim


def measured(sim, *measures, steps=10_000):
    results = simgui.sweep(sim, {"cells.rule.bias": [0]}, measures, steps=steps, seeds=1, workers=1)
    return [results[name].mean() for name in measures]


def test_measures():
    names = "cv:cells", "fano:cells", "correlation:cells", "frequency:cells"
    assert measured(encoders(), *names) == pytest.approx([0.98**0.5, 0.98, 0, 0], abs=0.04)
    assert measured(encoders(rules.RegularEncoder), *names[:2], names[3]) == pytest.approx([0, 0, 20], abs=0.05)
    *values, of_drive = measured(encoders(drive="0.3 + 0.3*sin(2*pi*t)"), *names[1:], "frequency:drive")
    shared = 4.5 * np.sinc(0.1) ** 2  # the variance of the expected count in a window
    own = 3 - 0.135
    assert values == pytest.approx([(shared + own) / 3, shared / (shared + own), 1], rel=0.05)
    assert of_drive == pytest.approx(1, rel=0.01)


def test_a_silent_neuron_has_no_cv():
    with pytest.warns(UserWarning, match="three times"):
        simgui.sweep(encoders(drive="0*t"), {"cells.rule.bias": [0]}, "cv", steps=100, seeds=1, workers=1)


def test_noise_has_no_peak():
    noises = np.random.default_rng(0).normal(size=(100, 1000))
    assert not any(Spectrum.of(noise, 0.001).peak() for noise in noises)


def test_correlation_is_the_mean_over_pairs():
    fired = np.random.default_rng(0).random((600, 5)) < np.linspace(0, 0.5, 600)[:, None]
    pairs = np.corrcoef(fired.reshape(60, 10, 5).sum(axis=1).T)[np.triu_indices(5, 1)]
    assert Trains(*np.nonzero(fired), 6, 603).correlation(10) == pytest.approx(pairs.mean())


def test_plots_of_poisson_spikes(tmp_path):
    sim = encoders()
    intervals, fano, psth, others, spectrum, heat = (sim.plots.add(kind, "cells") for kind in KINDS)
    own = sim.plots.add("correlogram", "cells", own=True, bin=0.01)
    assert all(plot.chart().empty for plot in sim.plots)
    sim.run(10_000)
    bars = intervals.chart().series[0]
    assert np.average(bars.x, weights=bars.y) == pytest.approx(50, rel=0.05) and "CV 0.9" in intervals.chart().caption
    assert fano.chart().series[0].y == pytest.approx(1, abs=0.15)
    for plot, margin in ((psth, 0.25), (others, 0.06), (own, 0.2)):
        assert plot.chart().series[0].y == pytest.approx(20, rel=margin)
    assert spectrum.chart().series[0].y.mean() == pytest.approx(2 * 20 / 50, rel=0.08)
    assert spectrum.chart().caption == "peak: none"
    assert heat.chart().image.values.mean() == pytest.approx(20, rel=0.1)
    sim.save(tmp_path / "a.net")
    assert [plot.spec for plot in simgui.load(tmp_path / "a.net").plots] == [plot.spec for plot in sim.plots]
    for change in (lambda: sim.rewind(3), lambda: sim.settings.set(dt=0.0004), lambda: sim["cells"].set(size=3)):
        change()
        sim.run(400)
        assert all(len(plot.numbers().values) for plot in sim.plots)


def test_a_response_and_a_delay_show_where_they_are():
    sim = encoders(drive=rules.Pulses(start=0.13, width=0.05, period=0.2), size=1)
    sim.connect("cells", sim.add_population("echo", 1, rules.LIF(refractory=0)), 2, delay=0.007)
    psth = sim.plots.add(sim.plots.add("psth", "cells").spec.suggested([sim["cells"]]), "cells", bins=4)
    cross = sim.plots.add("correlogram", "cells", "echo")
    pair = sim.plots.add("correlogram", [sim["cells"][0], sim["echo"][0]])
    sim.run(10_000)
    assert psth.chart().series[0].y == pytest.approx([100, 0, 0, 0], rel=0.15)
    for (line,) in (cross.chart().series, pair.chart().series):
        assert line.x[line.y.argmax()] == pytest.approx(8) and line.y.max() == pytest.approx(1000, rel=0.01)


def _following(formula):
    sim = simgui.Simulation()
    sim.connect(sim.add_stimulus("u", formula), sim.add_neuron("a", rules.Linear()), 1.0)
    return sim


@pytest.mark.parametrize(
    ("formula", "seconds", "hertz"),
    [
        ("t", 1, 0),
        ("1 - exp(-t/0.2)", 10, 0),
        ("exp(-t)", 100, 0),
        ("sin(2*pi*0.7*t)", 10, 0.7),
        ("sin(2*pi*0.05*t)", 200, 0.05),
        ("t/10 + sin(2*pi*40*t)/100", 100, 40),
    ],
)
def test_a_drift_is_no_rhythm_and_a_slow_rhythm_is_no_drift(formula, seconds, hertz):
    results = simgui.sweep(_following(formula), {}, "frequency:a", seconds=seconds, seeds=1, workers=1)
    assert results["frequency:a"] == pytest.approx([hertz], rel=0.05)


def test_a_long_span_does_not_fold_a_spectrum_over():
    plot = (sim := _following("sin(2*pi*130*t)")).plots.add("spectrum", "a", seconds=1000)
    sim.run(seconds=210)
    assert plot.chart().caption == "peak: 130 Hz, in the last 200 s"
