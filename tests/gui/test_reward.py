import pytest
from PySide6.QtGui import QImage

import simgui
from simgui import environments, rules
from simgui.editing.links import Links
from simgui.gui.forms import FormDialog


def run_episodes(user, count):
    user.press("run-episodes")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["episodes"], str(count))
    user.finish(dialog)


def test_an_agent_learns_a_grid_by_mouse_with_its_curve_values_and_policy(user, window):
    sim, overlay = window.sim, window.features["reinforcement"]
    assert not window.registry["run-episodes"].isEnabled()
    user.choose("environment-grid")
    user.choose("insert-q-learning")
    user.finish(user.dialog(FormDialog))
    run_episodes(user, 300)
    user.until(lambda: not window.player.running)
    twin = simgui.Simulation()
    twin.environment = "grid"
    twin.insert("q-learning")
    (curve,) = sim.plots
    assert curve.chart().series[0].y.tolist() == twin.run_episodes(300).tolist() and sim.steps == twin.steps

    user.until(lambda: overlay.fresh)
    assert overlay.map.values[4, 0] == simgui.value_map(sim).values[4, 0] > 0.8
    pictures = [window.world.grab().toImage()]
    for part in ("values", "policy"):
        user.choose(f"show-{part}")
        assert window.world.grab().toImage() not in pictures
        pictures.append(window.world.grab().toImage())
    sim.undo()
    assert window.world.grab().toImage() == pictures[1]

    run_episodes(user, 1_000_000)
    user.until(lambda: sim.episode.episodes > 400)
    user.press("play")
    assert not window.player.running and len(sim.plots) == 1
    ended = sim.episode.episodes
    window.player.run(2000)
    user.until(lambda: not window.player.running)
    assert sim.episode.episodes > ended


def test_the_cliff_changes_to_sarsa_as_its_notes_say(user, window):
    window.session.open(sim := simgui.load("cliff"))
    window.session.select(sim["actions"])
    user.choose("select-links-in")
    assert window.session.selected(Links) == sim["input->actions"]
    user.pick(window.inspector.form_now("links").editors["learning"], "SARSA")
    assert {rule.kind for rule in sim["input->actions"].learning} == {"sarsa"}


def test_a_modulator_is_chosen_in_the_inspector_and_the_user_rewards_by_key_and_button(user, window):
    sim, (a, b, dopamine) = window.sim, user.place((100, 100), (300, 100), (200, 250))
    link = user.link(a, b)
    window.session.select(link)
    assert "modulator" not in window.inspector.form_now("links").editors
    user.pick(window.inspector.form_now("links").editors["learning"], rules.RewardHebbian.title())
    assert not window.canvas.picture.scene().modulations()
    user.pick(window.inspector.form_now("links").editors["modulator"], dopamine.name)
    assert link.modulator == dopamine and len(window.canvas.picture.scene().modulations()) == 1

    window.canvas.setFocus()
    user.keys("+", "=", "-")
    assert sim.episode.total == 1
    user.come_back()
    user.press("reward")
    user.press("reward")
    user.press("punish")
    assert (sim.episode.total, sim.episode.reward) == (2, 2)


@pytest.mark.parametrize("environment", [environments.Grid(), environments.Bandit(), environments.Pole(), "smell"])
def test_an_export_shows_value_and_policy(environment, tmp_path):
    def rendered():
        simgui.render(sim, tmp_path / "world.png", "world")
        return QImage(str(tmp_path / "world.png"))

    sim = simgui.Simulation()
    sim.environment = environment
    plain = rendered()
    sim.insert("q-learning", initial_value=1)
    shown = rendered()
    sim.links.learning = None
    sim["agent_actions"].role = "cluster"
    assert plain != shown != rendered()
