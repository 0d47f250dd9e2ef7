"""The functions for kernels that have machine code of their own, and the bits by which spikes are found."""

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.engine.program import Program
from simgui.rules.kernel_tools import log, lowest_bit, vector_loop
from simgui.rules.operators import operator


def run(kernel, *arguments, interpreted=False):
    Program([(kernel, arguments)], np.zeros(16, np.int64)).run(0, 1, interpreted)


def take_log(i, values):
    values[i] = log(values[i])


@operator(writes="values")
def take_logs(values):
    vector_loop(take_log, len(values), (values,))


def test_the_logarithm_agrees_with_numpy_and_stays_finite():
    near_one = 1 + np.outer([-1, 1], np.logspace(-15, -0.1, 500)).ravel()
    values = np.concatenate([np.logspace(-299, 299, 5001), near_one, [1, 2**0.5, 0, -1, np.inf, np.nan]])
    expected = log(values)
    run(take_logs, values)
    np.testing.assert_allclose(values, expected, rtol=1e-15, atol=0)


def bit_if_set(i, flags):
    return np.uint64(flags[i]) << np.uint64(i)


@operator(writes="found")
def find_first(flags, found):
    found[0] = lowest_bit(vector_loop(bit_if_set, len(flags), (flags,)))


@pytest.mark.parametrize("interpreted", [False, True])
def test_a_loop_gathers_the_bits_of_every_place(interpreted):
    for count in (1, 3, 4, 5, 63, 64):
        for place in range(count):
            run(find_first, (np.arange(count) >= place) * 1, found := np.array([-1]), interpreted=interpreted)
            assert found[0] == place


TYPED = rules.Equations("dv/dt = -v / (20*ms) : 1", threshold="v > 1", reset="v = 0")


@pytest.mark.parametrize("rule", [rules.LIF(), TYPED], ids=["built in", "typed"])
@pytest.mark.parametrize("count", [1, 63, 64, 65, 128, 200])
def test_just_the_neurons_above_threshold_fire_wherever_they_lie(rule, count):
    sim = simgui.Simulation()
    cells = sim.add_population("cells", count, rule)
    spikes, above = sim.record(cells, "spikes"), np.random.default_rng(count).random(count) < 0.4
    above[-1] = True
    cells.state["v"] = 2.0 * above
    sim.run(3)
    assert spikes.neurons.tolist() == np.flatnonzero(above).tolist()
    assert (spikes.steps == 1).all()
