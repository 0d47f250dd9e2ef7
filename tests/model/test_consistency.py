import numpy as np
import pytest

import simgui
from simgui import SimguiError, Simulation, rules
from simgui.formats.native import network_text
from simgui.model.columns import objects
from simgui.model.edits import Update

ROLES = [rules.WinnerTakeAll(), rules.Competitive(rate=0.37), rules.SelfOrganisingMap(), rules.Hopfield()]
ROUTES = {
    "member's rule": lambda sim, role: sim["rivals"][0].set(rule=rules.LIF()),
    "group's rule": lambda sim, role: sim["rivals"].set(rule=rules.Izhikevich()),
    "every rule": lambda sim, role: sim.neurons.set(rule=rules.LIF()),
    "kind": lambda sim, role: sim["spiking"].set(role=role),
    "joining": lambda sim, role: sim["rivals"].join(sim["spiking"].neurons),
    "grouping": lambda sim, role: sim.group(sim["spiking"].neurons, "new", role),
}


def network(role):
    sim = Simulation()
    sim.group(sim.add_neurons(2, rules.Linear()), "rivals", role)
    sim.group(sim.add_neurons(2, rules.LIF()), "spiking")
    return sim


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.kind)
@pytest.mark.parametrize("route", ROUTES)
def test_no_edit_puts_a_spiking_neuron_in_a_group_that_needs_graded_ones(role, route):
    sim = network(role)
    before = network_text(sim.model)
    with pytest.raises(SimguiError, match="needs graded neurons"):
        ROUTES[route](sim, role)
    assert network_text(sim.model) == before


def test_only_the_end_of_an_edit_must_be_consistent():
    sim = network(rules.Hopfield())
    sim["spiking"].set(role=rules.Hopfield(), rule=rules.Linear())
    assert sim["spiking"].role == rules.Hopfield()


def test_an_edit_cannot_leave_what_a_file_may_not_hold():
    sim = Simulation()
    projection = sim.connect(sim.add_population("a", 2), sim.add_population("b", 3))
    other = sim.connect(sim["b"], sim["b"])
    with pytest.raises(SimguiError, match="number 1 does not fit"):
        sim.history.apply("", Update("projections", projection.ids, {"links": other.column("links")}))
    with pytest.raises(SimguiError, match="neither a name nor a group"):
        sim.history.apply("", Update("neurons", sim["a"][0].ids, {"group": np.array([-1])}))


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.kind)
def test_a_file_with_a_spiking_member_opens_as_a_plain_group_and_says_so(role, tmp_path):
    sim = network(role)
    Update("groups", sim["spiking"].ids, {"role": objects([role])}).apply(sim.model)
    sim.save(tmp_path / "old.net")
    opened = simgui.load(tmp_path / "old.net")
    assert (opened["spiking"].role, opened["rivals"].role) == (rules.Cluster(), role)
    assert opened["spiking"].neurons.spiking.all()
    assert "'spiking' opened as a plain group" in opened.model.notes[-1]
    assert repr(role) in opened.model.notes[-1]
