"""Convolution, the leaky layer, reservoirs and hand-placed loops, against closed forms and the engine."""

import numpy as np
import pytest
from scipy.signal import correlate2d
from sklearn.linear_model import Ridge

import simgui
from simgui import SimguiError, rules, training
from simgui.training.circuit import Circuit
from simgui.training.network import Batch, Network

RANDOM = np.random.default_rng(0)


def test_convolution_and_pooling_match_scipy_and_follow_their_source():
    sim, picture = simgui.Simulation(), RANDOM.normal(size=(5, 7))
    source = sim.add_stimulus("picture", picture)
    first, second = sim.add_layer("first", 1, "convolutional"), sim.add_layer("second", 1, "pooling")
    sim.connect(source, first)
    sim.connect(first, second)
    first.set(maps=2, bias=0.1)
    sim.step()
    maps = np.maximum([correlate2d(picture, kernel[0], "same") + 0.1 for kernel in first.role.kernels], 0)
    assert first.role.feature_maps(first.activation) == pytest.approx(maps)
    pooled = maps[:, :4, :6].reshape(2, 2, 2, 3, 2).max(axis=(2, 4))
    assert second.role.feature_maps(second.activation) == pytest.approx(pooled)


def test_a_convolutional_network_learns_digits_in_their_own_units_and_runs_on_the_canvas(tmp_path):
    digits = training.use_digits(sim := simgui.Simulation(seed=1))
    simgui.use_images(sim, digits.pixels * 16, digits.labels)
    simgui.build_network(sim)
    before = sim["convolution"].role
    result = simgui.train(sim, epochs=6)
    assert result.accuracy > 0.94 and not np.array_equal(sim["convolution"].role.kernels, before.kernels)
    sim.save(tmp_path / "a.net")
    again = simgui.load(tmp_path / "a.net")
    assert simgui.evaluate(again).error == pytest.approx(result.error, abs=1e-5)
    training.show_row(again, 3)
    again.step()
    assert again["outputs"].activation == pytest.approx(simgui.predict(sim, digits.pixels[3:4] * 16)[0], abs=1e-5)
    sim.undo()
    assert sim["convolution"].role == before
    sim["inputs->convolution"].frozen = True
    simgui.train(sim, steps=2)
    assert sim["convolution"].role == before


def test_looking_up_a_word_is_multiplying_by_its_neuron():
    simgui.use_text(sim := simgui.Simulation(), "a b c. c a.")
    simgui.build_network(sim, units=3)
    trainer, network = training.Trainer(sim), Network(Circuit(sim))
    batch = trainer.data.batch(trainer.recipe, RANDOM)
    loss, gradient = network.backpropagate(batch, trainer.loss)[0], network.gradient.copy()
    spelt_out = Batch(np.eye(4)[batch.inputs], np.eye(4)[batch.targets], batch.loss_weights, batch.scored)
    assert network.backpropagate(spelt_out, trainer.loss)[0] == pytest.approx(loss)
    assert network.gradient == pytest.approx(gradient, abs=1e-6)


@pytest.mark.parametrize("dt", [0.01, 0.002])
def test_a_leaky_unit_has_its_time_constant_and_its_noise_at_any_time_step(dt):
    sim = simgui.Simulation(dt=dt)
    quiet = sim.add_group("quiet", rules.Leaky(function="linear", tau=0.05, bias=1), 1)
    noisy = sim.add_group("noisy", rules.Leaky(function="linear", tau=0.01, noise=0.3), 4000)
    sim.run(seconds=0.1)
    assert quiet.activation == pytest.approx(1 - np.exp(-2))
    assert noisy.activation.std() == pytest.approx(0.3, rel=0.05)


@pytest.mark.parametrize("by_hand", [False, True])
def test_no_sign_changes_under_dales_law(by_hand):
    sim = simgui.Simulation(seed=1)
    simgui.build_network(sim, "go-no-go", kind="leaky", units=20, excitatory=None if by_hand else 0.8)
    sim["memory"].set(excitatory=0.8, noise=0.05)
    assert simgui.train(sim, steps=400, trials=500).accuracy > 0.98
    for name in ("memory->memory", "memory->choice"):
        weights = sim[name].matrix
        assert weights[:16].min() >= 0 < weights[:16].max() and weights[16:].max() <= 0 > weights[16:].min()


def test_a_linear_layer_is_refused_where_it_cannot_succeed():
    sim = simgui.Simulation()
    with pytest.raises(SimguiError, match="no linear network can learn 'delayed-match'"):
        simgui.build_network(sim, "delayed-match", kind="recurrent", function="linear")
    simgui.build_network(sim, "context-decision", kind="recurrent")
    sim["memory"].function = "linear"
    with pytest.raises(SimguiError, match="no linear network"):
        simgui.train(sim)


def test_a_sigmoid_loop_that_was_added_by_hand_starts_at_rest():
    sim = simgui.Simulation()
    sim.connect(sim.add_group("task", rules.GoNoGo()), sim.add_layer("memory", 30, "recurrent"))
    sim.connect("memory", sim.add_layer("choice", 2, "softmax"))
    sim["memory"].function = "sigmoid"
    drawn = sim["memory->memory"].matrix
    simgui.train(sim, steps=1, rate=1e-9, trials=1)
    assert sim["memory->memory"].matrix == pytest.approx(4 * drawn, abs=1e-5)
    assert sim["memory"].bias == pytest.approx(-2 * drawn.sum(axis=0), abs=1e-5)


