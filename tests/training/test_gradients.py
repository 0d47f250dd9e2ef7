"""Every gradient against finite differences, and the trainer against the engine."""

import numpy as np
import pytest

import simgui
from simgui import rules, training
from simgui.rules import activations
from simgui.training import passes
from simgui.training.circuit import Circuit
from simgui.training.losses import choose_loss
from simgui.training.network import Batch, Network

SIGMOID, RELU, LINEAR = (rules.Dense(function=name) for name in ("sigmoid", "relu", "linear"))


def stack(*kinds, size=3):
    sim = simgui.Simulation(seed=4)
    made = [sim.add_group("task", rules.PerceptualDecision(stimulus=0.3))]
    for kind in kinds:
        made.append(sim.add_layer(None, size, kind))
        sim.connect(made[-2], made[-1])
        made[-1].bias = sim.random().normal(0, 0.5, made[-1].role.size_in(size))
    return sim, made


def drawn():
    """With a link that skips a tier, a missing one, parallel ones, a frozen one, and a clamped neuron."""
    sim = simgui.Simulation(seed=4)
    task = sim.add_group("task", rules.PerceptualDecision(stimulus=0.3))
    kinds = rules.Linear(slope=0.7, bias=0.2), rules.Sigmoid(slope=2, lower=-1), rules.Tanh(), rules.ReLU(bias=0.5)
    hidden = [sim.add_neuron(rule=rule) for rule in (*kinds, rules.Linear(upper=-0.5))]
    outputs = sim.add_neurons(3, rules.Sigmoid(slope=1.5, bias=0.1))
    steady = sim.add_neuron("steady", clamped=True, activation=0.9)
    for sources, targets in ((task.neurons, hidden), (hidden[:4], outputs), (hidden[4], outputs[0]), (steady, hidden)):
        sim.connect(sources, targets, rules.Normal(0, 0.7))
    for source in (task[1], hidden[0], hidden[0]):
        sim.connect(source, outputs[1], 0.3)
    return sim


def assert_gradient(sim, loss, penalty=0.0):
    network, random = Network(Circuit(sim), dtype=np.float64), np.random.default_rng(0)
    targets = np.eye(3)[random.integers(3, size=(3, 2))]
    size = len(Circuit(sim).inputs)
    batch = Batch(random.normal(size=(3, 2, size)), targets, random.random((3, 2)), None)
    loss = choose_loss(loss, network.nodes[-1].probabilities)
    network.forward(random.normal(size=(2, 2, size)))
    state = network.state_after(np.array([0, 1]), np.arange(2))

    def backpropagate():
        return network.backpropagate(batch, loss, state, penalty, np.random.default_rng(1))[0]

    backpropagate()
    gradient, slopes = network.gradient.copy(), np.zeros(len(network.gradient))
    for index in np.flatnonzero(network.free):
        for shift, sign in ((1e-6, 1), (-2e-6, -1)):
            network.parameters[index] += shift
            slopes[index] += sign * backpropagate() / 2e-6
        network.parameters[index] += 1e-6
    assert np.abs(gradient).max() > 0.01
    assert gradient == pytest.approx(slopes, abs=2e-6)


@pytest.mark.parametrize(
    ("kinds", "loss"),
    [
        (("lstm", "softmax"), "cross-entropy"),
        (("dense", "lstm"), "squared error"),
        (("recurrent", "softmax"), "squared error"),
        ((rules.Recurrent(function="relu"), SIGMOID), "cross-entropy"),
        (("softmax", RELU, SIGMOID, LINEAR), "squared error"),
        (("embedding", rules.Leaky(tau=0.03), "softmax"), "cross-entropy"),
        ((rules.Leaky(excitatory=0.6, noise=0.2), LINEAR), "squared error"),
    ],
    ids=str,
)
def test_gradients_of_layers(kinds, loss):
    assert_gradient(stack(*kinds)[0], loss)


def test_gradients_of_the_penalty_on_activity():
    assert_gradient(stack("leaky", "dense", "softmax")[0], "cross-entropy", penalty=0.7)


@pytest.mark.parametrize(("keeps", "kernel"), [("maximum", 3), ("mean", 2)])
def test_gradients_of_convolution_and_pooling(keeps, kernel):
    sim = simgui.Simulation(seed=2)
    made = [sim.add_population("picture", 20, rules.Linear(), clamped=True, columns=5)]
    convolution = rules.Convolutional(maps=2, kernel=kernel, function="tanh", bias=[0.1, -0.2])
    for kind in (convolution, convolution.replace(function="relu"), rules.Pooling(keeps=keeps), "softmax"):
        made.append(sim.add_layer(None, 3, kind))
        sim.connect(made[-2], made[-1])
    made[1][3].lesioned = True
    assert_gradient(sim, "cross-entropy")


def looped(jordan=False):
    """Elman's network on a task, with a loop within a stage, or with the outputs in the loop."""
    sim = simgui.Simulation(seed=4)
    task = sim.add_group("task", rules.PerceptualDecision(stimulus=0.3))
    sim.insert("simple-recurrent", hidden=3, outputs=3, rule=rules.Sigmoid(curve="arctan", lower=-1))
    sim["elman_input"].neurons.delete()
    sim.connect(task.neurons, sim["elman_hidden"], rules.Normal(0, 0.7))
    sim.connect(sim["elman_hidden"][0], sim["elman_hidden"][1], 0.4)
    if jordan:
        sim.connect(sim["elman_output"], sim["elman_context"], rules.Normal(0, 0.7))
        sim.training.outputs = "elman_output"
    return sim


