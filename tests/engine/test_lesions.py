import numpy as np
import pytest

from simgui import Motor, Sensor, Simulation, load, rules


@pytest.mark.parametrize("rule", list(rules.NeuronRule.kinds.values()))
def test_a_lesioned_neuron_of_any_rule_stays_at_0_and_sends_nothing(rule):
    sim = Simulation()
    sim.engine.interpreted = True
    neuron, reader = sim.add_neuron(rule=rule(), lesioned=True), sim.add_neuron(rule=rules.Linear(), stage=1)
    sim.connect(sim.add_stimulus("u", 1000), neuron)
    sim.connect(neuron, reader, 1)
    trace = sim.record([neuron, reader])
    sim.run(20)
    assert not trace.values.any()


def test_healing_loses_nothing(tmp_path):
    sim = Simulation()
    source = sim.add_neuron("a", rules.Linear(output="sigmoid"), activation=2, clamped=True, motor=Motor())
    target = sim.add_neuron("b", rules.Linear(bias=0.5))
    link = sim.connect(source, target, 1, rules.Hebbian())
    source.lesioned = True
    sim.run(5)
    assert (target.activation, link.weight, sim.world.creature.y) == (0.5, 1, 200)
    source.lesioned, link.lesioned = False, True
    sim.save(tmp_path / "a.net")
    sim = load(tmp_path / "a.net")
    sim.run(5)
    assert (sim["a"].activation, sim["b"].activation, sim["a->b"].weight) == (2, 0.5, 1)
    sim["a->b"].lesioned = False
    sim.run(1)
    assert sim["b"].activation == pytest.approx(0.5 + 1 / (1 + np.exp(-2)))


def test_a_lesioned_sensor_smells_nothing():
    sim = Simulation()
    sim.world.add_object("gouda", (200, 170))
    pair = sim.add_neurons(2, rules.Linear(), sensor=Sensor(), lesioned=[True, False])
    sim.run(1)
    assert pair.activation.tolist() == [0, 0.9]


def test_damage_is_nested_seeded_and_silences_its_share():
    sim = Simulation(seed=4)
    cells = sim.add_population("cells", 100, rules.LIF(bias=2), damage=0.2)
    few = cells.neurons.switched_off
    cells.damage = 0.5
    spikes = sim.record(cells, "spikes")
    sim.run(100)
    assert (few.sum(), (spikes.counts == 0).tolist()) == (20, cells.neurons.switched_off.tolist())
    assert cells.neurons.switched_off[few].all()
    sim.seed = 5
    assert not cells.neurons.switched_off[few].all()


@pytest.mark.parametrize("spiking", [True, False])
def test_an_ensemble_degrades_gracefully_and_a_lesioned_projection_carries_nothing(spiking):
    sim = Simulation()
    ensemble, out = sim.add_ensemble("e", 400, spiking=spiking, damage=0.25), sim.add_readout("out")
    sim.connect(sim.add_stimulus("u", 0.8), ensemble)
    sim.connect(ensemble, out).lesioned = True
    sim.run(300)
    assert (ensemble.value[0], out.value[0]) == (pytest.approx(0.6, abs=0.08), 0)


def test_a_lesioned_neuron_cannot_win():
    sim = Simulation()
    rivals = sim.add_neurons(2, rules.Linear(), lesioned=[True, False])
    sim.group(rivals, "rivals", rules.WinnerTakeAll())
    sim.connect(sim.add_neuron(rule=rules.Linear(), activation=1, clamped=True), rivals, [[0.9, 0.3]])
    sim.run(2)
    assert rivals.activation.tolist() == [0, 1]


def test_a_hopfield_networks_energy_leaves_out_what_is_lesioned():
    sim = load("hopfield-memory")
    sim.run(30)
    whole = sim["memory"].energy
    sim["memory"].neurons[:4].lesioned = True
    at_once = sim["memory"].energy
    sim.run(1)
    assert whole < at_once == pytest.approx(sim["memory"].energy)


def test_a_lesion_shows_at_once_and_undo_or_healing_at_the_start_takes_it_back():
    sim = Simulation()
    free, held = sim.add_neurons(2, rules.Linear(bias=0.3), activation=0.5, clamped=[False, True])
    cells = sim.add_population("cells", 10, rules.Linear(bias=1))
    sim.neurons[:2].lesioned = True
    assert (free.activation, held.activation, held.output) == (0, 0.5, 0)
    sim.heal()
    assert free.activation == 0.5
    sim.run(1)
    free.lesioned, cells.damage = True, 0.4
    assert (free.activation, cells.activation.sum()) == (0, 6)
    sim.undo()
    assert cells.activation.sum() == 10
    sim.reset()
    assert free.activation == 0


@pytest.mark.parametrize("reshuffle", [lambda sim: sim.settings.set(seed=5), lambda sim: sim.groups[0].set(name="b")])
def test_at_the_start_only_those_damaged_now_are_silent(reshuffle):
    sim = Simulation()
    group = sim.add_population("a", 20, rules.Linear())
    group.neurons.activation, group.damage = 0.5, 0.5
    before = group.neurons.switched_off
    reshuffle(sim)
    assert (group.neurons.switched_off != before).any()
    assert group.neurons.activation.tolist() == (0.5 * ~group.neurons.switched_off).tolist()


def test_clamping_between_lesion_and_healing_loses_no_start():
    neuron = Simulation().add_neuron(activation=0.5)
    neuron.lesioned, neuron.clamped, neuron.lesioned = True, True, False
    assert neuron.activation == 0.5
