from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

import simgui
from simgui import rules
from simgui.spec import register

PACKAGE = Path(__file__).parent / "package"


@pytest.fixture
def demo(monkeypatch):
    """The plug-in's kinds, registered for one test. Their modules stay, and with them the compiled code."""
    monkeypatch.syspath_prepend(PACKAGE)
    neuron, corridor = map(import_module, ("demo_neuron", "demo_corridor"))
    kinds = neuron.Burster, neuron.Depressing, corridor.Corridor
    for kind in kinds:
        register(kind.kinds, kind.kind, kind)
    return SimpleNamespace(**{kind.__name__: kind for kind in kinds})


@pytest.fixture
def sim(demo):
    sim = simgui.Simulation()
    sim.environment = demo.Corridor(length=3)
    cells = sim.add_population("cells", 3, demo.Burster())
    sim.connect(cells, cells, 0.1, synapse=demo.Depressing(), port="gAdapt")
    sim.connect(
        sim.add_neuron("one", demo.Burster()), sim.add_neuron("two", demo.Burster()), 0.2, synapse=demo.Depressing()
    )
    sim.add_neuron("eye", rules.Linear(), sensor=sim.environment.sensors(sim.model)["position"])
    sim.add_neuron("leg", rules.Linear(bias=1), motor=sim.environment.motors(sim.model)["go"])
    return sim
