import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.errors import InvalidValue


@pytest.fixture
def cells():
    sim = simgui.Simulation(seed=1)
    sim.engine.interpreted = True
    return sim.add_population("cells", 10, rules.LIF(bias=1.5))


@pytest.mark.parametrize("index", [slice(3), slice(2, None, 3), slice(-4, None), [1, 2, 7], slice(4, 5), slice(None)])
def test_a_slice_gives_one_projection_with_just_its_links(cells, index):
    links = cells.sim.connect(cells[index], cells[2:][:5], 0.5, self_links=False)
    expected = np.zeros((10, 10))
    expected[index, 2:7] = 0.5
    np.fill_diagonal(expected, 0)
    assert (len(cells.sim.links), len(cells.sim.projections)) == (0, 1)
    assert np.array_equal(links.matrix, expected)


@pytest.mark.parametrize("pattern", ["given", "all-to-all"])
def test_a_matrix_is_as_large_as_the_slices(cells, pattern):
    links = cells.sim.connect(cells[1:3], cells[7:], [[1, 0, 3], [4, 5, 6]], pattern=pattern)
    assert links.matrix[1:3, 7:].tolist() == [[1, 0, 3], [4, 5, 6]]
    assert links.matrix.sum() == 19


def test_a_slice_is_kept_through_rewiring_resizing_saving_and_undo(cells, tmp_path):
    sim = cells.sim
    links = sim.connect(cells[:4], cells[6:], 0.1, pattern="one-to-one")
    links.pattern = "all-to-all"
    cells.size = 12
    sim.save(tmp_path / "a.sim")
    again = simgui.load(tmp_path / "a.sim").projections[0]
    again.source_slice = "1, 3"
    assert [set(places) for places in again.pairs] == [{1, 3}, {6, 7, 8, 9}]
    sim.undo(), sim.undo()
    assert [places.tolist() for places in links.pairs] == [[0, 1, 2, 3], [6, 7, 8, 9]]


def test_slices_run_as_single_links_do(cells):
    sim = cells.sim
    cells.voltage = np.linspace(0, 0.9, 10)
    voltages = []
    for ends in (cells, cells.neurons):
        links = sim.connect(ends[:4], ends[3:], 0.1, rules.STDP(), delay=0.002)
        sim.run(60)
        voltages.append(cells.voltage)
        sim.reset()
        links.delete()
    assert voltages[0] == pytest.approx(voltages[1])


def test_a_slice_and_one_neuron_or_a_reversed_slice_give_single_links(cells):
    assert len(cells.sim.connect(cells[:3], cells[9], delay=np.arange(3) / 1000)) == 3
    assert len(cells.sim.connect(cells[::-1], cells, pattern="one-to-one")) == 10


@pytest.mark.parametrize(("text", "message"), [("a", "places from 0"), ("1:2:0", "places from 0"), ("20:", "none of")])
def test_a_bad_slice_is_refused(cells, text, message):
    links = cells.sim.connect(cells, cells)
    with pytest.raises(InvalidValue, match=message):
        links.target_slice = text
    assert links.size == 100
