"""What the notes of the classroom examples claim."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import simgui
from simgui.model.world import SIGNATURES

letter = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "examples" / "memory.py"))["letter"]
CHEESES, FLOWERS = ["gouda", "swiss", "blue-cheese"], ["flower", "tulip", "pansy"]


def active(sim, above=0.5):
    return {neuron.name for neuron in sim.neurons if neuron.activation > above}


def completed(sim, *cues, level=0.3, clamped=False, steps=100):
    sim.neurons.clamped = False
    sim.neurons.clear()
    for cue in cues:
        sim[cue].set(activation=level, clamped=clamped)
    sim.run(steps)
    return active(sim)


def test_pattern_completion():
    sim = simgui.load("pattern-completion")
    dog, cat, bird = {"barks", "wags", "fetches"}, {"purrs", "climbs", "pounces"}, {"sings", "flies", "nests"}
    sim.run(30)
    assert active(sim) == dog
    assert completed(sim, "climbs") == cat
    assert not completed(sim, "sings")
    completed(sim, *bird, level=1, clamped=True, steps=30)
    assert completed(sim, "sings") == bird
    completed(sim, "barks", "purrs")
    assert completed(sim, "barks") == dog | cat
    sim.links.restore()
    assert completed(sim, "barks") == dog


def test_hopfield_memory_mends_its_letters_as_the_energy_falls():
    sim = simgui.load("hopfield-memory")
    memory = sim["memory"]
    start, trace = memory.energy, sim.record(memory, "energy")
    sim.run(40)
    assert np.array_equal(memory.activation, letter("T"))
    assert np.diff(trace.values[:, 0], prepend=start).max() < 1e-9
    for name in "TXL":
        memory.recall(np.where(np.arange(36) < 27, letter(name), -1))
        assert np.array_equal(memory.activation, letter(name))


def test_hopfield_memory_completes_an_l_from_its_upright():
    memory = simgui.load("hopfield-memory")["memory"]
    for _ in range(10):
        memory.neurons.clear()
        memory.neurons[np.arange(36) % 6 < 2].activation = 1
        memory.recall()
        assert np.array_equal(memory.activation, letter("L"))


def test_hopfield_memory_has_false_memories_and_a_limit():
    sim = simgui.load("hopfield-memory")
    memory, letters, overlaps = sim["memory"], np.array([letter(name) for name in "TXL"]), set()
    for _ in range(40):
        memory.neurons.randomise()
        assert memory.recall()
        overlaps.add(max(letters @ memory.activation, key=abs))
    assert overlaps > {36, -36}
    for pattern in np.random.default_rng(0).choice([-1, 1], (10, 36)):
        memory.store(pattern)
    assert not all(memory.recall(each) and np.array_equal(memory.activation, each) for each in letters)


def test_interactive_activation():
    sim = simgui.load("interactive-activation")
    sim.run(200)
    assert active(sim, 0.25) == {"otter", "water", "meat", "fur"}

    def leaders(*cues):
        completed(sim, *cues, level=1, clamped=True, steps=200)
        return [pool[int(pool.activation.argmax())].name for pool in sim.groups]

    assert leaders("air", "fur") == ["bat", "air", "meat", "fur"]
    assert leaders("feathers")[1:3] == ["air", "plants"]
    leaders("air", "plants", "scales")
    assert active(sim, 0.25) == {"air", "plants", "scales", "parrot", "tortoise"}


def test_attractors():
    sim = simgui.load("attractors")
    loops = []
    for _ in range(6):
        sim.neurons.randomise()
        higher = sim["switch"].activation.argmax()
        sim.run(400)
        assert abs(sim["rest"].activation).max() < 1e-6
        assert sim["switch"].activation[[higher, 1 - higher]] == pytest.approx([0.6, -0.6], abs=0.05)
        trace = sim.record(sim["cycle"])
        sim.run(300)
        loops.append(np.linalg.norm(trace.values, axis=1).mean())
    assert loops == pytest.approx([loops[0]] * 6, rel=0.01)
    for weight, alive in ((0.97, True), (0.93, False)):
        for name in ("cycle-x", "cycle-y"):
            sim[f"{name}->{name}"].weight = weight
        sim.run(1000)
        assert (abs(sim["cycle"].activation).max() > 0.05) == alive


def winners(sim, group, smells):
    """Who wins for each smell, with learning off."""
    sim.preferences.learning, sim.mode, sim["nose"].clamped = False, "none", True
    found = []
    for smell in smells:
        sim["nose"].activation = np.array(smell)
        sim.step()
        found.append(int(sim[group].activation.argmax()))
    return found


def test_competitive_smells():
    sim = simgui.load("competitive-smells")
    sim.run(5 * 120)
    smells = np.array(sim.world.objects.signature.tolist())
    *found, apple = winners(sim, "families", [*smells, SIGNATURES["apple"]])
    assert found == found[:3] * 3
    assert sorted(found[:3]) == [0, 1, 2]
    assert apple == found[1]
    averages = (smells / smells.sum(axis=1, keepdims=True)).reshape(3, 3, 8).mean(axis=0)
    np.testing.assert_allclose(sim.links.weight.reshape(8, 3).T[found[:3]], averages, atol=0.12)


def test_a_competitor_without_weights_stays_dead_unless_losers_learn():
    sim = simgui.load("competitive-smells")
    sim.run(5 * 120)
    sim["families"].loser_rate = 0
    sim.links_between("nose", "c").clear()
    trace = sim.record(sim["c"])
    sim.run(1200)
    assert not trace.values.any()


def test_smell_map():
    sim = simgui.load("smell-map")
    sim.run(3000)
    found = winners(sim, "map", [SIGNATURES[kind] for kind in [*CHEESES, *FLOWERS, "fish", "mushroom", "apple"]])
    assert len(set(found)) == 9
    assert set(found) > {0, 4, 20, 24}  # the notes send the reader to a corner
    apart = squareform(pdist(sim["map"].neurons.positions[found]))
    assert max(apart[:3, :3].max(), apart[3:6, 3:6].max()) <= 2 * 60 * 2**0.5
    assert max(apart[:3, :3].sum(), apart[3:6, 3:6].sum()) / 6 < apart[:3, 3:6].mean() / 1.5


def test_a_map_without_neighbours_leaves_most_neurons_untaught():
    sim = simgui.load("smell-map")
    sim["map"].radius, before = 0, sim.links.weight
    sim.run(3000)
    assert (sim.links.weight != before).reshape(8, 25).any(axis=0).sum() <= 6


def strengths(sim, laps):
    sim.run(120 * laps)
    return [-sim[f"{cue}->surprise"].weight for cue in ("flower", "tulip")]


@pytest.mark.parametrize("miss", [(0, 0), (3, 0), (-4, 4), (0, -3)])
def test_conditioning_holds_though_a_dragged_tulip_lands_a_little_off(miss):
    sim = simgui.load("conditioning")
    cheese, flower, tulip = sim.world.objects

    def expected_and_smelt():
        trace = sim.record(["expect", "flower"])
        sim.run(120)
        return trace.values.T

    assert strengths(sim, 6) == pytest.approx([1, 0], abs=0.1)
    np.testing.assert_allclose(*expected_and_smelt(), atol=0.1)
    tulip.set(x=flower.x + miss[0], y=flower.y + miss[1])
    assert strengths(sim, 10) == pytest.approx([1, 0], abs=0.1)
    sim.links.restore()
    assert strengths(sim, 3) == pytest.approx([0.5, 0.5], abs=0.15)
    cheese.set(x=200, y=200)
    sim.run(6 * 120)
    assert abs(expected_and_smelt()[0]).max() < 0.15


@pytest.mark.parametrize(("miss", "shares"), [(0, [0.5, 0.5]), (3, [0.75, 0.28])])
def test_cues_that_start_together_share_the_credit_unless_one_is_better_placed(miss, shares):
    sim = simgui.load("conditioning")
    _, flower, tulip = sim.world.objects
    tulip.set(x=flower.x + miss, y=flower.y)
    assert strengths(sim, 6 + miss) == pytest.approx(shares, abs=0.05)
