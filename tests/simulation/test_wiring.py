"""Delays for each link, fixed in-degree, and wiring by distance."""

import numpy as np
import pytest

from simgui import SimguiError, Simulation, load, rules
from simgui.engine import bundles

EVERY_PAIR = np.random.default_rng(0).integers(0, 9, (6, 6)) / 1000


class Tiring(rules.SynapseModel):
    """Delivers less after each spike."""

    kind = "test-tiring"

    def variables(self):
        return (rules.Variable("left", start=1.0),)

    @staticmethod
    def on_spike(state, weight, elapsed, p):
        left = min(state[0] + 10 * elapsed, 1.0)
        return (left / 2,), weight * left


del rules.SynapseModel.kinds[Tiring.kind]


def recurrent(as_projection, rule=None, **how):
    sim = Simulation(seed=1)
    sim.engine.interpreted = True
    cells = sim.add_population("cells", 6, rule or rules.LIF())
    cells.set(**{"rule.bias": np.linspace(1.5, 4, 6)})
    ends = cells if as_projection else list(cells)
    return sim, cells, sim.connect(ends, ends, 0.1, delay=EVERY_PAIR, **how)


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"synapse": 0.005},
        {"synapse": Tiring()},
        {"learning": rules.STDP()},
        {"learning": rules.STDP(nearest=True)},
        {"rule": rules.Linear(), "learning": rules.Hebbian(rate=1e-6)},
    ],
    ids=repr,
)
def test_a_delay_for_each_link_acts_as_on_single_links(how):
    (sim, cells, projection), (single, same_cells, links) = recurrent(True, **how), recurrent(False, **how)
    assert (len(sim.projections), len(single.links)) == (1, 36)
    traces = sim.record(cells, "activation"), single.record(same_cells, "activation")
    sim.run(120), single.run(120)
    assert traces[0].values == pytest.approx(traces[1].values) and traces[0].values.any()
    assert projection.weight == pytest.approx(links.weight)
    assert (projection.weight != 0.1).any() == ("learning" in how)


@pytest.mark.parametrize("how", [{"learning": rules.STDP()}, {"rule": rules.Linear()}], ids=repr)
def test_single_links_may_have_many_different_delays(how, monkeypatch):
    runs = []
    for most in (16, 2):
        monkeypatch.setattr(bundles, "_MOST_DELAYS_APART", most)
        sim, cells, links = recurrent(False, **how)
        sim.run(60)
        links[3].delay, links[4].weight = EVERY_PAIR[0, 3] + 1e-5, 0.2
        sim.run(60)
        runs.append([*cells.activation, *links.weight])
    assert runs[1] == pytest.approx(runs[0])


def test_own_delays_survive_saving_rewinding_and_reset(tmp_path):
    sim, cells, projection = recurrent(True, learning=rules.STDP())
    sim.engine.interpreted = False
    sim.run(33)
    sim.save(tmp_path / "a.net")
    sim.run(50)
    loaded, weights, voltages = load(tmp_path / "a.net"), projection.weight, cells.voltage
    loaded.run(50)
    assert np.array_equal(loaded.projections[0].weight, weights)
    assert np.array_equal(loaded.projections[0].delay, EVERY_PAIR.ravel())
    sim.rewind(20)
    sim.run(63)
    assert np.array_equal(projection.weight, weights)
    sim.reset()
    projection.restore()
    sim.run(83)
    assert np.array_equal(cells.voltage, voltages)


def test_editing_delays():
    sim = Simulation(seed=1)
    cells = sim.add_population("cells", 30)
    links = sim.connect(cells[:20], cells, 0.1, in_degree=5, delay=rules.Uniform(0.001, 0.02))
    drawn = links.delay
    assert len(np.unique(drawn)) == 150 and 0.001 <= drawn.min() < drawn.max() <= 0.02
    links.weight = 0.3
    assert np.array_equal(links.delay, drawn)
    cells.size = 40
    assert len(np.unique(links.delay)) == 200
    links.delay = 0.004
    assert links.delay == 0.004 and links.delay_distribution is None
    sim.undo()
    assert len(links.delay) == 200
    for wrong, why in (([0.1, 0.2], "200 of them"), (np.full(200, -1), "negative"), (np.full(200, 1e5), "too long")):
        with pytest.raises(SimguiError, match=f"delay.*{why}"):
            links.delay = wrong


