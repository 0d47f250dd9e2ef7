import math

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.environments import Bandit, Grid, Pole
from simgui.errors import InvalidValue


def acting(environment, action=None, level=1.0, *, interpreted=True, seed=0):
    sim = simgui.Simulation(seed)
    sim.engine.interpreted = interpreted
    sim.environment = environment
    motor = environment.motors(sim.model)[action or environment.actions()[0]]
    sim.add_neuron("act", rules.Linear(bias=level), motor=motor)
    return sim


def walk(sim, *directions):
    rewards = []
    for direction in directions:
        sim["act"].motor = sim.environment.motors(sim.model)[direction]
        sim.step()
        rewards.append(sim.episode.reward)
    return rewards


def place(sim):
    return sim.episode.state["row"], sim.episode.state["column"]


def test_the_shortest_way_along_the_cliff_costs_13_and_a_fall_100():
    sim = acting(Grid.preset("cliff"))
    assert walk(sim, "east") == [-100] and place(sim) == (3, 0) and sim.episode.episodes == 0
    assert sum(walk(sim, "north", *["east"] * 11, "south")) == -13
    assert sim.episode.episodes == 1


def test_walls_and_edges_stop_the_agent_and_one_cell_is_observed():
    sim = acting(Grid(layout="S# mG"))
    eyes = [sim.add_neuron(sensor=sensor) for sensor in sim.environment.sensors(sim.model).values()]
    assert walk(sim, "east", "north", "west", "south", "south") == [0, 0, 0, -0.2, -0.2]
    assert [eye.activation for eye in eyes] == [0, 0, 1, 0]


def test_the_random_walk_ends_on_the_right_half_of_the_time_after_nine_moves():
    sim = acting(Grid.preset("random walk"), interpreted=False)
    sim.run(200_000)
    assert sim.episode.total / sim.episode.episodes == pytest.approx(0.5, abs=0.015)
    assert 200_000 / sim.episode.episodes == pytest.approx(9 + 1, abs=0.2)


def test_an_agent_outside_the_map_is_on_its_edge():
    sim = acting(Grid(layout="S. .."), "south")
    sim.step()
    sim.episode.state["column"] = 1e30
    sim.step()
    assert place(sim) == (1, 1)


@pytest.mark.parametrize(
    ("layout", "cause"), [("..", "needs a start"), ("S. .", "one length"), ("S?", "no kind"), ("S" * 1001, "1,000")]
)
def test_a_bad_map_is_refused(layout, cause):
    with pytest.raises(InvalidValue, match=cause):
        Grid(layout=layout)


@pytest.mark.parametrize("bandit", [Bandit(means=(0.1, 0.7)), Bandit(means=(5, 0.7), payout="normal", noise=0.5)])
def test_an_arm_pays_its_mean(bandit):
    sim = acting(bandit, "arm 2", interpreted=False)
    sim.run(20_000)
    assert sim.episode.episodes == 10_000
    assert sim.episode.total / 10_000 == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("poles", [1, 2])
def test_a_push_gives_cart_and_poles_its_momentum(poles):
    sim = acting(Pole(poles=poles), level=0.05, interpreted=False)
    sim.run(5)
    s = sim.episode.state
    rods = [(0.1, 0.5, s["angle"], s["spin"]), (0.01, 0.05, s["short_angle"], s["short_spin"])][:poles]
    momentum = s["velocity"] + sum(m * (s["velocity"] + half * spin * math.cos(a)) for m, half, a, spin in rods)
    assert momentum == pytest.approx(0.5 * 0.1, rel=1e-4)


def test_a_pole_falls_at_the_rate_of_the_linearised_equations():
    sim = acting(Pole(tilt=0.001), level=0.0)
    sim.run(25)
    rate = math.sqrt(9.8 / (0.5 * (4 / 3 - 0.1 / 1.1)))
    assert sim.episode.state["angle"] == pytest.approx(math.radians(0.001) * math.cosh(rate * 0.5), rel=1e-3)


def test_without_velocities_only_places_are_observed():
    assert Pole(poles=2, velocities=False).observations() == ("position", "angle", "short angle")


@pytest.mark.parametrize("environment", [Grid.preset("frozen lake"), Bandit(), Pole(poles=2, jitter=2)], ids=repr)
def test_a_run_is_the_same_after_saving_and_rewinding_and_a_world_file_keeps_it(environment, tmp_path):
    sim = acting(environment, environment.actions()[-1])
    sim.run(30)
    sim.save(tmp_path / "a.net")
    sim.world.save(tmp_path / "a.wld")
    sim.run(30)
    expected = dict(sim.episode.state), sim.episode.total
    again = simgui.load(tmp_path / "a.net")
    again.engine.interpreted = True
    sim.rewind(10)
    for each in (sim, again):
        each.run(60 - each.steps)
        np.testing.assert_equal((dict(each.episode.state), each.episode.total), expected)
    assert simgui.load(tmp_path / "a.wld").environment == environment
