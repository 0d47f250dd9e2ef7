import pickle
from functools import partial

import numpy as np
import pytest

import simgui
from simgui import SimguiError, environments, rules
from simgui.experiments.evolution import Evolution, scoring, settings_of
from simgui.experiments.evolution.fitness import Fitness, with_term
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import measured, set_up
from simgui.experiments.runs import snapshot_of
from simgui.formats import native
from simgui.progress import Cancelled
from simgui.training.data import ExampleData
from simgui.training_data.parts import TRAINING
from tests.formats.mutations import FIXTURES


def pair(seed=0):
    """b ends at the weight plus its bias."""
    sim = simgui.Simulation(seed=seed)
    a = sim.add_neuron("a", rules.Linear(), clamped=True, activation=1)
    sim.connect(a, sim.add_neuron("b", rules.Linear(lower=-100, upper=100)), 0.0)
    settings_of(sim).set(fitness="-(final:b - 3)^2", steps=2, evaluations=200)
    return sim


def xor():
    sim = simgui.Simulation(seed=1)
    sim.add_stimulus("inputs", rules.Table(values=[(0, 0), (0, 1), (1, 0), (1, 1)], hold=sim.dt))
    sim.add_stimulus("wanted", rules.Table(values=[(0,), (1,), (1,), (0,)], hold=sim.dt))
    sim.add_neuron("output", rules.Sigmoid(slope=5))
    settings_of(sim).set(fitness="gap:output, wanted", grow=True, steps=4, starts=1, goal=0.15, evaluations=10_000)
    return sim


def test_it_finds_the_top_of_a_parabola_as_one_edit():
    sim = pair()
    before = native.network_text(sim.model)
    result = simgui.evolve(sim, vary="a->b")
    assert sim["a->b"].weight == pytest.approx(3, abs=0.01) and result.fitness == pytest.approx(0, abs=1e-4)
    assert result.evaluations <= 200 and sim["b"].rule.bias == 0 and sim.steps == 0
    sim.undo()
    assert native.network_text(sim.model) == before and Evolution.kept_in(sim) is None


def test_a_range_holds_and_a_goal_stops_it():
    sim = pair()
    simgui.evolve(sim, vary={"a->b": (-1, 2)})
    assert 1.9 < sim["a->b"].weight <= 2
    result = simgui.evolve(pair(), "final:b", goal=5)
    assert result.solved and result.fitness >= 5 and result.evaluations < 100
    assert not simgui.evolve(pair(), "final:b", goal=500).solved


def test_it_fits_a_parameter_to_a_recorded_trace():
    def leaky(decay):
        sim = simgui.Simulation()
        sim.connect(sim.add_stimulus("drive", 0.1), sim.add_neuron("cell", rules.Linear(slope=decay)), 1.0)
        sim.connect(sim["cell"], sim["cell"], 1.0)
        return sim

    truth, model = leaky(0.8), leaky(0.3)
    trace = truth.record(truth["cell"])
    truth.run(20)
    model.add_stimulus("data", rules.Table(values=trace.values, hold=model.dt))
    vary = {"cell.rule.slope": (0, 1)}
    result = simgui.evolve(model, "gap:cell, data", vary=vary, steps=20, starts=1, evaluations=150)
    assert model["cell"].rule.slope == pytest.approx(0.8, abs=0.005) and result.fitness < 0.01


def test_the_score_of_pure_luck_is_not_that_of_the_luckiest():
    sim = pair()
    sim["b"].set(**{"rule.noise": 1.0})
    sim.connect(sim["a"], sim.add_neuron("idle", rules.Linear()), 0.0)
    result = simgui.evolve(sim, "final:b", vary="a->idle", starts=1, fresh_starts=200, evaluations=400)
    assert result.best.max() > 1.5 and abs(result.fitness) < 0.25
    assert result.score.error == pytest.approx(200**-0.5, rel=0.2)


def test_a_grown_network_computes_xor_as_an_ordinary_one():
    sim = xor()
    result = simgui.evolve(sim)
    trace = sim.record(sim["output"])
    sim.run(4)
    assert result.solved and trace.values.round().ravel().tolist() == [0, 1, 1, 0]
    assert np.sqrt(np.mean((trace.values.ravel() - [0, 1, 1, 0]) ** 2)) == pytest.approx(result.fitness)
    assert not np.isin(sim["wanted"].neurons.ids, sim.links.column("source")).any()
    assert not simgui.evolve(xor(), most_neurons=0, evaluations=500).solved


