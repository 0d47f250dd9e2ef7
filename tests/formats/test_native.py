import contextlib
import re

import numpy as np
import pytest

from simgui import SimguiError, Simulation, load, rules
from simgui.formats import native, tables
from simgui.formats.packing import pack, unpack

WORLD = """format = 1
near = 20
objects = [
  { kind = "gouda", x = 120, y = 80, signature = [0.7, 0.3] },
  { kind = "flower", x = 300, y = 220, signature = [0, 0, 0, 0.9] },
]
"""
ODD_VALUES = [
    "-1",
    "1e999",
    "nan",
    "true",
    '"x"',
    "[]",
    "[[1], [1, 2]]",
    "{}",
    "{ values = [] }",
    "1979-05-27",
    "9" * 30,
]
ODD_VALUES += ["[1, 2, 3]", "{ values = [1] }", "'i4:'", f"'{pack(np.array([0, 9, -1]))}'", f"'{pack(np.ones(3))}'"]


@pytest.fixture(params=[tables.MOST_LINES, 0], ids=["lines", "packed"])
def text(request, monkeypatch):
    monkeypatch.setattr(tables, "MOST_LINES", request.param)
    sim = Simulation(seed=3)
    sim.notes = ['Say "hi"\n\ttwice \\', "é"]
    neurons = sim.add_neurons(3, [rules.Linear(), rules.Binary(), rules.Threshold()], stage=[0, 0, 1])
    neurons[0].toggle_input()
    neurons[2].toggle_output()
    sim.connect(neurons, neurons[::-1], pattern="one-to-one", learning=rules.Hebbian()).randomise()
    sim.world.add_object("gouda", (210, 160))
    sim.run(3)
    return native.network_text(sim.model)


def opened(tmp_path, text):
    (tmp_path / "a.wld").write_bytes(text.encode())
    return load(tmp_path / "a.wld")


def test_the_same_state_gives_the_same_bytes(text):
    assert native.network_text(native.parse(text).model) == text


def test_a_file_cut_short_anywhere_is_refused(text):
    for whole in (text.rstrip(), native.world_text(native.parse(text).model).rstrip()):
        for end in range(len(whole)):
            with pytest.raises(SimguiError):
                native.parse(whole[:end])


def test_any_damaged_value_is_refused_or_runs_within_bounds(text):
    refused = 0
    for number, value in enumerate(re.finditer(r"""(?<== )('.*?'|".*?"|[-\w.]+|\[[^\n\]]*\])""", text)):
        for odd in ODD_VALUES[number % 2 :: 2]:
            try:
                sim = Simulation.from_document(native.parse(text[: value.start()] + odd + text[value.end() :]))
            except SimguiError:
                refused += 1
                continue
            sim.engine.interpreted = True
            with contextlib.suppress(SimguiError):
                sim.step()
    assert refused > 200


@pytest.mark.parametrize("text", [0], indirect=True)
@pytest.mark.parametrize("ends", [[0, 1, 3], [0, 1, -1], [0, 1], [0.0, 1.0, 2.0]])
def test_packed_links_must_end_at_neurons(text, ends):
    with pytest.raises(SimguiError, match="target"):
        native.parse(re.sub(r"target = '.*?'", f"target = '{pack(np.array(ends))}'", text))


@pytest.mark.parametrize("array", [[True, False], [1, -2], [2**40], [0.1, -1e300]])
def test_packing_is_exact(array):
    assert unpack(str(pack(np.array(array))), "field").tolist() == array


def test_a_world_saved_by_notepad_opens_like_a_clean_one(tmp_path):
    edited = "\ufeff# mine\n" + WORLD.replace("gouda", "Gouda").replace("near", "Near")
    clean = native.world_text(opened(tmp_path, WORLD).model)
    assert native.world_text(opened(tmp_path, edited.replace("\n", "\r\n")).model) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.7", ".7", "line 4.*0.7"),
        ("0.3] },", "0.3] }", "line 4.*comma"),
        ('"gouda"', '"gouda', "line 4.*quote"),
        ("near", "naer", "did you mean 'near'"),
        ("signature", "signatur", "object 1.*did you mean 'signature'"),
        ("x = 300, ", "", "object 2: x: is missing"),
        ("format = 1", "format = 3", "update simgui"),
    ],
)
def test_a_mistake_gives_file_place_and_remedy_and_leaves_work_alone(tmp_path, old, new, message):
    sim = opened(tmp_path, WORLD)
    (tmp_path / "bad.wld").write_text(WORLD.replace(old, new))
    with pytest.raises(SimguiError, match=f"bad.wld: .*{message}"):
        sim.world.open(tmp_path / "bad.wld")
    assert (len(sim.world.objects), sim.files.modified) == (2, False)


def test_a_count_past_the_limit_is_refused():
    with pytest.raises(SimguiError, match="limit"):
        native.parse("format = 1\n[network]\nneurons = { count = 1000000000000 }\nlinks = []")
