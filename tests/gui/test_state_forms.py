"""State variables, environments and plug-ins in the window."""

import simgui
from simgui import rules
from tests.plugins.conftest import demo  # noqa: F401


def test_a_state_variable_is_typed_and_undone(window, user):
    cell = window.sim.add_neuron("a", rules.Izhikevich())
    window.session.select(cell)
    editor = window.inspector.states["neurons"].editors["state_u"]
    assert editor.text() == "-13"
    user.type(editor, "-4")
    assert cell.state["u"] == -4
    window.registry["undo"].trigger()
    assert cell.state["u"] == -13 and editor.text() == "-13"


def test_a_plugins_environment_gets_its_form(window, demo, user):  # noqa: F811
    user.choose("environment")
    form = window.inspector.form_now("episode")
    user.pick(form.editors["environment"], "Corridor")
    user.type(form.editors["environment.length"], "9")
    user.type(window.inspector.states["episode"].editors["state_position"], "2")
    assert (window.sim.environment, window.sim.episode.state["position"]) == (demo.Corridor(length=9), 2)


def test_a_file_whose_plugin_is_missing_is_shown_and_says_why_it_does_not_run(window, demo, tmp_path):  # noqa: F811
    sim, said = simgui.Simulation(), []
    sim.add_neuron("a", demo.Burster())
    sim.add_population("cells", 4, demo.Burster())
    sim.save(tmp_path / "a.net")
    del demo.Burster.kinds["burster"]
    window.session.open(simgui.load(tmp_path / "a.net"))
    window.session.said.connect(lambda text, error: said.append(text))
    window.session.select(window.sim["a"], window.sim["cells"])
    assert window.inspector.form_now("neurons").editors["rule"].currentText() == "burster (missing)"
    assert not window.grab().isNull()
    window.player.play()
    assert not window.player.running and "needs the plug-in 'demo_neuron'" in said[-1]
