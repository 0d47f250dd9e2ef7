import csv
import os
import subprocess
import sys

import numpy as np
import pytest

import simgui
from simgui import SimguiError, rules
from simgui.editing import paths
from simgui.environments.smell.placing import scatter
from simgui.experiments import Results, damage_sweep
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import Outcome, measured
from simgui.experiments.runs import Run, snapshot_of
from simgui.experiments.saving import SWEEP
from simgui.experiments.values import values_of
from simgui.experiments.workers import outcomes

pytestmark = pytest.mark.filterwarnings("ignore:.*(runs failed|same result)")


@pytest.fixture
def pair():
    sim = simgui.Simulation(seed=5)
    a = sim.add_neuron("a", rules.Linear(), clamped=True, activation=1)
    sim.connect(a, sim.add_neuron("b", rules.Linear()), weight=0.5)
    return sim


def taken(sim, steps, *measures):
    return measured(sim, Sweep(duration=steps, measures=measures))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,2,5", [1, 2, 5]),
        (" 1, 2  5, ", [1, 2, 5]),
        ("0,5; 1,5;", [0.5, 1.5]),
        ("0,5, 1,5", [0.5, 1.5]),
        ("−0.3 TO 0.3 by 0.1", [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]),
        ("1 to 0 by 0,4", [1, 0.6, 0.2]),
        ("1 to 100 in 3 log", [1, 10, 100]),
        ("false, true", ["false", "true"]),
        ("[1, 0]; [0, 1]", ["[1, 0]", "[0, 1]"]),
    ],
)
def test_values_as_people_type_them(text, values):
    assert values_of(text) == values


@pytest.mark.parametrize(
    "text", ["", "0:1:5", "0 to", "0 to x", "0 to 1 by 0", "0 to 1 by 1e-99", "0 to 1 log", "1,000; 5"]
)
def test_unclear_or_endless_values_are_refused(text):
    with pytest.raises(SimguiError):
        values_of(text)


def test_every_combination_gets_a_row_and_the_original_is_untouched(pair):
    position = pair.history.position
    with pytest.warns(match="every seed gave the same result"):
        results = simgui.sweep(pair, {"a->b": "0.2 to 0.6 in 3", "a": [1, -1]}, "final:b", steps=2, seeds=2)
    assert results.columns == ["a->b", "a", "seed", "final:b", "problem"]
    assert results["final:b"] == pytest.approx(results["a->b"] * results["a"])
    assert results["seed"].tolist() == [5, 6] * 6
    assert [line.name for line in results.chart().series] == ["Activation of a = 1", "Activation of a = -1"]
    assert results.rows[results.number_at(1, 2)]["final:b"] == pytest.approx(-0.6)
    assert (pair.steps, pair.history.position, pair["a->b"].weight) == (0, position, 0.5)


def test_results_do_not_depend_on_the_workers_and_any_run_can_be_repeated(pair):
    one, two = (simgui.sweep(pair, {"b.rule.noise": [0.1, 0.05]}, "final:b", steps=9, workers=n) for n in (1, 2))
    assert one.csv() == two.csv() and len(set(one["final:b"])) == 20
    again = one.simulation(13)
    again.run(9)
    assert again["b"].activation == one["final:b"][13]
    values, line = one["final:b"].reshape(2, 10)[::-1], one.chart().series[1]
    assert line.y == pytest.approx(values.mean(axis=1))
    assert line.error[1] - line.y == pytest.approx(values.std(axis=1, ddof=1) / 10**0.5)


def test_a_run_that_diverges_or_is_refused_spoils_no_other(pair):
    pair.connect(pair["b"], pair["b"], 0)
    pair["b"].rule = rules.Linear(lower=-np.inf, upper=np.inf)
    with pytest.warns(match="2 of 3 runs failed"):
        results = simgui.sweep(pair, {"b->b": [1e200, "=much", 0]}, "final:b", steps=9, seeds=1)
    assert "finite" in results["problem"][0] and "cannot be read" in results["problem"][1]
    assert results.csv().splitlines()[2].startswith("'=much,5,,") and results["final:b"][2] == 0.5


