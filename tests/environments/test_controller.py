import numpy as np
import pytest

import simgui
from simgui import Sensor, environments, rules


@pytest.fixture
def sim():
    sim = simgui.Simulation(seed=1)
    sim.engine.interpreted = True
    return sim


@pytest.mark.parametrize("kind", ["smell", "grid", "bandit", "pole"])
def test_a_controller_is_wired_to_all_that_the_environment_offers(sim, kind):
    sim.environment = kind
    inputs, hidden, outputs = sim.insert("controller", hidden=3)
    assert list(inputs.neurons.sensor) == list(sim.environment.sensors(sim.model).values())
    assert list(outputs.neurons.motor) == list(sim.environment.motors(sim.model).values())
    assert len(hidden) == 3
    sim.undo()
    assert not len(sim.neurons)


def test_a_controller_acts_on_what_it_senses_in_the_same_step(sim):
    sim.environment = environments.Pole()
    inputs, outputs = sim.insert("controller", hidden=0, linked=False)
    sim.connect(inputs, outputs, np.array([[0.5], [0.5], [5.0], [2.0]]))
    sim.run(300)
    assert (sim.episode.total, sim.episode.episodes) == (300, 0)


def test_a_creature_senses_its_place_and_heading(sim):
    sim.world.creature.set(x=100, y=300, heading=60)
    senses = "x", "y", "facing east", "facing north"
    neurons = sim.add_neurons(4, rules.Linear(), sensor=[Sensor(senses=each) for each in senses])
    sim.step()
    assert neurons.activation == pytest.approx([0.25, 0.75, 0.5, 3**0.5 / 2])


def test_it_finds_a_name_beside_what_is_left_of_another():
    sim = simgui.Simulation()
    sim.insert("controller")[0].delete()
    assert sim.insert("controller")[1].name == "controller2_hidden"


@pytest.mark.parametrize("network", ["controller", "q-learning"])
def test_an_environment_with_nothing_to_sense_is_refused(sim, network):
    class Void(environments.Environment):
        kind = "void"

    sim.environment = Void()
    with pytest.raises(simgui.SimguiError, match="nothing to sense"):
        sim.insert(network)
