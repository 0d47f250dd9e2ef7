import numpy as np
import pytest

from simgui import Simulation, rules
from simgui.editing.handles import Rows
from simgui.errors import InvalidValue, SimguiError
from simgui.formats import native
from simgui.model import limits


@pytest.fixture
def sim():
    sim = Simulation()
    sim.connect(sim.add_neuron("a"), sim.add_neuron("b"), delay=90)
    return sim


@pytest.mark.parametrize(
    "edit",
    [
        lambda sim: sim.links.set(delay=101),
        lambda sim: sim.connect("b", "a", delay=101),
        lambda sim: sim.settings.set(dt=0.0001),
        lambda sim: sim.add_population("many", 1000),
    ],
)
def test_whatever_makes_a_delay_too_long_is_refused_at_once(sim, edit):
    before = native.network_text(sim.model)
    with pytest.raises(InvalidValue, match="too long"):
        edit(sim)
    assert native.network_text(sim.model) == before


def test_as_many_time_constants_as_are_allowed_can_be_run_and_exchanged():
    sim = Simulation()
    sim.engine.interpreted = True
    cells = sim.add_neurons(9, [rules.LIF(), rules.LIF(), rules.Linear()] * 3)
    links = sim.connect(cells, cells)
    for first in (1, 2):
        links[:64].synapse = first + np.arange(64) / 1000
        sim.run(2)
    with pytest.raises(InvalidValue, match="65 different time constants"):
        links[64].synapse = 0.5


def test_signals_that_are_made_ahead_are_limited_between_them():
    sim = Simulation()
    for _ in range(8):
        sim.add_stimulus(None, rules.Noise())
    with pytest.raises(InvalidValue, match="between them"):
        Rows.set(sim.groups, role=rules.Noise(high=10_000))


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ('neurons = [{ name = "a" }]\nlinks = [{ source = "a", target = "a", delay = 1000 }]', "too long"),
        ("links = []\nneurons = { count = 1000000, " + ", ".join(f"state_{n} = 1" for n in range(99)) + " }", "limit"),
        ('links = []\nneurons = [{ name = "cells[0]" }]', "stands for a neuron of a group"),
        ("links = []\nneurons = []\ntexts = { count = 10000 }", "should be a list"),
        ('links = []\nneurons = []\n[views]\nplots = [{ kind = "bars", variable = "voltge" }]', "mean 'voltage'"),
    ],
)
def test_a_file_is_refused_when_it_is_opened(network, message):
    with pytest.raises(SimguiError, match=message):
        native.parse(f"format = 1\n[network]\n{network}")


def test_a_delay_that_was_there_on_opening_and_came_back_by_undo_still_counts(sim):
    sim = Simulation(model=native.parse(native.network_text(sim.model)).model)
    sim.links.delete()
    sim.undo()
    with pytest.raises(InvalidValue, match="too long"):
        sim.add_population("many", 1000)


def test_edits_far_from_the_limits_do_not_go_through_the_tables(monkeypatch):
    for check in ("_require_room_for_delays", "_require_few_time_constants"):
        monkeypatch.setattr(limits, check, lambda _: pytest.fail("it went through the tables"))
    sim = Simulation()
    for _ in range(3):
        sim.connect(sim.add_neuron(), sim.add_neuron(stage=2), 0.1, rules.BCM(), synapse=0.005, delay=0.002)
    assert len(sim.links) == 3


def test_an_edit_is_checked_although_steps_have_run_inside_it(sim):
    with pytest.raises(InvalidValue, match="too long"), sim.edit("Run and change"):
        sim.run(1)
        sim.links.delay = 101
    assert sim.links.delay.tolist() == [90]
