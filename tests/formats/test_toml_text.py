"""Worlds edited by hand."""

import pytest

import simgui
from simgui.errors import FileError
from simgui.formats import toml_text

CLEAN = """\
format = 1
near = 30
far = 100
objects = [
  { kind = "gouda", x = 120, y = 80, signature = [0.7, 0.3, 0, 0] },
  { kind = "flower", x = 220, y = 190, signature = [0, 0, 0, 0.9] },
]
"""


@pytest.fixture
def edited(tmp_path):
    def write(old, new):
        assert old in CLEAN
        (tmp_path / "mine.wld").write_bytes(CLEAN.replace(old, new).encode())
        return tmp_path / "mine.wld"

    return write


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("format", "\ufeffformat"),
        ("\n", "\r\n"),
        ("\n", '  # it\'s "mine" & .5\n\n'),
        ("format", "# Cheese & flowers, a, b, c, d, e, f, 1\nformat"),
        ('"gouda"', "'Gouda'"),
        ("kind", "Kind"),
        ("near", "NEAR"),
        ("0.3, 0, 0]", "0.3]"),
        ("0.9] },", "0.9] }"),
        (" ", "\t"),
    ],
)
def test_harmless_edits_give_the_same_world(edited, old, new):
    world = simgui.load(edited(old, new)).world
    assert (world.near, world.objects.kind.tolist()) == (30, ["gouda", "flower"])
    world.creature.set(x=120, y=50)
    assert world.creature.smell()[:4].tolist() == [0.7, 0.3, 0, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.7", ".7", "line 5: .*a digit on both sides"),
        ("120", "120.", "line 5: .*a digit on both sides"),
        ("120", "0120", "line 5: .*leading 0"),
        ("= 30", "= 30,5", "line 2: .*decimals with a point"),
        ("= 30", "= 30,", "line 2: .*remove the comma"),
        ("= 30", "=", "line 2: .*value is missing"),
        ("near =", "near:", "line 2: .*'='"),
        ("x = 120", "x: 120", "line 5: .*'='"),
        ("120,", "120", "line 5: .*comma is missing before 'y"),
        ("0.7,", "0.7", "line 5: .*comma is missing before '0.3"),
        ("0.7,", "0.7;", "line 5: .*not semicolons"),
        ("0, 0] },", "0, 0] }", "line 5: .*comma is missing at the end"),
        ("0, 0] },", "0, 0 },", r"line 5: .*\] is missing"),
        ("0, 0] },", "0, 0],", "line 5: .*} is missing"),
        ('"gouda"', '"gouda', r'line 5: .*quote \("\) is missing'),
        ('"gouda"', 'gouda"', r'line 5: .*quote \("\) is missing'),
        ('"gouda"', "gouda", "line 5: .*words in quotes"),
        ('"gouda"', "“gouda”", "line 5: .*straight quotes"),
        ("near = 30", "show_trail = True", "line 2: .*lower case"),
        ("near = 30", "near\xa0= 30", "line 2: .*ordinary space"),
        ("near = 30", "// mine", "line 2: .*comment with #"),
        ("near = 30", 'notes = "C:\\worlds"', "line 2: .*backslash"),
        ("near = 30", "near = 30\nnear = 40", "line 3: .*twice"),
        ("near = 30", "near = 30\nNear = 40", "Near: is given twice"),
        ("},\n]", "},\n", "ends too early"),
        ("signature = [0, ", "signture = [0, ", "object 2: signture: .*did you mean 'signature'"),
        ("near", "naer", "naer: .*did you mean 'near'"),
        ("objects", "object", "did you mean 'objects'"),
        ("x = 120, ", "", "object 1: x: is missing"),
        ("format = 1", "", "format = 2"),
        ("0.7", "[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_gives_file_place_and_remedy_and_leaves_work_alone(edited, old, new, message):
    sim = simgui.Simulation()
    sim.world.add_object("fish", (10, 10))
    with pytest.raises(FileError, match=rf"mine\.wld: .*{message}"):
        sim.world.open(edited(old, new))
    assert sim.world.objects.kind.tolist() == ["fish"]


def test_braces_may_end_with_a_comma_and_span_lines():
    assert toml_text.loads(CLEAN.replace("0, 0] },", "0, 0],\n},")) == toml_text.loads(CLEAN)
