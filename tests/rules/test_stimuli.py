import numpy as np
import pytest

import simgui
from simgui import rules


def played(value, steps, dt=0.1, seed=0, **fields):
    sim = simgui.Simulation(seed, dt)
    trace = sim.record(sim.add_stimulus("u", value, **fields))
    sim.run(steps)
    return trace.values


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (30, [30, 30]),
        ([1, -2], [[1, -2], [1, -2]]),
        ({0.3: 5, 0.2: 1}, [0, 1, 5, 5]),
        ({0: [1, 2], 0.2: [3, 4]}, [[1, 2], [3, 4]]),
        ("10*t, t > 0.15", [[1, 0], [2, 1]]),
        ("2", [2, 2]),
        (rules.Pulses(amplitude=2, width=0.2, period=0.3, start=0.1, baseline=-1), [-1, 2, 2, -1, 2, 2, -1]),
        (rules.Sine(amplitude=2, frequency=2.5, phase=90, offset=1), [1, -1, 1, 3]),
        (rules.Table(values=[1, 2], hold=0.3), [1, 1, 1, 2, 2, 2, 1]),
        (rules.Table(values=[1, 2, 3], first=3), [3, 1, 2]),
        (rules.Table(values=[[1, 2], [3, 4]], repeat=False), [[1, 2], [3, 4], [3, 4]]),
    ],
)
def test_what_each_kind_plays(value, expected):
    assert played(value, len(expected)) == pytest.approx(np.reshape(expected, (len(expected), -1)))


def test_pulses_keep_their_width_through_a_long_run():
    values = played(rules.Pulses(width=0.003, period=0.01), 100_000, dt=0.001)
    assert (values.reshape(-1, 10) == [1, 1, 1, 0, 0, 0, 0, 0, 0, 0]).all()


def test_a_table_comes_from_a_spreadsheet(tmp_path):
    (tmp_path / "rows.csv").write_text("left;right\n0,5;1,5\n\n2;3\n")
    assert played(tmp_path / "rows.csv", 3, hold=0.2).tolist() == [[0.5, 1.5], [0.5, 1.5], [2, 3]]


def test_noise_keeps_to_its_band_and_follows_the_seed():
    noise = rules.Noise(high=8, rms=0.3, offset=1, dimensions=2)
    values = played(noise, 10_000, dt=0.001)
    assert [*values.mean(axis=0), *values.std(axis=0)] == pytest.approx([1, 1, 0.3, 0.3], abs=0.001)
    power = np.abs(np.fft.rfft(values - 1, axis=0)) ** 2
    assert power[81:].sum() < 1e-6 * power.sum()
    assert power[41:81].sum() / power.sum() == pytest.approx(0.5, abs=0.15)
    assert abs(np.corrcoef(values.T)[0, 1]) < 0.3
    assert (played(noise, 50, dt=0.001) == values[:50]).all()
    assert (played(noise, 50, dt=0.001, seed=1) != values[:50]).all()


def test_a_change_acts_in_the_next_step_and_undoes():
    sim = simgui.Simulation()
    sim.connect(level := sim.add_stimulus("level", 0.5), reader := sim.add_neuron("a", rules.Linear()))
    sim.step()
    level.value = 0.25
    sim.step()
    assert reader.activation == 0.25
    sim.undo()
    sim.step()
    assert reader.activation == 0.5


def test_a_formula_without_a_value_pauses_the_run_and_is_named():
    with pytest.raises(simgui.SimguiError, match=r"'u' has no finite value at t = 0\.3 s"):
        played("sqrt(0.25 - t)", 10)
