import numpy as np
import pytest

from simgui import SimguiError, Simulation, rules


def memory(size, **settings):
    sim = Simulation(seed=3)
    (group,) = sim.insert("hopfield", size=size)
    group.set(**settings)
    return sim, group


@pytest.mark.parametrize("settings", [{}, {"per_step": 5}, {"order": "in turn"}])
def test_recalls_each_stored_pattern_from_a_damaged_copy(settings):
    _, group = memory(64, **settings)
    patterns = np.random.default_rng(0).choice([-1, 1], (4, 64))
    for pattern in patterns:
        group.store(pattern)
    for pattern in patterns:
        assert group.recall(pattern * np.where(np.arange(64) < 8, -1, 1))
        assert np.array_equal(group.activation, pattern)


@pytest.mark.parametrize("settings", [{}, {"per_step": 1}, {"low": 0, "threshold": 0.3}])
def test_energy_never_rises(settings):
    sim, group = memory(20, **settings)
    random = np.random.default_rng(1)
    weights = random.normal(size=(20, 20))
    sim.links.weight = (weights + weights.T)[~np.eye(20, dtype=bool)]
    sim.connect(sim.add_neuron("outside", rules.Linear(), activation=1, clamped=True), group, random.normal(size=20))
    for _ in range(5):
        group.activation = random.choice([group.low, group.high], 20)
        start, trace = group.energy, sim.record(group, "energy")
        sim.run(60)
        assert np.diff(trace.values[:, 0], prepend=start).max() < 1e-9
        assert trace.values[-1, 0] == pytest.approx(group.energy)
        assert group.energy < start


def test_two_rivals_settle_where_updating_together_would_swing_for_ever():
    sim, group = memory(2, order="in turn", activation=1)
    sim.links.weight = -1
    sim.run(5)
    assert list(group.activation) == [-1, 1]
    assert group.status == "energy -1.00"


def test_a_sweep_visits_each_member_once_and_spares_the_clamped():
    sim, group = memory(9, per_step=1, threshold=-1)
    group[4].clamped = True
    sim.run(9)
    assert list(group.activation) == [1] * 4 + [-1] + [1] * 4


def test_storing_is_one_edit_and_forgetting_another():
    sim, group = memory(3, activation=np.array([1, 0, 0.7]))
    group.store()
    assert sim.links.weight * 3 == pytest.approx([-1, 1, -1, -1, 1, -1])
    group.forget()
    assert not sim.links.weight.any()
    sim.undo()
    assert sim.links.weight.all()
    sim.undo()
    assert not sim.links.weight.any()


def test_mistakes_are_named():
    sim, group = memory(3)
    with pytest.raises(SimguiError, match="3 numbers"):
        group.store([1, 1])
    sim.links.delete()
    with pytest.raises(SimguiError, match="connect the members"):
        group.store()
    group.role = "cluster"
    with pytest.raises(SimguiError, match="not a Hopfield"):
        group.recall()


@pytest.mark.parametrize("settings", [{}, {"per_step": 2}])
@pytest.mark.parametrize("by_running", [False, True])
def test_a_pattern_painted_on_a_cleared_grid_is_recalled_as_it_was_stored(settings, by_running):
    sim, group = memory(36, **settings)
    patterns = np.random.default_rng(2).random((4, 36)) < 0.5

    def paint(pattern):
        group.neurons.clear()
        group.neurons[pattern].activation = 1

    for pattern in patterns:
        paint(pattern)
        group.store()
    for pattern in patterns:
        paint(pattern)
        energy, trace = group.energy, sim.record(group, "energy")
        sim.run(64) if by_running else group.recall()
        assert np.array_equal(group.activation, np.where(pattern, 1, -1))
        assert trace.values[:, 0] == pytest.approx(energy)


@pytest.mark.parametrize(("binarise", "expected"), [(True, -1), (False, 1)])
def test_0_is_off_unless_it_is_to_have_no_say(binarise, expected):
    _, group = memory(4, binarise=binarise, order="in turn")
    group.store([1, 1, 1, 1])
    group.recall([0, 0, 0, 1])
    assert list(group.activation) == [expected] * 4
