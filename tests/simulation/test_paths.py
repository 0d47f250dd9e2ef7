import pytest

import simgui
from simgui import rules
from simgui.editing import paths


@pytest.fixture
def sim():
    sim = simgui.Simulation()
    sim.connect(sim.add_neuron("a"), sim.add_neuron("b"), learning=rules.Hebbian())
    sim.connect("a", sim.add_neuron("a.1"))
    return sim


@pytest.mark.parametrize(
    ("path", "value", "read", "expected"),
    [
        ("a", "0.25", lambda sim: sim["a"].activation, 0.25),
        ("a", "-0,125", lambda sim: sim["a"].activation, -0.125),
        ("a.1", 0.5, lambda sim: sim["a.1"].activation, 0.5),
        ("a.1.clamped", "True", lambda sim: sim["a.1"].clamped, True),
        ("a.label", "12", lambda sim: sim["a"].label, "12"),
        ("a.rule.decay", "0.1", lambda sim: sim["a"].rule, rules.Threshold(decay=0.1)),
        ("a.rule", "Linear", lambda sim: sim["a"].rule, rules.Linear()),
        ("a.motor", '{ direction = "east" }', lambda sim: sim["a"].motor, simgui.Motor(direction="east")),
        ("a -> b", "-1", lambda sim: sim["a->b"].weight, -1),
        ("a->a.1", "2", lambda sim: sim["a->a.1"].weight, 2),
        ("a->b.learning.rate", "0.5", lambda sim: sim["a->b"].learning.rate, 0.5),
        ("a->b.learning", "none", lambda sim: sim["a->b"].learning, None),
        ("World.Far", "80", lambda sim: sim.world.far, 80),
        ("creature.x", "10", lambda sim: sim.world.creature.x, 10),
        ("preferences.learning", "false", lambda sim: sim.preferences.learning, False),
        ("mode", "none", lambda sim: sim.mode, "none"),
    ],
)
def test_a_path_sets_one_thing_and_undoes(sim, path, value, read, expected):
    before = read(sim)
    paths.assign(sim, path, value)
    assert read(sim) == expected != before
    sim.undo()
    assert read(sim) == before


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("wrld.far", "1", "did you mean 'world'"),
        ("a->z", "1", "nothing is named 'z'"),
        ("b->a", "1", "no link from 'b' to 'a'"),
        ("a.rule.decy", "1", r"a\.rule\.decy: .*did you mean 'decay'"),
        ("a.rule.decay", "2", r"a\.rule\.decay: should be less"),
        ("a", "1,000", "'1,000'"),
        ("creature", "1", "add a dot and a setting"),
        ("mode", "all", "^mode: "),
    ],
)
def test_a_mistake_names_the_path(sim, path, value, message):
    with pytest.raises(simgui.SimguiError, match=message):
        paths.assign(sim, path, value)


def test_recording(sim):
    assert [paths.record(sim, path).names for path in ("a.1", "a->b", "creature.y")] == [
        ["a.1"],
        ["a->b"],
        ["creature.y"],
    ]
    with pytest.raises(simgui.SimguiError, match="cannot be recorded"):
        paths.record(sim, "world.far")


@pytest.mark.parametrize(
    ("value", "role"),
    [
        ("0,5", rules.Constant(value=0.5, low=0, high=100)),
        ("[1, -2]", rules.Constant(value=(1, -2), low=0, high=100)),
        ("2*t", rules.Expression(formula="2*t")),
        ('{ kind = "sine", frequency = 3 }', rules.Sine(frequency=3)),
    ],
)
def test_a_stimulus_alone_means_what_it_plays(sim, value, role):
    sim.add_stimulus("u", 30)
    paths.assign(sim, "u", value)
    assert sim["u"].role == role
