"""The rules that learn from reward, against closed forms and the textbook's loops."""

import numpy as np
import pytest

import simgui
from simgui import Motor, Sensor, SimguiError, Simulation, environments, rules


def agent(environment, kind="q-learning", seed=0, **settings):
    sim = Simulation(seed=seed)
    sim.environment = environment
    sim.insert(kind, **settings)
    return sim


def clamped(sim, *levels):
    return sim.add_neurons(len(levels), rules.Linear(), activation=np.array(levels, float), clamped=True)


@pytest.mark.parametrize("trace_decay", [0, 0.8])
def test_td_finds_the_values_of_the_random_walk(trace_decay):
    sim = agent(
        environments.Grid.preset("random walk"), "actor-critic", rate=0.0003, discount=1, trace_decay=trace_decay
    )
    sim.run_episodes(80_000)
    assert simgui.value_map(sim).values[0, 1:6] == pytest.approx(np.arange(1, 6) / 6, abs=0.03)


@pytest.mark.parametrize("method", ["q-learning", "sarsa"])
@pytest.mark.parametrize(("trace_decay", "traces"), [(0, "accumulating"), (0.7, "accumulating"), (0.7, "replacing")])
def test_action_values_follow_the_textbook(method, trace_decay, traces):
    sim = agent(environments.Grid(move_reward=-0.1, most_moves=25), method=method, trace_decay=trace_decay)
    (links := sim["agent_input->agent_actions"]).set(**{"learning.traces": traces})
    names = "agent_input", "agent_actions", "agent_reward", "agent_error"
    recorded = [sim.record(sim[name].neurons) for name in names]
    sim.run_episodes(40)
    (states, actions), (rewards, errors) = (
        [each.values.argmax(axis=1) for each in recorded[:2]],
        [each.values.ravel() for each in recorded[2:]],
    )
    q, first = np.zeros((35, 4)), 0
    for last, moves in sim.episode_log.episodes[["step", "moves"]].astype([("", int)] * 2).tolist():
        e = np.zeros_like(q)
        for t in range(first + 1, last):
            before, row = (states[t - 1], actions[t - 1]), q[states[t]].copy()
            ahead = row.max() if method == "q-learning" else row[actions[t]]
            delta = rewards[t] + 0.99 * ahead * (t < last - 1 or moves == 25) - q[before]
            assert errors[t] == pytest.approx(delta, abs=1e-9)
            e[before] = 1 if traces == "replacing" else e[before] + 1
            q += 0.2 * delta * e
            e *= 0.99 * trace_decay * (method == "sarsa" or row[actions[t]] > row.max() - 1e-12)
        first = last
    assert links.weight.reshape(35, 4) == pytest.approx(q, abs=1e-9)


def test_the_prediction_error_neuron_only_shows_what_the_rule_works_out():
    shown, hidden, through_neuron = (agent(environments.Grid()) for _ in range(3))
    hidden["agent_error"].neurons.delete()
    through_neuron["agent_input->agent_actions"].modulator = through_neuron["agent_reward"]
    returns = [sim.run_episodes(30).tolist() for sim in (shown, hidden, through_neuron)]
    assert returns[0] == returns[1] == returns[2]
    assert hidden.links[0].modulator is None
    assert hidden.links.weight == pytest.approx(shown.links[1:].weight)


def test_nothing_is_learned_without_the_error_neuron_and_frozen_links_still_predict():
    sim = agent(environments.Bandit(means=(1.0,)))
    sim["agent_error"].neurons.lesioned = True
    sim.run_episodes(20)
    assert sim["agent_input->agent_actions"].weight == 0
    sim.heal()
    sim["agent_input->agent_actions"].set(weight=0.25, frozen=True)
    sim.run_episodes(2)
    assert sim["agent_error"].activation.tolist() == [0.75]


def test_the_actor_follows_the_gradient_of_the_logarithm_of_its_choice():
    sim = agent(environments.Bandit(means=(1.0, 1.0, 1.0)), "actor-critic")
    sim.step()
    chosen = sim["agent_actions"].activation
    sim.step()
    assert sim["agent_input->agent_actions"].weight == pytest.approx(0.3 * (chosen - 1 / 3))


