import numpy as np
import pytest

from simgui import SimguiError
from simgui.environments.smell.parts import OBJECTS
from simgui.model import Model
from simgui.model.columns import distinct, objects
from simgui.model.edits import Batch, Delete, Update, insertion


def with_neurons(*names):
    model = Model()
    insertion(model, "neurons", len(names), {"name": names}).apply(model)
    return model


def test_ids_keep_their_rows_through_inserts_deletes_and_arranging():
    model, random, expected = Model(), np.random.default_rng(0), {}
    table = model[OBJECTS]
    for _ in range(200):
        rows = table.new_rows(3, {"kind": "fish", "x": random.random(3), "y": 0})
        assert not expected.keys() & set(rows["id"])
        table.insert(rows)
        expected |= zip(rows["id"], rows["x"], strict=True)
        for id_ in table.delete(random.choice(table.ids, random.integers(4), replace=False))["id"]:
            del expected[id_]
        table.arrange(random.integers(3, size=len(table)))
        assert dict(zip(table.ids, table.read("x", table.ids), strict=True)) == expected


def test_adding_one_at_a_time_seldom_moves_the_columns():
    table, moves = Model().objects, 0
    for _ in range(2000):
        before = table["x"].ctypes.data
        table.insert(table.new_rows(1, {"kind": "fish", "x": 0, "y": 0}))
        moves += table["x"].ctypes.data != before
    assert moves < 25


@pytest.mark.parametrize("id_", [-1, 2, 10**12])
def test_a_link_needs_both_its_neurons(id_):
    model = with_neurons("a", "b")
    with pytest.raises(SimguiError):
        insertion(model, "links", 1, {"source": 0, "target": id_}).apply(model)
    assert len(model.links) == 0


def test_deleting_a_neuron_takes_its_links_and_the_inverse_brings_them_back():
    model = with_neurons("a", "b", "c")
    insertion(model, "links", 3, {"source": [0, 1, 2], "target": [1, 2, 0], "weight": [1, 2, 3]}).apply(model)
    inverse = Delete("neurons", np.array([1])).apply(model)
    assert (model.links["weight"].tolist(), set(model.names)) == ([3], {"a", "c"})
    inverse.apply(model)
    assert (model.links.read("weight", model.links.ids).tolist(), set(model.names)) == ([1, 2, 3], {"a", "b", "c"})


def test_a_failing_batch_changes_nothing():
    model = with_neurons("a", "b", "c")
    clash = Update("neurons", np.array([1]), {"name": objects(["c"])})
    with pytest.raises(SimguiError, match="taken"):
        Batch([Delete("neurons", np.array([0])), clash]).apply(model)
    assert model.neurons.read("name", model.neurons.ids).tolist() == ["a", "b", "c"]


def test_names_can_be_swapped_in_one_edit():
    model = with_neurons("a", "b")
    Update("neurons", np.array([0, 1]), {"name": objects(["b", "a"])}).apply(model)
    assert model.names == {"b": ("neurons", 0), "a": ("neurons", 1)}


def test_distinct_goes_by_value_in_order_of_appearance():
    values, codes = distinct(objects([(2,), None, tuple(range(2, 3)), (1,), None]))
    assert (values, codes.tolist()) == ([(2,), None, (1,)], [0, 1, 0, 2, 1])