def test_a_crashing_process_spoils_no_other_run():
    def fine(_):
        return Outcome({"x": 1})

    found = dict(outcomes(enumerate([fine, lambda _: os._exit(1), fine, fine]), workers=2))
    assert [found[number].values for number in range(4)] == [{"x": 1}, {}, {"x": 1}, {"x": 1}]
    assert "crashed" in found[1].problem


def test_finished_rows_survive_an_interruption_and_the_rest_can_follow(pair, tmp_path):
    path, on_disk = tmp_path / "runs.csv", []

    def interrupt(done):
        on_disk.append(len(path.read_text().splitlines()) - 1)
        if done == 3:
            raise KeyboardInterrupt

    with pytest.warns(match="interrupted after 3 of 20"):
        results = simgui.sweep(pair, {"a": [0, 1]}, "final:b", steps=2, workers=1, csv=path, progress=interrupt)
    assert on_disk == [1, 2, 3] and path.read_text() == results.csv()
    results.run(csv=path)
    assert [row["final:b"] for row in csv.DictReader(path.read_text().splitlines())] == ["0"] * 10 + ["0.5"] * 10


@pytest.mark.parametrize(
    ("parameters", "measure", "cause"),
    [
        ({"c": [1]}, "final:b", "nothing is named 'c'"),
        ({"b.rule.bais": [1]}, "final:b", "did you mean 'bias'"),
        ({"a": []}, "final:b", "at least one value"),
        ({"seed": [1]}, "final:b", "number of seeds"),
        ({"a": range(1000), "b": range(1000)}, "final:b", "limit"),
        ({}, "eatn", "did you mean 'eaten'"),
        ({}, "final:c", "nothing is named 'c'"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(pair, parameters, measure, cause):
    with pytest.raises(SimguiError, match=cause):
        Results(pair, Sweep(measures=[measure]), parameters)


def test_settings_are_saved_and_undone(pair, tmp_path):
    pair.sweep.set(parameters=[{"path": "a->b", "values": "1, 2"}], measures=["mean:b"], seeds=3)
    pair.save(tmp_path / "pair.net")
    assert simgui.load(tmp_path / "pair.net").model[SWEEP] == pair.model[SWEEP] != Sweep()
    pair.undo()
    assert pair.model[SWEEP] == Sweep()


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import simgui\nprint(len(simgui.sweep('sweep-a-forager', steps=1, seeds=1, workers=1)))")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout == "7\n"


def test_a_dask_cluster_gives_the_same_table(pair):
    distributed = pytest.importorskip("distributed")
    options = {"parameters": {"b.rule.noise": [0.1, -1]}, "measures": "mean:b", "steps": 9, "seeds": 3}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as own:
        there = simgui.sweep(pair, scheduler=own.scheduler_address, **options)
    assert there.csv() == simgui.sweep(pair, **options).csv() and len(there.problems) == 3


def test_measures_of_a_creature_match_its_straight_walk():
    sim = simgui.Simulation()
    sim.world.add_object("gouda", (200, 100), food={"bites": 1, "regrow": 0})
    sim.world.add_object("fish", (200, 10))
    sim.add_neuron("go", rules.Linear(), clamped=True, activation=1, motor=simgui.Motor(direction="north"))
    outcome = taken(sim, 4, "distance", "distance:fish", "Mean-Distance: object1", "final:creature.y", "rate")
    assert list(outcome.values.values()) == pytest.approx([80, 170, 87.5, 180])
    assert outcome.problem.startswith("rate: none of these neurons spikes")
    assert taken(sim, 20, "eaten").values == {"eaten": 1} and taken(sim, 1, "eaten").values == {"eaten": 0}


def test_the_firing_rate_is_that_of_a_regular_encoder():
    sim = simgui.Simulation()
    code = sim.add_population("code", 10, rules.RegularEncoder(v_min=0, v_max=100, f_min=0, f_max=100))
    sim.connect(sim.add_stimulus("level", 30), code, weight=1.0)
    assert taken(sim, 2000, "rate:code").values["rate:code"] == pytest.approx(30, abs=0.6)


@pytest.mark.parametrize("victim", ["wave", "cells"])
def test_a_silenced_channel_misses_the_whole_wave_wherever_it_is_cut(victim):
    sim = simgui.load("lesion-an-ensemble")
    sim[victim].damage = 1
    assert taken(sim, 1000, "error").values["error"] == pytest.approx(0.5**0.5, abs=0.02)


def test_a_python_function_is_solved_again_for_each_size():
    sim = simgui.load("lesion-an-ensemble")
    sim["cells->output"].function = lambda x: x**2
    small, large = simgui.sweep(sim, {"cells.size": [5, 100]}, seeds=2, random_tuning=True).statistics().mean
    assert large < 0.04 < small


def test_accuracy_falls_with_damage():
    sim = simgui.load("decision-task")
    simgui.train(sim, steps=60)
    settings = damage_sweep(sim["memory"])
    assert (settings.measures, settings.duration) == (("accuracy",), 0)
    whole = measured(sim, settings).values["accuracy"]
    sim["memory"].damage = 1
    assert whole > 0.7 and measured(sim, settings).values["accuracy"] < 0.56


def test_damage_to_a_list_is_nested_and_follows_the_seed():
    sim = simgui.Simulation()
    neurons = sim.add_neurons(12)
    path = damage_sweep(neurons[:10]).parameters[0].path

    def victims(share):
        paths.assign(sim, path, share)
        return set(np.flatnonzero(neurons.lesioned))

    few = victims(0.3)
    assert len(few) == 3 and few < victims(0.6) < victims(1) == set(range(10))
    sim.seed = 1
    assert victims(0.3) != few


def test_seeds_draw_tuning_and_wiring_only_when_asked():
    sim = simgui.Simulation()
    sim.add_ensemble("e", 10)
    sim.connect(cells := sim.add_population("cells", 10), cells, weight=0.1, probability=0.5)

    def drawn(seed, **settings):
        copy = Run({}, seed, Sweep(**settings)).simulation(snapshot_of(sim))
        return copy["e"].gain.tolist(), copy["cells->cells"].matrix.tolist()

    usual, tuned, wired = drawn(1), drawn(1, random_tuning=True), drawn(1, random_wiring=True)
    assert usual == drawn(2) and tuned == drawn(1, random_tuning=True) != drawn(2, random_tuning=True)
    assert tuned[1] == usual[1] != wired[1] != drawn(2, random_wiring=True)[1] and wired[0] == usual[0]


def test_a_random_start_is_clear_of_objects_and_walls():
    sim = simgui.Simulation()
    sim.world.add_object("gouda", (100, 200), radius=90)
    sim.world.add_wall((300, 0), (300, 400))
    for sim.seed in range(30):
        scatter(sim)
        x, y = sim.world.creature.x, sim.world.creature.y
        assert np.hypot(x - 100, y - 200) >= 102 and abs(x - 300) >= 14


def test_a_scatter_does_not_depend_on_the_one_before():
    sim = simgui.load("predator-and-prey")

    def places(seed):
        sim.seed = seed
        scatter(sim)
        return sim.world.creatures.x.tolist()

    first = [places(seed) for seed in range(100)]
    assert [places(seed) for seed in reversed(range(100))] == first[::-1]


@pytest.mark.parametrize(("runs", "seeds"), [(6, "over 3 seeds"), (5, "over 2 to 3 seeds"), (1, "One seed")])
def test_a_stopped_sweep_s_chart_counts_the_seeds_that_it_has(pair, runs, seeds):
    results = Results(pair, pair.model[SWEEP].replace(seeds=3000, duration=1, measures=["mean:b"]), {"a->b": [0, 1]})
    results.run(workers=1, stopped=lambda: len(results) >= runs)
    assert results.chart().caption.endswith(seeds)


@pytest.mark.parametrize(
    "values", ["0*mV to 20*mV in 3", "0 to 20*mV by 10*mV", lambda: (step / 100 for step in range(3))]
)
def test_values_may_be_a_range_with_a_unit_or_a_generator(values):
    sim = simgui.Simulation()
    sim.add_population("cell", 1, rules.Equations("dv/dt = (aim - v)/ms : volt\naim : volt"))
    given = {"cell.aim": values() if callable(values) else values}
    results = simgui.sweep(sim, given, "final:cell.v", steps=50, seeds=1, workers=1)
    assert results["final:cell.v"] == pytest.approx([0, 0.01, 0.02])
    with pytest.raises(simgui.SimguiError, match="one unit throughout"):
        simgui.sweep(sim, {"cell.aim": "5 to 20*mV in 3"}, "final:cell.v", steps=1, workers=1)
