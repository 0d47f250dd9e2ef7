import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simgui
from simgui import rules
from simgui.errors import FileError
from simgui.simbrain import classic_network
from simgui.simulation import Simulation

USUAL = {"x": 0, "y": 0, "input": "false", "output": "false", "function": "Linear", "emits": "None", "activation": 0}
USUAL |= {
    "lower": -2,
    "upper": 2,
    "signal": 1,
    "emits_at": 0.5,
    "fires_at": 0.5,
    "increment": 0.1,
    "decay": 0,
    "bias": 0,
}


def neuron(name, **fields):
    return ",".join(map(str, [name, *(USUAL | fields).values()]))


def link(source, target, weight=1, rule="None", rate=0.25):
    return f"{source},{target},{rule},{weight},-3,3,0.1,{rate}"


def imported(*lines):
    return Simulation.from_document(classic_network.parse("\n".join(lines)))


def classic_step(activation, net, p):
    """One step of one neuron, as the format defines it: its activation and its output."""
    value = {
        "Linear": net,
        "Add-Linear": activation + net,
        "Threshold": p["upper"] if net > p["fires_at"] else p["lower"],
        "Clamped": activation,
        "Sigmoidal": 1 / (1 + math.exp(-net - p["bias"])),
    }[p["function"]]
    value = math.copysign(max(abs(value) - p["decay"], 0), value) + (p["function"] != "Sigmoidal") * p["bias"]
    value = min(max(value, p["lower"]), p["upper"])
    return value, {
        "None": value,
        "Threshold": p["signal"] * (value > 0 and value >= p["emits_at"]),
        "Linear": p["signal"] * (value - p["lower"]) / (p["upper"] - p["lower"]),
        "Sigmoidal": p["signal"] / (1 + math.exp(-value)),
        "Tanh": p["signal"] * math.tanh(value),
    }[p["emits"]]


@pytest.mark.parametrize("function", ["Linear", "Add-Linear", "Threshold", "Clamped", "Sigmoidal"])
@given(
    fields=st.fixed_dictionaries(
        {
            "emits": st.sampled_from(["None", "Threshold", "Linear", "Sigmoidal", "Tanh"]),
            "lower": st.sampled_from([-1, 0, 0.25]),
            "upper": st.sampled_from([0.5, 1, 2]),
            "signal": st.sampled_from([1, 3]),
            "emits_at": st.sampled_from([0, 0.5, 3]),
            "fires_at": st.sampled_from([0, 0.5, 1.5]),
            "decay": st.sampled_from([0, 0.125]),
            "bias": st.sampled_from([0, 0.25]),
        }
    )
)
def test_a_neuron_follows_the_classic_rule_or_is_named_in_the_report(function, fields):
    p = USUAL | fields | {"function": function, "activation": 0.5}
    links = [] if function == "Clamped" else [link("source", "subject")]
    sim = imported(neuron("source", function="Clamped"), neuron("subject", **p), *links)
    sim.engine.interpreted = True
    ours, theirs = [], [(0.5, None)]
    for net in (0.25, 2, -0.5, -2, 0, 1):
        sim["source"].activation = net
        sim.step()
        ours.append((sim["subject"].activation, sim["subject"].output))
        theirs.append(classic_step(theirs[-1][0], net, p))
    is_reported = any("(subject)" in line for line in sim.files.report)
    assert is_reported or np.allclose(ours, theirs[1:])
    if function in ("Linear", "Add-Linear", "Clamped"):
        assert is_reported == bool(p["decay"] and p["bias"])


def test_links_keep_their_rule_and_may_be_parallel_or_loops():
    sim = imported(
        neuron("a", function="Clamped", activation=1),
        neuron("b", function="Clamped", activation=2, x=60),
        link("a", "b", 0, "Hebbian"),
        link("a", "b", 0, "Anti-Hebbian"),
        link("b", "b", 0.5),
    )
    assert sim.links[0].learning == rules.Hebbian(rate=0.25, lower=-3, upper=3)
    sim.step()
    assert sim.links.weight.tolist() == [0.5, -0.5, 0.5]


def test_only_a_learning_link_starts_within_its_bounds():
    sim = imported(neuron("a"), link("a", "a", 5, "Hebbian"), link("a", "a", 5))
    assert sim.links.weight.tolist() == [3, 5]


def test_roles():
    inputs = ["true", "1", "true", "L2", "r3", "not_input", ""]
    outputs = ["true", "North", "3", "South-east", "Straight", "not_output", "0"]
    sim = imported(*(neuron(f"n{i}", input=inputs[i], output=outputs[i]) for i in range(7)))
    sensors = [sensor and (sensor.site, sensor.channel) for sensor in sim.neurons.sensor]
    assert sensors == [("nose", 2), ("nose", 1), ("nose", 3), ("left whisker", 2), ("right whisker", 3), None, None]
    motors = [motor and motor.direction for motor in sim.neurons.motor]
    assert motors == ["north-east", "north", "east", "south-east", "forward", None, None]


@pytest.mark.parametrize(
    ("given", "shown"), [([0, 30, 90], [0, 60, 180]), ([0, 70, 70], [0, 70, 70]), ([0, 1], [0, 3])]
)
def test_crowded_neurons_are_spread_evenly(given, shown):
    sim = imported(*(neuron(f"n{i}", x=x, y=0) for i, x in enumerate(given)))
    assert sim.neurons.x.tolist() == shown


def test_approximations_are_reported_and_kept_in_the_notes():
    sim = imported(
        neuron("dice", function="Random"),
        neuron("most", function="Greatest-of-n"),
        neuron("wave", emits="Sinusoidal"),
        link("dice", "most", rule="Random"),
    )
    for name in ("(dice)", "(most)", "(wave)", "(dice->most)"):
        assert sum(name in line for line in sim.files.report) == 1
    assert sim.notes[1:] == sim.files.report
    assert imported(neuron("exact")).notes == []


def test_a_file_is_recognised_however_it_was_saved_and_is_never_overwritten(tmp_path):
    lines = ["# Neurons", neuron("a").upper(), ",,,", neuron("b", x=60).replace(",", ", "), link("A", "b") + ",,,"]
    path, content = tmp_path / "old.net", ("\ufeff" + "\r\n".join(lines)).encode()
    path.write_bytes(content)
    sim = simgui.load(path)
    assert (len(sim.neurons), len(sim.links), sim.files.path) == (2, 1, None)
    with pytest.raises(FileError, match="another name"):
        sim.save(path)
    assert path.read_bytes() == content
    with pytest.raises(FileError, match="no world"):
        sim.world.open(path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b,1,2,false", "line 2: has 4 fields"),
        (neuron("a"), "line 2: name: 'a' is taken"),
        (neuron("b", bias="much"), "line 2: bias: .*'much'"),
        (neuron("b", activation="NaN"), "line 2: activation"),
        (neuron("b", lower=3), "line 2: lower"),
        (neuron("b", function="Liner"), "line 2: activation_function: .*'linear'"),
        (neuron("b", input="X1"), "line 2: input"),
        (neuron("b", output="Nort"), "did you mean 'north'"),
        (link("a", "z"), "line 2: there is no neuron 'z'"),
    ],
)
def test_a_mistake_names_its_line(line, message):
    with pytest.raises(FileError, match=message):
        imported(neuron("a"), line)