def test_the_inserted_elman_network_learns_sequential_xor():
    pairs = RANDOM.integers(2, size=(300, 5, 2))
    bits = np.dstack((pairs, pairs.sum(axis=2) % 2)).reshape(300, -1)
    sim = simgui.Simulation(seed=1)
    sim.insert("simple-recurrent", inputs=1, hidden=8, outputs=1)
    simgui.use_sequences(sim, bits[:, :-1], bits[:, 1:])
    simgui.train(sim)
    rows = training.Trainer(sim).data.held_out
    right = (simgui.predict(sim, bits[rows, :-1])[..., 0] > 0.5) == bits[rows, 1:]
    assert right[:, 1::3].mean() > 0.97 and np.delete(right, np.s_[1::3], axis=1).mean() < 0.58


def test_momentum_and_weight_decay_against_closed_forms():
    sim = simgui.Simulation()
    source, target = sim.add_neuron("x", rules.Linear(), clamped=True), sim.add_neuron("y", rules.Linear())
    link = sim.connect(source, target, 0.5)
    simgui.use_table(sim, [[1], [-1]], [2, -2])
    simgui.train(sim, optimiser="gradient descent", steps=3, rate=0.1, momentum=0.5, weight_decay=0.2, clip=0, decay=0)
    weight, velocity = 0.5, 0
    for _ in range(3):
        velocity = 0.5 * velocity + 2 * (weight - 2)
        weight = weight * (1 - 0.1 * 0.2) - 0.1 * velocity
    assert link.weight == pytest.approx(weight, abs=1e-6)


def echoes(count=30, lag=3):
    inputs = np.random.default_rng(0).uniform(-1, 1, (count, 40))  # the same whichever tests ran before
    return inputs, np.where(np.arange(40) < lag, np.nan, 10 * np.roll(inputs, lag, axis=1))


def test_a_reservoir_keeps_its_weights_and_its_read_out_is_ridge_regression():
    inputs, targets = echoes()
    simgui.use_sequences(sim := simgui.Simulation(seed=1), inputs, targets, held_out=0)
    simgui.build_network(sim, kind="reservoir", units=40, radius=0.7)
    loop = sim["hidden->hidden"].matrix
    simgui.train(sim, ridge=0.01)
    assert np.array_equal(sim["hidden->hidden"].matrix, loop)
    assert np.abs(np.linalg.eigvals(loop)).max() == pytest.approx(0.7, rel=0.02)
    states = simgui.predict(sim, inputs, layer="hidden")[:, 3:].reshape(-1, 40)
    fit = Ridge(alpha=0.01 * len(states)).fit(states, targets[:, 3:].ravel())
    assert simgui.predict(sim, inputs)[:, 3:].ravel() == pytest.approx(fit.predict(states), abs=1e-3)


@pytest.mark.parametrize("spiking", [False, True])
def test_a_reservoir_remembers_the_past_and_not_the_future(spiking):
    inputs, targets = echoes(lag=1)
    simgui.use_sequences(sim := simgui.Simulation(seed=0), inputs, targets)
    simgui.build_network(sim, kind="reservoir", units=100, spiking=spiking)
    assert simgui.train(sim).error < 0.5 * np.nanstd(targets)
    trace = sim.record("outputs")
    training.play_trial(sim, 2)
    assert trace.values == pytest.approx(simgui.predict(sim, inputs[2:3])[0], abs=1e-2)
    training.start_afresh(sim)
    assert not len(sim.training.seen.keys)
    simgui.use_sequences(sim, inputs, np.roll(targets, -2, axis=1))
    assert simgui.train(sim).error > 0.9 * np.nanstd(targets)


def test_ridge_regression_needs_linear_outputs():
    with pytest.raises(SimguiError, match="needs linear outputs"):
        simgui.train(simgui.load("xor"), optimiser="ridge")


def test_a_reservoir_that_is_added_by_hand_learns_a_task():
    sim = simgui.Simulation()
    task, memory = sim.add_group("task", rules.GoNoGo()), sim.add_layer("memory", 50, "reservoir")
    sim.connect(task, memory)
    assert memory.role.tau == 4 * sim.dt
    sim.undo()
    assert memory.role == rules.Reservoir()
    sim.redo()
    sim.connect(memory, sim.add_layer("choice", 2, "softmax"))
    assert simgui.train(sim, trials=200).accuracy == 1
    sim.connect(task, chosen := sim.add_layer("quick", 5, rules.Reservoir(tau=0)))
    assert chosen.role == rules.Reservoir(tau=0)


@pytest.mark.parametrize("colour", [False, True])
def test_a_convolution_learns_from_a_retina_and_then_answers_in_the_world(colour):
    sim, random = simgui.Simulation(), np.random.default_rng(0)
    sim.engine.interpreted = True
    creature, food = sim.world.creature, sim.world.add_object("cheese", (0, 0))
    creature.set(x=250, y=250, heading=0, eyes=simgui.Eyes(rays=12, colour=colour))
    retina = creature.add_retina()

    def look(count):
        for side in random.choice(["left", "right"], count):
            angle, far = random.uniform(0.15, 0.6) * (1 if side == "left" else -1), random.uniform(50, 90)
            food.set(x=250 + far * np.cos(angle), y=250 + far * np.sin(angle))
            sim.step()
            yield side

    views, sides = zip(*((retina.activation.reshape(1, 12, -1), side) for side in look(40)), strict=True)
    simgui.use_images(sim, views, sides)
    sim.connect(retina, maps := sim.add_layer("maps", 1, rules.Convolutional(maps=4)))
    sim.connect(maps, choice := sim.add_layer("choice", 2, "softmax"))
    before = maps.role.kernels
    simgui.train(sim, steps=200, rate=0.02)
    assert maps.role.input_shape == views[0].shape and not np.allclose(maps.role.kernels, before)
    for side in look(10):
        assert ("left", "right")[choice.activation.argmax()] == side
        assert choice.activation == pytest.approx(simgui.predict(sim, [retina.activation])[0], abs=1e-5)
