import numpy as np

from simgui import rules
from simgui.gui.forms import FormDialog


def test_slices_in_degree_distance_and_delays(user, window):
    sim = window.sim
    for y in (100, 400):
        sim.add_population(None, 25, at=(200, y))
        user.drag((20, y - 90), (500, y + 120))
        user.press("connect")
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["pattern"], "Fixed in-degree")
    for name, text in (("source_slice", "0:20"), ("weight_profile", "1 - 4*d")):
        user.type(dialog.form.editors[name], text)
    user.type(dialog.form.editors["in_degree"], "4")
    user.pick(dialog.form.editors["space"], "Sheet")
    user.pick(dialog.form.editors["delay_distribution"], "Uniform")
    user.type(dialog.form.editors["delay_distribution.high"], "0.02")
    user.finish(dialog)
    (links,) = sim.projections
    assert links.space == "sheet"
    assert links.pairs[0].max() < 20 and (np.bincount(links.pairs[1]) == 4).all()
    assert links.weight.min() < 0 < links.weight.max() and len(np.unique(links.delay)) == 100
    sim.undo()
    assert not len(sim.projections)


def test_poisson_input_and_spike_times(user, window):
    sim = window.sim
    cells = sim.add_population("cells", 25, at=(200, 200))
    user.click(cells)
    user.choose("add-poisson-input")
    user.finish(user.dialog(FormDialog))
    assert sim.projections[0].synapse_model == rules.PoissonInput(sources=100)
    user.choose("add-spike-times-stimulus")
    source = sim.groups[-1]
    given, caused = sim.record(source, "spikes"), sim.record(cells, "spikes")
    sim.run(200)
    assert len(given) == 3 and caused.counts.min() > 0
    sim.undo(), sim.undo()
    assert len(sim.groups) == 1


def test_a_population_becomes_k_winners(user, window):
    cells = window.sim.add_population("cells", 5, rules.Linear(), at=(200, 200))
    window.sim.connect(window.sim.add_stimulus("input", [0.1, 0.5, 0.3, 0.9, 0.2], at=(200, 450)), cells)
    user.click(cells)
    user.pick(window.inspector.forms["groups"].editors["role"], "k winners")
    window.sim.step()
    assert cells.activation.tolist() == [0, 0.5, 0, 0.9, 0]


def test_connect_offers_only_learning_that_suits_the_ends(user, window):
    for y in (100, 400):
        window.sim.add_population(None, 4, rules.Linear(), at=(200, y))
        user.drag((20, y - 90), (500, y + 120))
        user.press("connect")
    dialog = user.dialog(FormDialog)
    options = dialog.form.editors["learning"]
    offered = {options.itemText(place) for place in range(options.count())}
    assert "Hebbian" in offered and not offered & {rules.STDP.title(), rules.PES.title()}
    dialog.reject()