@pytest.mark.parametrize(
    ("file", "fitness", "settings"),
    [
        ("arms-race", "eaten:cat - 0.01 * mean-distance:cat", {"grow": True, "creature": "cat"}),
        (FIXTURES / "everything.net", "mean:go + final:cells->cells + rate:cells", {}),
    ],
)
@pytest.mark.filterwarnings("ignore:A run has only")
def test_writing_a_genome_in_place_is_the_same_as_editing(file, fitness, settings):
    sim = simgui.load(file)
    result = simgui.evolve(sim, fitness, steps=150, starts=1, fresh_starts=1, evaluations=8, population=4, **settings)
    run = Sweep(measures=result.criterion.measures, duration=150, random_start=True)
    for generation in range(result.generations):
        copy = simgui.Simulation(model=pickle.loads(snapshot_of(result.simulation(generation))))
        set_up(copy, run, {}, result.seeds(generation)[0])
        values = np.array([list(measured(copy, run).values.values())])
        assert result.criterion.of(values)[0] == pytest.approx(result.best[generation])


def test_only_one_creature_evolves():
    sim = simgui.load("arms-race")
    result = simgui.evolve(sim, creature="mouse", fitness="", evaluations=40, steps=300, starts=1, fresh_starts=1)
    assert result.settings.fitness == "eaten:mouse" and sim["mouse-cheese-left->mouse-turn"].weight != 0
    assert sim["cat-mouse-left->cat-turn"].weight == 0 and sim["cat-turn"].rule.bias == 0
    sim["cat"].name = "tom"
    assert settings_of(sim).creature == "tom"


def test_a_run_lasts_so_many_episodes():
    sim = simgui.Simulation()
    sim.environment = environments.Pole(most_moves=5)
    sim.insert("controller", hidden=0)
    with pytest.warns(simgui.Caution, match="the same fitness"):
        assert [simgui.evolve(sim, episodes=count, evaluations=4).fitness for count in (1, 3)] == [5, 15]


@pytest.mark.parametrize("build", [pair, xor])
def test_stopping_saving_and_continuing_changes_nothing(build, tmp_path):
    settings = {"goal": None, "population": 10, "evaluations": 100}
    whole, sim = simgui.evolve(build(), **settings), build()

    def stop(done):
        if done == 40:
            raise Cancelled

    part = Evolution(sim, settings_of(sim).spec.replace(**settings))
    with pytest.raises(Cancelled):
        part.run(progress=stop)
    part.keep_in(sim)
    sim.save(tmp_path / "part.net")
    rest = Evolution.kept_in(sim := simgui.load(tmp_path / "part.net"))
    assert rest.generations == 4
    rest.run()
    rest.keep_in(sim)
    assert np.array_equal(rest.fitnesses, whole.fitnesses) and rest.score == whole.score
    assert sim.links.weight.tolist() == whole.simulation().links.weight.tolist()


def test_workers_and_a_cluster_give_the_same(monkeypatch):
    def evolved(**where):
        sim = pair()
        sim["b"].set(**{"rule.noise": 0.5})
        result = simgui.evolve(sim, evaluations=30, **where)
        return result.fitnesses.tolist(), result.score, sim["a->b"].weight

    assert (alone := evolved(workers=1)) == evolved(workers=2)
    for limit in ("_WORTH_SENDING", "_WORTH_STARTING"):  # so that it starts processes by itself
        monkeypatch.setattr(scoring, limit, -1)
    assert evolved() == alone
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        assert evolved(scheduler=cluster.scheduler_address) == alone