@pytest.mark.parametrize("whole", [False, True])
def test_a_late_reward_reaches_a_link_through_its_trace(whole):
    sim = Simulation()
    pre, post, dopamine = clamped(sim, 0.5, 0.4, 0)
    if whole:
        post = sim.add_population("post", 1, rules.Linear(), activation=0.4, clamped=True)
    link = sim.connect(pre, post, 0.0, rules.RewardHebbian(rate=0.1, trace_decay=0.5), modulator=dopamine)
    sim.step()
    pre.activation = 0
    sim.run(2)
    assert (link.state["eligibility"], link.weight, link.modulator) == (0.05, 0, dopamine)
    dopamine.activation = -2
    sim.step()
    assert link.weight == pytest.approx(0.1 * -2 * 0.05)
    link.learning = "hebbian"
    assert "eligibility" not in link.state
    link.learning = "td"
    assert link.state["eligibility"] == 0


def test_each_link_has_its_own_modulator():
    sim = Simulation()
    pre, post, *modulators = clamped(sim, 1, 1, 1, -3, 0)
    for each in (*modulators, None):
        sim.connect(pre, post, 0.0, rules.RewardHebbian(rate=0.1), modulator=each)
    sim.step()
    sim.reward(5)
    sim.step()
    assert sim.links.weight == pytest.approx([0.1, -0.3, 0, 0.5])
    with pytest.raises(SimguiError, match=r"modulator.*one neuron"):
        sim.links.set(modulator=modulators)


@pytest.mark.parametrize("dt", [0.001, 0.0005])
@pytest.mark.parametrize(("gap", "given", "mark"), [(0.01, 0.5, 1), (-0.01, 0.5, -1.05), (0.01, -0.5, -1)])
def test_dopamine_turns_the_mark_of_a_pair_of_spikes_into_weight(dt, gap, given, mark):
    sim = Simulation(dt=dt)
    sim.engine.interpreted = True
    pre, post = sim.add_neurons(2, rules.LIF(rest=0, reset=0, threshold=1))
    (dopamine,) = clamped(sim, 0)
    link = sim.connect(pre, post, given, rules.DopamineSTDP(tau_eligibility=0.05), modulator=dopamine)
    for neuron in (pre, post) if gap > 0 else (post, pre):
        neuron.voltage = 5
        sim.run(seconds=abs(gap))
    assert link.weight == given
    dopamine.activation = 2
    sim.run(seconds=0.1)
    expected = mark * np.exp(-0.5) * 2 * 0.05 * np.exp(-0.2) * (1 - np.exp(-2))
    assert link.weight - given == pytest.approx(expected, rel=0.04)


def test_dopamine_reaches_links_with_delays_of_their_own():
    def learned(delay):
        sim = Simulation()
        pre, post = (sim.add_population(name, 3, rules.LIF(bias=bias)) for name, bias in (("a", 1.5), ("b", 2)))
        links = sim.connect(pre, post, 0.1, rules.DopamineSTDP(), delay=delay, modulator=clamped(sim, 1))
        sim.run(300)
        return np.ravel(links.weight)

    assert learned([0.003] * 8 + [0.004])[:2] == pytest.approx(learned(0.003)[:2])
    assert (learned(0.003) != 0.1).all()


def choosing(values, **settings):
    sim = Simulation()
    group = sim.group(sim.add_neurons(len(values), rules.Linear()), "choice", rules.ActionChoice(**settings))
    group.neurons.set(**{"rule.bias": values})
    return sim, group


