import pytest

from simgui import SimguiError, Simulation
from simgui.editing.paths import assign
from simgui.formats import native


@pytest.fixture
def sim():
    sim = Simulation()
    sim.connect(sim.add_neuron("a"), sim.add_neuron("b"))
    sim.connect(sim.add_stimulus("u"), sim.add_population("cells", 3))
    sim.add_ensemble("e", 10)
    return sim


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda sim: sim.add_neurons(2, group=sim["e"].ids[0]), "use sim.group"),
        (lambda sim: sim["a->b"].set(target="u"), "takes no input"),
        (lambda sim: assign(sim, "e.tuning", "none"), "follows from the other settings"),
        (lambda sim: assign(sim, "u->cells.mapped", "true"), "follows from the other settings"),
        (lambda sim: assign(sim, "a.bias", "1"), "the path rule.bias"),
        (lambda sim: sim.add_neuron(threshold=1), "the path rule.threshold"),
        (lambda sim: sim.add_population("more", 2, tau=1), "the path rule.tau"),
    ],
)
def test_a_mistake_names_its_remedy_and_changes_nothing(sim, mistake, message):
    before = native.network_text(sim.model)
    with pytest.raises(SimguiError, match=message):
        mistake(sim)
    assert native.network_text(sim.model) == before


def test_handles_say_what_they_stand_for(sim):
    shown = sim["a->b"], sim["u->cells"], sim.links, sim["cells[1]"], sim.record("a")
    wanted = "<link a->b>, <projection u->cells>, <1 link>, <neuron cells[1]>, <Trace of <1 neuron>: 0 rows>"
    assert ", ".join(map(repr, shown)) == wanted


def test_a_number_that_no_id_could_be_is_refused():
    sim = Simulation()
    with pytest.raises(SimguiError, match="modulator"):
        sim.connect(*sim.add_neurons(2)).set(modulator=10**30)
