"""What the engine derives from declarations: checkpoints, and when to lower again."""

import numpy as np
import pytest

import simgui
from simgui.formats import examples
from simgui.model import Model
from simgui.model.edits import Assign, Update
from simgui.spec import trait
from tests.formats.mutations import FIXTURES

COLUMNS = [(name, column) for name, table in Model().tables.items() for column in table.schema.model_fields]
COSMETIC = {"label", "x", "y", "columns"}
COSMETIC_SETTINGS = {
    "run": {"speed"},
    "world": {"show_ranges", "show_trail"},
    "preferences": {"show_links", "increment", "new_rule", "new_weight", "new_learning"},
}


@pytest.fixture
def sim():
    sim = simgui.load(FIXTURES / "everything.net")
    sim.engine.ready(())
    return sim


@pytest.mark.parametrize(("name", "column"), [each for each in COLUMNS if each[0] != "texts"])
def test_writing_any_column_lowers_again_unless_kernels_read_it_in_place(sim, name, column):
    table, before = sim.model.tables[name], sim.engine.lowered(())
    Update(name, table["id"].copy(), {column: table[column].copy()}).apply(sim.model)
    assert len(table)
    if not (trait(table.schema.field(column), "live") or (name in ("neurons", "groups") and column in COSMETIC)):
        assert sim.engine.lowered(()) is not before


@pytest.mark.parametrize("attribute", Model().settings)
def test_changing_any_setting_that_bears_on_a_run_lowers_again(sim, attribute):
    spec = getattr(sim.model, attribute)
    for name in type(spec).model_fields.keys() - {*COSMETIC_SETTINGS[attribute], "seed"}:
        before, value = sim.engine.lowered(()), getattr(spec := getattr(sim.model, attribute), name)
        words = [word for word in getattr(spec.field(name).annotation, "__args__", ()) if word != value]
        other = words[0] if words else not value if isinstance(value, bool) else value * 1.01
        Assign(attribute, spec.replace(**{name: other})).apply(sim.model)
        assert sim.engine.lowered(()) is not before, name


@pytest.mark.parametrize("name", [FIXTURES / "everything.net", *examples.networks()], ids=lambda name: str(name)[-20:])
def test_every_kernel_declares_what_it_changes(name):
    sim = simgui.load(name)
    lowered = sim.engine.ready(sim.taps())
    assert [kernel.__name__ for kernel, _ in lowered.changing if not hasattr(kernel, "access")] == []
    if lowered.work < 2000:
        sim.engine.interpreted = True  # all that is not declared is then read-only
        sim.run(2)
        assert np.isfinite(sim.neurons.activation).all()