@pytest.mark.parametrize(
    ("settings", "chances"),
    [
        ({"exploration": 0.3}, [0.1, 0.45, 0.45]),
        ({"method": "softmax", "temperature": 2}, np.exp([0, 1, 1]) / (1 + 2 * np.e)),
    ],
)
def test_actions_are_chosen_by_their_chances_and_the_best_once_learning_is_off(settings, chances):
    sim, group = choosing([0, 2, 2], **settings)
    trace = sim.record(group.neurons)
    sim.run(10_000)
    assert trace.values.mean(axis=0) == pytest.approx(chances, abs=0.02)
    assert group.state["probability"] == pytest.approx(chances)
    assert group.state["value"].tolist() == [0, 2, 2]
    sim.preferences.learning = False
    sim.run(100)
    assert (trace.values[-100:] == [0, 1, 0]).all()


def test_exploration_halves_and_a_lesioned_action_is_never_chosen():
    sim, group = choosing([0, 1, 5], exploration=0.8, half_life=50)
    group.neurons[2].lesioned = True
    sim.run(101)
    assert group.state["probability"] == pytest.approx([0.1, 0.9, 0])


def test_place_cells_answer_by_the_distance_to_their_weights():
    sim, centres = Simulation(), np.array([[0.3, 0.5, 0.9], [0.5, 0.4, 0.9]])
    cells = sim.group(sim.add_neurons(3, rules.Linear()), "cells", rules.PlaceCells(width=0.25))
    sim.connect(clamped(sim, 0.4, 0.3), cells, centres)
    bells = np.exp(-((centres.T - (0.4, 0.3)) ** 2).sum(axis=1) / (2 * 0.25**2))
    for settings, expected in (({}, bells), ({"total": 2}, 2 * bells / bells.sum()), ({"shape": "tile"}, [0, 2, 0])):
        cells.role = cells.role.replace(**settings)
        sim.step()
        assert cells.activation == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["q-learning", "actor-critic"])
@pytest.mark.parametrize("coding", ["automatic", "place cells", "tiles"])
def test_agents_learn_a_grid_in_each_coding(kind, coding):
    grid = environments.Grid(layout="S....\n.....\n....G", senses="cell" if coding == "automatic" else "coordinates")
    for learns in (True, False):
        sim = agent(grid, kind, coding=coding)
        sim.links.frozen = not learns
        sim.run_episodes(400)
        assert (sim.episode_log.episodes["moves"][-50:].mean() < 15) == learns


def test_an_agent_balances_a_pole_and_finds_food():
    learner, idler = (agent(environments.Pole(most_moves=300), rate=rate) for rate in (0.2, 0))
    assert learner.run_episodes(120)[-20:].mean() > 250 > 2 * idler.run_episodes(20).mean()
    sim = simgui.load("sweep-a-forager")
    sim.neurons.delete()
    sim.insert("q-learning")
    sim.run(3000)
    assert sim.episode.total > 0 and np.any(sim["agent_input->agent_actions"].weight)


def test_too_many_place_cells_are_refused():
    with pytest.raises(SimguiError, match=r"cells.*5,000"):
        agent(environments.Grid(), coding="place cells")


def test_a_network_with_spiking_neurons_learns_once_a_move():
    plain, timed = (agent(environments.Bandit(means=(1.0,))) for _ in range(2))
    timed.add_neuron(rule=rules.LIF())
    assert plain.run_episodes(5).tolist() == timed.run_episodes(5).tolist() == [1] * 5
    assert timed.steps == 20 * plain.steps
    assert timed.links[-1].weight == pytest.approx(plain.links[-1].weight) == pytest.approx(1 - 0.8**5)


def test_a_projection_learns_as_single_links_do():
    def learned(whole):
        sim = Simulation()
        sim.environment = environments.Grid.preset("random walk")
        cells = sim.add_population("cells", 7, rules.Linear()) if whole else sim.add_neurons(7, rules.Linear())
        getattr(cells, "neurons", cells).sensor = [Sensor(senses="observation", channel=n) for n in range(1, 8)]
        value = sim.add_neuron("value", rules.Linear(), stage=1, motor=Motor(direction="action"))
        links = sim.connect(cells, value, 0.0, rules.TD(trace_decay=0.5))
        sim.run_episodes(50)
        return np.ravel(links.weight)

    assert learned(True).tolist() == learned(False).tolist() and learned(True).any()
