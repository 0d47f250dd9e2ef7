"""What the notes of the examples about reward claim. benchmarks/reward.py runs the costly ones on ten seeds too."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import simgui

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "examples" / "reward.py"))
ten_seeds = pytest.mark.parametrize("seed", range(10))


def opened(name, seed):
    sim = simgui.load(name)
    sim.seed = seed
    for plot in sim.plots:
        plot.remove()
    return sim


def eaten_in(sim, steps):
    before = sim.world.creature.eaten
    sim.run(steps)
    return sim.world.creature.eaten - before


@ten_seeds
def test_reward_makes_a_habit_and_its_absence_breaks_it(seed):
    sim, naive = opened("operant-conditioning", seed), opened("operant-conditioning", seed)
    naive.world.objects.set(**{"food.reward": 0})
    by_chance = eaten_in(naive, 12_000) / 3
    sim.run(6000)
    weights = {(cue, turn): sim[f"cue-{cue}->{turn}"].weight for cue in ("left", "right") for turn in ("left", "right")}
    assert weights["left", "left"] > weights["left", "right"] and weights["right", "right"] > weights["right", "left"]
    trained = eaten_in(sim, 4000)
    assert trained >= 2 * by_chance
    sim.world.objects.set(**{"food.reward": 0})
    sim.run(10_000)
    assert eaten_in(sim, 4000) < (trained + by_chance) / 2


def test_dopamine_moves_from_the_juice_to_the_light_and_dips_when_the_juice_is_left_out():
    sim, trial = opened("dopamine-signal", 0), SCRIPT["TRIAL"]
    dopamine, flash, juice = (sim.record(sim[name]) for name in ("dopamine", "flash", "juice"))
    sim.run(60 * trial)
    sim["juice"].lesioned = True
    sim.run(trial)
    at_light, at_juice = (trace.values[:trial].argmax() for trace in (flash, juice))
    first, *_, trained, omitted = dopamine.values.reshape(-1, trial)
    assert (at_juice - at_light) * sim.dt == pytest.approx(1)
    assert (first[at_light], first[at_juice]) == (0, 1)
    assert trained[at_light] == pytest.approx(0.98**10, abs=0.02)
    assert abs(np.delete(trained, at_light)).max() < 0.02
    assert omitted[at_juice] == pytest.approx(-1, abs=0.01)


@ten_seeds
def test_q_learning_hugs_the_cliff_and_sarsa_earns_more(seed):
    sim = opened("cliff", seed)
    daring = sim.run_episodes(1000)[500:].mean()
    assert daring == pytest.approx(-50, abs=12)
    sim.preferences.learning = False
    assert sim.run_episodes(3).tolist() == [-13] * 3
    sim.preferences.learning = True
    sim["input->actions"].learning = "sarsa"
    assert sim.run_episodes(1000)[500:].mean() > -35


def test_a_bandit_needs_some_exploring():
    def outcome(seed, exploration):
        sim = opened("bandit", seed)
        sim["actions"].set(**{"role.exploration": exploration})
        sim.run_episodes(1000)
        pulls = sim.record(sim["actions"].neurons)
        return sim.run_episodes(1000).mean(), pulls.values[::2].sum(axis=0).argmax()

    exploring, greedy = (np.array([outcome(seed, amount) for seed in range(10)]) for amount in (0.1, 0))
    assert (exploring[:, 1] == 3).all()
    assert exploring[:, 0].mean() == pytest.approx(0.75, abs=0.03)
    assert greedy[:, 0].mean() < exploring[:, 0].mean() - 0.1


def test_the_sweep_of_the_bandit_peaks_between_its_ends():
    rewards = simgui.sweep(simgui.load("bandit"), workers=1)["reward"].reshape(6, -1).mean(axis=1)
    assert rewards[2] > 1.1 * max(rewards[0], rewards[-2], rewards[-1])


@ten_seeds
def test_the_mouse_finds_the_platform_by_its_place_cells(seed):
    sim = opened("water-maze", seed)
    sim.run_episodes(1000)
    moves = sim.episode_log.episodes["moves"]
    assert moves[:5].mean() > 2 * moves[-100:].mean() and moves[-100:].mean() < 15
    found = simgui.value_map(sim)
    peak = np.unravel_index(np.nanargmax(found.values), found.values.shape)
    assert abs(np.subtract(peak, sim.environment.cells("G")[0])).max() <= 2
    sim["place"].neurons.lesioned = True
    sim.run_episodes(30)
    assert sim.episode_log.episodes["moves"][-30:].mean() > 50


def spiking_outcome(seed, rewarded=True, minutes=10):
    """The chosen link's weight, and the share of the other plastic links that are weaker."""
    sim = opened("spiking-reinforcement", seed)
    sim["coincidence"].lesioned = not rewarded
    sim.run(seconds=60 * minutes)
    others = np.concatenate([each.links.weights for each in sim.projections if each.learning])
    return sim["pre->post"].weight, (others < sim["pre->post"].weight).mean()


def test_dopamine_finds_the_link_that_earned_it():
    weight, beaten = spiking_outcome(1)
    assert weight > 3 and beaten > 0.99