@pytest.mark.parametrize("how", [{}, {"probability_profile": "d < 0.3"}])
def test_fixed_in_degree(how):
    sim = Simulation(seed=1)
    cells = sim.add_population("cells", 100)
    sources, targets = sim.connect(cells, cells, in_degree=20, self_links=False, **how).pairs
    assert (np.bincount(targets) == 20).all() and (sources != targets).all()
    assert len(set(zip(sources, targets, strict=True))) == 2000 and np.bincount(sources).min() > 5
    assert (np.minimum((sources - targets) % 100, (targets - sources) % 100).max() < 30) == bool(how)
    with pytest.raises(SimguiError, match=r"in_degree.*only"):
        sim.connect(cells, cells, in_degree=100, self_links=False, **how)
    neurons = sim.add_neurons(5)
    links = sim.connect(neurons, neurons, in_degree=2, self_links=False, **how)
    assert len(links) == 10 and (links.column("source") != links.column("target")).all()


def test_probability_by_distance_follows_its_formula():
    sim = Simulation(seed=1)
    ring = sim.add_population("ring", 1000)
    sources, targets = sim.connect(ring, ring, probability=0.5, probability_profile="exp(-(d/0.1)**2)").pairs
    offsets = np.arange(-500, 500)
    shares = np.bincount((targets - sources + 500) % 1000, minlength=1000) / 1000
    assert shares == pytest.approx(0.5 * np.exp(-((offsets / 100) ** 2)), abs=0.06)


@pytest.mark.parametrize(
    ("space", "corner"), [("ring", 1 / 16), ("line", 15 / 16), ("sheet", 1.06066), ("torus", 0.35355)]
)
def test_weight_by_distance(space, corner, tmp_path):
    sim = Simulation()
    cells = sim.add_population("cells", 16)
    links = sim.connect(cells, cells, 2, weight_profile="d", space=space)
    assert links.matrix[0, 15] == pytest.approx(2 * corner, rel=1e-4)
    sim.save(tmp_path / "a.net")
    links = load(tmp_path / "a.net").projections[0]
    links.weight = 3
    assert links.matrix[0, 15] == pytest.approx(3 * corner, rel=1e-4)
    links.weight_profile = ""
    assert (links.weight == 3).all()


@pytest.mark.parametrize(
    ("how", "why"),
    [
        ({"weight_profile": "1/d"}, "no finite value at d = 0"),
        ({"weight_profile": "x"}, "means nothing"),
        ({"probability_profile": "4*d"}, "from 0 to 1"),
        ({"pattern": "all-to-all", "in_degree": 3}, "belongs to"),
        ({"probability": 0.1, "in_degree": 3}, "belongs to"),
        ({"weight": np.ones((9, 9)), "weight_profile": "d"}, "multiplies"),
    ],
)
def test_bad_wiring_is_refused(how, why):
    sim = Simulation()
    cells = sim.add_population("cells", 9)
    with pytest.raises(SimguiError, match=why):
        sim.connect(cells, cells, **how)
    assert not len(sim.projections)


@pytest.mark.parametrize(
    ("old", "new"),
    [("delay = 0.004", "delay = 0.001"), (" delays = ", " other = "), ("delays_codes = 'u1", "delays_codes = 'u2")],
)
def test_few_different_delays_are_saved_as_codes_and_checked(old, new, tmp_path):
    sim, path = Simulation(), tmp_path / "a.net"
    cells, delays = sim.add_population("cells", 40), np.arange(1600) % 5 / 1000
    sim.connect(cells, cells, delay=delays)
    sim.save(path)
    assert np.array_equal(load(path).projections[0].delay, delays) and path.stat().st_size < 9000
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(SimguiError, match="delays"):
        load(path)
