"""A runner that is used again gives what a fresh copy would."""

import pickle

import pytest

import simgui
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import RolloutRunner, measured
from simgui.experiments.runs import Run, snapshot_of
from tests.formats.mutations import FIXTURES

MEASURES = ("rate:cells", "mean:go", "final:cells->cells", "eaten", "distance", "final:spike.u", "reward")


@pytest.mark.parametrize(
    ("changes", "settings"),
    [
        ([{}], {}),
        ([{}], {"reset": False}),
        ([{}], {"random_start": True}),
        ([{}], {"random_wiring": True, "random_tuning": True}),
        ([{}], {"measures": (*MEASURES, "mean-distance")}),
        ([{"nose->go": 0.2}, {"nose->go": -1}], {}),
        ([{"links.weight": 0.2, "nose->go": 1}, {"links.weight": -1, "nose->go": 0.5}], {"reset": False}),
        ([{"nose->go": 0.2, "links.weight": "0.1"}, {"nose->go": 1, "links.weight": "0.3"}], {}),
        ([{"cells.damage": 0.5}, {"cells.damage": 0}], {}),
        ([{"cells.size": 9}, {"cells.size": 3}], {}),
        ([{"dt": 0.0005}, {"dt": 0.001}], {"reset": False}),
        ([{"spike.u": 0}, {"spike.u": -20}], {}),
    ],
)
@pytest.mark.parametrize("bound_to_seed", [False, True])
def test_runs_do_not_depend_on_those_before(changes, settings, bound_to_seed):
    sim = simgui.load(FIXTURES / "everything.net")
    sim["cells"].set(**{"rule.noise": 0.3})
    sim["nose"].set(**{"sensor.noise": 0.1})
    if not bound_to_seed:
        sim.groups[[group.role.noun in ("stimulus", "group") for group in sim.groups]].delete()
        sim.groups.damage = 0
    snapshot, settings = snapshot_of(sim), Sweep(**{"duration": 150, "measures": MEASURES} | settings)
    runner, seen = RolloutRunner(pickle.loads(snapshot), settings), set()
    for own in changes * 2:
        for seed in (1, 2, 2, 1):
            fresh = measured(Run(own, seed, settings).simulation(snapshot), settings)
            assert runner.run(own, seed) == fresh and not fresh.problem
            seen.add(str(fresh.values))
    assert len(seen) >= 2 * len(changes)


def test_another_seed_or_weight_lowers_nothing():
    sim = simgui.load("sweep-a-forager")
    runner = RolloutRunner(sim.model, Sweep(measures=["eaten"]))
    assert runner.prepared({}, 1) is runner.prepared({}, 2)
    runner = RolloutRunner(simgui.load("sweep-a-forager").model, Sweep(measures=["eaten"]))
    assert runner.prepared({"links.weight": 0.5}, 1) is runner.prepared({"links.weight": -1}, 2)
    with pytest.raises(simgui.SimguiError, match="weight"):
        runner.prepared({"links.weight": float("nan")}, 2)
