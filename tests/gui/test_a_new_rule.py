"""A rule declared in one new module needs no other change."""

import runpy

import pytest

import simgui

MODULE = '''
from simgui.rules import RateRule
from simgui.spec import param


class Echo(RateRule):
    """Adds an echo of its last activation to its input."""

    kind = "echo"
    loudness: float = param(0.5, "How much of the last activation returns.", ge=0, le=1)

    @staticmethod
    def activate(activation, net, p):
        return net + p.loudness * activation
'''


@pytest.fixture
def echo(tmp_path):
    (tmp_path / "echo.py").write_text(MODULE)
    return runpy.run_path(str(tmp_path / "echo.py"))["Echo"]


def test_it_gets_its_menu_entry_form_step_and_place_in_a_file(echo, user, tmp_path):
    user.choose("add-echo")
    (neuron,) = user.window.sim.neurons
    form = user.window.inspector.form_now("neurons")
    user.type(form.editors["rule.loudness"], "2")
    assert "less than or equal to 1" in form.error.text()
    user.type(form.editors["rule.loudness"], "0.25")
    user.type(form.editors["activation"], "0.8")
    user.press("step")
    user.until(lambda: user.window.sim.steps)
    assert neuron.activation == 0.2

    user.will_name(tmp_path / "echo.net")
    user.press("save")
    user.until((tmp_path / "echo.net").exists)
    loaded = simgui.load(tmp_path / "echo.net")
    loaded.step()
    assert (loaded.neurons[0].rule, loaded.neurons[0].activation) == (echo(loudness=0.25), 0.05)
