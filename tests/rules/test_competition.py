import numpy as np
import pytest
from scipy.spatial.distance import pdist

from simgui import Simulation, rules


def contest(role, weights, pattern):
    sim = Simulation()
    inputs = sim.add_neurons(len(weights), rules.Linear(), activation=np.array(pattern, float), clamped=True)
    group = sim.group(sim.add_neurons(len(weights[0]), rules.Linear(), (0, 0)), "group", role)
    return sim, inputs, group, sim.connect(inputs, group, weights)


@pytest.mark.parametrize(
    ("pattern", "settings", "expected"),
    [
        ([1, 3, 2], {"win": 2, "lose": -1}, [-1, 2, -1]),
        ([-3, -1, -1], {}, [0, 1, 0]),
        ([0, 0, 0], {}, [0, 0, 0]),
        ([0, 0, 0], {"needs_input": False}, [1, 0, 0]),
    ],
)
def test_the_winner_takes_all(pattern, settings, expected):
    sim, _, group, _ = contest(rules.WinnerTakeAll(**settings), np.eye(3), pattern)
    sim.step()
    assert list(group.activation) == expected


def test_the_last_winner_has_no_advantage():
    sim, inputs, group, _ = contest(rules.WinnerTakeAll(), np.eye(2), [0.5, 0.4])
    group.rule = rules.Threshold()
    sim.step()
    inputs.activation = [0.4, 0.5]
    sim.step()
    assert list(group.activation) == [0, 1]


def test_a_bias_alone_teaches_nothing():
    sim, _, group, links = contest(rules.Competitive(), np.eye(2), [0, 0])
    group.rule = rules.Linear(bias=0.1)
    sim.run(5)
    assert list(links.weight) == [1, 0, 0, 1]


def test_a_competitive_group_learns_from_weights_of_0():
    sim, _, _, links = contest(rules.Competitive(), np.zeros((2, 2)), [1, 0])
    sim.step()
    assert list(links.weight) == [0.1, 0, 0, 0]


def test_exploration_lets_others_win_now_and_then():
    sim, _, group, _ = contest(rules.WinnerTakeAll(exploration=0.3), np.eye(3), [1, 0, 0])
    trace = sim.record(group)
    sim.run(5000)
    assert trace.values.mean(axis=0) == pytest.approx([0.8, 0.1, 0.1], abs=0.02)


@pytest.mark.parametrize(("normalise", "aim"), [(True, [0.75, 0.25]), (False, [3, 1])])
def test_competitive_weights_move_towards_the_input(normalise, aim):
    weights = np.array([[0.2, 0.6], [0.8, 0.4]])
    sim, _, _, links = contest(rules.Competitive(rate=0.5, loser_rate=0.1, normalise=normalise), weights, [3, 1])
    sim.step()
    assert links.weight.reshape(2, 2) == pytest.approx(weights + [0.1, 0.5] * (np.c_[aim] - weights))


def test_frozen_links_silence_and_the_switch_all_stop_learning():
    sim, inputs, _, links = contest(rules.Competitive(loser_rate=0.1), np.full((2, 2), 0.2), [1, 1])
    links[0].frozen = True
    sim.step()
    assert list(links.weight == 0.2) == [True, False, False, False]
    learned = links.weight
    sim.preferences.learning = False
    sim.step()
    sim.preferences.learning, inputs.activation = True, 0
    sim.step()
    assert np.array_equal(links.weight, learned)
    links.restore()
    assert (links.weight == 0.2).all()


def test_a_projection_into_a_member_learns_too():
    sim = Simulation()
    group = sim.group(sim.add_neurons(2, rules.Linear()), role=rules.Competitive(rate=1))
    projection = sim.connect(sim.add_stimulus("input", [1, 3]), group[1], [[0.1], [0.1]])
    sim.step()
    assert np.ravel(projection.weight) == pytest.approx([0.25, 0.75])


def test_a_map_teaches_the_nearest_member_and_its_neighbours_on_the_canvas():
    role = rules.SelfOrganisingMap(rate=0.5, rate_decay=0.5, radius=60, radius_decay=1, neighbourhood="disc")
    sim, _, group, links = contest(role, [[0.9, 5.0, 3.0]], [1])
    sim.step()
    assert list(group.activation) == [1, 0, 0]
    assert links.weight == pytest.approx([0.95, 3, 3])
    group[2].x = 10
    sim.neurons[1:].clear()
    assert group.status == "rate 0.25, radius 59"
    sim.step()
    assert links.weight == pytest.approx([0.9625, 3, 2.5])
    sim.reset()
    assert group.status == "rate 0.5, radius 60"


def test_a_map_unfolds_over_a_square():
    sim = Simulation(seed=1)
    inputs, sheet = sim.insert("self-organising-map", inputs=2)
    inputs.set(clamped=False, rule=rules.Random(lower=0))
    sim.run(3000)
    weights = sim.links.weight.reshape(2, -1).T
    assert np.corrcoef(pdist(weights), pdist(sheet.neurons.positions))[0, 1] > 0.9
