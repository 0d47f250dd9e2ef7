import pytest

import simgui
from simgui import rules


@pytest.fixture
def sim():
    sim = simgui.Simulation()
    cells = sim.add_population("cells", 5, rules.LIF(bias=1.2), at=(200, 50))
    sim.connect(sim.add_stimulus("u", "t", at=(100, 50)), cells)
    sim.connect(cells, cells, rules.Uniform(0, 0.1), rules.STDP(), probability=0.5, delay=0.002)
    sim.connect(cells[3], sim.add_neuron("out", rules.LIF(), at=(300, 50)), synapse=0.05)
    sim.add_text("Hello", (100, 10))
    return sim


def test_a_pasted_network_runs_like_the_original(sim):
    other = simgui.Simulation()
    other.paste(sim.copy([sim.groups, sim["out"], sim.texts]), at=(0, 0))
    assert (other.texts[0].text, other.texts[0].y, other["cells"].x, other["out"].y) == ("Hello", 0, 100, 40)
    sim.run(300)
    other.run(300)
    assert other["out"].voltage == sim["out"].voltage != 0
    assert (other["cells->cells"].weight == sim["cells->cells"].weight).all()


def test_a_duplicate_takes_only_what_lies_within_and_learns_by_itself(sim):
    assert len(sim.duplicate(sim["cells"])) == 5
    assert (len(sim.projections), len(sim.links), len(sim.texts)) == (3, 1, 1)
    copy = sim["cells2->cells2"]
    copy.frozen, before = True, copy.weight
    sim.run(300)
    assert (copy.weight == before).all()
    assert (sim["cells->cells"].weight != before).any()


def test_a_text_alone_is_copied_and_one_undo_takes_it_back(sim):
    sim.paste(sim.copy(sim.texts[0]), at=(7, 8))
    assert (sim.texts.x.tolist(), len(sim.neurons)) == ([100, 7], 6)
    sim.undo()
    assert len(sim.texts) == 1


def test_a_learning_connection_is_copied_without_its_error():
    sim = simgui.Simulation()
    ends = [sim.add_ensemble("a", 20), sim.add_readout("out")]
    sim.connect(*ends, learning=rules.PES(), error=sim.add_stimulus("error", 0.5))
    sim.paste(sim.copy(ends))
    assert sim["a2->out2"].learning == rules.PES() and sim["a2->out2"].error is None
    sim.step()
