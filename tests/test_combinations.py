"""Features used together, as the manual describes each."""

import numpy as np
import pytest

import simgui
from simgui import environments, labs, rules
from tests.simulation.monkey import moment, same


def reopened(sim, folder):
    sim.save(folder / "saved.net", overwrite=True)
    return simgui.load(folder / "saved.net")


def test_typed_neurons_evolve_in_a_controller_which_is_undone_saved_and_rewound(tmp_path):
    sim = simgui.Simulation(seed=1)
    sim.environment = environments.Pole(most_moves=200)
    sim.insert("controller", hidden=2)[1].neurons.rule = rules.library("continuous-rate")
    before = moment(sim)
    result = simgui.evolve(sim, "reward", evaluations=300, workers=1)
    assert result.fitness > 2 * result.mean[0]
    sim.undo()
    same(before, moment(sim), "undoing it leaves something")
    sim.redo()
    returns = reopened(sim, tmp_path).run_episodes(2).tolist()
    for _ in range(2):
        assert sim.run_episodes(2).tolist() == returns
        sim.rewind(0)


def test_a_lab_passes_a_network_only_once_it_is_trained(tmp_path):
    sim, trials = simgui.Simulation(seed=1), np.random.default_rng(0).normal(size=(200, 4, 4))
    simgui.use_sequences(sim, trials, np.where(trials[:, 0].sum(axis=1) > 0, "up", "down"))
    check = labs.Measured(measure="accuracy", duration=0, at_least=0.75)
    labs.set_lab(sim, labs.Lab(steps=[labs.Step(checks=[check])], locks=labs.Locks(table=True), seed=1))
    mine = reopened(labs.student_copy(sim), tmp_path)
    simgui.build_network(mine, units=16)
    mine.save(tmp_path / "idle.net")
    assert not labs.check(mine, 1).passed
    simgui.train(mine, steps=200)
    mine.save(tmp_path / "trained.net")
    assert labs.check(mine, 1).passed
    assert labs.mark(sim, tmp_path / "idle.net", tmp_path / "trained.net", workers=1)["score"] == [0, 1]


@pytest.mark.usefixtures("qapp")
def test_a_rewound_gymnasium_run_gives_the_same_film(tmp_path):
    sim = simgui.Simulation(seed=1)
    sim.engine.interpreted = True
    sim.environment = environments.Gymnasium("CartPole-v1")
    sim.insert("controller", hidden=2)
    films = []
    for name in ("first.gif", "again.gif"):
        simgui.render(sim, tmp_path / name, "world", start=0, steps=30, frames=4)
        films.append(((tmp_path / name).read_bytes(), moment(sim)))
        sim.run(10)
        sim.rewind(15)
    assert films[0] == films[1]
    simgui.render(sim, tmp_path / "later.gif", "world", start=5, steps=30, frames=4)
    assert (tmp_path / "later.gif").read_bytes() != films[0][0]