@pytest.mark.parametrize("jordan", [False, True])
def test_gradients_of_hand_placed_loops(jordan):
    assert_gradient(looped(jordan), "squared error")


@pytest.mark.parametrize("jordan", [False, True])
def test_engine_and_trainer_agree_on_hand_placed_loops(jordan):
    sim = looped(jordan)
    simgui.train(sim, steps=20, trials=10)
    trace, inputs = sim.record("elman_output"), training.moment(sim, 1).trial.inputs[:, 0]
    sim.run(len(inputs))
    assert trace.values == pytest.approx(simgui.predict(sim, [inputs])[0], abs=1e-5)


def test_gradients_with_a_skipped_layer_and_a_clamped_unit():
    sim, (task, first, _, last) = stack("recurrent", "dense", "softmax")
    sim.connect(first, last)
    sim.connect(task, last)
    first[1].set(clamped=True, activation=0.4)
    assert_gradient(sim, "cross-entropy")


@pytest.mark.parametrize("loss", ["cross-entropy", "squared error"])
def test_gradients_of_drawn_neurons(loss):
    assert_gradient(drawn(), loss)


def test_compiled_gradients_are_those_that_were_checked():
    sim, _ = stack("lstm", "recurrent", "softmax")
    trainer = training.Trainer(sim, batch=5)
    batch = trainer.data.batch(trainer.recipe, np.random.default_rng(0))
    plain, compiled = (Network(Circuit(sim), dtype=dtype) for dtype in (np.float64, np.float32))
    assert compiled.backpropagate(batch, trainer.loss)[0] == pytest.approx(plain.backpropagate(batch, trainer.loss)[0])
    assert compiled.gradient == pytest.approx(plain.gradient, abs=1e-6)


@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 300, 3), (16, 68, 256), (5, 129, 75), (2, 3, 90), (13, 5, 27)])
def test_the_matrix_product_fills_its_result_and_nothing_else(shape):
    (height, depth, width), random = shape, np.random.default_rng(0)
    a, b = random.random((depth, height), np.float32).T, random.random((depth, width), np.float32)
    room = np.full((height + 8, width), -1, np.float32)
    passes.matmul(True)(a, b, room[4:-4], False)
    passes.matmul(True)(a, b, room[4:-4], True)
    assert room[4:-4] == pytest.approx(2 * a @ b, rel=1e-5)
    assert (room[:4] == -1).all() and (room[-4:] == -1).all()


@pytest.mark.parametrize("trials", [1, 5, 18, 35])
def test_the_sparse_product_of_a_reservoir_gives_what_the_dense_one_does(trials):
    sim, _ = stack("reservoir", LINEAR, size=100)
    inputs, exact = np.random.default_rng(0).normal(size=(8, trials, 3)), Network(Circuit(sim), dtype=np.float64)
    network = Network(Circuit(sim))
    assert network.forward(inputs) == pytest.approx(exact.forward(inputs), abs=1e-5)
    assert network.nodes[0]._compressed()
    network.parameters *= 0.5
    exact.parameters *= 0.5
    assert network.forward(inputs) == pytest.approx(exact.forward(inputs), abs=1e-5)


def test_the_fitted_functions_are_tanh_and_exp():
    points = np.linspace(-20, 20, 4001)
    assert [activations.tanh(x) for x in points] == pytest.approx(np.tanh(points), abs=1e-7)
    assert [activations.decayed(-abs(5 * x)) for x in points] == pytest.approx(np.exp(-abs(5 * points)), abs=1e-7)
    assert np.isnan(activations.decayed(np.float64("nan"))) and np.isnan(activations.tanh(np.float64("nan")))


def clamped():
    sim, (_, memory, *_) = stack("lstm", "recurrent", "softmax")
    memory[0].set(clamped=True, activation=0.3)
    sim.connect(sim["task"][1], memory[2], 0.8)
    return sim


def leaky():
    return stack(rules.Leaky(tau=0.05, excitatory=0.7), "softmax")[0]


def lesioned_layers():
    sim, (task, memory, second, last) = stack("lstm", "recurrent", "softmax", size=3)
    sim.connect(task, last, 2.0).lesioned = True
    memory[0].set(clamped=True, activation=0.3, lesioned=True)
    task[2].lesioned = last[0].lesioned = True
    second.damage = 0.4
    return sim


def lesioned_neurons():
    sim = drawn()
    sim.links[::4].lesioned = True
    sim["steady"].lesioned = sim["n1"].lesioned = True
    return sim


def test_lesioned_links_keep_their_weights():
    sim = lesioned_neurons()
    before = sim.links.weight
    simgui.train(sim, steps=5, trials=10)
    assert np.array_equal(sim.links.weight[::4], before[::4]) and not np.array_equal(sim.links.weight, before)


@pytest.mark.parametrize(
    "build", [lambda: simgui.load("decision-task"), clamped, drawn, lesioned_layers, lesioned_neurons, leaky]
)
def test_engine_and_trainer_agree_trial_after_trial(build):
    sim = build()
    trainer = training.Trainer(sim, steps=60)
    trainer.run()
    trainer.apply(sim)
    trace = sim.record(sim.neurons[np.isin(sim.neurons.ids, Circuit(sim).outputs)])
    for _ in range(3):
        trial = training.moment(sim, sim.steps + 1).trial
        sim.run(len(trial.inputs))
        assert trace.values[-len(trial.inputs) :] == pytest.approx(
            trainer.network.forward(trial.inputs)[:, 0], abs=1e-5
        )
