import numpy as np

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
