"""Reading and checking typed text."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simgui import SimguiError, Simulation, rules
from simgui.equations.quantities import quantity
from simgui.equations.syntax import MAX_STATEMENTS, MAX_TEXT, EquationError


@pytest.mark.parametrize(
    ("text", "line", "column", "problem"),
    [
        ("dv/dt = -v : volt", 1, 9, "the left is volt/second, the right is volt"),
        ("x : 1\ndv/dt = (mV -\n   vv)/ms : volt", 3, 4, "'vv' is not defined; did you mean"),
        ("y = exp(mV) : 1", 1, 9, "should be a plain number"),
        ("dv/dt = -v/ms\nx : 1", 1, 1, "its unit is missing"),
        ("v : mV", 1, 5, "without a prefix"),
        ("y = 2^3 : 1", 1, 6, "x**2"),
        ("y = 2 ms : second", 1, 7, "every product with *"),
        ("a = b : 1\nb = a : 1", 1, 5, "defined by itself"),
        ("x : 1 # µ\nx : 1", 2, 1, "defined twice"),
        ("dx/dt = xi**2 : 1", 1, 9, "noise can only be added"),
        ("y = open(1) : 1", 1, 5, "not a known function"),
        ("y = (1).real : 1", 1, 5, "only numbers"),
        ("y = __import__('os') : 1", 1, 16, "cannot be used here"),
    ],
)
def test_a_mistake_is_told_at_its_place(text, line, column, problem):
    with pytest.raises(EquationError) as caught:
        rules.Equations(text)
    assert (caught.value.field, caught.value.line, caught.value.column) == ("equations", line, column)
    assert problem in caught.value.problem


def test_a_mistake_names_its_field():
    for field, text in (("threshold", "v"), ("reset", "v = 1"), ("refractory", "mV")):
        with pytest.raises(EquationError) as caught:
            rules.Equations("v : volt", **{"threshold": "v > mV", field: text})
        assert caught.value.field == field


@pytest.mark.parametrize("text", ["10*nS", "-65*mV", "0.5", "2.5*kHz", "3*siemens/metre**2"])
def test_a_quantity_reads_back(text):
    assert str(quantity(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "#" * (MAX_TEXT + 1),
        "x : 1\n" * (MAX_STATEMENTS + 1),
        "\n".join(f"x{k} : 1" for k in range(61)),
        f"y = {'-' * 500}1 : 1",
        f"y = {'(' * 900}1{')' * 900} : 1",
        "y = 9**9**9**9 * mV**9**9 : 1",
        "\n".join(f"dx{k}/dt = sin({'+'.join(f'x{j}*{k}.{j}' for j in range(50))})/ms : 1" for k in range(50)),
    ],
    ids=range(7),
)
def test_text_past_a_limit_is_refused(text):
    with pytest.raises(SimguiError):
        rules.Equations(text)


_ATOMS = st.sampled_from(
    [
        "x",
        "y",
        "z",
        "input",
        "t/ms",
        "i",
        "N",
        "k",
        "0",
        "1",
        "2",
        "-0.5",
        "1e308",
        "inf",
        "rand()",
        "randn()",
        "(x>y)",
        "lastspike/ms",
    ]
)
_FORMS = (
    "({}+{}) ({}-{}) ({}*{}) ({}/{}) ({}//{}) ({}%{}) ({}**{}) ({}<={}) (({})and({})) (not({}=={})) min({},{})"
    " exprel({})/{} {}/exprel({}) tanh({}*{}) clip({},0,{}) where({},{},x) int({})*log({}) sqrt({})*exp({})"
    " cosh({})+sign({}) arctan2({},{})"
)
_FORMULAS = st.recursive(
    _ATOMS, lambda parts: st.builds(str.format, st.sampled_from(_FORMS.split()), parts, parts), max_leaves=5
)
_PIECES = st.sampled_from(
    [
        *[
            "dx/dt",
            "x",
            "y",
            "w",
            "=",
            ":",
            "1",
            "volt",
            "mV",
            "ms",
            "(",
            ")",
            "+",
            "*",
            "**",
            ",",
            ";",
            "#",
            "xi",
            "exp(",
            "+=",
            "(summed)",
            "_post",
            "1e999",
        ],
        "\n",
        " ",
    ]
)


@settings(max_examples=150)
@given(st.sampled_from(list(rules.LIBRARY)), st.data())
def test_damaged_text_is_refused_or_accepted_and_nothing_else(name, data):
    model = rules.library(name)
    field = data.draw(st.sampled_from([field for field, own in model if isinstance(own, str) and field != "method"]))
    text = getattr(model, field)
    start = data.draw(st.integers(text.find("\n") + 1, len(text)))
    scrap = data.draw(st.lists(_PIECES | st.characters(), max_size=4).map("".join))
    try:
        model.replace(**{field: text[:start] + scrap + text[start + data.draw(st.integers(0, 9)) :]}).cautions(0.001)
    except SimguiError as error:
        assert str(error)


@settings(max_examples=60, phases=["generate"])
@given(st.lists(_FORMULAS, min_size=4, max_size=4), st.sampled_from(["exact", "euler", "exponential_euler", "rk2"]))
def test_any_accepted_model_runs_or_says_why_not(formulas, method):
    text = "dx/dt = {}/second : 1 (unless refractory)\ny : 1\nz = {} + 0*y : 1".format(*formulas).replace("z +", "x +")
    sim = Simulation()
    sim.engine.interpreted = True
    try:
        cell = rules.Equations(
            text, threshold="x >= 0", reset=f"y = {formulas[2]}", refractory="ms", method=method, constants={"k": 3}
        )
        cells = sim.add_population("cells", 1, cell)
        sim.connect(cells, cells, 1, synapse=rules.Synapse(on_pre=f"y += {formulas[3]}"))
        sim.run(2)
    except SimguiError as error:
        assert str(error)
    assert np.isfinite(sim.neurons.voltage).all()


def test_compiled_functions_agree_with_numpy():
    names = ["exp", "expm1", "exprel", "tanh", "cosh", "sin", "abs", "sign", "floor", "round", "int"]
    formulas = [*(f"{name}(x)" for name in names), "x % 3", "x // 3", "abs(x)**0.7", "2/exprel(x)", "clip(x, -1, 2)"]
    rule = rules.Equations("x : 1\n" + "\n".join(f"f{k} = {text} : 1" for k, text in enumerate(formulas)))
    sim, x = Simulation(), np.concatenate([np.linspace(-50, 50, 1001), [1e-12, -1e-9]])
    cells = sim.add_population("cells", len(x), rule)
    cells.state["x"] = x
    sim.run(1)
    for name, expected in rule.evaluate(rule.system.subexpressions, {"x": x}).items():
        assert cells.state[name] == pytest.approx(expected, rel=1e-13, abs=0), name


def test_every_process_writes_the_same_kernels_so_that_the_cache_finds_them():
    script = """
import simgui
from simgui.caching import digest
sim = simgui.Simulation()
cells = sim.add_population("cells", 2, simgui.rules.library("conductance-lif"))
for name in ("nmda", "gap-junction", "triplet-stdp"):
    sim.connect(cells, cells, synapse=simgui.rules.library(name))
print(digest(sim.engine.program(()).uncompiled()))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
