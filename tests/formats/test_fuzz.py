"""Every reader gives a usable result or our own error. `benchmarks/endurance.py readers` tries many more files."""

import re
from contextlib import suppress

import numpy as np
import pytest

import simgui
from simgui import expressions, rules
from simgui.errors import FileError, InvalidValue
from simgui.formats import cells, examples, native, sheets
from tests.formats import made_samples, mutations
from tests.simulation.whims import Whims

pytestmark = [
    pytest.mark.filterwarnings("ignore::simgui.Caution", "ignore:::PIL.*"),
    pytest.mark.usefixtures("nothing_to_compile"),
]
FORMULAS = [
    "sin(2*pi*x[0]) + x[1]**2 % 3",
    "[x, -x / 2, 1 if 0 < x[0] <= 1 else not x[1]]",
    "where(x > 0 and x < 1 or x == 2, clip(x, -1, 1), max(x, e) // 1e3)",
]


@pytest.mark.parametrize("sample", mutations.samples(), ids=lambda path: path.name)
def test_damaged_files(sample, tmp_path):
    assert 0 < sum(mutations.try_one(sample, seed, tmp_path) for seed in range(30)) < 30


@pytest.mark.parametrize("name", made_samples.MAKERS)
def test_damaged_examples_and_the_networks_that_learned_them(name, tmp_path):
    sample = made_samples.made(name, tmp_path)
    assert any([mutations.try_one(sample, seed, tmp_path) for seed in range(15)])  # noqa: C419 (all are to be tried)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")  # pytest lifts the parser's own filter
def test_damaged_formulas():
    whims, points, accepted = Whims(0), np.array([[0.0, 1], [-2, 0.5], [1e300, 0]]), 0
    for _ in range(2000):
        with suppress(InvalidValue):
            values = expressions.evaluate(mutations.damaged_text(whims.choice(FORMULAS), whims), x=points)
            assert (values.dtype, len(values), values.ndim) == (float, 3, 2)
            accepted += 1
    assert 0 < accepted < 2000


@pytest.mark.parametrize(
    "formula",
    ["(" * 999 + "x" + ")" * 999, "-" * 1999 + "x", "x+" * 999 + "x", "x," * 999, "x<" * 999 + "x", "x" * 9999],
)
def test_outsize_formulas_are_refused(formula):
    with pytest.raises(InvalidValue):
        expressions.evaluate(formula, x=np.zeros((10, 512)))


def test_a_tower_of_powers_is_only_a_float():
    assert expressions.evaluate("9**9**9**9", x=np.zeros((1, 1))) == np.inf


def test_a_plot_that_lists_an_ensemble_twice_is_drawn(tmp_path):
    text = examples.networks()["square-plus-y"].read_text(encoding="utf-8")
    (path := tmp_path / "twice.net").write_text(text.replace('["both"]', '["both", "both"]'), encoding="utf-8")
    sim = simgui.load(path)
    sim.engine.interpreted = True
    sim.run(2)
    assert [name for name in sim.plots[0].numbers().names if name.startswith("ideal")][2:]


def test_a_spike_in_the_future_leaves_the_rate_finite(tmp_path):
    sim = simgui.Simulation()
    sim.add_neuron("cell", rules.LIF(bias=50, refractory=0.05))
    sim.run(5)
    text, count = re.subn(r"state_fired = [\d.]+", "state_fired = 1e30", native.network_text(sim.model))
    (path := tmp_path / "future.net").write_text(text, encoding="utf-8")
    (sim := simgui.load(path)).step()
    assert count == 1 and 0 < sim["cell"].activation < 10


def test_a_workbook_with_a_row_that_no_sheet_can_have(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "_MOST_SHEET_ROWS", 18)
    with pytest.raises(FileError, match="not a sound"):
        sheets.read_dataset(made_samples.made("steps.xlsx", tmp_path))


@pytest.mark.parametrize("places", ["[0, 0]", "[2]"])
def test_a_connection_to_impossible_dimensions_is_refused_on_opening(tmp_path, places):
    text = examples.networks()["square-plus-y"].read_text(encoding="utf-8")
    text, count = re.subn(r"target_dimensions = \[1]", f"target_dimensions = {places}", text)
    (path := tmp_path / "odd.net").write_text(text, encoding="utf-8")
    with pytest.raises(FileError, match="names a dimension twice, or one"):
        simgui.load(path)
    assert count == 1
