import numpy as np
import pytest

import simgui
from simgui import Simulation, rules


def test_a_stimulus_reaches_its_target_alike_whether_it_is_linked_or_sized_first():
    sim = Simulation()
    stimulus, cells = sim.add_stimulus("u", 1), sim.add_population("cells", 3, rules.Linear())
    link = sim.connect(stimulus, cells, 2)
    stimulus.value = [0.1, 0.2, 0.3]
    assert (link.pattern, link.matrix.tolist()) == ("one-to-one", (2 * np.eye(3)).tolist())
    stimulus.value = [0.1, 0.2, 0.3, 0.4]
    assert link.matrix.tolist() == (2 * np.eye(4, 3)).tolist()
    cells.size = 4
    assert link.matrix.tolist() == (2 * np.eye(4)).tolist()
    stimulus.value = 1
    assert (link.pattern, link.matrix.tolist()) == ("all-to-all", [[2] * 4])


def test_a_pattern_that_was_asked_for_stays():
    sim = Simulation()
    stimulus, cells = sim.add_stimulus("u", [1, 2]), sim.add_population("cells", 3, rules.Linear())
    link = sim.connect(stimulus, cells, pattern="all-to-all")
    stimulus.value = [1, 2, 3]
    assert link.size == 9


def _balanced(weight, delay=None, **options):
    sim = simgui.Simulation(seed=1)
    cells = sim.add_population("cells", 50, rules.LIF(bias=1.5))
    return sim, sim.connect(cells, cells, weight, delay=delay, **{"probability": 0.3} | options)


@pytest.mark.parametrize("redraw", ["probability", "size", "sweep", "weights alone", "reopened", "restored"])
def test_formulas_hold_for_links_that_are_drawn_again(redraw, tmp_path):
    alone = {"probability": None} if redraw == "weights alone" else {}
    sim, links = _balanced("i - j + rand()/2", "(1 + j + rand()/2)*ms", **alone)
    before = links.weight
    if redraw == "reopened":
        sim.save(tmp_path / "a.net")
        links = simgui.load(tmp_path / "a.net")["cells->cells"]
    if redraw == "restored":
        links.restore()
    if redraw == "size":
        sim["cells"].size = 70
    elif redraw in ("sweep", "weights alone"):
        results = simgui.sweep(sim, {}, "rate:cells", steps=1, seeds=1, workers=1, random_wiring=True)
        links = results.simulation(0)["cells->cells"]
    else:
        links.probability = 0.4
    i, j = links.pairs
    assert not np.array_equal(links.weight, before) and i.max() == len(links.source) - 1
    assert np.array_equal(np.floor(links.weight), i - j) and np.array_equal(np.floor(links.delay * 1000), 1 + j)


def test_a_formula_lasts_until_the_weights_are_given_otherwise():
    sim, links = _balanced("i + rand()", synapse=rules.Synapse("w : 1", on_pre="v_post += w"))
    for weight in (0.5, rules.Uniform(0, 1), "w * (1 + j)", np.arange(links.size)):
        links.weight = weight
        assert not links.weight_formula
        sim.undo()
        assert links.weight_formula == "i + rand()"
    links.set(weight_formula="-j", delay_formula="j*ms")
    assert np.array_equal(links.weight, -links.pairs[1]) and links.delay == pytest.approx(links.pairs[1] / 1000)
    links.set(distribution=rules.Uniform(2, 3), delay_distribution=rules.Uniform(1, 2))
    assert (links.weight_formula, links.delay_formula) == ("", "")
    assert links.weight.min() >= 2 and links.delay.min() >= 1
    with pytest.raises(simgui.SimguiError, match="nonsense"):
        links.weight_formula = "nonsense"


def test_values_that_follow_no_rule_stay_with_their_source_when_links_are_drawn_again():
    _, links = _balanced(1.0, synapse=rules.Synapse("w : 1\nk : 1", on_pre="v_post += w*k"))
    i, j = links.pairs
    links.set(weight=np.where(i < 40, 1, -4) * (1 + j / 50), delay=(1 + i) / 1000)
    links.state["k"] = i / 2
    links.probability = 0.6
    i, _ = links.pairs
    assert np.array_equal(links.weight > 0, i < 40) and links.weight[i < 40].std() > 0.2
    assert links.delay == pytest.approx((1 + i) / 1000) and np.array_equal(links.state["k"], i / 2)


def test_a_group_that_grows_repeats_its_parameters_and_its_given_links_keep_theirs():
    sim = simgui.Simulation()
    cells = sim.add_population("cells", 3, rules.Equations("dv/dt = (drive - v)/ms : 1\ndrive : 1", threshold="v > 9"))
    links = sim.connect(cells, cells, np.eye(3), pattern="given", synapse=rules.Synapse("k : 1", on_pre="v_post += k"))
    cells.state["drive"], links.state["k"] = [1, 2, 3], [4, 5, 6]
    sim.step()
    cells.size = 5
    sim.reset()
    assert cells.state["drive"].tolist() == [1, 2, 3, 1, 2] and links.state["k"].tolist() == [4, 5, 6]


def test_a_formula_is_kept_though_its_values_are_alike_and_lapses_when_its_names_go():
    sim = simgui.Simulation()
    a, b = sim.add_population("a", 4, rules.Equations("dv/dt = 0/ms : 1\ng : 1")), sim.add_population("b", 2)
    links = sim.connect(a, b, "1/N_pre", delay="2*ms")
    a.size = 8
    assert set(links.weight) == {1 / 8} and not links.delay_formula
    a.state["g"], links.weight = np.arange(8), "g_pre"
    a.rule = rules.Linear()
    b.size = 3
    assert np.array_equal(links.weight, links.pairs[0]) and not links.weight_formula


def test_pairs_that_a_new_matrix_keeps_keep_their_delays():
    _, links = _balanced(1.0)
    links.delay = delays = np.arange(links.size) / 1e4
    links.matrix = 2 * links.matrix
    assert np.array_equal(links.delay, delays)