def test_networks_that_diverge_count_as_the_least_fit():
    sim = pair()
    sim["b"].rule = rules.Linear(lower=-np.inf, upper=np.inf)
    sim.connect(sim["b"], sim["b"], 0.0)
    with pytest.warns(simgui.Caution, match="failed.*stops being finite"):
        result = simgui.evolve(sim, steps=2000, spread=3, evaluations=100)
    assert np.isinf(result.fitnesses).any() and np.isfinite(result.fitness)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"fitness": "eatn"}, "eaten"),
        ({"fitness": "final:c"}, "nothing is named 'c'"),
        ({"fitness": "1 + 2"}, "should hold a measure"),
        ({"fitness": "final:b + __import__('os')"}, "not a measure"),
        ({"vary": "b.clamped"}, "cannot evolve"),
        ({"vary": {"a->b": (1, 1)}}, "range"),
        ({"vary": 3}, "should be paths"),
        ({"creature": "cat"}, "none is named 'cat'"),
        ({"evaluations": 0}, "evaluations"),
        ({"generations": 3}, "generations"),
        ({"workers": 0}, "workers"),
    ],
)
def test_mistakes_are_named_and_change_nothing(given, words):
    sim = pair()
    position = sim.history.position
    with pytest.raises(SimguiError, match=words):
        simgui.evolve(sim, **given)
    assert sim.history.position == position


def test_formulas_of_measures():
    text = with_term(with_term("distance:gouda", "+", "eaten"), "-", "gap:left eye, data")
    fitness = Fitness(text)
    assert fitness.measures == ["distance:gouda", "eaten", "gap:left eye, data"]
    assert fitness.of(np.array([[1.0, 10, 100], [1, np.nan, 1]])).tolist() == [-91, -np.inf]
    assert Fitness("mean-distance").sign == -1 and Fitness("final:a->b").measures == ["final:a->b"]


def test_settings_follow_a_rename():
    sim = pair()
    sim["b"].name = "left eye"
    assert simgui.evolve(sim).fitness == pytest.approx(0, abs=0.01)


def test_damaged_generations_are_refused(tmp_path):
    simgui.evolve(sim := pair(), evaluations=40, population=10)
    text = native.network_text(sim.model)
    (path := tmp_path / "damaged.net").write_text(text.replace("generations = 4", "generations = 3"))
    with pytest.raises(SimguiError, match="generations"):
        simgui.load(path)
    path.write_text(text.replace("generations = 4", "generations = 8"))
    with pytest.raises(SimguiError, match="do not fit"):
        Evolution.kept_in(simgui.load(path)).run()


def test_held_out_rows_have_no_say_in_an_evolution(tmp_path):
    def evolved(labels):
        rows = [f"{x:.4f},{y:.4f},{label}" for (x, y), label in zip(inputs, labels, strict=True)]
        (tmp_path / "a.csv").write_text("\n".join(["x,y,kind", *rows]))
        sim = simgui.Simulation()
        simgui.use_table(sim, tmp_path / "a.csv")
        simgui.build_network(sim, units=3)
        simgui.evolve(sim, "accuracy", evaluations=30, steps=1, workers=1)
        return sim, ExampleData(sim.model[TRAINING])

    inputs = np.random.default_rng(0).normal(size=(40, 2))
    labels = np.where(inputs[:, 0] > 0, "right", "left")
    sim, data = evolved(labels)
    labels[data.held_out] = np.where(labels[data.held_out] == "left", "right", "left")
    other, _ = evolved(labels)
    assert all(np.array_equal(a.weight, b.weight) for a, b in zip(sim.projections, other.projections, strict=True))
    assert len(data.held_out) == 8 and set(sim.model[TRAINING].seen.keys) == set(data.keys[data.learning])


def test_a_constant_with_a_unit_takes_a_range_in_it_and_needs_one_at_0():
    sim, path = simgui.Simulation(seed=1), "cell.rule.constants.I"
    cell = sim.add_neuron("cell", rules.Equations("dv/dt = (I/nA - v)/ms : 1", constants={"I": "0*pA"}))
    evolve = partial(simgui.evolve, sim, "-abs({final:cell.v} - 0.2)", steps=20, evaluations=200, workers=1)
    for vary, cause in (([path], "give it a range"), ({path: "0 to 5*mV"}, "should have a range")):
        with pytest.raises(simgui.SimguiError, match=cause):
            evolve(vary=vary)
    evolve(vary={path: "0 to 500*pA"})
    assert cell.rule.quantities["I"].value == pytest.approx(2e-10, rel=0.02, abs=0)
